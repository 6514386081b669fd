//! A conversation with the result of its check 1.

use std::path::Path;

use rig_history::{Conversation, HistoryCondition, HistoryReport};
use rig_model::Loss;
use rig_store::{ConfigLocation, ConversationRecord};

pub(crate) struct History {
    pub conversation: Conversation,
    pub location: ConfigLocation,
    /// `None` for a conversation that rig has not seen before.
    pub record: Option<ConversationRecord>,
    /// Whether there was any record of its messages to compare the files with.
    pub had_baseline: bool,
    pub report: HistoryReport,
}

impl History {
    pub(crate) fn loss(&self) -> Option<&Loss> {
        loss_of(&self.report)
    }

    pub(crate) fn can_accept_loss(&self) -> bool {
        can_accept_loss(&self.report)
    }

    /// Whether its files are still the very files that were checked.
    pub(crate) fn is_in_place(&self) -> bool {
        self.report.checked.iter().all(|file| file.is_in_place().unwrap_or(false))
    }

    /// The folder that it last worked in, if a resume in `cwd` takes it out of there. A shell's
    /// `cd` below `cwd` is no such move.
    pub(crate) fn left_folder(&self, cwd: &Path) -> Option<&Path> {
        let last = self.report.folder.as_deref()?;
        let stays = self.conversation.format.grammar().binds_folder
            || rig_runtime::real_path(last).starts_with(rig_runtime::real_path(cwd));
        if stays { None } else { Some(last) }
    }
}

pub(crate) fn loss_of(report: &HistoryReport) -> Option<&Loss> {
    match &report.condition {
        HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) => Some(loss),
        HistoryCondition::Intact
        | HistoryCondition::NeverUsed
        | HistoryCondition::UnknownFormat => None,
    }
}

/// Whether something is lost, and enough is left for the runtime to open.
pub(super) fn can_accept_loss(report: &HistoryReport) -> bool {
    loss_of(report).is_some() && (report.can_open || report.messages_after_repair.is_some())
}
