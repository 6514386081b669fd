//! Seats: how each was last launched, and what came of it.

use std::path::PathBuf;

use rig_model::{
    Address, AttemptId, Boundary, Check, Checks, FreshReason, InFlight, LaunchId, Loss, Outcome,
    Repair, RigName, Standing, Token,
};
use rusqlite::{Row, ToSql, params};
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, Text};
use crate::{Definition, Place, Result, Store};

#[derive(Debug, Clone)]
pub struct SeatRecord {
    pub address: Address,
    pub runtime: String,
    pub cwd: PathBuf,
    /// What the stored spec says now, which a running seat may be behind.
    pub definition: Definition,
    pub is_dropped: bool,
    pub is_parked: bool,
    /// Whether any launch of it has ever come up.
    pub has_run: bool,
    pub occupant: Option<Token>,
    pub launch: Option<LaunchRecord>,
    pub settled: Option<Settled>,
}

/// Recorded before the pane is opened, so that a killed attempt can be finished by the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchRecord {
    pub id: LaunchId,
    pub definition: Definition,
    pub runtime: String,
    pub cwd: PathBuf,
    pub purpose: Purpose,
    /// `None` for a runtime that has no conversation.
    pub place: Option<Place>,
    /// Whether the pane holds a shell for a person to mend the seat in.
    pub is_shell: bool,
    /// The conversation whose place a fresh one takes.
    pub replaces: Option<Token>,
}

impl LaunchRecord {
    /// A launch that stopped at a dialog does, once its runtime shows the right conversation.
    pub fn takes_mail(&self, standing: &Standing, shown: Option<&Token>) -> bool {
        let is_right = |shown| self.purpose.token().is_none_or(|wanted| wanted == shown);
        !standing.status.needs_a_person() || (standing.is_dialog() && shown.is_some_and(is_right))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    Fresh { because: FreshReason, token: Option<Token> },
    Resume { token: Token },
}

impl Purpose {
    pub fn token(&self) -> Option<&Token> {
        match self {
            Self::Fresh { token, .. } => token.as_ref(),
            Self::Resume { token } => Some(token),
        }
    }
}

/// What was found and done before a launch, which its receipt needs afterwards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchNotes {
    /// `None` for a launch by hand.
    pub attempt: Option<AttemptId>,
    pub argv: Vec<String>,
    pub history: Check,
    pub repairs: Vec<Repair>,
    pub accepted_loss: Option<Loss>,
    pub boundaries: Vec<Boundary>,
    pub in_flight: Vec<InFlight>,
    pub unheard: Option<Unheard>,
    /// The packet that a fresh conversation was pointed at.
    pub handover: Option<PathBuf>,
}

impl LaunchNotes {
    pub fn new(history: Check) -> Self {
        let (argv, repairs, accepted_loss, boundaries, in_flight, unheard) = Default::default();
        Self {
            handover: None,
            attempt: None,
            argv,
            history,
            repairs,
            accepted_loss,
            boundaries,
            in_flight,
            unheard,
        }
    }
}

/// What the model is to be told. It has heard it once the conversation has more prompts than this.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unheard {
    pub news: Vec<String>,
    pub prompts: usize,
}

/// A seat's standing outcome.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settled {
    /// The attempt whose receipt holds the evidence.
    pub attempt: AttemptId,
    /// The launch that it speaks of; `None` if nothing was launched.
    pub launch: Option<LaunchId>,
    pub standing: Standing,
    pub token: Option<Token>,
    pub is_first_launch: bool,
}

impl SeatRecord {
    /// The outcome of the current launch, once there is one.
    pub fn standing_of_launch(&self) -> Option<&Standing> {
        let (launch, settled) = (self.launch.as_ref()?, self.settled.as_ref()?);
        (settled.launch.as_ref() == Some(&launch.id)).then_some(&settled.standing)
    }
}

pub(crate) const SELECT: &str = "SELECT rig, id, runtime, cwd, definition, is_dropped, is_parked, has_run, occupant, launch, settled FROM seats";

