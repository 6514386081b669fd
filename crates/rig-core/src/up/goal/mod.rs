//! The first step: from what was asked for to the team that should run, and its variables.

mod find;
mod variables;

pub(crate) use find::is_in_spec_file;
pub(super) use find::{Goal, confirm_goal, find_goal};
pub(super) use variables::environments_for;
