//! Maintenance of the database: backups, pruning, health checks and recovery.

mod backups;
mod health;
mod pruning;
mod recovery;
mod rosters;
mod salvage;
mod spare;
#[cfg(test)]
mod tests;

pub use backups::backups;
pub use health::{DatabaseHealth, health};
pub use recovery::StagedDatabase;
pub use rosters::{Occupancy, PastConversation, Roster, RosterSeat};
pub use salvage::DataKind;
