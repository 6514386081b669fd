//! Looking after the database: backups, bounds, checks, and what a recovery needs.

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
pub use health::{Health, health};
pub use recovery::Draft;
pub use rosters::{Occupancy, PastConversation, Roster, RosterSeat};
pub use salvage::Contents;
