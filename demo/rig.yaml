# A small team. `./run.sh` shows it on a stub model; `rig up demo/rig.yaml` runs it on your own logins.
name: demo
pods:
  - id: plan
    members:
      - {id: lead, runtime: claude-code, agent_ref: "local:agents/lead"}
  - id: dev
    members:
      - {id: impl, runtime: codex, agent_ref: "local:agents/impl"}
      - {id: qa, runtime: codex, agent_ref: "local:agents/qa"}
      - {id: shell, runtime: terminal}
  - id: docs
    members:
      - {id: writer, runtime: claude-code, agent_ref: "local:agents/writer", cwd: site}
edges:
  - {kind: delegates_to, from: plan.lead, to: dev.impl}
  - {kind: delegates_to, from: plan.lead, to: docs.writer}
