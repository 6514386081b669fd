//! What the launcher saw of a conversation that no file shows.

use rig_model::ConversationTotals;
use serde::{Deserialize, Serialize};

/// Facts that the launcher saw while the seat ran, and that no transcript file shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct SeenLive {
    /// Turns that a running process had not written, while the chain had `unwritten_after` records.
    pub(crate) unwritten_turns: usize,
    pub(crate) unwritten_after: usize,
    /// From this record on, a second process may have written. A branch is then no rewind.
    pub(crate) shared_from: Option<usize>,
    /// Turns that ended with their process. No later record brings them back.
    pub(crate) lost_turns: usize,
    /// Whether more may have been lost while the launcher could not see what the runtime did.
    pub(crate) has_unknown_loss: bool,
    /// A person deleted it in its runtime.
    pub(crate) is_deleted: bool,
    /// A person rewound it while the chain had this many records, and the runtime wrote nothing.
    pub(crate) rewound_at: Option<usize>,
}

impl SeenLive {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Combines two copies, keeping all that either knows.
    pub(crate) fn merged_with(self, other: Self) -> Self {
        let later =
            std::cmp::max_by_key(self, other, |it| (it.unwritten_after, it.unwritten_turns));
        Self {
            shared_from: self.shared_from.into_iter().chain(other.shared_from).min(),
            lost_turns: self.lost_turns.max(other.lost_turns),
            has_unknown_loss: self.has_unknown_loss || other.has_unknown_loss,
            is_deleted: self.is_deleted || other.is_deleted,
            rewound_at: self.rewound_at.max(other.rewound_at),
            ..later
        }
    }

    /// How many turns are missing from the files. Pending turns stop counting once the process
    /// writes another record: it either writes them too, or breaks the chain and so shows the loss.
    pub(crate) fn unwritten(&self, totals: &ConversationTotals) -> usize {
        let pending = if totals.records == self.unwritten_after { self.unwritten_turns } else { 0 };
        pending.max(self.lost_turns)
    }
}

/// Turns that were observed and are not in the conversation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct MissingTurns {
    pub turns: usize,
    /// Whether there is a period in which more may have been lost.
    pub is_open_ended: bool,
}

impl MissingTurns {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}
