# Your team. `rig up` starts it, `rig ps` shows it, `rig down` stops it.
# After an edit, `rig up` starts new seats, and `rig up --restart SEAT` applies a change.
name: {name}
pods:
  - id: dev
    # Each member is a seat, named like dev.impl. Runtimes: claude-code, codex, pi, terminal.
    # More keys: model, cwd, env, permission_policy, and `worktree: true` for its own branch.
    members:
