//! Making seats run. [`orchestrator`] takes an attempt through these steps, and each step turns
//! the type of the one before into its own:
//!
//! | Step | Does | A seat is then |
//! |---|---|---|
//! | [`goal`] | Finds the team that should run, and its variables | |
//! | [`plan`] | Surveys the rig, and chooses a step for each seat | `Planned` |
//! | [`restart`] | Stops the live seats that are to be launched again | |
//! | [`intent`] | Records the snapshot, the team and the attempt | |
//! | [`check`] | Runs check 1, and repairs from the vault | `Examined`, then `Checked` |
//! | [`prepare`] | Writes each launch's files, and records the launch | `Prepared` |
//! | [`launch`] | Opens the panes, and probes them | `Launched` |
//! | [`conclude`] | Turns the evidence into an outcome | `Concluded` |
//! | [`publish`] | Writes receipts and packets, and records the outcomes | |
//!
//! [`preview`] runs the same steps as far as they change nothing, for `--plan`.

mod attempt;
mod check;
mod choices;
mod conclude;
mod goal;
mod handlers;
mod intent;
mod launch;
mod obstacle;
mod orchestrator;
mod plan;
mod prepare;
mod preview;
mod publish;
mod repair_shell;
mod request;
mod restart;

pub(crate) use check::loss_of;
pub(crate) use choices::{list_choices, take_choice};
pub(crate) use conclude::fresh_detail;
pub(crate) use goal::is_in_spec_file;
pub(crate) use handlers::{adopt, plan_up, restore, rigs_to_start, start, up};
pub(crate) use orchestrator::run_attempt;
pub(crate) use preview::plan_attempt;
pub(crate) use repair_shell::open_shell;
pub(crate) use request::{Target, UpPurpose, UpRequest};
