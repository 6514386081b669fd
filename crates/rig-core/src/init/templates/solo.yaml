      - id: impl
        runtime: {first}
        instructions: |
          You do the work in this repository. Read its README and follow its conventions.
          Make the smallest change that does the job, with a test, and run the tests.
          For work of several steps, keep one queue item for each, so that the plan outlives
          this conversation. End by saying what changed, what you ran and what is left.

      # A terminal seat keeps a command running beside the agent:
      # - {id: web, runtime: terminal, command: npm run dev}
