//! Puts back from the vault what a conversation has lost, or for a plan supposes that done.

use rig_history::HistoryCondition;
use rig_model::{Explain, Repair, counted};

use super::checked::{Checked, Examined};
use super::rules::wants_repair;
use crate::error::Result;
use crate::session::Session;
use crate::up::plan::Step;

/// A repair that fails leaves this seat alone, and does not stop the attempt.
pub(crate) fn repair(session: &Session, mut examined: Examined) -> (Checked, Vec<Repair>) {
    let mut repairs = Vec::new();
    let checked = match repair_and_check(session, &mut examined, &mut repairs) {
        Ok(()) => examined.decide(),
        Err(error) => {
            examined.leave(format!("its history could not be repaired: {error}. {}", error.hint()))
        }
    };
    (checked, repairs)
}

/// `repairs` gets what was done, even if the check that follows it fails.
fn repair_and_check(
    session: &Session,
    Examined { seat, step, history }: &mut Examined,
    repairs: &mut Vec<Repair>,
) -> Result<()> {
    let (Step::Resume(token), Some(history)) = (&*step, history) else { return Ok(()) };
    // A file may have been replaced since it was read, and there is still time to repair that.
    if !history.is_in_place() {
        history.report = history.conversation.check(&session.store.baseline(token)?)?;
    }
    let is_repaired = wants_repair(&seat.choice, &history.report);
    let has_moved = history.conversation.format.grammar().binds_folder
        && history.report.folder.as_ref().is_some_and(|it| !it.is_dir())
        && seat.cwd.is_dir();
    if is_repaired || has_moved || history.report.is_outdated {
        let (done, baseline) =
            rig_seat::update_vault(&session.home, &session.store, token, |it| {
                let mut done =
                    if is_repaired { history.conversation.repair(it)? } else { Vec::new() };
                if history.report.is_outdated {
                    done.extend(history.conversation.upgrade(it)?);
                }
                if has_moved {
                    done.extend(history.conversation.change_folder(it, &seat.cwd)?);
                }
                Ok(done)
            })?;
        *repairs = done;
        history.report = history.conversation.check(&baseline)?;
    }
    Ok(())
}

/// As [`repair`], but changes nothing. If a repair would bring everything back, the text says
/// what the conversation would hold, and what is wrong with it now.
pub(crate) fn suppose_repair(mut examined: Examined) -> (Checked, Option<String>) {
    let mut restored = None;
    if let (Step::Resume(_), Some(history)) = (&examined.step, &mut examined.history)
        && wants_repair(&examined.seat.choice, &history.report)
    {
        if history.report.is_restorable {
            let messages = counted(history.report.digest.message_count, "message");
            restored = Some(match history.loss() {
                Some(loss) => format!("{messages}, though {}", loss.detail),
                None => history.report.check.detail.clone(),
            });
            history.report.condition = HistoryCondition::Intact;
        } else if let HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) =
            &mut history.report.condition
            && let Some(messages) = history.report.messages_after_repair
        {
            loss.surviving_messages = messages;
        }
    }
    (examined.decide(), restored)
}
