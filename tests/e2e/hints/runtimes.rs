//! The hints whose way out differs between the real runtimes.

use rig_lab::{Runtime, each_runtime};

use super::{next_with, quoted, sh};
use crate::support::scripted::ScriptedTeam;
use crate::support::{A, TULIP};

each_runtime!(the_hinted_trust_clears_the_dialog);

fn the_hinted_trust_clears_the_dialog(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.trust(&[]);
    if let Some(file) = runtime.files.needs_trust {
        lab.write(file, "{}");
    }
    let trust = next_with(&sh(&lab, "rig up").exits(1), "--trust");
    sh(&lab, &trust).ok();
    assert_eq!(lab.seat(A)["restoreOutcome"], "fresh");
    lab.say(A, TULIP);
}

#[test]
fn trust_keeps_the_choice_that_the_seat_was_launched_with() {
    for (flags, remembered) in [("", &[TULIP][..]), ("--fresh dev.a", &[])] {
        let lab = crate::lab();
        lab.team(Runtime::CODEX, &["a"]);
        lab.up();
        lab.say(A, TULIP);
        lab.down();
        lab.trust(&[]);
        let trust = next_with(&sh(&lab, &format!("rig up {flags}")).exits(1), "--trust");
        sh(&lab, &trust).ok();
        assert_eq!(lab.remembered_prompts(A), remembered);
    }
}

#[test]
fn trust_leaves_running_a_seat_that_a_person_has_answered() {
    let lab = crate::lab();
    lab.team(Runtime::CODEX, &["a"]);
    lab.trust(&[]);
    let trust = next_with(&sh(&lab, "rig up").exits(1), "--trust");
    lab.give_trust(A, &lab.pane(A));
    let agent = lab.wait_state(A, "idle").pid();
    sh(&lab, &trust).ok();
    assert_eq!(lab.seat(A).pid(), agent);
}

#[test]
fn a_changed_runtime_is_applied_as_each_hint_says() {
    let team = ScriptedTeam::running();
    team.team(Runtime::CODEX, &["a"]);
    let hints = ["rig up", "rig ps", "rig up --restart dev.a"].map(|line| {
        let run = sh(&team, line);
        let said = format!("{}{}", run.stdout, run.stderr);
        let hint = quoted(&said).find(|it| it.contains("--restart")).map(str::to_owned);
        hint.unwrap_or_else(|| panic!("{run}"))
    });
    assert!(hints.iter().all(|hint| *hint == hints[0]), "{hints:?}");

    let run = sh(&team, &hints[0]).ok();
    assert_eq!(team.seat(A)["runtime"], "codex");
    let receipt = sh(&team, "rig receipt show dev.a").ok();
    for said in [run.stdout, receipt.stdout] {
        assert!(!said.contains("was version") && !said.contains("version was"), "{said}");
    }
}
