//! `rig` keeps a message, whole, until it is safe elsewhere.

use std::fs;

use rig_lab::{Damage, each_runtime};

use super::*;

each_runtime!(
    a_delivered_message_that_is_in_neither_transcript_nor_vault_is_sent_again,
    a_message_that_a_hook_blocks_fails_alone_and_can_be_read_and_sent_again,
    the_agent_gets_the_exact_bytes
);

fn show(lab: &Lab, id: &str) -> Run {
    lab.json(&["inbox", "--show", id])
}

fn a_delivered_message_that_is_in_neither_transcript_nor_vault_is_sent_again(runtime: Runtime) {
    let lab = lab_of(runtime);
    // A link to nowhere reads as empty and cannot be written to, even by root.
    let vault = lab.rig_home().join("vault").join(lab.seat(A).token());
    fs::create_dir_all(lab.rig_home().join("vault")).unwrap();
    let _ = fs::remove_dir(&vault);
    std::os::unix::fs::symlink("nowhere/at/all", &vault).unwrap();
    for id in ["kept", "lost"] {
        send(&lab, id, &format!("the {id} one")).ok();
        lab.exchange(id, |it| it.request.prompt().contains(id) && it.reply.is_some());
        lab.wait_state(A, "idle");
        show(&lab, id).ok();
    }
    lab.crash();
    let transcripts = rig_lab::files_under(&lab.home().join(runtime.transcript_folder()));
    let transcript = transcripts.iter().find(|it| lab.read(it).contains("the lost one"));
    Damage::CutAtLine.apply(transcript.unwrap(), "the lost one");
    fs::remove_file(vault).unwrap();

    // Whether the turn that went with it needs a person's word is not the mail's concern.
    if lab.json(&["up"]).code != 0 {
        lab.json(&["up", "--accept-loss", A]).ok();
    }
    for id in ["kept", "lost"] {
        wait_fate(&lab, id, "delivered");
        eventually("the vault has it, and its text is dropped", || show(&lab, id).code == 2);
    }
    show(&lab, "lost").refused("message_text_gone");
    assert_once_in_order(&heard(&lab), &["the kept one", "the lost one"]);
}

