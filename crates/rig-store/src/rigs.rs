//! Rigs and their stored specs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_home::Sealed;
use rig_model::{Edge, RigName, Team};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, Text, path};
use crate::definitions::DefinitionHash;
use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Clone)]
pub struct RigRecord {
    pub name: RigName,
    pub spec_path: PathBuf,
    pub edges: Vec<Edge>,
    pub options: RigOptions,
    /// False once it was stopped on purpose.
    pub should_run: bool,
}

impl RigRecord {
    /// Whether the canonical path `spec` is this rig's spec. The recorded path may have become a
    /// link to it.
    pub fn belongs_to(&self, spec: &Path) -> bool {
        self.spec_path == spec || self.spec_path.canonicalize().is_ok_and(|real| real == spec)
    }
}

/// The flags of `up` and `import` that are remembered for a rig.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RigOptions {
    pub is_trusted: bool,
    pub is_named_by_flag: bool,
    pub cwd: Option<PathBuf>,
    /// From `import --map`: each old folder with its new one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub moved_folders: BTreeMap<PathBuf, PathBuf>,
}

pub(crate) const SELECT: &str = "SELECT name, spec_path, edges, options, should_run FROM rigs";

pub(crate) fn read_rig(row: &Row) -> rusqlite::Result<RigRecord> {
    Ok(RigRecord {
        name: row.text(0)?,
        spec_path: row.text(1)?,
        edges: row.json(2)?,
        options: row.json(3)?,
        should_run: row.get(4)?,
    })
}

impl Store {
    pub fn rigs(&self) -> Result<Vec<RigRecord>> {
        self.rows(&format!("{SELECT} ORDER BY name"), [], read_rig)
    }

    pub fn rig(&self, name: &RigName) -> Result<Option<RigRecord>> {
        self.row(&format!("{SELECT} WHERE name = ?"), [Text(name)], read_rig)
    }

    /// Makes `team` the rig's stored spec. A seat that it no longer has is marked as dropped.
    pub fn save_team(&self, team: &Team, options: &RigOptions) -> Result<()> {
        let rig = Text(&team.name);
        self.transaction(|| {
            self.execute(
                "INSERT INTO rigs (name, spec_path, edges, options, should_run) VALUES (?1, ?2, ?3, ?4, 0)
                 ON CONFLICT DO UPDATE SET spec_path = ?2, edges = ?3, options = ?4",
                params![rig, path(&team.spec_path), Json(&team.edges), Json(options)],
            )?;
            self.execute("UPDATE seats SET is_dropped = 1 WHERE rig = ?", [&rig])?;
            for (seat, position) in team.seats.iter().zip(0u32..) {
 let DefinitionHash(hash) = self.add_definition(seat)?;
                self.execute(
                    "INSERT INTO seats (rig, id, position, runtime, cwd, definition) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                     ON CONFLICT DO UPDATE SET position = ?3, runtime = ?4, cwd = ?5, definition = ?6, is_dropped = 0",
                    params![rig, Text(&seat.id), position, seat.runtime, path(&seat.cwd), hash],
                )?;
            }
            Ok(())
        })
    }

    /// The stored spec, without the seats that were dropped from it.
    pub fn team(&self, rig: &RigRecord) -> Result<Team> {
        let seats = self.rows(
            "SELECT seat FROM seats JOIN definitions ON hash = definition
             WHERE rig = ? AND NOT is_dropped ORDER BY position",
            [Text(&rig.name)],
            |row| row.json(0),
        )?;
        Ok(Team {
            name: rig.name.clone(),
            spec_path: rig.spec_path.clone(),
            seats,
            edges: rig.edges.clone(),
        })
    }

    pub fn set_should_run(&self, rig: &RigName, should_run: bool) -> Result<()> {
        self.execute(
            "UPDATE rigs SET should_run = ? WHERE name = ?",
            params![should_run, Text(rig)],
        )
        .map(drop)
    }

    pub fn environment(&self, rig: &RigName) -> Result<Option<Sealed>> {
        let sealed =
            self.row("SELECT environment FROM rigs WHERE name = ?", [Text(rig)], |row| row.get(0))?;
        Ok(Option::flatten(sealed).map(Sealed))
    }

    pub fn set_environment(&self, rig: &RigName, sealed: &Sealed) -> Result<()> {
        self.execute("UPDATE rigs SET environment = ? WHERE name = ?", params![sealed.0, Text(rig)])
            .map(drop)
    }

    /// Deletes the rig with every row that belongs to it.
    pub fn delete_rig(&self, rig: &RigName) -> Result<()> {
        rig_home::remove(&self.home.rig_rosters(rig))?;
        rig_home::remove(&self.home.rig_mail_files(rig))?;
        self.execute("DELETE FROM rigs WHERE name = ?", [Text(rig)]).map(drop)
    }
}
