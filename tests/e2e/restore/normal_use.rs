//! What a runtime does in normal use must raise no alarm.

use std::fs;
use std::io::Write;

use rig_lab::{Role, Runtime, each_runtime, eventually};
use serde_json::json;

use crate::support::conversations::{
    assert_plainly_resumed, assert_resumed, crash_and_restore, lab_after, launch_and_say, say_all,
    wait_until_saved,
};
use crate::support::{A, TURNS};

each_runtime!(
    the_conversation_after_clear_is_the_one_that_resumes,
    unusual_turns_resume_plainly,
    a_line_torn_by_the_crash_is_no_loss,
);

fn the_conversation_after_clear_is_the_one_that_resumes(runtime: Runtime) {
    let (lab, old) = lab_after(runtime, &TURNS[..1]);
    lab.start_new_conversation(A);
    let new = say_all(&lab, A, &TURNS[1..2]);
    assert_ne!(new, old);
    crash_and_restore(&lab, &new);
    assert_eq!(lab.remembered_prompts(A), TURNS[1..2]);
}

fn unusual_turns_resume_plainly(runtime: Runtime) {
    let turns = [
        "RUN: echo a$((1+1)) RUN: echo b$((1+2))",
        "SUBAGENT: an errand",
        "HOLD: ever",
        "FAIL: 500",
    ];
    let (lab, conversation_id) = lab_after(runtime, &turns[..2]);
    lab.exchange("the errand", |sent| sent.request.texts(Role::User) == ["an errand"]);
    if runtime.quirks.takes_turn_for_subagent_report {
        let report =
            lab.exchange("the report", |sent| sent.request.body.contains("Heard: an errand"));
        wait_until_saved(&lab, report.reply.as_deref().unwrap());
    }
    let run = crash_and_restore(&lab, &conversation_id);
    assert_eq!(run.receipt(A)["inFlight"], json!([]));

    let pane = lab.pane(A);
    lab.prompt(A, turns[2]);
    lab.wait_state(A, "busy");
    pane.wait_for("Working on it.");
    pane.press(&["Escape"]);
    wait_until_saved(&lab, runtime.transcript.interrupted_turn);
    crash_and_restore(&lab, &conversation_id);

    lab.prompt(A, turns[3]);
    wait_until_saved(&lab, runtime.transcript.model_error);
    crash_and_restore(&lab, &conversation_id);

    assert_eq!(lab.remembered_prompts(A), turns);
    let results = lab.probe(A).request.texts(Role::ToolResult).join("\n");
    assert!(results.contains("a2") && results.contains("b3"), "{results}");
}

fn a_line_torn_by_the_crash_is_no_loss(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..2]);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    let text = lab.read(&transcript);
    let last = text.lines().last().unwrap().as_bytes();
    let mut file = fs::File::options().append(true).open(&transcript).unwrap();
    file.write_all(&last[..last.len() / 2]).unwrap();

    assert_resumed(&lab.up(), A, &conversation_id);
    lab.say(A, TURNS[2]);
    lab.crash();
    assert_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS);
}

#[test]
fn a_codex_side_chat_or_subagent_on_screen_is_not_the_seats_conversation() {
    let (lab, conversation_id) = lab_after(Runtime::CODEX, &TURNS[..1]);
    let assert_main_is_kept = |mail: &str| {
        lab.wait_state(A, "unknown");
        lab.json(&["send", A, mail, "--wait", "0"]);
        eventually("the mail is held", || lab.json(&["inbox"]).stdout.contains("not_ready"));
        assert_eq!(lab.seat(A).conversation_id(), conversation_id);
        lab.crash();
        assert_resumed(&lab.up(), A, &conversation_id);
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
    pane.resize(80, 24);
    pane.submit("/side a word on the side");
    lab.exchange("the side chat", |it| it.request.prompt().contains("a word on the side"));
    assert_main_is_kept("sent past a side chat");
}

#[test]
fn pi_imports_no_session_that_could_not_be_kept_and_the_way_round_works() {
    let (lab, conversation_id) = lab_after(Runtime::PI, &TURNS[..1]);
    let export = lab.write("export.jsonl", lab.read(lab.seat(A).transcript()));
    lab.say(A, TURNS[1]);
    let pane = lab.pane(A);
    pane.submit(&format!("/import {}", export.display()));
    pane.wait_for("Yes");
    pane.press(&["Enter"]);
    pane.wait_for("Import cancelled");
    assert!(pane.screen().contains("pi --fork FILE"), "{}", pane.screen());
    crash_and_restore(&lab, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);

    lab.program("pi", &["--fork", "export.jsonl", "--print", "a word by hand"]).run().ok();
    let pane = lab.pane(A);
    pane.submit("/resume");
    pane.wait_for("Resume Session");
    pane.paste("\"by hand\"");
    pane.wait_for("by hand");
    // Enter does nothing until the list has loaded, and nothing at the empty prompt after it.
    let fork = lab.seat_when(A, "holds the fork", |row| {
        pane.press(&["Enter"]);
        row["resumeToken"].as_str().is_some_and(|it| it != conversation_id)
            && row.recorded_messages() == 4
    });
    crash_and_restore(&lab, &fork.conversation_id());
    assert_eq!(lab.remembered_prompts(A), [TURNS[0], "a word by hand"]);
}

#[test]
fn a_prompt_that_a_hook_blocks_or_esc_takes_back_is_no_loss() {
    let lab = crate::lab();
    let (hook, running) = (lab.root().join("hook"), lab.root().join("running"));
    let script = format!(
        "#!/bin/sh\ncase $(cat) in *BLOCK*) echo nonesuch >&2; exit 2;; *STALL*) touch {}; sleep 600;; esac\n",
        running.display()
    );
    lab.write_program(&hook, &script);
    let hooks = json!({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": hook}]}]});
    lab.write(".claude/settings.local.json", json!({"hooks": hooks}).to_string());
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    let conversation_id = launch_and_say(&lab, &TURNS[..1]);

    lab.pane(A).submit("BLOCK this");
    wait_until_saved(&lab, "nonesuch");
    crash_and_restore(&lab, &conversation_id);

    lab.pane(A).submit("STALL this");
    eventually("the hook runs", || running.exists());
    lab.wait_state(A, "busy");
    lab.pane(A).press(&["Escape"]);
    lab.wait_state(A, "idle");
    lab.down();
    assert_plainly_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS[..1]);
}
