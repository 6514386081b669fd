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
        ("permission_policy: empty.yaml", "has no `allow`"),
        ("process_limits: {tasks_max: 64}", "process_limits"),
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

/// The policy of a seat with this Markdown file, with all that loading it says.
fn markdown_policy(file: impl AsRef<[u8]>) -> (Option<Policy>, String) {
    let project = Project::new(&[]);
    project.write("policy.md", file);
    let mut loaded = project.load(rig_with("permission_policy: policy.md")).unwrap();
    let permissions = loaded.team.seats.remove(0).permissions;
    assert_eq!(permissions.policy.is_none(), !permissions.unenforceable.is_empty());
    (permissions.policy, project.shown(&loaded.warnings))
}

fn markdown(keys: &str) -> String {
    format!(
        "---\nname: ours\ndescription: Mind: *this*\n{keys}\n---\n\n**Ask** first.\n\n---\nsurface: x\n"
    )
}

#[test]
fn a_markdown_policy_gets_its_mode_or_a_stricter_one() {
    let (builtin, asks) = (Policy::Builtin, Policy::Ask);
    for (keys, policy, note) in [
        ("surface: flag\nlaunch_posture: floor\ndeny: []", Policy::Floor, ""),
        ("surface: 'flag' # why\nlaunch_posture: auto", builtin(Builtin::Auto), ""),
        (
            "policy_schema_version: 1\nsurface: flag\nlaunch_posture: full_bypass",
            builtin(Builtin::Yolo),
            "",
        ),
        (
            "surface: config\ndefault_posture: allow\ndeny:\n- force_push",
            asks.clone(),
            "asks before",
        ),
        ("surface: config\ndefault_posture: ask", asks, "asks before"),
        (
            "surface: config\ndefault_posture: deny\nallow: [create_pr]",
            builtin(Builtin::Locked),
            "`builtin:locked`",
        ),
    ] {
        let text = markdown(keys);
        for saved in [format!("\u{feff}{}", text.replace('\n', " \r\n")), text] {
            let (found, said) = markdown_policy(&saved);
            assert_eq!(found.as_ref(), Some(&policy), "{saved}");
            assert!(said.contains(note) && said.is_empty() == note.is_empty(), "{keys}: {said}");
        }
    }
}

#[test]
fn a_markdown_policy_that_is_in_doubt_launches_nothing() {
    let bypass = "surface: flag\nlaunch_posture: full_bypass";
    for (file, cause) in [
        ("**Never** push.".to_owned(), "must start with front matter"),
        (markdown("surface: flags"), "one of: flag, config"),
        (markdown("surface: flag"), "`launch_posture` is missing"),
        (markdown("surface: config\ndefault_posture: dney"), "`dney`"),
        (markdown(&format!("{bypass}\nlaunch_posture: floor")), "`launch_posture` twice"),
        (markdown(&format!("{bypass}\ndeny: [force_push]")), "`deny` needs `surface: config`"),
        (markdown(&format!("{bypass}\npolicy_schema_version: 2")), "only 1 is known"),
    ] {
        let (policy, said) = markdown_policy(&file);
        assert!(policy.is_none() && said.contains(cause), "{file} gave {said}");
    }
}
