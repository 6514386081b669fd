//! Ids, outcomes, evidence and the rules that judge them. Does no I/O.

mod agent_text;
mod checks;
mod event;
mod evidence;
mod explain;
mod ids;
pub mod mail;
mod occupant;
mod outcome;
pub mod packet;
mod process;
pub mod queue;
pub mod receipt;
mod redact;
mod rollup;
mod snapshot;
pub mod spec;
mod state;
mod team;
mod text;
mod tone;
mod transcript;
mod validation;

pub use agent_text::AgentText;
pub use checks::*;
pub use event::Event;
pub use evidence::*;
pub use explain::*;
pub use ids::*;
pub use occupant::*;
pub use outcome::*;
pub use process::*;
pub use redact::{REDACTED, Redactor};
pub use rollup::*;
pub use snapshot::SnapshotKind;
pub use state::*;
pub use team::*;
pub use text::*;
pub use tone::*;
pub use transcript::*;
pub use validation::{Severity, Validation, Violation};

/// Declares a closed set of words, spelt the same in JSON, in the database and on screen.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        $vis enum $name { $($(#[$doc])* #[serde(rename = $word)] $variant),+ }

        impl $name {
            $vis const ALL: &[Self] = &[$(Self::$variant),+];

            $vis fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::ALL.iter().copied().find(|word| word.as_str() == text).ok_or_else(|| $crate::UnknownWord {
                    found: text.to_owned(),
                    known: &[$($word),+],
                })
            }
        }
    };
}

#[derive(Debug, thiserror::Error)]
#[error("`{found}` is not one of: {}", known.join(", "))]
pub struct UnknownWord {
    pub found: String,
    pub known: &'static [&'static str],
}
