//! Installing another build of `rig` under a running team.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::ScriptedTeam;
use crate::support::state::open_database;

pub(crate) const BUILT: &str = env!("CARGO_BIN_EXE_rig");

/// A copy of the binary that knows one more format.
pub(crate) struct NextRelease;

impl NextRelease {
    /// Puts it on the `PATH`, from this folder of the lab. A program that is there is replaced.
    pub(crate) fn install(team: &ScriptedTeam, folder: &str) {
        let step = "ALTER TABLE conversations ADD COLUMN rehearsed TEXT;";
        team.write(team.root().join(folder).join("rig.sql"), step);
        install_copy(team, folder);
    }

    /// Takes a stopped team back to the built binary and its format.
    pub(crate) fn undo(team: &ScriptedTeam) {
        team.reinstall("rig");
        let (database, format) = (open_database(team), format_of(team));
        if database.execute_batch("ALTER TABLE conversations DROP COLUMN rehearsed").is_ok() {
            database.pragma_update(None, "user_version", format - 1).unwrap();
        }
    }
}

pub(crate) fn install_copy(team: &ScriptedTeam, folder: &str) {
    let program: PathBuf = team.root().join(folder).join("rig");
    // By another process: a file that this one has open for writing cannot be run for a moment.
    let target = program.to_str().unwrap();
    team.program("install", &["-D", BUILT, target]).run().ok();
    team.uninstall("rig");
    symlink(program, team.root().join("bin/rig")).unwrap();
}

pub(crate) fn format_of(team: &ScriptedTeam) -> u32 {
    open_database(team).pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}
