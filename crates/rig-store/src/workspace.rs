//! A seat's files, git state and processes as they were last seen, to compare with at the next
//! restore.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rig_model::{Address, ProcessId, RigName};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, Text, path, seat_key};
use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WorkspaceState {
    /// What the agent had started and left running.
    pub processes: Vec<NamedProcess>,
    pub runtime_version: Option<String>,
    /// Ids of this turn's tool calls that hooks saw begin, and end.
    pub started_calls: BTreeSet<String>,
    pub finished_calls: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GitState {
    pub branch: String,
    pub head: String,
    pub dirty_files: usize,
    /// A hash of which files are dirty, and how.
    pub dirty_hash: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedProcess {
    pub id: ProcessId,
    /// The program's name only: arguments may hold secrets.
    pub name: String,
}

/// A file that an agent touched.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FileState {
    Absent,
    /// `stamp` is cheap to compute, and changes whenever the file may have changed. `hash` then
    /// tells whether it really did.
    Present {
        stamp: String,
        hash: String,
    },
}

impl Store {
    pub fn workspace_state(&self, address: &Address) -> Result<Option<WorkspaceState>> {
        let sql = "SELECT surroundings FROM seats WHERE rig = ? AND id = ?";
        Ok(self.row(sql, seat_key(address), |row| row.maybe_json(0))?.flatten())
    }

    pub fn set_workspace_state(&self, address: &Address, state: &WorkspaceState) -> Result<()> {
        self.update_seat(address, "surroundings", Json(state))
    }

    /// These are kept for the whole rig, so that one seat's edit is not reported to another seat
    /// as an outside change.
    pub fn file_states(&self, rig: &RigName) -> Result<BTreeMap<PathBuf, FileState>> {
        let sql = "SELECT path, mark FROM file_marks WHERE rig = ?";
        Ok(self
            .rows(sql, [Text(rig)], |row| Ok((row.text(0)?, row.json(1)?)))?
            .into_iter()
            .collect())
    }

    pub fn git_state(&self, rig: &RigName, root: &Path) -> Result<Option<GitState>> {
        self.row(
            "SELECT mark FROM git_marks WHERE rig = ? AND root = ?",
            params![Text(rig), path(root)],
            |row| row.json(0),
        )
    }

    pub fn set_git_state(&self, rig: &RigName, root: &Path, state: &GitState) -> Result<()> {
        let sql = "INSERT INTO git_marks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET mark = ?3 WHERE mark != ?3";
        self.execute(sql, params![Text(rig), path(root), Json(state)]).map(drop)
    }

    pub fn set_file_state(&self, rig: &RigName, file: &Path, state: &FileState) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO file_marks VALUES (?, ?, ?)";
        self.execute(sql, params![Text(rig), path(file), Json(state)]).map(drop)
    }
}
