//! The keys and words that the runtimes add to a spec.

use rig_model::Seat;

use crate::{Project, rig_with};

const AGENT: &str = "name: lead
resources:
  plugins:
    - {id: a, source: {path: plugin}, plugin_type: claude}
    - {id: b, source: {path: plugin}, plugin_type: codex}
    - {id: c, source: {path: plugin}, plugin_type: auto}
  runtime_resources:
    - {id: a, path: a.json, runtime: claude-code, type: claude_settings_fragment}
    - {id: b, path: b.json, runtime: pi, type: claude_mcp_fragment}
    - {id: c, path: c.toml, runtime: codex, type: codex_config_fragment}";

const EVERY_KEY: &str = "process_limits: 1, claude_token: a, codex_config_profile: ci, \
    codex_permissions: {approval: never, sandbox: read-only}, claude_mcp: none, \
    claude_permissions: {deny: A, allow: B, ask: C}, agent_file: agent.md";

fn project() -> Project {
    Project::new(&[
        ("lead/agent.yaml", AGENT),
        ("lead/plugin/x", "x"),
        ("lead/a.json", "{}"),
        ("lead/b.json", r#"{"db": {"command": "db"}}"#),
        ("lead/c.toml", "a = 1"),
        ("agent.md", "---\nhooks: a\npermissionMode: b\ndisallowedTools: c\ntools: d\n---\nLook."),
        ("rules.yaml", "deny: Bash"),
    ])
}

/// A stored seat is named by the hash of its JSON. If these bytes change, every stored seat looks
/// edited.
#[test]
fn a_seat_is_stored_as_the_same_bytes_and_read_back() {
    let project = project();
    let stored = [
        "",
        "runtime: terminal, command: make",
        "agent_ref: local:lead, claude_permissions: {}, claude_mcp: none, permission_policy: rules.yaml",
        "agent_ref: local:lead, runtime: codex, codex_permissions: {}, permission_policy: builtin:open",
        "agent_ref: local:lead, runtime: pi, reaches: [web], startup: {actions: [{type: send_text, value: a}]}",
        &format!("runtime: pi, permission_policy: gone.yaml, {EVERY_KEY}"),
    ]
    .map(|keys| {
        let seat = project.seat(&format!("cwd: /srv, {keys}"));
        let json = serde_json::to_string(&seat).unwrap();
        assert_eq!(serde_json::from_str::<Seat>(&json).unwrap(), seat);
        json
    });
    insta::assert_snapshot!(stored.join("\n"));
}

#[test]
fn mistakes_in_a_members_keys_are_reported() {
    let project = project();
    let reports = [
        EVERY_KEY,
        &format!("runtime: terminal, {EVERY_KEY}"),
        &format!("runtime: nothing, {EVERY_KEY}"),
        "claude_permission: a, claude_tokn: b, codex_profile: c, claude: d, codex: e, permissions: f",
        "claude_permissions: a, claude_mcp: all, codex_permissions: [a], codex_config_profile: a/b",
        "claude_permissions: {denied: a, ask: {}}, claude_mcp: [none], claude_token: null",
        "runtime: codex, codex_permissions: {sandbox: readonly, approval: x, mode: a, x-note: b}",
    ]
    .map(|keys| {
        let problems = match project.load(rig_with(keys) + "managed_blocks: a") {
            Ok(loaded) => loaded.warnings,
            Err(invalid) => [invalid.problems, invalid.warnings].concat(),
        };
        format!("# {keys}\n{}", project.shown(&problems))
    });
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn mistakes_in_plugin_and_fragment_types_are_reported() {
    let project = project();
    let agent = AGENT
        .replace("plugin_type: claude", "plugin_type: claude-code")
        .replace("plugin_type: codex", "plugin_type: pi")
        .replace("a.json", "c.toml")
        + "\n    - {id: d, path: a.json, runtime: codex, type: codex_config_fragment}
    - {id: e, path: c.toml, runtime: pi, type: claude_mcp_fragment}
    - {id: f, path: a.json, runtime: pi, type: other}";
    project.write("lead/agent.yaml", agent);
    let invalid = rig_spec::validate(&project.root.join("lead"), &project.options()).unwrap_err();
    insta::assert_snapshot!(project.shown(&invalid.problems));
}
