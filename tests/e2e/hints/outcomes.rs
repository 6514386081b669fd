//! Each outcome that needs a person, and each reason for which `reconcile` leaves one as it is.

use std::fs;

use rig_lab::{Damage, Lab, Run, Runtime, Signal, eventually, signal};
use rig_model::{DecisionReason, Dialog, FailedCheck, FailureReason, OutcomeReason};

use super::{new_team, next_commands, next_with, quoted, sh};
use crate::support::scripted::ScriptedTeam;
use crate::support::{A, SLEEPING_A};

/// Does not compile if a kind of reason has no test. Each test matches on its own kind.
const _: fn(OutcomeReason) -> Option<fn()> = |reason| match reason {
    OutcomeReason::Decision(_) => Some(each_choice_of_a_decision_brings_the_seat_up),
    OutcomeReason::Dialog(_) => Some(a_dialog_is_answered_in_attach_and_reconciled),
    OutcomeReason::Unverified => Some(a_slow_seat_is_looked_at_and_reconciled),
    OutcomeReason::Failure(_) => Some(a_failed_seat_comes_up_once_its_cause_is_mended),
    OutcomeReason::NotUpgraded(_) => Some(a_reconciliation_that_fails_names_the_way_on),
    OutcomeReason::Fresh(_) | OutcomeReason::Unrecognized(_) => None,
};

const SETTINGS_ERROR: &str = "────────\nSettings Error\n\nEnter to confirm\n";

/// Runs `rig up` as a person does. `dev.a` must need them for this reason.
#[track_caller]
fn up_to(lab: &Lab, flags: &str, reason: impl ToString) -> Run {
    let run = sh(lab, &format!("rig up {flags}")).exits(1);
    assert_eq!(lab.json(&["receipt", "show", A]).json()["reason"], reason.to_string(), "{run}");
    run
}

#[track_caller]
fn assert_up(lab: &Lab, after: &str) {
    let seat = lab.wait_state(A, "idle");
    let outcome = seat.text("restoreOutcome");
    assert!(
        ["resumed", "fresh", "operator_recovered"].contains(&outcome),
        "{outcome} after {after}"
    );
}

#[track_caller]
fn follow(lab: &Lab, command: &str) {
    sh(lab, command).ok();
    assert_up(lab, command);
}

/// Attaches as `run` says, presses Enter once `text` shows, and waits for the agent's prompt.
#[track_caller]
fn answer_in_attach(lab: &Lab, run: &Run, text: &str) {
    let terminal = lab.by_hand(&next_with(run, "rig attach"));
    terminal.wait_for(text);
    terminal.press(&["Enter"]);
    lab.wait_state(A, "idle");
}

/// A team that has worked and is down, and whose `dev.a` will next show this and wait for Enter.
fn team_showing(screen: &str) -> ScriptedTeam {
    let team = ScriptedTeam::running();
    team.down();
    team.write(team.note(A, "gate"), screen);
    team
}

