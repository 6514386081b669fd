//! `rig down --delete` takes nothing away unsaid.

use super::*;

fn team_with_work() -> Lab {
    let lab = absent_team();
    lab.json(&words("queue create --to dev.a --body mend-the-gate")).ok();
    lab.json(&words("send dev.b mind-the-heron --id held-1 --wait 0"));
    lab
}

#[test]
fn open_items_and_held_mail_are_named() {
    let report = team_with_work().json(&["down", "--delete"]).ok().json();
    let warnings = report["warnings"].to_string();
    assert_eq!(
        (&report["deleted"], report["warnings"].as_array().unwrap().len()),
        (&json!(true), 2)
    );
    for named in ["q-1", "mend-the-gate", "held-1", "mind-the-heron"] {
        assert!(warnings.contains(named), "{warnings}");
    }
}

#[test]
fn on_a_terminal_it_asks_first() {
    let lab = team_with_work();
    for (answer, ending, rigs_left) in [("", "ended with 2", 1), ("y", "ended with 0", 0)] {
        let pane = lab.by_hand("rig down --delete; echo ended with $?; cat");
        pane.wait_for("[y/N]");
        assert!(pane.screen().contains("mend-the-gate") && pane.screen().contains("held-1"));
        assert_eq!(lab.seat("dev.sh").state(), "idle");
        pane.press(&[answer, "Enter"]);
        pane.wait_for(ending);
        assert_eq!(lab.json(&["ps"]).json().as_array().unwrap().len(), rigs_left);
    }
}

#[test]
fn from_inside_a_seat_it_is_refused_with_nothing_changed() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: pi", "id: sh, runtime: terminal, command: sleep 3600"]);
    lab.up();
    let said = results(&lab.say("dev.a", "RUN: rig down --delete"));
    assert!(said.contains("cannot be deleted by a command that runs inside it"), "{said}");
    assert_eq!(lab.json(&["ps"]).ok().json()[0]["runningCount"], 2);
}
