//! Disk space that is held back, so that a team can still be stopped and tidied on a full disk.

use std::path::PathBuf;

use rig_model::{Address, RigName};

use crate::Home;

impl Home {
    pub fn turn_logs(&self) -> PathBuf {
        self.root().join("turns")
    }

    pub fn rig_turn_logs(&self, rig: &RigName) -> PathBuf {
        self.turn_logs().join(rig.as_str())
    }

    /// What the seat's launcher has seen and has not put on record yet.
    pub fn turn_log(&self, address: &Address) -> PathBuf {
        self.rig_turn_logs(&address.rig).join(address.seat.as_str())
    }
}
