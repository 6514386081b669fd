//! Checks a seat again after a person has acted. It presses no key and starts nothing.

mod evidence;
mod failed_check;
mod upgrade;

pub(crate) use evidence::looks_reconcilable;
pub(crate) use upgrade::{reconcile, reconcile_on_request};
