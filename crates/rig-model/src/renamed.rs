//! Former names, kept until their callers have moved.

use crate::{Address, Check, Checks, Outcome, OutcomeSummary};

#[deprecated(note = "ConversationId")]
pub type Token = crate::ConversationId;
#[deprecated(note = "OutcomeSummary")]
pub type Standing = crate::OutcomeSummary;
#[deprecated(note = "DecisionReason")]
pub type Dilemma = crate::DecisionReason;
#[deprecated(note = "FailureReason")]
pub type Fault = crate::FailureReason;
#[deprecated(note = "ConversationTotals")]
pub type Tally = crate::ConversationTotals;
#[deprecated(note = "ConversationOverview")]
pub type Digest = crate::ConversationOverview;
#[deprecated(note = "TranscriptMessage")]
pub type Message = crate::TranscriptMessage;
#[deprecated(note = "OccupantCandidate")]
pub type Candidate = crate::OccupantCandidate;

#[deprecated(note = "closest_name")]
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    crate::closest_name(typed, known)
}

impl Address {
    #[deprecated(note = "matches_text")]
    pub fn is_written(&self, typed: &str) -> bool {
        self.matches_text(typed)
    }
}

impl Checks {
    /// Use [`Checks::each`].
    pub fn named(&self) -> [(&'static str, &Check); 5] {
        self.each().map(|(name, check)| (name.as_str(), check))
    }
}

impl Outcome {
    #[deprecated(note = "from_stored")]
    pub fn recall(summary: OutcomeSummary, checks: Checks) -> Option<Self> {
        Self::from_stored(summary, checks)
    }

    #[deprecated(note = "summary")]
    pub fn standing(&self) -> &OutcomeSummary {
        self.summary()
    }
}
