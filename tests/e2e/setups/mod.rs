//! A seat's whole life under the settings that people really have. None of them may change a result.

mod folders;
mod keys;
mod looks;

use std::fs;

use rig_lab::{Lab, Role, Runtime, eventually};
use serde_json::Value;

use crate::support::{A, HERON, TULIP};

/// Launch, a slash command, mail, a person's draft, a crash, and a restore.
#[track_caller]
fn lives_a_whole_life(lab: &Lab, runtime: Runtime) {
    let rename = format!("{} beacon", runtime.keys.rename);
    let action = format!(
        "{{type: slash_command, value: '{rename}', idempotent: true, applies_on: [fresh_start]}}"
    );
    lab.spec(&[format!("id: a, runtime: {runtime}, startup: {{actions: [{action}]}}")]);
    lab.up().expect_seat(A, "fresh");
    let long = format!("{TULIP}\n\n{}", "and it goes on ".repeat(100));
    deliver(lab, &long);
    assert_eq!(messages(lab)[0]["status"], "typed");

    wait_for_turns(lab, 1);
    let draft = "half typed";
    lab.pane(A).paste(draft);
    lab.pane(A).wait_for(draft);
    lab.rig(&["send", A, HERON, "--wait", "0"]);
    eventually("the mail is held", || messages(lab)[2]["reason"] == "draft");
    lab.pane(A).press(&["BSpace"].repeat(draft.len()));
    eventually("the mail is delivered", || messages(lab)[2]["status"] == "delivered");
    wait_for_turns(lab, 2);
    let conversation = lab.seat(A).conversation_id();

    lab.crash();
    assert_eq!(lab.up().expect_seat(A, "resumed")["resumeToken"], conversation);
    let heard = heard_with(lab, "what do you remember?");
    for text in [TULIP, HERON] {
        assert_eq!(heard.matches(text).count(), 1, "{heard}");
    }
    assert!(!heard.contains(draft), "{heard}");
    wait_for_turns(lab, 3);
}

#[track_caller]
fn deliver(lab: &Lab, text: &str) {
    assert_eq!(lab.json(&["send", A, text, "--wait", "90"]).ok().json()["status"], "delivered");
}

/// Sends a message, and returns all the prompts that the model is sent with it.
#[track_caller]
fn heard_with(lab: &Lab, text: &str) -> String {
    deliver(lab, text);
    let exchange = lab.exchange(text, |it| it.request.prompt().contains(text));
    exchange.request.texts(Role::User).join("\n")
}

fn messages(lab: &Lab) -> Value {
    lab.json(&["inbox"]).ok().json()["messages"].clone()
}

#[track_caller]
fn wait_for_turns(lab: &Lab, turns: u64) {
    lab.seat_when(A, &format!("has {turns} turns on record"), |row| {
        row.state() == "idle" && row.recorded_messages() >= 2 * turns
    });
}

/// Adds keys to a runtime's settings, if they are JSON.
fn add_settings(lab: &Lab, runtime: Runtime, added: Value) {
    let file = lab.home().join(runtime.files.settings);
    let mut settings: Value = serde_json::from_str(&lab.read(&file)).unwrap();
    settings.as_object_mut().unwrap().extend(added.as_object().unwrap().clone());
    fs::write(file, settings.to_string()).unwrap();
}

/// Adds lines to the table `tui` of Codex's settings.
fn add_to_codex_tui(lab: &Lab, lines: &str) {
    let file = lab.home().join(Runtime::CODEX.files.settings);
    lab.write(&file, lab.read(&file).replacen("[tui]\n", &format!("[tui]\n{lines}\n"), 1));
}
