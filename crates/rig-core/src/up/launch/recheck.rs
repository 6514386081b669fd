//! Check 1 comes before the launch, and the runtime loads the files some time after. The check
//! holds only if they are then still the very files that were checked.

use rig_store::LaunchPurpose;

use crate::session::Session;
use crate::up::check::Checked;
use crate::up::plan::Step;
use crate::up::prepare::Launch;

/// Withdraws a launch's check 1, and the loss that was accepted on it, if it no longer holds.
pub(super) fn recheck_history(session: &Session, checked: &Checked, launch: &mut Launch) {
    let Launch { record, notes } = launch;
    let is_relied_on = notes.history.is_passed() || notes.accepted_loss.is_some();
    if !matches!(record.purpose, LaunchPurpose::Resume { .. }) || !is_relied_on {
        return;
    }
    let why = match &checked.history {
        None => "its conversation could not be read again".to_owned(),
        // An earlier attempt launched it, so this attempt's own check is already the second.
        Some(history)
            if *checked.step() == Step::TakeOver
                && notes.history.is_passed()
                && !history.report.check.is_passed() =>
        {
            history.report.check.detail.clone()
        }
        Some(history) if history.is_in_place() => return,
        Some(history) => {
            let baseline = session.store.baseline(&history.conversation.token).ok();
            match baseline.and_then(|it| history.conversation.check(&it).ok()) {
                Some(now) if !now.check.is_passed() => now.check.detail,
                _ => "its file was replaced".to_owned(),
            }
        }
    };
    notes.withdraw_history_check(&why);
    if let Err(error) = session.store.set_launch(&checked.seat.address, record, notes) {
        tracing::warn!(%error, "the withdrawn check is not on record");
    }
}
