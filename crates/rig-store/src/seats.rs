//! Seats, each with its occupant and its latest outcome.

use std::path::PathBuf;

use rig_model::{
    Address, AttemptId, Checks, ConversationId, LaunchId, Outcome, OutcomeSummary, RigName,
};
use rusqlite::{Row, ToSql, params};
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, Text, seat_key};
use crate::definitions::DefinitionHash;
use crate::error::Result;
use crate::launches::LaunchRecord;
use crate::store::Store;

#[derive(Debug, Clone)]
pub struct SeatRecord {
    pub address: Address,
    pub runtime: String,
    pub cwd: PathBuf,
    /// What the stored spec says now. A running seat may have been launched from an older one.
    pub definition: DefinitionHash,
    /// Whether the seat is no longer in the stored spec.
    pub is_dropped: bool,
    /// Whether it was stopped with `down --seat`. Only the next `rig up` brings it back.
    pub is_parked: bool,
    /// Whether any launch of it has ever come up.
    pub has_run: bool,
    pub occupant: Option<ConversationId>,
    pub launch: Option<LaunchRecord>,
    pub outcome: Option<OutcomeRecord>,
}

/// What came of the latest attempt to bring a seat up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OutcomeRecord {
    /// The attempt whose receipt holds the evidence.
    pub attempt: AttemptId,
    /// The launch that this is the outcome of; `None` if nothing was launched.
    pub launch: Option<LaunchId>,
    #[serde(rename = "standing")]
    pub summary: OutcomeSummary,
    pub token: Option<ConversationId>,
    pub is_first_launch: bool,
}

impl SeatRecord {
    /// The outcome of the current launch, once there is one.
    pub fn outcome_of_launch(&self) -> Option<&OutcomeSummary> {
        let (launch, recorded) = (self.launch.as_ref()?, self.outcome.as_ref()?);
        if recorded.launch.as_ref() == Some(&launch.id) { Some(&recorded.summary) } else { None }
    }
}

pub(crate) const SELECT: &str = "SELECT rig, id, runtime, cwd, definition, is_dropped, is_parked, has_run, occupant, launch, settled FROM seats";

pub(crate) fn read_seat(row: &Row) -> rusqlite::Result<SeatRecord> {
    Ok(SeatRecord {
        address: Address { rig: row.text(0)?, seat: row.text(1)? },
        runtime: row.get(2)?,
        cwd: row.text(3)?,
        definition: DefinitionHash(row.get(4)?),
        is_dropped: row.get(5)?,
        is_parked: row.get(6)?,
        has_run: row.get(7)?,
        occupant: row.maybe_text(8)?,
        launch: row.maybe_json(9)?,
        outcome: row.maybe_json(10)?,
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
        self.row(&format!("{SELECT} WHERE rig = ? AND id = ?"), seat_key(address), read_seat)
    }

    /// The seat with this full address, in either of the ways that an address can be written.
    pub fn seat_by_text(&self, address: &str) -> Result<Option<SeatRecord>> {
        Ok(self.seats(None)?.into_iter().find(|seat| seat.address.matches_text(address)))
    }

    /// A stored sender or actor, as a person is shown it.
    pub fn spelt(&self, session_name: &str) -> Result<String> {
        let seats = self.seats(None)?;
        Ok(rig_model::spelt(session_name, seats.iter().map(|seat| &seat.address)))
    }

    pub fn set_outcome(
        &self,
        address: &Address,
        recorded: &OutcomeRecord,
        checks: &Checks,
    ) -> Result<()> {
        let came_up = !recorded.summary.status.needs_a_person();
        self.execute(
            "UPDATE seats SET settled = ?, checks = ?, has_run = has_run OR ? WHERE rig = ? AND id = ?",
            params![Json(recorded), Json(checks), came_up, Text(&address.rig), Text(&address.seat)],
        )
        .map(drop)
    }

    /// The seat's latest outcome with its checks.
    pub fn outcome(&self, address: &Address) -> Result<Option<Outcome>> {
        let sql = "SELECT settled, checks FROM seats WHERE rig = ? AND id = ? AND settled NOT NULL";
        let stored = self
            .row(sql, seat_key(address), |row| Ok((row.json::<OutcomeRecord>(0)?, row.json(1)?)))?;
        Ok(stored.and_then(|(recorded, checks)| Outcome::from_stored(recorded.summary, checks)))
    }

    pub fn set_parked(&self, address: &Address, is_parked: bool) -> Result<()> {
        self.update_seat(address, "is_parked", is_parked)
    }

    pub fn delete_seat(&self, address: &Address) -> Result<()> {
        self.execute("DELETE FROM seats WHERE rig = ? AND id = ?", seat_key(address))?;
        rig_home::remove(&self.home.occupancy(address))?;
        self.write_roster(&address.rig)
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
