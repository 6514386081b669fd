//! What a runtime does in normal use must raise no alarm.

use std::io::Write;

use rig_lab::{Lab, Role, Runtime, each_runtime, eventually};

use super::*;

each_runtime!(
    the_conversation_after_clear_is_the_one_that_resumes,
    unusual_turns_resume_plainly,
    a_rewind_and_a_compaction_resume_plainly,
    a_line_torn_by_the_crash_is_no_loss,
);

fn the_conversation_after_clear_is_the_one_that_resumes(runtime: Runtime) {
    let (lab, old) = lab_after(runtime, &TURNS[..1]);
    start_new_conversation(&lab, runtime, A);
    let new = say_all(&lab, A, &TURNS[1..2]);
    assert_ne!(new, old);
    crash_and_restore(&lab, &new);
    assert_eq!(lab.truth(A), TURNS[1..2]);
}

fn unusual_turns_resume_plainly(runtime: Runtime) {
    let turns = [
        "RUN: echo a$((1+1)) RUN: echo b$((1+2))",
        "SUBAGENT: an errand",
        "HOLD: ever",
        "FAIL: 500",
    ];
    let (lab, token) = lab_after(runtime, &turns[..2]);
    lab.exchange("the errand", |sent| sent.request.texts(Role::User) == ["an errand"]);
    if runtime == Runtime::ClaudeCode {
        // It takes a turn of its own to hear the subagent's report.
        let report =
            lab.exchange("the report", |sent| sent.request.body.contains("Heard: an errand"));
        wait_until_saved(&lab, report.reply.as_deref().unwrap());
    }
    let run = crash_and_restore(&lab, &token);
    assert_eq!(run.receipt(A)["inFlight"], json!([]));

    let pane = lab.pane(A);
    lab.prompt(A, turns[2]);
    lab.wait_state(A, "busy");
    pane.wait_for("Working on it.");
    pane.press(&["Escape"]);
    wait_until_saved(&lab, runtime.pick(["interrupted by user", "turn_aborted", "\"aborted\""]));
    crash_and_restore(&lab, &token);

    lab.prompt(A, turns[3]);
    wait_until_saved(
        &lab,
        runtime.pick(["\"isApiErrorMessage\":true", "codex_error_info", "server error"]),
    );
    crash_and_restore(&lab, &token);

    assert_eq!(lab.truth(A), turns);
    let results = lab.probe(A).request.texts(Role::ToolResult).join("\n");
    assert!(results.contains("a2") && results.contains("b3"), "{results}");
}

fn a_rewind_and_a_compaction_resume_plainly(runtime: Runtime) {
    let (lab, token) = lab_after(runtime, &TURNS[..2]);
    rewind_one_turn(&lab, runtime);
    let instead = lab.pane(A).prompt(TURNS[2]);
    assert_eq!(instead.request.texts(Role::User), [TURNS[0], TURNS[2]]);
    wait_until_saved(&lab, instead.reply.as_deref().unwrap());
    crash_and_restore(&lab, &token);
    assert_eq!(lab.truth(A), [TURNS[0], TURNS[2]]);

    lab.pane(A).submit("/compact");
    wait_until_saved(&lab, "A stub summary.");
    crash_and_restore(&lab, &token);
    lab.say(A, "after the summary");
    crash_and_restore(&lab, &token);
    let sent = lab.probe(A);
    let truth = sent.request.texts(Role::User);
    let [.., summary, last, _probe] = truth[..] else { panic!("{truth:#?}") };
    assert!(summary.contains("A stub summary.") && last == "after the summary", "{truth:#?}");
}

fn a_line_torn_by_the_crash_is_no_loss(runtime: Runtime) {
    let (lab, token) = lab_after(runtime, &TURNS[..2]);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    let text = lab.read(&transcript);
    let last = text.lines().last().unwrap().as_bytes();
    let mut file = std::fs::File::options().append(true).open(&transcript).unwrap();
    file.write_all(&last[..last.len() / 2]).unwrap();

    assert_resumed(&lab.up(), A, &token);
    lab.say(A, TURNS[2]);
    lab.crash();
    assert_resumed(&lab.up(), A, &token);
    assert_eq!(lab.truth(A), TURNS);
}

/// Waits until the text is in the seat's transcript, and the seat is at rest.
#[track_caller]
fn wait_until_saved(lab: &Lab, text: &str) {
    lab.seat_when(A, &format!("has saved {text:?}"), |row| {
        row.state() == "idle" && lab.read(row.transcript()).contains(text)
    });
}

