name: impl
version: "1.0"
description: Writes the code
startup:
  files:
    - path: role.md
