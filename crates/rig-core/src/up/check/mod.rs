//! Check 1. `examine` reads each conversation, `repair` puts back what the vault holds, and `rules`
//! decides without I/O whether what is left may be resumed.

mod checked;
mod examine;
mod history;
mod repair;
mod rules;

pub(super) use checked::{Checked, Examined};
pub(super) use examine::examine;
pub(super) use history::History;
pub(crate) use history::loss_of;
pub(super) use repair::{repair, suppose_repair};
