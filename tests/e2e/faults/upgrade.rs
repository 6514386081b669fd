//! The binary is replaced, and the database migrated, while seats run.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::team::Team;
use super::{A, AGENTS};

const BUILT: &str = env!("CARGO_BIN_EXE_rig");

/// A copy of the binary that knows one more format.
pub(super) struct NextRelease;

impl NextRelease {
    /// Puts it on the `PATH`, from this folder of the lab. A program that is there is replaced.
    pub(super) fn install(team: &Team, folder: &str) {
        let step = "ALTER TABLE conversations ADD COLUMN rehearsed TEXT;";
        team.write(team.root().join(folder).join("rig.sql"), step);
        install_copy(team, folder);
    }

    /// Takes a stopped team back to the built binary and its format.
    pub(super) fn undo(team: &Team) {
        team.reinstall("rig");
        let (database, format) = (team.database(), format_of(team));
        if database.execute_batch("ALTER TABLE conversations DROP COLUMN rehearsed").is_ok() {
            database.pragma_update(None, "user_version", format - 1).unwrap();
        }
    }
}

fn install_copy(team: &Team, folder: &str) {
    let program: PathBuf = team.root().join(folder).join("rig");
    // By another process: a file that this one has open for writing cannot be run for a moment.
    let target = program.to_str().unwrap();
    team.program("install", &["-D", BUILT, target]).run().ok();
    team.uninstall("rig");
    symlink(program, team.root().join("bin/rig")).unwrap();
}

pub(super) fn format_of(team: &Team) -> u32 {
    team.database().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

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
    let team = Team::new(lab, &project);
    install_copy(&team, "installed");
    team.up();
    team.all_say();
    // The launcher must carry on with this conversation, not the one that it was launched for.
    team.clear(A);
    team.say(A);
    let processes = || AGENTS.map(|seat| (team.pane(seat).pid(), team.mind(seat).unwrap().pid));
    let (before, format) = (processes(), format_of(&team));

    NextRelease::install(&team, folder);
    team.json(&["ps"]).ok();
    assert_eq!(format_of(&team), format + 1);
    assert_ne!(fs::read_dir(team.rig_home().join("backups")).unwrap().count(), 0);
    let newer = team.root().join(folder).join("rig");
    let runs_newer = |(launcher, _): &(u32, u32)| {
        fs::read_link(format!("/proc/{launcher}/exe")).is_ok_and(|it| it == newer)
    };
    rig_lab::eventually("the launchers are the newer binary, with no turn", || {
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
