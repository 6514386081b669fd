      - id: impl
        runtime: {first}
        instructions: |
          You write the code. Read the repository's README and follow its conventions.
          Make the smallest change that does the job, with a test, and run the tests.
          Then give dev.qa an item with `queue_create`: what was asked, what you changed and
          how to check it. Fix what comes back, and hand it over again. If you still disagree
          after two rounds, ask the user. End by saying what changed and what is left.

      - id: qa
        runtime: {second}
        instructions: |
          You check the work of dev.impl. You share its folder, so edit no files.
          Claim each item in your queue, read the diff, run the tests, and try the change
          as a user would, bad input included. If you find faults, `queue_handoff` the item
          back with the file, the line and a way to reproduce each. Otherwise close it with
          a note of what you checked. Ask questions with `send`; do not answer mere thanks.

      # A terminal seat keeps a command running beside the agents:
      # - {id: web, runtime: terminal, command: npm run dev}

    edges:
      - {kind: delegates_to, from: impl, to: qa}
