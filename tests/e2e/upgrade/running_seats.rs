//! The binary is replaced, and the database migrated, while seats run.

use std::fs;

use rig_lab::eventually;

use crate::support::A;
use crate::support::scripted::release::{BUILT, NextRelease, format_of, install_copy};
use crate::support::scripted::{AGENTS, ScriptedTeam};

#[test]
fn seats_run_on_through_an_upgrade_in_place() {
    upgrade_into("installed");
}

/// As Homebrew and Nix do it. The old program stays where it was.
#[test]
fn seats_run_on_through_an_upgrade_to_another_path() {
    upgrade_into("next");
}

fn upgrade_into(folder: &str) {
    let lab = crate::lab();
    let project = lab.project();
    let team = ScriptedTeam::new(lab, &project);
    install_copy(&team, "installed");
    team.up();
    team.all_say();
    // The launcher must carry on with this conversation, not the one that it was launched for.
    team.clear(A);
    team.say(A);
    let processes = || AGENTS.map(|seat| (team.pane(seat).pid(), team.memory(seat).unwrap().pid));
    let (before, format) = (processes(), format_of(&team));

    NextRelease::install(&team, folder);
    team.json(&["ps"]).ok();
    assert_eq!(format_of(&team), format + 1);
    assert_ne!(fs::read_dir(team.rig_home().join("backups")).unwrap().count(), 0);
    let newer = team.root().join(folder).join("rig");
    let runs_newer = |(launcher, _): &(u32, u32)| {
        fs::read_link(format!("/proc/{launcher}/exe")).is_ok_and(|it| it == newer)
    };
    eventually("the launchers are the newer binary, with no turn", || {
        before.iter().all(runs_newer)
    });
    team.all_say();
    assert_eq!(processes(), before);

    for command in ["ps", "up", "down"] {
        let old = team.program(BUILT, &[command, "--json"]).run();
        assert!(old.refused("database_newer")["hint"].as_str().unwrap().contains("Upgrade"));
    }
    team.all_say();
    assert_eq!(processes(), before);
    team.assert_nothing_was_lost();
}
