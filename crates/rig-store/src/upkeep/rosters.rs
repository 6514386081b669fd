//! Small files beside the database that hold each rig's team and each seat's occupant. A recovery
//! needs the current ones, and a backup may be too old.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use rig_home::{Home, Sealed, crash_point, create_private_dir, remove, write_durable};
use rig_model::{Address, ConversationId, RigName, Seat, Team};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::column::{Columns, seat_key, to_json};
use crate::conversations::ConfigLocation;
use crate::error::Result;
use crate::rigs::RigOptions;
use crate::store::Store;

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roster {
    /// A hash of the rest. It comes first, so that the first bytes show whether the file is current.
    stamp: String,
    /// With the seats that were dropped from the spec.
    pub team: Team,
    pub seats: Vec<RosterSeat>,
    pub options: RigOptions,
    pub should_run: bool,
    pub environment: Option<Sealed>,
}

/// In the order of the team's seats.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RosterSeat {
    pub is_dropped: bool,
    pub is_parked: bool,
    pub has_run: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Occupancy {
    pub occupant: ConversationId,
    /// Every conversation that the seat has had.
    pub conversations: Vec<PastConversation>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PastConversation {
    pub token: ConversationId,
    pub runtime: String,
    #[serde(rename = "place")]
    pub location: ConfigLocation,
}

/// A file is its content on one line, and on the next the format and the content's hash.
fn with_checksum(json: &str) -> String {
    format!("{json}\n{FORMAT} {}\n", blake3::hash(json.as_bytes()))
}

/// `None` if it is gone, damaged or in another format.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let text = fs::read_to_string(path).ok()?;
    let json = text.lines().next()?;
    if with_checksum(json) == text { serde_json::from_str(json).ok() } else { None }
}

impl Roster {
    pub fn read(home: &Home, rig: &RigName) -> Option<Self> {
        read(&home.roster(rig)).filter(|roster: &Self| roster.team.name == *rig)
    }
}

impl Occupancy {
    pub fn read(home: &Home, address: &Address) -> Option<Self> {
        read(&home.occupancy(address))
    }
}

impl Store {
    /// Writes the rig's roster, unless it says the same already.
    pub fn write_roster(&self, name: &RigName) -> Result<()> {
        let Some(rig) = self.rig(name)? else { return Ok(()) };
        let records = self.seats(Some(name))?;
        let seats: Vec<_> = records
            .iter()
            .map(|it| RosterSeat {
                is_dropped: it.is_dropped,
                is_parked: it.is_parked,
                has_run: it.has_run,
            })
            .collect();
        let definitions: Vec<_> = records.iter().map(|seat| &seat.definition).collect();
        let environment = self.environment(name)?;
        let facts =
            (&rig.spec_path, &rig.edges, &rig.options, rig.should_run, &seats, &definitions);
        let stamp = self.checked(to_json(&(facts, &environment)))?;
        let stamp = blake3::hash(stamp.as_bytes()).to_string();

        let (path, opening) = (self.home.roster(name), format!(r#"{{"stamp":"{stamp}""#));
        let mut found = vec![0; opening.len()];
        let was_read = File::open(&path).and_then(|mut file| file.read_exact(&mut found)).is_ok();
        if was_read && found == opening.as_bytes() {
            return Ok(());
        }
        let resolved = definitions.into_iter().map(|it| self.definition(it));
        let resolved = resolved.collect::<Result<Vec<Seat>>>()?;
        let team =
            Team { name: rig.name, spec_path: rig.spec_path, seats: resolved, edges: rig.edges };
        let (options, should_run) = (rig.options, rig.should_run);
        let roster = Roster { stamp, team, seats, options, should_run, environment };
        create_private_dir(&self.home.rig_rosters(name))?;
        Ok(write_durable(&path, with_checksum(&self.checked(to_json(&roster))?).as_bytes())?)
    }

    /// Called before the database is changed, so that the file is never older than the database.
    pub(crate) fn write_occupancy(
        &self,
        address: &Address,
        occupant: &ConversationId,
    ) -> Result<()> {
        let conversations = self.rows(
            "SELECT token, runtime, place FROM occupancies JOIN conversations USING (token)
             WHERE rig = ? AND seat = ? ORDER BY token",
            seat_key(address),
            |row| {
                Ok(PastConversation {
                    token: row.text(0)?,
                    runtime: row.get(1)?,
                    location: row.json(2)?,
                })
            },
        )?;
        let occupancy = Occupancy { occupant: occupant.clone(), conversations };
        let (path, text) =
            (self.home.occupancy(address), with_checksum(&self.checked(to_json(&occupancy))?));
        if fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            return Ok(());
        }
        // If the write fails, as on a full disk, no file is better than one with the old occupant.
        create_private_dir(&self.home.rig_rosters(&address.rig))
            .and_then(|()| write_durable(&path, text.as_bytes()))
            .or_else(|_| remove(&path))?;
        crash_point("roster.occupant_written");
        Ok(())
    }

    /// Rewrites those of a rig's roster and occupancy files that are damaged or missing.
    pub fn repair_roster(&self, rig: &RigName) -> Result<()> {
        if Roster::read(&self.home, rig).is_none() {
            remove(&self.home.roster(rig))?;
        }
        self.write_roster(rig)?;
        self.transaction(|| {
            let seats = self.seats(Some(rig))?;
            let mut occupied = seats.iter().filter_map(|it| Some((it, it.occupant.as_ref()?)));
            occupied.try_for_each(|(seat, token)| self.write_occupancy(&seat.address, token))
        })
    }
}
