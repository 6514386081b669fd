//! A seat has the permissions that its spec gives it, and loses them with the key.

use std::fs;
use std::net::TcpListener;

use rig_lab::{Lab, Runtime};

use crate::support::{A, TULIP};

/// Gives the seat a turn under `keys`, and brings it back without them.
/// `is_loose` tells the two apart.
fn lab_after_removing(runtime: &str, keys: &str, is_loose: impl Fn(&Lab) -> bool) -> Lab {
    let lab = crate::lab();
    lab.spec(&[format!("id: a, runtime: {runtime}, {keys}")]);
    lab.up();
    assert!(is_loose(&lab), "{keys}");
    lab.spec(&[format!("id: a, runtime: {runtime}")]);
    lab.down();
    lab.up().expect_seat(A, "resumed");
    // No turn has put the new mode in its transcript.
    lab.crash();
    lab.json(&["start"]).ok();
    assert!(!is_loose(&lab), "{keys}");
    lab
}

/// What Codex says that its newest turn ran under.
fn codex_settings(lab: &Lab) -> String {
    let rollout = lab.read(lab.seat(A).transcript());
    rollout.lines().rfind(|line| line.contains(r#""turn_context""#)).unwrap().to_owned()
}

#[test]
fn codex_loses_its_full_access() {
    for keys in ["permission_policy: 'builtin:yolo'", "args: [--yolo]"] {
        let lab = lab_after_removing("codex", keys, |lab| {
            lab.say(A, "RUN: touch inside ../outside");
            fs::remove_file(lab.project().join("inside")).unwrap();
            fs::remove_file(lab.root().join("outside")).is_ok()
        });
        assert!(codex_settings(&lab).contains(r#""approval_policy":"on-request""#));
    }
}

#[test]
fn codex_loses_its_network() {
    lab_after_removing("codex", "permission_policy: 'builtin:open'", |lab| {
        lab.probe(A);
        codex_settings(lab).contains(r#""network_access":true"#)
    });
}

#[test]
fn codex_permissions_decide_what_a_command_reaches_and_follow_each_edit() {
    let lab = crate::lab();
    let outside = lab.root().join("outside");
    let secret = lab.write("../secret/key", "x");
    fs::create_dir(&outside).unwrap();
    // The user's own default must not get in the way.
    let own = lab.home().join(".codex/config.toml");
    lab.write(&own, format!("sandbox_mode = 'danger-full-access'\n{}", lab.read(&own)));
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let script = format!(
        "touch inside && printf +inside; touch ../outside/file && printf +outside
         cat ../secret/key >/dev/null && printf +secret
         : >/dev/tcp/127.0.0.1/{port} && printf +network; echo ."
    );
    lab.write("reach.sh", script);
    let (outside, secret) = (outside.display(), secret.parent().unwrap().display());
    for (round, (keys, reached)) in [
        (
            format!("network_access: true, writable_roots: ['{outside}']"),
            "+inside+outside+secret+network",
        ),
        (format!("filesystem: {{'{outside}': write, '{secret}': deny}}"), "+outside"),
        (format!("network_access: true, filesystem: {{'{outside}': read}}"), "+secret+network"),
        ("sandbox: workspace-write".to_owned(), "+inside+secret"),
    ]
    .into_iter()
    .enumerate()
    {
        lab.spec(&[format!("id: a, runtime: codex, codex_permissions: {{{keys}}}")]);
        lab.up();
        let answered =
            lab.say(A, &format!("RUN: printf round%s {round}; bash reach.sh 2>/dev/null"));
        let (_, printed) = answered.request.body.split_once(&format!("round{round}")).unwrap();
        assert_eq!(printed.split('.').next(), Some(reached), "{keys}");
        lab.down();
    }
}

#[test]
fn claude_code_stops_accepting_edits() {
    let lab = lab_after_removing("claude-code", "permission_policy: 'builtin:open'", |lab| {
        lab.probe(A);
        let transcript = lab.read(lab.seat(A).transcript());
        let newest = transcript.lines().rfind(|line| line.contains(r#""permissionMode""#));
        newest.unwrap().contains(r#""permissionMode":"acceptEdits""#)
    });
    lab.pane(A).wait_for("manual mode on");
    lab.down();
    lab.write("../home/.claude/settings.json", r#"{"permissions": {"defaultMode": "plan"}}"#);
    lab.up().expect_seat(A, "resumed");
    lab.pane(A).wait_for("plan mode on");
}

#[test]
fn a_mode_that_a_person_chose_is_kept() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code"]);
    lab.up();
    lab.pane(A).press(&["BTab"]);
    lab.pane(A).wait_for("accept edits on");
    lab.say(A, TULIP);
    lab.down();
    lab.up().expect_seat(A, "resumed");
    lab.pane(A).wait_for("accept edits on");
}

#[test]
fn a_locked_seat_cannot_write() {
    let lab = crate::lab();
    let locked = |runtime: Runtime| {
        format!("id: {runtime}, runtime: {runtime}, permission_policy: 'builtin:locked'")
    };
    lab.spec(&Runtime::all().map(locked).collect::<Vec<_>>());
    lab.up();
    for runtime in Runtime::all() {
        let seat = &format!("dev.{runtime}");
        let answered = lab.say(seat, &format!("RUN: touch by-{seat}"));
        assert!(answered.request.body.contains(&format!("touch by-{seat}")));
        assert!(!lab.project().join(format!("by-{seat}")).exists());
        lab.say(seat, &format!("WRITE: {} text", lab.project().join("written").display()));
        assert!(!lab.project().join("written").exists());
    }

    let rules = "claude_permissions: {allow: ['Bash(touch:*)']}";
    lab.spec(&[format!(
        "id: claude-code,  runtime: claude-code, permission_policy: 'builtin:locked', {rules}"
    )]);
    lab.json(&["up", "--restart", "dev.claude-code"]).expect_seat("dev.claude-code", "resumed");
    lab.say("dev.claude-code", "RUN: touch granted");
    assert!(lab.project().join("granted").exists());
}

#[test]
fn a_markdown_policy_and_a_launch_wrapper_hold_on_every_runtime() {
    let lab = crate::lab();
    lab.write("floor.md", "---\nsurface: flag\nlaunch_posture: floor\n---\n**Edit** freely.\n");
    lab.write_program(&lab.project().join("wrap"), r#"touch "$1"; shift; "$@""#);
    let member = |runtime: Runtime| {
        let wrapper = format!("launch_wrapper: [./wrap, wrapped-{runtime}]");
        format!("id: {runtime}, runtime: {runtime}, permission_policy: floor.md, {wrapper}")
    };
    lab.spec(&Runtime::all().map(member).collect::<Vec<_>>());
    lab.up();
    for runtime in Runtime::all() {
        let file = lab.project().join(format!("by-{runtime}"));
        lab.say(&format!("dev.{runtime}"), &format!("WRITE: {} text", file.display()));
        assert!(file.exists() && lab.project().join(format!("wrapped-{runtime}")).exists());
    }
    let rollout = lab.read(lab.seat("dev.codex").transcript());
    assert!(rollout.contains(r#""network_access":false"#));
    lab.crash();
    let restored = lab.up();
    for runtime in Runtime::all() {
        restored.expect_seat(&format!("dev.{runtime}"), "resumed");
    }
}
