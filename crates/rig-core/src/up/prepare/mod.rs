//! Gets each seat ready to launch, and records the launch before it happens. `lay_out` runs this
//! step, and the other files work out the command and what the agent is told.

mod boundaries;
mod briefing;
mod carry_over;
mod command;
mod lay_out;
mod prepared;
mod refusals;
mod workspace;

pub(super) use boundaries::{conversation_boundary, runtime_boundary};
pub(super) use briefing::changes;
pub(super) use command::{LaunchFailure, SeatCommand, build_command, check_folder, write_launch};
pub(super) use lay_out::prepare;
pub(super) use prepared::{Findings, Launch, Next, Prepared};
