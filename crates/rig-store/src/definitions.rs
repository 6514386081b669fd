//! Resolved seats, stored once each under a hash. Seats, launches and snapshots hold only the hash.

use rig_model::Seat;
use serde::{Deserialize, Serialize};

use crate::column::{Columns, to_json};
use crate::error::Result;
use crate::store::Store;

/// The hash of a resolved seat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefinitionHash(pub(crate) String);

impl DefinitionHash {
    pub fn of(seat: &Seat) -> Self {
        // A seat that cannot be written as JSON is refused when it is saved.
        Self::of_json(&to_json(seat).unwrap_or_default())
    }

    pub(crate) fn of_json(json: &str) -> Self {
        Self(blake3::hash(json.as_bytes()).to_hex()[..32].to_owned())
    }
}

impl Store {
    pub fn definition(&self, DefinitionHash(hash): &DefinitionHash) -> Result<Seat> {
        self.row("SELECT seat FROM definitions WHERE hash = ?", [hash], |row| row.json(0))?
            .ok_or_else(|| self.corrupt(format!("the seat definition {hash} is missing")))
    }

    /// Stores the seat, unless an equal one is stored already.
    pub(crate) fn add_definition(&self, seat: &Seat) -> Result<DefinitionHash> {
        let json = self.checked(to_json(seat))?;
        let hash = DefinitionHash::of_json(&json);
        self.execute("INSERT OR IGNORE INTO definitions VALUES (?, ?)", [&hash.0, &json])?;
        Ok(hash)
    }
}
