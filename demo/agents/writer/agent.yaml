name: writer
version: "1.0"
description: Keeps the manual true
startup:
  files:
    - path: role.md
