//! What is on record of a conversation. Kept apart from the vault, it shows when the vault is short.

use std::path::{Path, PathBuf};

use rig_model::{Fingerprint, Tally, Token, counted};
use rig_runtime::{BaseFile, RecordId};
use serde::{Deserialize, Serialize};

use crate::Shortfall;
use crate::lines::Extent;
use crate::pack::Label;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Baseline {
    /// Those in use: each part's together, oldest first.
    pub(crate) editions: Vec<Edition>,
    /// The part that the runtime appends to.
    pub(crate) main: Option<Token>,
    pub(crate) divergence: Option<String>,
    pub(crate) witnessed: Witnessed,
}

/// What only a live seat could show, and no file does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Witnessed {
    /// Turns that a running process had not written, while the chain had `unwritten_after` records.
    pub(crate) unwritten_turns: usize,
    pub(crate) unwritten_after: usize,
    /// From this record on, a second process may have written. A branch is then no rewind.
    pub(crate) shared_from: Option<usize>,
    /// Turns that ended with their process. No later record brings them back.
    pub(crate) lost_turns: usize,
    /// Whether more may have been lost, in a stretch that the launcher could not vouch for.
    pub(crate) has_unknown_loss: bool,
    /// A person deleted it in its runtime.
    pub(crate) is_deleted: bool,
    /// A person rewound it while the chain had this many records, and the runtime wrote nothing.
    pub(crate) rewound_at: Option<usize>,
}

impl Witnessed {
    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    /// All that either of two records of it knows.
    pub(crate) fn with(self, other: Self) -> Self {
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

    /// A later record of the same process either brings the turns that it had not written, or
    /// breaks the chain and so shows the loss.
    pub(crate) fn unwritten(&self, tally: &Tally) -> usize {
        let pending = if tally.records == self.unwritten_after { self.unwritten_turns } else { 0 };
        pending.max(self.lost_turns)
    }
}

/// The copy of one file for as long as the file only grew. Each is one pack in the vault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Edition {
    pub(crate) part: Token,
    /// Counts the packs of the whole vault.
    pub(crate) number: u32,
    /// It replaces the part's earlier editions. Otherwise the file had lost records when this one
    /// began, and the conversation is all of them joined.
    pub(crate) stands_alone: bool,
    /// Where the file was last seen.
    pub(crate) file: PathBuf,
    pub(crate) extent: Extent,
    pub(crate) base: Option<BaseFile>,
    /// Of the conversation up to here, with its earlier parts and editions.
    pub(crate) tally: Tally,
    pub(crate) accepted: Option<AcceptedLoss>,
    /// Counts only in the vault's latest edition.
    #[serde(default, skip_serializing_if = "Witnessed::is_nothing")]
    pub(crate) witnessed: Witnessed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AcceptedLoss {
    pub(crate) detail: String,
    /// The faults of the chain that are no longer news.
    pub(crate) faults: Vec<RecordId>,
}

impl Edition {
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint {
            file: self.file.to_string_lossy().into_owned(),
            length: self.extent.length,
            hash: hex::encode(self.extent.hash),
        }
    }
}

impl Label for Edition {
    fn extent(&self) -> &Extent {
        &self.extent
    }
}

impl Baseline {
    pub fn is_empty(&self) -> bool {
        self.editions.is_empty()
    }

    pub fn tally(&self) -> &Tally {
        static NOTHING: std::sync::LazyLock<Tally> = std::sync::LazyLock::new(Tally::default);
        self.main_edition().map_or(&NOTHING, |edition| &edition.tally)
    }

    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        self.editions.iter().map(Edition::fingerprint).collect()
    }

    /// Relative to the runtime's config folder.
    pub fn main_file(&self) -> Option<&Path> {
        Some(&self.main_edition()?.file)
    }

    /// How the runtime's files fell short of the record, when they were last looked at.
    pub fn divergence(&self) -> Option<String> {
        match self.witnessed.unwritten(self.tally()) {
            0 if self.witnessed.has_unknown_loss => {
                Some("a write failed, and what it held is lost".to_owned())
            }
            0 => self.divergence.as_ref().map(|how| format!("{how}; the vault keeps them")),
            turns => {
                Some(format!("{} could not be written, and would be lost", counted(turns, "turn")))
            }
        }
    }

    /// The running process has not written this many turns. It may yet.
    pub fn note_unwritten(&mut self, turns: usize) {
        self.witnessed.unwritten_turns = turns;
        self.witnessed.unwritten_after = self.tally().records;
    }

    /// The process will never write these.
    pub fn note_lost(&mut self, shortfall: Shortfall) {
        self.witnessed.lost_turns = self.witnessed.lost_turns.max(shortfall.turns);
        self.witnessed.has_unknown_loss |= shortfall.is_open_ended;
    }

    pub fn note_deleted(&mut self) {
        self.witnessed.is_deleted = true;
    }

    /// The runtime has gone back to an earlier turn, and has not written that down.
    pub fn note_rewound(&mut self) {
        self.witnessed.rewound_at = Some(self.tally().records);
    }

    /// Another process had the conversation open while it grew beyond this many records.
    pub fn note_shared(&mut self, records: usize) {
        let earliest = self.witnessed.shared_from.map_or(records, |known| known.min(records));
        self.witnessed.shared_from = Some(earliest);
    }

    fn main_edition(&self) -> Option<&Edition> {
        self.editions.iter().rfind(|edition| Some(&edition.part) == self.main.as_ref())
    }
}