/// A seat whose user has a hook that blocks a prompt with `FORBIDDEN` while `ban` is there.
fn lab_with_a_hook(runtime: Runtime) -> Lab {
    let lab = crate::lab();
    let (ban, hook) = (lab.write("ban", ""), lab.root().join("hook"));
    let script = format!("grep -q FORBIDDEN && [ -e {} ] || exit 0", ban.display());
    lab.write_program(&hook, &format!("#!/bin/sh\n{script}\nsleep 0.3; echo no >&2; exit 2\n"));
    let hooks = json!({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": hook}]}]});
    let hooks = json!({"hooks": hooks}).to_string();
    let extension = format!(
        r#"import {{ existsSync }} from "node:fs";
        export default (pi) => pi.on("input", ({{ text }}) =>
          ({{ action: text.includes("FORBIDDEN") && existsSync({ban:?}) ? "handled" : "continue" }}));"#
    );
    let (file, text, args) = runtime.pick([
        (".claude/settings.local.json", &hooks, ""),
        ("../home/.codex/hooks.json", &hooks, "--dangerously-bypass-hook-trust"),
        ("../home/.pi/agent/extensions/ban.js", &extension, ""),
    ]);
    lab.write(file, text);
    lab.spec(&[format!("id: a, runtime: {runtime}, args: [{args}]")]);
    lab.up();
    lab
}

fn a_message_that_a_hook_blocks_fails_alone_and_can_be_read_and_sent_again(runtime: Runtime) {
    let lab = lab_with_a_hook(runtime);
    lab.say(A, "hello");
    lab.down();
    // They wait together, and so share a prompt at first.
    let long = format!("FORBIDDEN {}and its end", "words ".repeat(60));
    for (id, text) in [("before", "sent before it"), ("blocked", &long), ("after", "sent after it")]
    {
        post(&lab, id, text).exits(1);
    }
    lab.up();
    eventually("one has failed", || fates(&lab).iter().any(|it| it.starts_with("failed")));
    wait_fate(&lab, "after", "delivered");
    // Pi gives no sign of a block if it is still at work on the message before.
    let failures = ["failed/rejected", runtime.pick(["", "", "failed/not_recorded"])];
    let fates = fates(&lab);
    assert!(fates[0] == "delivered" && failures.contains(&&*fates[1]), "{fates:?}");

    assert!(lab.rig(&["inbox"]).ok().stdout.contains("rig inbox dev-a@team --resend blocked"));
    assert_eq!(lab.rig(&["inbox", A, "--show", "blocked"]).ok().stdout, format!("{long}\n"));
    let as_recipient = lab.command(&["inbox", "--show", "blocked", "--json"]);
    as_recipient.env("RIG_SEAT", "dev-a@team").run().refused("message_not_own");
    lab.json(&["inbox", "--resend", "after"]).refused("message_not_failed");
    fs::remove_file(lab.project().join("ban")).unwrap();
    lab.json(&["inbox", "--resend", "blocked"]).ok();
    wait_fate(&lab, "blocked", "delivered");
    assert_once_in_order(&heard(&lab), &["sent before it", "sent after it", &long]);
}

#[test]
fn a_hook_that_blocks_a_message_to_a_busy_claude_code_holds_up_no_other() {
    let lab = lab_with_a_hook(Runtime::ClaudeCode);
    lab.prompt(A, "HOLD: turn");
    lab.wait_state(A, "busy");
    post(&lab, "queued", "sent before it");
    wait_fate(&lab, "queued", "queued");
    post(&lab, "blocked", "FORBIDDEN\nin\nmany\nlines");
    lab.pane(A).wait_for("lines]");
    post(&lab, "after", "sent after it");
    lab.model().release("turn");
    wait_fate(&lab, "after", "delivered");
    assert_eq!(fates(&lab), ["delivered", "failed/rejected", "delivered"]);
    assert_once_in_order(&heard(&lab), &["sent before it", "sent after it"]);
}

fn the_agent_gets_the_exact_bytes(runtime: Runtime) {
    let lab = lab_of(runtime);
    let makefile = "+all:\n+\tcc -o zero\u{200b}width main.c\n";
    let batch_file = "+@echo off\r\n+exit\r\n";
    for (id, text) in [("makefile", makefile), ("batch", batch_file), ("plain", "plain\n")] {
        send(&lab, id, text).ok();
    }
    let heard = heard(&lab);
    let named = heard.split("The exact text is in ").skip(1);
    let files: Vec<_> = named.map(|rest| lab.read(rest.split('"').nth(1).unwrap())).collect();
    let both = [makefile, batch_file];
    assert_eq!(files, runtime.pick([&both[..], &both[1..], &both[1..]]));
    // Claude Code attaches the file by itself, so its model needs no leave to read it.
    assert!(heard.contains("+\tcc -o zero\u{200b}width main.c"), "{heard}");

    lab.json(&["down", "--delete"]).ok();
    assert!(rig_lab::files_under(&lab.rig_home().join("mail")).is_empty());
}

#[test]
fn a_message_waits_while_pis_prompt_file_cannot_be_written() {
    let lab = lab_of(Runtime::Pi);
    let in_the_way = lab.rig_home().join("run/seats/team/dev.a/pi-prompt.txt");
    fs::create_dir(&in_the_way).unwrap();
    lab.prompt(A, "HOLD: turn");
    post(&lab, "late", "sent with no room");
    wait_fate(&lab, "late", "held/unwritable");
    lab.model().release("turn");
    fs::remove_dir(in_the_way).unwrap();
    wait_fate(&lab, "late", "delivered");
    assert_once_in_order(&heard(&lab), &["sent with no room"]);
}

#[test]
fn the_text_of_a_message_outlives_its_removed_recipient() {
    let lab = crate::lab();
    lab.spec(&[SHELL, "id: a, runtime: terminal"]);
    lab.up();
    lab.down();
    let long = "echo word; ".repeat(40);
    lab.json(&["send", A, "--raw", &long]).exits(1);
    lab.spec(&[SHELL]);
    lab.json(&["remove", A]).ok();
    let events = lab.json(&["events"]).ok().stdout;
    let (_, rest) = events.split_once("Its text is in ").unwrap();
    assert_eq!(lab.read(rest.split('"').next().unwrap()), long);
}
