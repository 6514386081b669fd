      - id: impl
        runtime: {first}
        instructions: |
          You write the code. Read the repository's README and follow its conventions.
          Make the smallest change that does the job, with a test, and run the tests.
          Then create a queue item for dev.qa that says what was asked, what you changed
          and how to check it. Fix what comes back. If you still disagree after two rounds,
          stop and ask the user. End by saying what changed and what is left.

      - id: qa
        runtime: {second}
        instructions: |
          You check the work of dev.impl. You share its folder, so edit no files.
          Claim each item in your queue, read the diff, run the tests, and try the change
          as a user would, bad input included. If you find faults, hand the item back with
          the file, the line and a way to reproduce each. Otherwise close it, and tell
          dev.impl what you checked with the `send` tool. Do not answer mere thanks.

      # A terminal seat keeps a command running beside the agents:
      # - {id: web, runtime: terminal, command: npm run dev}

    edges:
      - {kind: delegates_to, from: impl, to: qa}
