name: lead
version: "1.0"
description: Plans the work and hands it out
startup:
  files:
    - path: role.md
