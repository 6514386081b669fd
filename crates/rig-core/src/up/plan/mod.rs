//! Chooses a step for each seat. `survey` gathers the facts, and `rules` decides without I/O.

mod choice;
mod planned;
mod rules;
mod survey;
#[cfg(test)]
mod tests;

pub(super) use choice::Choice;
pub(super) use planned::{Planned, SeatAttempt};
pub(super) use rules::Step;
pub(super) use survey::plan_seats;
