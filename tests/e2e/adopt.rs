//! Bringing in a conversation that was begun by hand.

use std::fs;

use rig_lab::{
    Lab, Role, Runtime, Signal, each_runtime, eventually, eventually_some, is_alive, signal,
};
use serde_json::{Value, json};

use crate::support::conversations::{
    assert_resumed, crash_and_restore, running_agent, wait_until_saved,
};
use crate::support::{A, HERON, TULIP, column};

const OLDER: &str = "7d1c3f0a-52b4-4e0c-9a61-0c5e8b2f4d11";
const THEN: &str = "2026-03-01T10:00:00.000Z";

each_runtime!(a_conversation_is_adopted_once_its_own_process_has_gone);

fn a_conversation_is_adopted_once_its_own_process_has_gone(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.up();
    let by_hand = lab.agent_by_hand(runtime);
    let reply = by_hand.prompt("begun by hand").reply.clone().unwrap();
    let listed = || {
        lab.json(&["discover"])
            .ok()
            .json()
            .as_array()?
            .iter()
            .find(|it| it["firstPrompt"] == "begun by hand")
            .cloned()
    };
    let found = eventually_some("it is listed", listed);
    eventually("its reply is saved", || {
        lab.read(found["transcriptPath"].as_str().unwrap()).contains(&reply)
    });
    assert_eq!(found["runtime"], runtime.name);
    assert_eq!(
        found["open"],
        if runtime.quirks.shows_open_conversation { "yes" } else { "unknown" }
    );
    let (conversation_id, seat_pid) = (found["resumeToken"].as_str().unwrap(), lab.seat(A).pid());

    lab.json(&["adopt", A, conversation_id]).refused("invalid_argument");
    assert!(is_alive(by_hand.pid()) && is_alive(seat_pid));

    signal(by_hand.pid(), Signal::TERM);
    eventually("it is closed", || listed().unwrap()["open"] == "no");
    let adopted = lab.json(&["adopt", A, conversation_id]).ok();
    assert_eq!(adopted.expect_seat(A, "resumed")["resumeToken"], conversation_id);
    assert_eq!(adopted.receipt(A)["baseline"], "none");
    assert_eq!(lab.remembered_prompts(A), ["begun by hand"]);
    assert_eq!(listed().unwrap()["seat"], "dev-a@team");
}

fn first_prompts(lab: &Lab) -> Value {
    column(&lab.json(&["discover"]).ok().json(), "firstPrompt")
}

/// `records` hold the turn [`TULIP`] of the conversation [`OLDER`], for a file in the lab's home.
fn assert_older_conversation_serves(lab: &Lab, runtime: Runtime, file: &str, records: &[Value]) {
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let file = lab.write(lab.home().join(file), text);
    assert_eq!(first_prompts(lab), json!([TULIP]));
    lab.team(runtime, &["a"]);
    let run = lab.json(&["up", "--resume", &format!("{A}={OLDER}")]).ok();
    assert_resumed(&run, A, OLDER);
    assert!(!run.stdout.contains("cut off"), "{run}");

    lab.json(&["send", A, HERON]).ok();
    let mailed = lab.exchange("of the message", |it| it.request.prompt().contains(HERON));
    wait_until_saved(lab, mailed.reply.as_deref().unwrap());
    lab.down();
    fs::remove_file(file).unwrap();
    assert_resumed(&lab.up(), A, OLDER);
    let prompts = lab.remembered_prompts(A);
    assert!(matches!(&*prompts, [old, new] if old == TULIP && new.contains(HERON)), "{prompts:?}");
}

#[test]
fn a_conversation_of_an_older_claude_code_serves_a_seat() {
    let lab = crate::lab();
    let record = |number: u8, role: &str, message: Value| {
        let uuid = |number| format!("00000000-0000-4000-8000-00000000000{number}");
        json!({"parentUuid": number.checked_sub(1).map(uuid), "uuid": uuid(number), "type": role,
               "isSidechain": false, "userType": "external", "cwd": lab.project(), "sessionId": OLDER,
               "version": "2.1.30", "timestamp": THEN, "message": message})
    };
    let reply = json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-opus-4-5",
                       "content": [{"type": "text", "text": "so"}], "stop_reason": null,
                       "usage": {"input_tokens": 9, "output_tokens": 1}});
    let records = [
        record(0, "user", json!({"role": "user", "content": TULIP})),
        record(1, "assistant", reply),
    ];
    // Under another folder's name, as after a move.
    let file = format!(".claude/projects/-elsewhere/{OLDER}.jsonl");
    assert_older_conversation_serves(&lab, Runtime::CLAUDE_CODE, &file, &records);
}

