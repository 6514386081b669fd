//! A message that does not arrive is never lost in silence.

use rig_lab::{Lab, Run, Runtime, eventually};

use super::{
    assert_once_in_order, interfere, send_without_waiting, sent_to_model, status_of,
    wait_for_status, watch_typing,
};
use crate::support::B;

fn send_as_a(lab: &Lab, arguments: &[&str]) -> Run {
    let arguments = [&["send", B, "--json"], arguments].concat();
    lab.command(&arguments).in_seat("dev-a@team").run()
}

fn wait_until_told(lab: &Lab, text: &str) {
    eventually(&format!("the sender hears {text:?}"), || {
        lab.model().exchanges().iter().any(|it| it.request.body.contains(text))
    });
}

#[test]
fn its_sender_is_told_of_a_late_failure_and_of_a_removed_recipient() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code", "id: b, runtime: codex"]);
    lab.up();
    lab.json(&["down", "--seat", B]).ok();
    lab.write("large.txt", "x".repeat(1 << 20));
    let held = send_as_a(&lab, &["--file", "large.txt", "--id", "large"]);
    assert_eq!(status_of(&held.json()), "held/stopped");
    lab.json(&["send", B, "another's text", "--id", "large"]).refused("message_id_taken");

    lab.up();
    wait_until_told(&lab, "Your message large to dev.b@team failed: it is longer than");
    assert!(lab.rig(&["events"]).ok().stdout.contains("message_failed"));
    let warns = || lab.seat(B)["warnings"].to_string().contains("1 message failed");
    assert!(warns());
    send_as_a(&lab, &["short", "--wait", "90"]).ok();
    assert!(!warns());

    lab.json(&["down", "--seat", B]).ok();
    send_as_a(&lab, &["never read", "--id", "notice-1"]).exits(1);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    let removed = lab.json(&["remove", B]).ok().json();
    assert_eq!(
        removed["warnings"][0],
        "message notice-1 from dev.a@team was not delivered: never read"
    );
    wait_until_told(&lab, "Your message notice-1 to dev.b@team failed: the seat was removed");
}

#[test]
fn messages_whose_shared_prompt_is_rejected_go_again_one_by_one() {
    let lab = crate::lab();
    watch_typing(&lab);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.down();
    for id in ["one", "two"] {
        send_without_waiting(&lab, id, &format!("text {id}")).exits(1);
    }
    // Claude Code holds back a prompt that has this character.
    let spoil = r#""$real" -S "$socket" set-buffer "$(printf '\342\200\256')" \; paste-buffer -dp"#;
    interfere(&lab, "before-enter", spoil);
    lab.up();
    wait_for_status(&lab, "two", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["text one", "text two"]);
    let shares = |prompt: &str| prompt.contains("text one") && prompt.contains("text two");
    assert!(!lab.model().exchanges().iter().any(|it| shares(it.request.prompt())));
}
