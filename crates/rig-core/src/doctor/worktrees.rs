//! The worktrees that were kept when their seats went.

use rig_api::{DoctorFinding, DoctorResult};
use rig_home::Home;
use rig_store::Store;

use super::CheckName;
use crate::worktree::leftover_worktrees;

pub(super) const CHECK: CheckName = CheckName("worktree");

/// A note for each, and nothing where there is none.
pub(super) fn check(home: &Home) -> Vec<DoctorFinding> {
    // Without the database it is not known which are in use, and its own check says so.
    let Ok(Some(store)) = Store::open_read_only(home) else { return Vec::new() };
    match leftover_worktrees(home, &store) {
        Ok(leftovers) => leftovers
            .into_iter()
            .map(|it| CHECK.found(DoctorResult::Note, it.detail, it.remedy))
            .collect(),
        Err(error) => vec![CHECK.failed(&error)],
    }
}