#[test]
fn a_rewound_fork_of_an_older_codex_serves_a_seat() {
    let lab = crate::lab();
    let record = |kind, payload| json!({"timestamp": THEN, "type": kind, "payload": payload});
    let header = |id| {
        let meta = json!({"id": id, "timestamp": THEN, "cwd": lab.project(), "originator": "codex_cli_rs",
                          "cli_version": "0.90.0", "source": "cli", "model_provider": "stub"});
        record("session_meta", meta)
    };
    let mut records = vec![header(OLDER), header("7d1c3f0a-52b4-4e0c-9a61-000000000000")];
    for prompt in [TULIP, "taken back"] {
        for (role, block, event, text) in [
            ("user", "input_text", "user_message", prompt.to_owned()),
            ("assistant", "output_text", "agent_message", format!("so {prompt}")),
        ] {
            let content = json!([{"type": block, "text": text}]);
            records.push(record(
                "response_item",
                json!({"type": "message", "role": role, "content": content}),
            ));
            records.push(record("event_msg", json!({"type": event, "message": text})));
        }
    }
    records.push(record("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})));
    let file = format!(".codex/sessions/rollout-2026-03-01T10-00-00-{OLDER}.jsonl");
    assert_older_conversation_serves(&lab, Runtime::CODEX, &file, &records);
}

#[test]
fn a_session_of_pis_first_format_serves_a_seat() {
    let lab = crate::lab();
    let cost = json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0});
    let usage = json!({"input": 9, "output": 1, "cacheRead": 0, "cacheWrite": 0, "cost": cost});
    let entry = |role, text| {
        let message = json!({"role": role, "content": [{"type": "text", "text": text}], "timestamp": 1,
                             "api": "openai-responses", "provider": "stub", "model": "stub-model",
                             "usage": usage, "stopReason": "stop"});
        json!({"type": "message", "timestamp": THEN, "message": message})
    };
    let header = json!({"type": "session", "id": OLDER, "timestamp": THEN, "cwd": lab.project()});
    let records = [header, entry("user", TULIP), entry("assistant", "so")];
    let file = format!(".pi/agent/sessions/--elsewhere--/2026-03-01T10-00-00-000Z_{OLDER}.jsonl");
    assert_older_conversation_serves(&lab, Runtime::PI, &file, &records);
}

#[test]
fn a_conversation_that_begins_with_a_custom_command_and_moves_is_listed_and_restored() {
    let lab = crate::lab();
    let other = lab.root().join("other");
    fs::create_dir(&other).unwrap();
    lab.trust(&[&lab.project(), &other]);
    lab.write(".claude/commands/greet.md", "Greet $ARGUMENTS warmly");
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.pane(A).submit("/greet the heron");
    let before = lab
        .seat_when(A, "has answered", |row| row.state() == "idle" && row.recorded_messages() == 2);
    lab.pane(A).submit(&format!("/cd {}", other.display()));
    eventually("its file has moved", || !before.transcript().exists());
    lab.say(A, TULIP);

    assert_eq!(first_prompts(&lab), json!(["/greet the heron"]));
    let transcript = lab.json(&["transcript", A]).ok().json();
    assert_eq!(transcript["messages"][0]["text"], "/greet the heron");
    crash_and_restore(&lab, &before.conversation_id());
    let sent = lab.probe(A).request.texts(Role::User).join("\n");
    assert!(sent.contains("Greet the heron warmly") && sent.contains(TULIP), "{sent}");
    lab.json(&["drill"]).ok();
}

#[test]
fn a_conversation_that_enters_a_worktree_is_listed_where_it_began_and_restored() {
    let lab = running_agent(Runtime::CLAUDE_CODE);
    lab.say(A, TULIP);
    let before = lab.seat(A);
    lab.say(A, r#"TOOL: EnterWorktree {"name": "apart"}"#);
    eventually("its file has moved", || !before.transcript().exists());
    let worktree = lab.project().join(".claude/worktrees/apart");
    for folder in [lab.project(), worktree] {
        let found = lab.json(&["discover", folder.to_str().unwrap()]).ok().json();
        assert_eq!(column(&found, "firstPrompt"), json!([TULIP]));
    }
    lab.crash();
    assert_resumed(&lab.up(), A, &before.conversation_id());
    assert_eq!(lab.remembered_prompts(A)[0], TULIP);
}

#[test]
fn a_first_prompt_that_came_as_mail_is_listed_by_its_text() {
    let lab = running_agent(Runtime::CLAUDE_CODE);
    // So long that the runtime wraps it once more, as a paste.
    let text = "one\ntwo\n[End of it.]\nfour";
    lab.json(&["send", A, text]).ok();
    lab.seat_when(A, "has it on record", |row| row.recorded_messages() > 0);
    assert_eq!(first_prompts(&lab), json!([text]));
}
