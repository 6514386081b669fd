//! Copies conversations into the vault, checks them and repairs them.
//!
//! Knows no runtime by name and no database. Callers hold the conversation's vault lock around
//! every call that takes a `&mut Baseline`, and store the baseline afterwards.

mod accept;
mod baseline;
mod chain;
mod check;
mod checked;
mod compare;
mod conversation;
mod copier;
mod discover;
mod error;
mod join;
mod lineage;
mod lines;
mod messages;
mod pack;
mod prompts;
mod reading;
mod recorder;
mod repair;
mod salvage;
mod sides;
mod survey;
mod unconfirmed;
mod unpack;
mod vault;

pub use baseline::Baseline;
pub use check::{Condition, Finding, UNDONE_REWIND};
pub use checked::CheckedFile;
pub use conversation::Conversation;
pub use discover::{Discovered, LooseFile, discover};
pub use error::HistoryError;
pub use prompts::{Delivery, Mark};
pub use recorder::Recorder;
pub use unconfirmed::{Shortfall, Unconfirmed};
pub use unpack::each_packed_line;

type Result<T, E = HistoryError> = std::result::Result<T, E>;
