//! The commands around a restore: what they print, and what they refuse.

mod occupants;
mod papers;
mod refusals;

use rig_lab::Lab;

const SH: &str = "id: sh, runtime: terminal, command: sleep 3600";

/// The database, for a test that damages it.
fn database(lab: &Lab) -> rusqlite::Connection {
    rusqlite::Connection::open(lab.rig_home().join("rig.db")).unwrap()
}
