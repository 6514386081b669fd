//! Check 1 comes before the launch, and the runtime loads the files some time after. It holds only
//! if they are then still the very files that were checked.

use rig_history::HistoryReport;
use rig_model::Check;
use rig_store::{LaunchNotes, Purpose};

use super::case::Case;
use super::plan::Step;
use crate::error::{Error, Result};
use crate::session::Session;

/// How the detail of a check 1 begins that passed before the launch and was withdrawn after it.
const WITHDRAWN: &str = "it changed after it was checked";

/// Whether the runtime of this launch may have loaded other bytes than those checked. No later
/// look at the files can show what it holds.
pub(crate) fn was_withdrawn(notes: &LaunchNotes) -> bool {
    notes.history.detail.starts_with(WITHDRAWN)
}

fn is_in_place(finding: &HistoryReport) -> bool {
    finding.checked.iter().all(|file| file.is_in_place().unwrap_or(false))
}

/// Before the launch there is still time to repair a file that was replaced under the check.
pub(super) fn check_again_if_replaced(session: &Session, case: &mut Case) -> Result<(), Error> {
    if let (Step::Resume(token), Some(history)) = (&case.step, &mut case.history)
        && !is_in_place(&history.finding)
    {
        history.finding = history.conversation.check(&session.store.baseline(token)?)?;
    }
    Ok(())
}

/// Withdraws a launch's check 1, and the loss that was accepted on it, if it no longer holds.
pub(super) fn recheck_history(session: &Session, case: &mut Case) {
    let Some((launch, notes)) = &mut case.launch else { return };
    let has_standing = notes.history.is_passed() || notes.accepted_loss.is_some();
    if !matches!(launch.purpose, Purpose::Resume { .. }) || !has_standing {
        return;
    }
    let why = match &case.history {
        None => "its conversation could not be read again".to_owned(),
        // An earlier attempt launched it, so this attempt's own look is already the second.
        Some(history)
            if case.step == Step::Finish
                && notes.history.is_passed()
                && !history.finding.check.is_passed() =>
        {
            history.finding.check.detail.clone()
        }
        Some(history) if is_in_place(&history.finding) => return,
        Some(history) => {
            let baseline = session.store.baseline(&history.conversation.token).ok();
            let now = baseline.and_then(|it| history.conversation.check(&it).ok());
            let fault = now.map(|now| now.check).filter(|check| !check.is_passed());
            fault.map_or_else(|| "its file was replaced".to_owned(), |check| check.detail)
        }
    };
    (notes.history, notes.accepted_loss) = (Check::failed(format!("{WITHDRAWN}: {why}")), None);
    if let Err(error) = session.store.set_launch(&case.address, launch, notes) {
        tracing::warn!(%error, "the withdrawn check is not on record");
    }
}
