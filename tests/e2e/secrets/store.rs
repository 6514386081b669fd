//! Secrets reach their seats and nothing else.

use std::fs;

use rig_lab::{Runtime, Signal, eventually, files_under, signal};

use crate::support::daemon::{start_daemon, wait_for_event};
use crate::support::{A, TULIP};

const PLANTED: [&str; 3] = ["planted-in-the-store", "planted-by-flag", "planted-in-the-shell"];

#[test]
fn a_planted_secret_is_in_no_file_output_or_process_listing() {
    let mut lab = crate::lab();
    lab.set_env("SHELL_TOKEN", PLANTED[2]);
    lab.configure("[alerts]\ncommand = 'cat >> ~/alerts'");
    lab.command(&["secret", "set", "DB"]).stdin(format!("{}\n", PLANTED[0])).run().ok();
    let (env, all) = (r#"env: {DB: "${secret:DB}"}"#, "$DB $FLAG $SHELL_TOKEN");
    lab.spec(&[
        format!("id: a, runtime: {}, {env}", Runtime::CODEX),
        format!(r#"id: b, runtime: terminal, {env}, command: "echo {all} > given; sleep 3600""#),
        format!(
            r#"id: c, runtime: terminal, {env}, restart: never, command: "echo {all}; exit 1""#
        ),
    ]);
    let mut said = vec![lab.json(&["up", "--env", &format!("FLAG={}", PLANTED[1])]).stdout];
    start_daemon(&lab, 1);
    lab.say(A, TULIP);
    assert_eq!(lab.read("given"), PLANTED.join(" ") + "\n");
    signal(lab.seat(A).pid(), Signal::KILL);
    assert_eq!(wait_for_event(&lab, A, "seat_settled", 2)["reason"], "resumed");

    said.extend(lab.processes().into_iter().map(|process| process.command));
    for command in [&["events"][..], &["secret", "list"], &["daemon", "status"], &["snapshot"]] {
        said.push(lab.json(command).stdout);
    }
    eventually("the crash is told", || lab.read("../home/alerts").contains("seat_crashed"));
    said.push(lab.read("../home/alerts"));
    lab.json(&["daemon", "stop"]).ok();
    lab.down();
    lab.json(&["export", "team", "team.rig"]).ok();
    let export = lab.read("team.rig");
    assert!(export.contains("${secret:DB}"), "the export's spec cannot be searched");
    said.push(export);
    said.extend(
        files_under(&lab.rig_home()).iter().map(|path| format!("{path:?} {}", lab.read(path))),
    );
    for text in said {
        assert!(!PLANTED.iter().any(|secret| text.contains(secret)), "a secret is in {text:.300}");
    }
}

#[test]
fn a_lost_key_is_named_and_reset_and_loses_no_conversation() {
    let lab = crate::lab();
    let set =
        |name, value: &str| lab.command(&["secret", "set", name, "--json"]).stdin(value).run();
    set("DB", "\n").refused("invalid_secret");
    assert!(!set("DB=hunter2", "").refused("invalid_name").to_string().contains("hunter2"));
    set("DB", "hunter2").ok();
    lab.spec(&[r#"id: a, runtime: codex, env: {DB: "${secret:DB}"}"#]);
    lab.up();
    lab.say(A, TULIP);
    assert_eq!(lab.json(&["secret", "list"]).ok().json()[0]["usedBy"][0], "dev-a@team");
    lab.json(&["secret", "reset"]).refused("key_not_lost");
    lab.crash();

    fs::remove_file(lab.home().join(".config/rig/key")).unwrap();
    lab.json(&["up"]).refused("key_lost");
    start_daemon(&lab, 1);
    eventually("the daemon tells of the key", || {
        lab.rig(&["events"]).stdout.contains("supervision_failed (key_lost)")
    });
    lab.json(&["daemon", "stop"]).ok();
    assert_eq!(lab.json(&["secret", "reset"]).ok().json()["forgotten"][0], "DB");
    set("DB", "hunter2").ok();
    lab.up().expect_seat(A, "resumed");
    lab.json(&["secret", "rm", "DB"]).ok();
    lab.json(&["secret", "rm", "DB"]).refused("secret_missing");
}

#[test]
fn a_typed_value_is_not_shown() {
    let lab = crate::lab();
    let seat =
        r#"id: b, runtime: terminal, env: {DB: "${secret:DB}"}, command: "echo $DB > given; cat""#;
    lab.spec(&["id: a, runtime: terminal, command: rig secret set DB; rig secret set DB; cat"]);
    lab.up();
    let pane = lab.pane(A);
    pane.wait_for("not shown");
    pane.press(&["x", "C-c"]);
    eventually("it asks again", || pane.screen().matches("not shown").count() == 2);
    pane.press(&["hunter2", "Enter"]);
    pane.wait_for("DB is set");
    assert!(!pane.screen().contains("hunter2"));
    lab.spec(&[seat]);
    lab.up();
    eventually("the seat has it", || {
        fs::read(lab.project().join("given")).is_ok_and(|it| it == b"hunter2\n")
    });
}