/// Takes back the second turn, and empties the input area, where its prompt reappears.
fn rewind_one_turn(lab: &Lab, runtime: Runtime) {
    let pane = lab.pane(A);
    let step = |keys: &[&str], shown: &str| {
        pane.press(keys);
        pane.wait_for(shown);
    };
    match runtime {
        Runtime::ClaudeCode => {
            pane.submit("/rewind");
            pane.wait_for("❯ (current)");
            step(&["Up"], "  (current)");
            step(&["Enter"], "1. Restore conversation");
        }
        Runtime::Codex => {
            step(&["Escape"], "esc again");
            step(&["Escape"], "↵ rewind");
        }
        Runtime::Pi => {
            pane.submit("/tree");
            pane.wait_for("› • assistant");
            step(&["Up"], "› • user");
            step(&["Enter"], "No summary");
        }
    }
    step(&["Enter"], runtime.pick([&format!("❯\u{a0}{}", TURNS[1]), "reverted", "Navigated"]));
    eventually("the input area is empty", || {
        pane.press(&["C-u"]);
        !pane.screen().contains(TURNS[1])
    });
}

#[test]
fn a_codex_side_chat_or_subagent_on_screen_is_not_the_seats_conversation() {
    let (lab, token) = lab_after(Runtime::Codex, &TURNS[..1]);
    let assert_main_is_kept = |mail: &str| {
        lab.wait_state(A, "unknown");
        lab.json(&["send", A, mail, "--wait", "0"]);
        eventually("the mail is held", || lab.json(&["inbox"]).stdout.contains("not_ready"));
        assert_eq!(lab.seat(A).token(), token);
        lab.crash();
        assert_resumed(&lab.up(), A, &token);
        lab.exchange("the mail", |it| it.request.prompt().contains(mail));
        let sent = lab.probe(A).request.texts(Role::User).join("\n");
        assert!(sent.contains(mail) && !sent.contains("a word on the side"), "{sent}");
    };

    lab.say(A, "SUBAGENT: run an errand");
    lab.exchange("the errand", |it| it.request.prompt() == "run an errand");
    let pane = lab.pane(A);
    pane.submit("/subagents");
    pane.wait_for("2. ");
    // A key may be dropped as the list opens, and one too many only starts a draft.
    lab.seat_when(A, "shows the subagent", |row| {
        pane.press(&["2"]);
        row.state() == "unknown"
    });
    assert_main_is_kept("sent past a subagent");

    // In a narrow window the side chat has the only input area.
    lab.wait_state(A, "idle");
    let pane = lab.pane(A);
    pane.resize("80", "24");
    pane.submit("/side a word on the side");
    lab.exchange("the side chat", |it| it.request.prompt().contains("a word on the side"));
    assert_main_is_kept("sent past a side chat");
}

#[test]
fn pi_imports_no_session_that_could_not_be_kept_and_the_way_round_works() {
    let (lab, token) = lab_after(Runtime::Pi, &TURNS[..1]);
    let export = lab.write("export.jsonl", lab.read(lab.seat(A).transcript()));
    lab.say(A, TURNS[1]);
    let pane = lab.pane(A);
    pane.submit(&format!("/import {}", export.display()));
    pane.wait_for("Yes");
    pane.press(&["Enter"]);
    pane.wait_for("Import cancelled");
    assert!(pane.screen().contains("pi --fork FILE"), "{}", pane.screen());
    crash_and_restore(&lab, &token);
    assert_eq!(lab.truth(A), TURNS[..2]);

    lab.program("pi", &["--fork", "export.jsonl", "--print", "a word by hand"]).run().ok();
    let pane = lab.pane(A);
    pane.submit("/resume");
    pane.wait_for("Resume Session");
    pane.paste("\"by hand\"");
    pane.wait_for("by hand");
    // Enter does nothing until the list has loaded, and nothing at the empty prompt after it.
    let fork = lab.seat_when(A, "holds the fork", |row| {
        pane.press(&["Enter"]);
        row["resumeToken"].as_str().is_some_and(|it| it != token) && row.recorded_messages() == 4
    });
    crash_and_restore(&lab, &fork.token());
    assert_eq!(lab.truth(A), [TURNS[0], "a word by hand"]);
}
