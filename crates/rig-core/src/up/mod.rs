//! Making seats run. [`orchestrator`] takes an attempt through its steps, which `docs/architecture.md`
//! lists in order. [`preview`] runs the same steps as far as they change nothing, for `--plan`.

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
mod trust;

pub(crate) use check::loss_of;
pub(crate) use choices::{list_choices, take_choice};
pub(crate) use conclude::fresh_detail;
pub(crate) use goal::is_in_spec_file;
pub(crate) use handlers::{adopt, plan_up, restore, rigs_to_start, start, up};
pub(crate) use orchestrator::run_attempt;
pub(crate) use preview::plan_attempt;
pub(crate) use repair_shell::open_shell;
pub(crate) use request::{Target, UpPurpose, UpRequest};
