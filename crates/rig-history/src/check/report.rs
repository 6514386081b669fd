//! The history check: would a message that we recorded be missing from what the model is sent?

use std::path::PathBuf;

use rig_model::{Check, ConversationOverview, Fingerprint, counted};

use crate::baseline::{Edition, HistoryBaseline};
use crate::check::checked_file::CheckedFile;
use crate::check::condition::HistoryCondition;
use crate::conversation::Conversation;
use crate::error::Result;

#[derive(Debug, Clone)]
pub struct HistoryReport {
    pub condition: HistoryCondition,
    pub check: Check,
    pub caveats: Vec<String>,
    /// The file that the runtime must load; absolute. `None` if it is not there.
    pub file: Option<PathBuf>,
    /// The folder that the conversation last worked in.
    pub folder: Option<PathBuf>,
    /// A copy of the file, under another project, in which the conversation is longer.
    pub longer_copy: Option<PathBuf>,
    /// Describes the conversation as it should be, where the vault can tell.
    pub digest: ConversationOverview,
    pub fingerprints: Vec<Fingerprint>,
    /// Whether [`Conversation::repair`] has anything to do.
    pub is_repairable: bool,
    /// Whether the runtime could open what is there, as [`Conversation::accept_loss`] needs.
    pub can_open: bool,
    /// How many messages the runtime would load after a repair. `None` if no file is to be put
    /// back, or the runtime could not open the result.
    pub messages_after_repair: Option<usize>,
    /// The runtime would rewrite the file as it opens it, unless [`Conversation::upgrade`] has.
    pub is_outdated: bool,
    /// A person deleted it in its runtime, so it is put back only on request.
    pub is_deleted: bool,
    /// A person rewound it, and the runtime will load the rewound turns again.
    pub undoes_rewind: bool,
    /// The files as they were read.
    pub checked: Vec<CheckedFile>,
    /// Whether the check would pass after a repair, or passes now.
    pub is_restorable: bool,
}

impl Conversation {
    /// Changes nothing.
    pub fn check(&self, baseline: &HistoryBaseline) -> Result<HistoryReport> {
        let inspection = self.inspect(baseline)?;
        let (condition, mut caveats) = (inspection.condition(), inspection.caveats());
        let main = inspection.parts().last();
        let lost_side_files = self.lost_side_files(main)?.len();
        if lost_side_files > 0 {
            caveats.push(format!(
                "gone or cut: {} of subagents or tool results",
                counted(lost_side_files, "file")
            ));
        }
        let overview = inspection.best.overview(inspection.expected())?;
        let is_vault_damaged =
            inspection.statuses.iter().any(|it| it.is_as_recorded && !it.is_vault_intact);
        let has_repairable_fault = inspection.repairable_fault().is_some();
        Ok(HistoryReport {
            check: inspection.check(&condition, &caveats),
            is_repairable: condition != HistoryCondition::NeverUsed
                && (inspection.needs_putting_back()
                    || has_repairable_fault
                    || is_vault_damaged
                    || lost_side_files > 0),
            is_restorable: condition == HistoryCondition::Intact
                || inspection.would_pass_after_repair(),
            can_open: inspection.can_open(),
            messages_after_repair: inspection.messages_after_repair(),
            is_outdated: inspection.expected().is_outdated,
            is_deleted: inspection.is_deleted(),
            undoes_rewind: inspection.undoes_rewind(),
            checked: inspection.checked.clone(),
            folder: inspection.expected().folder.clone(),
            longer_copy: main.map_or(Ok(None), |main| self.longer_copy(&inspection.index, main))?,
            file: main.and_then(|main| Some(main.live.as_ref()?.path.clone())),
            fingerprints: inspection.index.all().map(Edition::fingerprint).collect(),
            condition,
            caveats,
            digest: overview,
        })
    }
}
