//! `rig spec validate` and `rig inspect`.

use super::session::Session;
use crate::support::SLEEPING_SH;

#[test]
fn valid_and_not() {
    let session = Session::new();
    session.run(&["rig spec validate", "rig spec validate missing.yaml"]);
    session.write("agent.yaml", "name: reviewer\nversion: '1.0'\n");
    session.run(&["rig spec validate agent.yaml"]);
    session.write("broken.yaml", "name: [\n");
    session.run(&["rig spec validate broken.yaml"]);
    session.spec(&[
        "id: a, runtime: codex, claude_mcp: none",
        "id: b, runtime: claude-code, codex_config_profile: fast",
    ]);
    session.run(&["cat rig.yaml; echo", "rig spec validate"]);
    session.spec(&[
        "id: a, runtime: claud",
        "id: b, runtime: terminal, comand: ls",
        "id: c, runtime: claude-code, claude_token: KEY",
        "id: d, runtime: codex, codex_permissions: {sandbox: loose}",
    ]);
    session.run(&["cat rig.yaml; echo", "rig spec validate"]);
    session.assert_snapshot();
}

#[test]
fn inspect() {
    let session = Session::new();
    let offer = "resources: {skills: [{id: review, path: review}]}";
    let uses = "profiles: {default: {uses: {skills: ['shared:review', review]}}}";
    session.write("shared/agent.yaml", format!("name: shared\nversion: '1.0'\n{offer}\n"));
    session.write(
        "lead/agent.yaml",
        format!("name: lead\nimports: [{{ref: 'local:../shared'}}]\n{offer}\n{uses}\n"),
    );
    for agent in ["shared", "lead"] {
        session.write(
            format!("{agent}/review/SKILL.md"),
            format!("---\nname: review\ndescription: As {agent} does\n---\nDo it well.\n"),
        );
    }
    session.run(&["rig inspect --conflicts"]);
    session.spec(&["id: a, runtime: claude-code, agent_ref: 'local:lead', permission_policy: 'builtin:locked', claude_permissions: {allow: ['Bash(ls:*)']}, claude_mcp: none", "id: b, runtime: codex, instructions: You tend the orchard., codex_permissions: {sandbox: read-only}", SLEEPING_SH]);
    session.run(&["rig inspect", "rig inspect --conflicts", "rig inspect team"]);
    session.assert_snapshot();
}
