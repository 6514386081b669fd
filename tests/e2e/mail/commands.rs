//! Who can be sent what, and what is refused.

use rig_lab::{Run, Runtime, eventually};
use serde_json::json;

use super::{SHELL, inbox, send, status_of};
use crate::support::A;

#[test]
fn a_terminal_takes_only_raw_text() {
    let lab = crate::lab();
    lab.spec(&[SHELL]);
    lab.up();
    lab.json(&["send", "dev.sh", "touch ran"]).refused("seat_is_terminal");
    lab.json(&["broadcast", "touch ran"]).refused("no_recipient");
    let raw = |id, line| lab.json(&["send", "dev.sh", "--raw", line, "--id", id, "--wait", "90"]);
    lab.write("log", "");
    for (id, line) in [("1", "echo one >> log"), ("1", "echo one >> log"), ("2", "echo two >> log")]
    {
        assert_eq!(status_of(&raw(id, line).ok().json()), "typed");
    }
    eventually("the lines have run", || lab.read("log").ends_with("two\n"));
    assert_eq!(lab.read("log"), "one\ntwo\n");
    assert!(!lab.project().join("ran").exists());
}

#[test]
fn bad_input_is_refused_and_a_broadcast_answers_for_each_seat() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code", "id: b, runtime: codex", SHELL]);
    lab.up();
    let unknown = lab.json(&["send", "dev.aa", "hello"]).refused("seat_not_found");
    assert_eq!(unknown["hint"], "Did you mean dev.a?");
    lab.write("wide.txt", b"h\0i\0");
    lab.write("large.txt", "x".repeat((1 << 20) + 1));
    for (arguments, code) in [
        (["--file", "wide.txt"], "message_not_text"),
        (["--file", "large.txt"], "message_too_large"),
        (["--file", "missing.txt"], "message_unreadable"),
        (["--id=a]b", "hello"], "invalid_message_id"),
        (["--raw", "hello"], "seat_not_terminal"),
        (["--wait=1", " \n"], "message_empty"),
        (["--wait=1", "--stdin"], "usage"),
    ] {
        lab.json(&[&["send", A], &arguments[..]].concat()).refused(code);
    }
    assert!(inbox(&lab).is_empty());

    let results = |run: Run| {
        run.json()["results"].as_array().unwrap().iter().map(status_of).collect::<Vec<_>>()
    };
    let to_all = lab.json(&["broadcast", "-1 for that", "--pod", "dev", "--wait", "90"]).ok();
    assert_eq!(to_all.json()["skipped"], json!([{"to": "dev-sh@team", "reason": "terminal"}]));
    assert_eq!(results(to_all), ["delivered"; 2]);
    lab.write("large.txt", "x".repeat(1 << 20));
    let to_codex = lab.json(&["send", "dev.b", "--file", "large.txt", "--wait", "90"]);
    assert_eq!(status_of(&to_codex.exits(1).json()), "failed/too_long");
    lab.json(&["down", "--seat", "dev.b"]).ok();
    let from_a = lab.command(&["broadcast", "hello", "--json"]).in_seat("dev-a@team");
    assert_eq!(results(from_a.run().exits(1)), ["held/stopped"]);
    assert_eq!(inbox(&lab)[3]["from"], "dev-a@team");
    assert!(lab.seat("dev.b")["warnings"].to_string().contains("1 message held"));
}

#[test]
fn a_launcher_does_not_wake_itself_by_calling_tmux() {
    let lab = crate::lab();
    let calls = lab.write("calls", "");
    let count = format!(" echo >> {}", calls.display());
    lab.stand_in("tmux", &format!("{count}\nexec \"$real\" \"$@\""));
    lab.team(Runtime::CODEX, &["a"]);
    lab.up();
    send(&lab, "only", "hello").ok();
    let mut last = (String::new(), std::time::Instant::now());
    eventually("the launcher has left tmux alone for two seconds", || {
        let calls = lab.read("calls");
        if calls != last.0 {
            last = (calls, std::time::Instant::now());
        }
        last.1.elapsed().as_secs() >= 2
    });
}
