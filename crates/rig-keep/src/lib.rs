//! Looks after stored conversations: forecasts and rehearses a restore, moves a rig to another
//! machine, and checks, rebuilds and thins out the state.

mod access;
mod archive;
mod drill;
mod error;
mod forecast;
mod state;

use access::{LOCK_PATIENCE, claim, lock_vault, save_baseline, scratch};
pub use archive::{ExportRequest, Exported, ImportRequest, Imported, Mapping, export, import};
pub use drill::{DRILL_TIMEOUT, Drill, DrillRequest, DrilledSeat, drill};
pub use error::KeepError;
pub use forecast::{Forecast, Observation, SeatForecast, Topic, Verdict, restore_check};
pub use state::*;

type Result<T, E = KeepError> = std::result::Result<T, E>;
