//! Former names, kept until their callers have moved.

use std::path::Path;

use rig_model::{ConversationTotals, Repair};

use crate::error::Result;
use crate::{Conversation, HistoryBaseline, MissingTurns, TranscriptPosition, UnconfirmedTurns};

#[deprecated(note = "HistoryBaseline")]
pub type Baseline = crate::HistoryBaseline;
#[deprecated(note = "HistoryReport")]
pub type Finding = crate::HistoryReport;
#[deprecated(note = "HistoryCondition")]
pub type Condition = crate::HistoryCondition;
#[deprecated(note = "TranscriptPosition")]
pub type Mark = crate::TranscriptPosition;
#[deprecated(note = "PromptStatus")]
pub type Delivery = crate::PromptStatus;
#[deprecated(note = "UnconfirmedTurns")]
pub type Unconfirmed = crate::UnconfirmedTurns;
#[deprecated(note = "MissingTurns")]
pub type Shortfall = crate::MissingTurns;
#[deprecated(note = "StandaloneTranscript")]
pub type LooseFile = crate::StandaloneTranscript;
#[deprecated(note = "DiscoveredConversation")]
pub type Discovered = crate::DiscoveredConversation;

impl Conversation {
    #[deprecated(note = "move_files_aside")]
    pub fn make_way(&self, baseline: &HistoryBaseline) -> Result<()> {
        self.move_files_aside(baseline)
    }
    #[deprecated(note = "change_folder")]
    pub fn rebind(&self, baseline: &mut HistoryBaseline, cwd: &Path) -> Result<Option<Repair>> {
        self.change_folder(baseline, cwd)
    }
    #[deprecated(note = "rebuild_baseline")]
    pub fn rebuild(&self) -> Result<HistoryBaseline> {
        self.rebuild_baseline()
    }
    #[deprecated(note = "end_position")]
    pub fn mark(&self) -> Result<TranscriptPosition> {
        self.end_position()
    }
}

impl HistoryBaseline {
    #[deprecated(note = "totals")]
    pub fn tally(&self) -> &ConversationTotals {
        self.totals()
    }
}

impl UnconfirmedTurns {
    #[deprecated(note = "missing_turns")]
    pub fn shortfall(&self, totals: &ConversationTotals) -> MissingTurns {
        self.missing_turns(totals)
    }
}