fn team_awaiting(reason: DecisionReason) -> (ScriptedTeam, Run) {
    let team = ScriptedTeam::running();
    let (last, id) = (team.say(A), team.conversation_id(A));
    team.down();
    let lose = |damage: Damage| {
        damage.apply(&team.transcript(A), &last);
        fs::remove_dir_all(team.rig_home().join("vault").join(&id)).unwrap();
    };
    match reason {
        DecisionReason::HistoryMissing => lose(Damage::Deleted),
        DecisionReason::HistoryDamaged => lose(Damage::CutAtLine),
        DecisionReason::RuntimeChanged => drop(team.spec(&[SLEEPING_A])),
        DecisionReason::ConversationInUse => {
            team.by_hand(&format!("RIG_SEAT=other claude --resume {id}")).wait_for("❯");
        }
        DecisionReason::OccupantAmbiguous => {
            // Its launch in place of this conversation never shows which it holds.
            team.team(Runtime::CODEX, &["a"]);
            team.stand_in("codex", r#"[ -t 0 ] && exec sleep 3600; exec "$real" "$@""#);
            up_to(&team, "--fresh dev.a --timeout 1", "unverified");
            team.down();
            team.spec(&["id: a, runtime: claude-code"]);
        }
    }
    let run = up_to(&team, "", reason);
    if let Some(other) = team.memory("other") {
        assert!(run.stdout.contains("once the other process has ended"), "{run}");
        signal(other.pid, Signal::KILL);
        eventually("the other process has ended", || !other.is_alive());
    }
    (team, run)
}

#[test]
fn each_choice_of_a_decision_brings_the_seat_up() {
    for &reason in DecisionReason::ALL {
        for choice in 0.. {
            let (team, run) = team_awaiting(reason);
            let commands = next_commands(&run);
            follow(&team, &commands[choice]);
            if choice + 1 == commands.len() {
                break;
            }
        }
    }
}

#[test]
fn a_dialog_is_answered_in_attach_and_reconciled() {
    let titled = |title| (false, format!("────────\n{title}\n\nEnter to confirm\n"));
    let of_codex = |choice| (true, format!("› 1. {choice}\n\nEnter to confirm\n"));
    let (scripted, codex) = (ScriptedTeam::running(), crate::lab());
    codex.team(Runtime::CODEX, &["a"]);
    codex.stand_in("codex", r#"[ -t 0 ] && cat ~/gate && read -r _ && clear; exec "$real" "$@""#);
    for &dialog in Dialog::ALL {
        let (needs_codex, screen) = match dialog {
            Dialog::Trust => titled("Trust this folder"),
            Dialog::Login => titled("Detected a custom API key"),
            Dialog::Picker => titled("Resume session"),
            Dialog::Permission => titled("Do you want to go on?"),
            Dialog::Settings => titled("Settings Error"),
            Dialog::Folder => titled("Adding a new directory"),
            Dialog::Other => titled("Something new"),
            Dialog::Update => of_codex("Update now"),
            Dialog::Hooks => of_codex("Review hooks"),
            Dialog::Archived => of_codex("Unarchive"),
            Dialog::InUse => (true, "r retry · Enter to confirm\n".to_owned()),
        };
        let (lab, gate): (&Lab, _) = if needs_codex {
            (&codex, codex.home().join("gate"))
        } else {
            (&scripted, scripted.note(A, "gate"))
        };
        lab.write(gate, screen);
        let run = up_to(lab, "--restart dev.a", dialog);
        answer_in_attach(lab, &run, "Enter to confirm");
        follow(lab, &next_with(&run, "rig reconcile"));
    }
}

#[test]
fn trust_that_did_not_clear_a_dialog_is_not_offered_again() {
    let team = team_showing("────────\nTrust this folder\n\nEnter to confirm\n");
    let trust = next_with(&up_to(&team, "", Dialog::Trust), "--trust");
    let again = sh(&team, &trust).exits(1);
    assert!(!next_commands(&again).contains(&trust), "{again}");
    answer_in_attach(&team, &again, "Enter to confirm");
    follow(&team, &next_with(&again, "rig reconcile"));
}

#[test]
fn a_slow_seat_is_looked_at_and_reconciled() {
    let team = team_showing("Loading\n");
    team.spec(&["id: a, runtime: claude-code"]);
    let run = up_to(&team, "--timeout 1", "unverified");
    answer_in_attach(&team, &run, "Loading");
    follow(&team, &next_with(&run, "rig reconcile"));
}

#[test]
fn a_failed_seat_comes_up_once_its_cause_is_mended() {
    for &reason in FailureReason::ALL {
        let team = new_team();
        // Its keys, what it says is wrong, and what a person does if it names no command.
        let (keys, cause, mend) = match reason {
            FailureReason::FolderMissing => ("cwd: app", "app does not exist", "mkdir app"),
            FailureReason::LaunchRefused => ("env: {DB: '${secret:DB}'}", "rig secret set DB", ""),
            FailureReason::LaunchError => (
                "worktree: true, cwd: '~'",
                "needs a git repository",
                "cd; git init; git commit --allow-empty -m First",
            ),
            FailureReason::ProgramMissing => {
                sh(&team, "mv ../bin/claude ~").ok();
                team.stand_in("npm", "mv ~/claude ../bin");
                ("cwd: .", "npm install", "")
            }
            FailureReason::RuntimeExited | FailureReason::Offline => {
                let (words, cause) = match reason {
                    FailureReason::Offline => {
                        ("Unable to connect to Anthropic services", "could not reach")
                    }
                    _ => ("Bad settings", "Bad settings"),
                };
                sh(&team, "mv ../bin/claude ~").ok();
                team.stand_in("claude", &format!("echo {words}; exit 1"));
                ("cwd: .", cause, "mv ~/claude ../bin")
            }
        };
        team.spec(&[format!("id: a, runtime: claude-code, {keys}")]);
        let run = up_to(&team, "", reason);
        assert!(run.stdout.contains(cause), "{run}");
        let printed = quoted(&run.stdout).find(|it| it.starts_with(cause));
        team.program("sh", &["-c", printed.unwrap_or(mend)]).stdin("typed in").run().ok();
        next_commands(&run).iter().for_each(|command| drop(sh(&team, command).ok()));
        assert_up(&team, reason.as_str());
    }
}

#[test]
fn a_reconciliation_that_fails_names_the_way_on() {
    for &check in FailedCheck::ALL {
        let team = team_showing(SETTINGS_ERROR);
        let run = up_to(&team, "", Dialog::Settings);
        fs::remove_file(team.note(A, "gate")).unwrap();
        let way_on = match check {
            FailedCheck::Process => "rig attach",
            FailedCheck::Pane => {
                team.crash();
                "rig up"
            }
            FailedCheck::Ready => {
                answer_in_attach(&team, &run, "Enter to confirm");
                let tty = format!("/proc/{}/fd/1", team.memory(A).unwrap().pid);
                fs::write(tty, format!("\x1b[H\x1b[2J{SETTINGS_ERROR}")).unwrap();
                team.pane(A).wait_for("Settings Error");
                "rig attach"
            }
            FailedCheck::Identity => {
                answer_in_attach(&team, &run, "Enter to confirm");
                team.clear(A);
                "--restart"
            }
            FailedCheck::History => {
                answer_in_attach(&team, &run, "Enter to confirm");
                team.write(team.transcript(A), "{\"format\":\"unheard of\"}\n");
                "--fresh"
            }
        };
        let reconcile = next_with(&run, "rig reconcile");
        let refused = sh(&team, &reconcile).exits(1);
        assert!(refused.stdout.contains(check.as_str()), "{check}: {refused}");
        if way_on == "rig attach" {
            answer_in_attach(&team, &refused, "Enter to confirm");
            follow(&team, &reconcile);
        } else {
            follow(&team, &next_with(&refused, way_on));
        }
    }
}
