//! Former names, kept until their callers have moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_home::Home;
use rig_model::queue::{Progress, Transition};
use rig_model::{Address, Checks, OutcomeSummary, RigName};
pub use rig_model::{Event, SnapshotKind};

use crate::error::Result;
use crate::mail::MessageRecord;
use crate::supervision::RestartStreak;
use crate::{FileState, GitState, OutcomeRecord, SeatRecord, Store, WorkspaceState};

#[deprecated(note = "ConfigLocation")]
pub type Place = crate::ConfigLocation;
#[deprecated(note = "LaunchPurpose")]
pub type Purpose = crate::LaunchPurpose;
#[deprecated(note = "OutcomeRecord")]
pub type Settled = crate::OutcomeRecord;
#[deprecated(note = "PendingNote")]
pub type Unheard = crate::PendingNote;
#[deprecated(note = "WorkspaceState")]
pub type Surroundings = crate::WorkspaceState;
#[deprecated(note = "FileState")]
pub type FileMark = crate::FileState;
#[deprecated(note = "DefinitionHash")]
pub type Definition = crate::DefinitionHash;

impl Store {
    #[deprecated(note = "open_read_only")]
    pub fn open_to_look(home: &Home) -> Result<Option<Self>> {
        Self::open_read_only(home)
    }
    #[deprecated(note = "set_outcome")]
    pub fn set_settled(
        &self,
        address: &Address,
        settled: &OutcomeRecord,
        checks: &Checks,
    ) -> Result<()> {
        self.set_outcome(address, settled, checks)
    }
    #[deprecated(note = "seat_by_text")]
    pub fn seat_written(&self, address: &str) -> Result<Option<SeatRecord>> {
        self.seat_by_text(address)
    }
    #[deprecated(note = "set_workspace_state")]
    pub fn set_surroundings(&self, address: &Address, state: &WorkspaceState) -> Result<()> {
        self.set_workspace_state(address, state)
    }
    #[deprecated(note = "file_states")]
    pub fn file_marks(&self, rig: &RigName) -> Result<BTreeMap<PathBuf, FileState>> {
        self.file_states(rig)
    }
    #[deprecated(note = "git_state")]
    pub fn git_mark(&self, rig: &RigName, root: &Path) -> Result<Option<GitState>> {
        self.git_state(rig, root)
    }
    #[deprecated(note = "set_git_state")]
    pub fn set_git_mark(&self, rig: &RigName, root: &Path, state: &GitState) -> Result<()> {
        self.set_git_state(rig, root, state)
    }
    #[deprecated(note = "set_file_state")]
    pub fn set_file_mark(&self, rig: &RigName, file: &Path, state: &FileState) -> Result<()> {
        self.set_file_state(rig, file, state)
    }
    #[deprecated(note = "message_has_text")]
    pub fn message_said(&self, number: i64, text: &str) -> Result<bool> {
        self.message_has_text(number, text)
    }
    #[deprecated(note = "delivered_messages_with_text")]
    pub fn unvaulted_messages(&self, to: &Address) -> Result<Vec<MessageRecord>> {
        self.delivered_messages_with_text(to)
    }
    #[deprecated(note = "undelivered_messages")]
    pub fn unarrived_messages(&self, rig: Option<&RigName>) -> Result<Vec<MessageRecord>> {
        self.undelivered_messages(rig)
    }
    #[deprecated(note = "write_roster")]
    pub fn keep_roster(&self, name: &RigName) -> Result<()> {
        self.write_roster(name)
    }
    #[deprecated(note = "repair_roster")]
    pub fn mend_roster(&self, rig: &RigName) -> Result<()> {
        self.repair_roster(rig)
    }
    #[deprecated(note = "repair_spare")]
    pub fn mend_spare(&self) -> Result<()> {
        self.repair_spare()
    }
    #[deprecated(note = "update_item")]
    pub fn move_item(&self, id: &str, to: &Progress, entry: &Transition) -> Result<()> {
        self.update_item(id, to, entry)
    }
    #[deprecated(note = "alert_state")]
    pub fn concern(&self, subject: &str, topic: &str) -> Result<Option<String>> {
        self.alert_state(subject, topic)
    }
    #[deprecated(note = "set_alert_state")]
    pub fn set_concern(&self, subject: &str, topic: &str, state: Option<&str>) -> Result<()> {
        self.set_alert_state(subject, topic, state)
    }
    #[deprecated(note = "prune_alert_states")]
    pub fn prune_concerns(&self, exists: impl Fn(&str) -> bool) -> Result<()> {
        self.prune_alert_states(exists)
    }
    #[deprecated(note = "restart_streaks")]
    pub fn streaks(&self) -> Result<BTreeMap<Address, RestartStreak>> {
        self.restart_streaks()
    }
    #[deprecated(note = "set_restart_streak")]
    pub fn set_streak(&self, address: &Address, streak: Option<&RestartStreak>) -> Result<()> {
        self.set_restart_streak(address, streak)
    }
    #[deprecated(note = "workspace_state")]
    pub fn surroundings(&self, address: &Address) -> Result<Option<WorkspaceState>> {
        self.workspace_state(address)
    }
}

impl SeatRecord {
    #[deprecated(note = "outcome_of_launch")]
    pub fn standing_of_launch(&self) -> Option<&OutcomeSummary> {
        self.outcome_of_launch()
    }
}
