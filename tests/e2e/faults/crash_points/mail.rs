//! Messages and handoffs, whose sender or whose recipient's launcher is killed.

use rig_lab::eventually;
use serde_json::json;

use super::sweep::{Trial, sweeps};
use crate::support::scripted::{ScriptedTeam, lines_of};
use crate::support::{A, B, SH};

sweeps! {
    send: ["spare.written", "mail.posted", "mail.claimed", "mail.pasted", "mail.entered"],
    send_raw: ["mail.typed"],
    handoff: ["queue.changed", "queue.posted", "queue.committed", "mail.pasted"],
}

/// The sender got no answer, so it sends the message again under the same id.
fn send(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let text = team.new_prompt();
    let id = format!("m{}", text.replace([' ', '.'], ""));
    let send = |wait| ["send", A, &text, "--id", &id, "--wait", wait];
    trial.run_and_watch(&send("0"), || team.remembers(A, &text));
    team.recover();
    let was_stored = trial.has_passed("mail.posted");
    assert_eq!(team.json(&send("60")).ok().json()["duplicate"], was_stored);
    team.assert_delivered(A, &[text]);
}

/// A terminal keeps no transcript to ask, so what may have been typed is never typed again.
fn send_raw(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let (text, typed) = (team.new_prompt(), team.notes().join("typed"));
    let count = || lines_of(&typed).iter().filter(|line| line.contains(&text)).count();
    let newest = || team.json(&["inbox", SH]).json()["messages"].take();
    let is_settled = || newest().as_array().unwrap().iter().all(|it| it["status"] != "held");
    trial.run_and_watch(&["send", SH, &text, "--raw", "--wait", "0"], is_settled);
    team.recover();
    let next = team.new_prompt();
    team.json(&["send", SH, &next, "--raw", "--wait", "60"]).ok();
    eventually("the next line is typed", || team.read(&typed).contains(&next));
    assert!(is_settled() && count() <= 1, "{:#}", newest());
}

/// The item has one owner at every moment, and its next owner is told once.
fn handoff(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let note = team.new_prompt();
    let created = team.json(&["queue", "create", "--to", A, "--body", "Mend the gate"]).ok().json();
    let id = created["qitemId"].as_str().unwrap();
    team.assert_delivered(A, &[]);
    let open_items = || team.json(&["queue", "list"]).ok().json().as_array().unwrap().clone();
    let before = open_items().len();

    let handoff = ["queue", "handoff", id, "--to", B, "--note", &note];
    trial.run_and_watch(&handoff, || team.remembers(B, &note));
    assert_eq!(open_items().len(), before);
    team.recover();
    team.json(&handoff).ok();
    let owners: Vec<_> = open_items().iter().map(|it| it["destinationSession"].clone()).collect();
    assert_eq!(owners, vec![json!("dev-b@team"); before]);
    team.assert_delivered(B, &[note]);
    team.assert_delivered(A, &[]);
}
