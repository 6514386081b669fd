//! `rig down`: parking a seat, cutting off a turn, and deleting a rig.

use rig_lab::{Lab, eventually};
use serde_json::json;

use crate::support::absent_team::absent_team;
use crate::support::state::open_database;
use crate::support::{A, SLEEPING_SH, tool_results, words};

#[test]
fn a_parked_seat_stays_down_until_up_and_nothing_to_do_is_no_attempt() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH, "id: web, runtime: terminal, command: sleep 3600"]);
    let attempt = lab.up().json()["attemptId"].clone();
    assert_eq!(lab.up().json()["attemptId"], attempt);
    assert_eq!(lab.json(&["down", "--seat", "dev.web"]).ok().json()["stopped"], json!(["dev.web"]));
    lab.crash();

    assert_eq!(lab.json(&["start"]).ok().json()["rigs"][0]["nodes"][0]["reason"], "terminal");
    assert_eq!(lab.seat("dev.web").state(), "stopped");
    let healed = lab.up();
    assert_eq!(
        (&healed.node("dev.sh")["action"], &healed.node("dev.web")["action"]),
        (&json!("kept"), &json!("launched"))
    );
    assert_eq!(healed.json()["rigResult"], "fully_restored");
}

#[test]
fn down_names_the_turn_it_cuts_off_and_can_wait_for_it() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code, restore_policy: checkpoint_only"]);
    lab.up();
    lab.say(A, "the word is marmalade");
    lab.prompt(A, "HOLD: for-ever");
    lab.wait_state(A, "busy");
    assert_eq!(lab.down().json()["cutOff"], json!([A]));

    lab.up().expect_seat(A, "fresh/policy");
    let primed = lab.prompt(A, "HOLD: a-while");
    assert!(primed.request.context.contains("user: the word is marmalade"));
    lab.wait_state(A, "busy");
    let down = lab.command(&["down", "--wait", "80", "--json"]).spawn();
    let should_run = || {
        open_database(&lab)
            .query_row("SELECT should_run FROM rigs", [], |row| row.get::<_, bool>(0))
            .unwrap()
    };
    eventually("down has begun", || !should_run());
    lab.model().release("a-while");
    assert_eq!(down.wait().ok().json()["cutOff"], json!([]));
    assert_eq!(lab.json(&["transcript", A]).ok().json()["messages"][1]["role"], "assistant");
}

fn team_with_work() -> Lab {
    let lab = absent_team();
    lab.json(&words("queue create --to dev.a --body mend-the-gate")).ok();
    lab.json(&words("send dev.b mind-the-heron --id held-1 --wait 0"));
    lab
}

#[test]
fn on_a_terminal_delete_asks_first() {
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
fn from_inside_a_seat_delete_is_refused_with_nothing_changed() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: pi", SLEEPING_SH]);
    lab.up();
    let said = tool_results(&lab.say("dev.a", "RUN: rig down --delete"));
    assert!(said.contains("cannot be deleted by a command that runs inside it"), "{said}");
    assert_eq!(lab.json(&["ps"]).ok().json()[0]["runningCount"], 2);
}
