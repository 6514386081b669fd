use rig_model::{Builtin, Policy, Rules, Sandbox};

use crate::{Project, rig_with};

#[test]
fn a_members_policy_replaces_the_rigs() {
    let project = Project::new(&[
        ("a.yaml", "deny: Bash"),
        ("b.json", r#"{"permissions": {"deny": ["Bash"]}}"#),
    ]);
    let policy = |keys| {
        let spec = rig_with(keys) + "permission_policy: builtin:locked";
        project.load(spec).unwrap().team.seats.remove(0).permissions.policy
    };
    let from_file = Some(Policy::Rules(Rules { deny: vec!["Bash".into()], ..Rules::default() }));
    assert_eq!(policy(""), Some(Policy::Builtin(Builtin::Locked)));
    assert_eq!(policy("permission_policy: none"), None);
    assert_eq!(policy("permission_policy: a.yaml"), from_file);
    assert_eq!(policy("permission_policy: b.json"), from_file);
    assert_eq!(policy("runtime: terminal"), None);
    project.assert_refused(rig_with("permission_policy: yolo"), "write `builtin:yolo`");
    project.assert_refused(rig_with("permission_policy: builtin:lockde"), "did you mean `locked`?");
}

#[test]
fn each_runtimes_own_keys_are_passed_on() {
    let project = Project::new(&[]);
    let claude = project
        .seat("claude_permissions: {deny: ['Bash(git push:*)']}, claude_mcp: none")
        .permissions;
    assert_eq!(claude.rules.unwrap().deny, ["Bash(git push:*)"]);
    assert!(claude.only_given_mcp_servers && claude.unenforceable.is_empty());
    let keys = "runtime: codex, codex_permissions: {sandbox: read-only, approval: never}, codex_config_profile: ci";
    let codex = project.seat(keys).permissions;
    assert_eq!(
        codex.sandbox,
        Some(Sandbox {
            mode: Some("read-only".into()),
            approval: Some("never".into()),
            ..Sandbox::default()
        })
    );
    assert_eq!(codex.config_profile.unwrap(), "ci");
}

#[test]
fn a_path_that_codex_would_not_take_is_an_error() {
    let project = Project::new(&[]);
    for (keys, cause) in [
        ("writable_roots: [/srv, out]", "`out` must be an absolute path"),
        ("filesystem: {.: write}", "`:workspace_roots` for the seat's folder"),
        ("filesystem: {/srv: rw}", "expected one of: read, write, deny"),
        ("network_access: maybe", "`true` or `false`"),
    ] {
        let keys = format!("runtime: codex, codex_permissions: {{{keys}}}");
        project.assert_refused(rig_with(&keys), cause);
    }
}

#[test]
fn a_restriction_is_never_dropped() {
    let project = Project::new(&[
        ("prose.md", "---\ndeny: [push]\n---\nNever push."),
        ("more.json", r#"{"permissions": {"deny": ["Bash"]}, "sandbox": {"enabled": true}}"#),
        ("empty.yaml", "{}"),
        ("agent.md", "---\ntools: Read\n---\nLook."),
    ]);
    for (keys, named) in [
        ("permission_policy: gone.yaml", "does not exist"),
        ("permission_policy: prose.md", "prose.md"),
        ("permission_policy: more.json", "more.json"),
        ("permission_policy: empty.yaml", "holds none"),
        ("process_limits: {tasks_max: 64}", "process_limits"),
        ("launch_wrapper: [nice]", "launch_wrapper"),
        ("claude_token: {label: a, file: b}", "claude_token"),
        ("agent_file: agent.md", "`tools`"),
        ("runtime: pi, claude_permissions: {deny: Bash}", "claude_permissions"),
        ("codex_permissions: {sandbox: read-only}", "codex_permissions"),
    ] {
        let loaded = project.load(rig_with(keys)).unwrap();
        let ([reason], [warning]) =
            (&*loaded.team.seats[0].permissions.unenforceable, &*loaded.warnings)
        else {
            panic!("{keys} gave {loaded:?}");
        };
        assert!(reason.contains(named) && warning.message.contains(reason), "{keys} gave {reason}");
    }
}