pub(crate) fn read_seat(row: &Row) -> rusqlite::Result<SeatRecord> {
    Ok(SeatRecord {
        address: Address { rig: row.text(0)?, seat: row.text(1)? },
        runtime: row.get(2)?,
        cwd: row.text(3)?,
        definition: Definition(row.get(4)?),
        is_dropped: row.get(5)?,
        is_parked: row.get(6)?,
        has_run: row.get(7)?,
        occupant: row.maybe_text(8)?,
        launch: row.maybe_json(9)?,
        settled: row.maybe_json(10)?,
    })
}

impl Store {
    /// The seats of one rig, or of all, in the order of their specs.
    pub fn seats(&self, rig: Option<&RigName>) -> Result<Vec<SeatRecord>> {
        let sql =
            format!("{SELECT} WHERE ?1 IS NULL OR rig = ?1 ORDER BY rig, is_dropped, position");
        self.rows(&sql, [rig.map(Text)], read_seat)
    }

    pub fn seat(&self, address: &Address) -> Result<Option<SeatRecord>> {
        self.row(&format!("{SELECT} WHERE rig = ? AND id = ?"), key(address), read_seat)
    }

    /// The seat whose whole address this is, in either of its spellings.
    pub fn seat_written(&self, address: &str) -> Result<Option<SeatRecord>> {
        Ok(self.seats(None)?.into_iter().find(|seat| seat.address.is_written(address)))
    }

    pub fn launch_notes(&self, address: &Address) -> Result<Option<LaunchNotes>> {
        let sql = "SELECT launch_notes FROM seats WHERE rig = ? AND id = ?";
        Ok(self.row(sql, key(address), |row| row.maybe_json(0))?.flatten())
    }

    pub fn set_launch(
        &self,
        address: &Address,
        launch: &LaunchRecord,
        notes: &LaunchNotes,
    ) -> Result<()> {
        self.transaction(|| {
            self.update_seat(address, "launch", Json(launch))?;
            self.update_seat(address, "launch_notes", Json(notes))
        })
    }

    pub fn set_settled(&self, address: &Address, settled: &Settled, checks: &Checks) -> Result<()> {
        let came_up = !settled.standing.status.needs_a_person();
        self.execute(
            "UPDATE seats SET settled = ?, checks = ?, has_run = has_run OR ? WHERE rig = ? AND id = ?",
            params![Json(settled), Json(checks), came_up, Text(&address.rig), Text(&address.seat)],
        )
        .map(drop)
    }

    /// The seat's standing outcome with its checks.
    pub fn outcome(&self, address: &Address) -> Result<Option<Outcome>> {
        let sql = "SELECT settled, checks FROM seats WHERE rig = ? AND id = ? AND settled NOT NULL";
        let stored =
            self.row(sql, key(address), |row| Ok((row.json::<Settled>(0)?, row.json(1)?)))?;
        Ok(stored.and_then(|(settled, checks)| Outcome::recall(settled.standing, checks)))
    }

    pub fn set_parked(&self, address: &Address, is_parked: bool) -> Result<()> {
        self.update_seat(address, "is_parked", is_parked)
    }

    pub fn delete_seat(&self, address: &Address) -> Result<()> {
        self.execute("DELETE FROM seats WHERE rig = ? AND id = ?", key(address))?;
        rig_home::remove(&self.home.occupancy(address))?;
        self.keep_roster(&address.rig)
    }

    pub(crate) fn update_seat(
        &self,
        address: &Address,
        column: &'static str,
        value: impl ToSql,
    ) -> Result<()> {
        let sql = format!(
            "UPDATE seats SET {column} = ?1 WHERE rig = ?2 AND id = ?3 AND {column} IS NOT ?1"
        );
        self.execute(&sql, params![value, Text(&address.rig), Text(&address.seat)]).map(drop)
    }
}

/// The parameters for `rig = ? AND id = ?`.
pub(crate) fn key(address: &Address) -> [&str; 2] {
    [address.rig.as_str(), address.seat.as_str()]
}
