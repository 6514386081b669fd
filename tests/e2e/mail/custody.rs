//! `rig` keeps a message, whole, until it is safe elsewhere.

use std::fs;

use rig_lab::{Damage, Lab, PromptFilter, Run, Runtime, each_runtime, eventually, files_under};

use super::{
    SHELL, assert_once_in_order, send, send_without_waiting, sent_to_model, statuses,
    wait_for_status,
};
use crate::support::A;
use crate::support::conversations::running_agent;

each_runtime!(
    a_delivered_message_that_is_in_neither_transcript_nor_vault_is_sent_again,
    a_message_that_a_hook_blocks_fails_alone_and_can_be_read_and_sent_again,
    the_agent_gets_the_exact_bytes
);

fn show(lab: &Lab, id: &str) -> Run {
    lab.json(&["inbox", "--show", id])
}

fn a_delivered_message_that_is_in_neither_transcript_nor_vault_is_sent_again(runtime: Runtime) {
    let lab = running_agent(runtime);
    // A link to nowhere reads as empty and cannot be written to, even by root.
    let vault = lab.rig_home().join("vault").join(lab.seat(A).conversation_id());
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
    let transcripts = files_under(&lab.home().join(runtime.files.transcripts));
    let transcript = transcripts.iter().find(|it| lab.read(it).contains("the lost one"));
    Damage::CutAtLine.apply(transcript.unwrap(), "the lost one");
    fs::remove_file(vault).unwrap();

    // A turn may have been lost too. This test is only about the mail, so that loss is accepted.
    if lab.json(&["up"]).code != 0 {
        lab.json(&["up", "--accept-loss", A]).ok();
    }
    for id in ["kept", "lost"] {
        wait_for_status(&lab, id, "delivered");
        eventually("the vault has it, and its text is dropped", || show(&lab, id).code == 2);
    }
    show(&lab, "lost").refused("message_text_gone");
    assert_once_in_order(&sent_to_model(&lab), &["the kept one", "the lost one"]);
}

/// A seat whose user has a hook that blocks a prompt with `FORBIDDEN` while `ban` is there.
fn lab_with_a_hook(runtime: Runtime) -> Lab {
    let lab = crate::lab();
    let (ban, hook) = (lab.write("ban", ""), lab.root().join("hook"));
    let script = format!("grep -q FORBIDDEN && [ -e {} ] || exit 0", ban.display());
    lab.write_program(&hook, &format!("#!/bin/sh\n{script}\nsleep 0.3; echo no >&2; exit 2\n"));
    let (home, project) = (&lab.home(), &lab.project());
    let filter = PromptFilter { home, project, word: "FORBIDDEN", ban_file: &ban, program: &hook };
    let args = (runtime.hooks.add_prompt_filter)(&filter);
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
        send_without_waiting(&lab, id, text).exits(1);
    }
    lab.up();
    eventually("one has failed", || statuses(&lab).iter().any(|it| it.starts_with("failed")));
    wait_for_status(&lab, "after", "delivered");
    let found = statuses(&lab);
    let is_unreported = !runtime.mail.reports_every_block && found[1] == "failed/not_recorded";
    assert!(
        found[0] == "delivered" && (found[1] == "failed/rejected" || is_unreported),
        "{found:?}"
    );

    assert!(lab.rig(&["inbox"]).ok().stdout.contains("rig inbox dev.a@team --resend blocked"));
    assert_eq!(lab.rig(&["inbox", A, "--show", "blocked"]).ok().stdout, format!("{long}\n"));
    let as_recipient = lab.command(&["inbox", "--show", "blocked", "--json"]);
    as_recipient.in_seat("dev-a@team").run().refused("message_not_own");
    lab.json(&["inbox", "--resend", "after"]).refused("message_not_failed");
    fs::remove_file(lab.project().join("ban")).unwrap();
    lab.json(&["inbox", "--resend", "blocked"]).ok();
    wait_for_status(&lab, "blocked", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["sent before it", "sent after it", &long]);
}

#[test]
fn a_hook_that_blocks_a_message_to_a_busy_claude_code_holds_up_no_other() {
    let lab = lab_with_a_hook(Runtime::CLAUDE_CODE);
    lab.prompt(A, "HOLD: turn");
    lab.wait_state(A, "busy");
    send_without_waiting(&lab, "queued", "sent before it");
    wait_for_status(&lab, "queued", "queued");
    send_without_waiting(&lab, "blocked", "FORBIDDEN\nin\nmany\nlines");
    lab.pane(A).wait_for("lines]");
    send_without_waiting(&lab, "after", "sent after it");
    lab.model().release("turn");
    wait_for_status(&lab, "after", "delivered");
    assert_eq!(statuses(&lab), ["delivered", "failed/rejected", "delivered"]);
    assert_once_in_order(&sent_to_model(&lab), &["sent before it", "sent after it"]);
}

fn the_agent_gets_the_exact_bytes(runtime: Runtime) {
    let lab = running_agent(runtime);
    let makefile = "+all:\n+\tcc -o zero\u{200b}width main.c\n";
    let batch_file = "+@echo off\r\n+exit\r\n";
    for (id, text) in [("makefile", makefile), ("batch", batch_file), ("plain", "plain\n")] {
        send(&lab, id, text).ok();
    }
    let heard = sent_to_model(&lab);
    let named = heard.split("The exact text is in ").skip(1);
    let files: Vec<_> = named.map(|rest| lab.read(rest.split('"').nth(1).unwrap())).collect();
    if runtime.mail.keeps_invisible_characters {
        assert_eq!(files, [batch_file]);
    } else {
        assert_eq!(files, [makefile, batch_file]);
    }
    // Claude Code attaches the file by itself, so its model needs no permission to read it.
    assert!(heard.contains("+\tcc -o zero\u{200b}width main.c"), "{heard}");

    lab.json(&["down", "--delete"]).ok();
    assert!(files_under(&lab.rig_home().join("mail")).is_empty());
}

#[test]
fn a_message_waits_while_pis_prompt_file_cannot_be_written() {
    let lab = running_agent(Runtime::PI);
    let in_the_way = lab.rig_home().join("run/seats/team/dev.a/pi-prompt.txt");
    fs::create_dir(&in_the_way).unwrap();
    lab.prompt(A, "HOLD: turn");
    send_without_waiting(&lab, "late", "sent with no room");
    wait_for_status(&lab, "late", "held/unwritable");
    lab.model().release("turn");
    fs::remove_dir(in_the_way).unwrap();
    wait_for_status(&lab, "late", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["sent with no room"]);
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
