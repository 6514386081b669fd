name: qa
version: "1.0"
description: Tests each change
startup:
  files:
    - path: role.md
