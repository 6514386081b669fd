//! Names, checked once so that each is safe in a path, a tmux option and a shell command.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Explain;

/// In bytes, for a rig, a pod or a member: an address must fit in a file name.
pub const MAX_NAME_LENGTH: usize = 64;
const MAX_CONVERSATION_ID_LENGTH: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a valid {kind}")]
pub struct NameError {
    kind: &'static str,
    text: String,
    rule: &'static str,
}

impl Explain for NameError {
    fn code(&self) -> &'static str {
        "invalid_name"
    }

    fn hint(&self) -> String {
        self.rule.to_owned()
    }
}

fn is_name(text: &str, limit: usize, punctuation: &[char]) -> bool {
    (1..=limit).contains(&text.len())
        && text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || punctuation.contains(&c))
}

macro_rules! checked_name {
    ($(#[$doc:meta])* $name:ident, $kind:literal, $is_valid:expr, $rule:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(inline)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = NameError;

            fn try_from(text: String) -> Result<Self, NameError> {
                let is_valid: fn(&str) -> bool = $is_valid;
                if is_valid(&text) { Ok(Self(text)) } else { Err(NameError { kind: $kind, text, rule: $rule }) }
            }
        }

        impl FromStr for $name {
            type Err = NameError;

            fn from_str(text: &str) -> Result<Self, NameError> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

checked_name!(
    /// A rig's name.
    RigName,
    "rig name",
    |text| is_name(text, MAX_NAME_LENGTH, &['-', '_', '.', '@']),
    "Use up to 64 bytes of letters, digits, `-`, `_`, `.` and `@`, starting with a letter, a digit or `_`."
);

checked_name!(
    /// The id of a pod, or of a member within its pod.
    Id,
    "id",
    |text| is_name(text, MAX_NAME_LENGTH, &['-', '_']),
    "Use up to 64 bytes of letters, digits, `-` and `_`, not starting with `-`."
);

checked_name!(
    /// A seat within its rig: `pod.member`.
    SeatId,
    "seat id",
    |text| text.split_once('.').is_some_and(|(pod, member)| pod.parse::<Id>().and(member.parse::<Id>()).is_ok()),
    "Write it as `pod.member`; `rig ps` lists the seats."
);

checked_name!(
    /// The runtime's own name for a conversation.
    ConversationId,
    "resume token",
    |text| text.is_ascii() && is_name(text, MAX_CONVERSATION_ID_LENGTH, &['-', '_']),
    "A token is the runtime's session id, such as a UUID; `rig discover` lists them."
);

impl SeatId {
    pub fn new(pod: &Id, member: &Id) -> Self {
        Self(format!("{pod}.{member}"))
    }

    pub fn pod(&self) -> &str {
        self.0.split_once('.').map_or("", |(pod, _)| pod)
    }

    pub fn member(&self) -> &str {
        self.0.split_once('.').map_or("", |(_, member)| member)
    }
}

/// A seat anywhere in this `RIG_HOME`. A person is shown `pod.member@rig`; a program or a file is
/// given its [`Address::session_name`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub rig: RigName,
    pub seat: SeatId,
}

impl Address {
    pub fn new(rig: &RigName, seat: &SeatId) -> Self {
        Self { rig: rig.clone(), seat: seat.clone() }
    }

    /// `pod-member@rig`: its name in JSON, `RIG_SEAT`, tmux and all that is stored.
    pub fn session_name(&self) -> String {
        format!("{}-{}@{}", self.seat.pod(), self.seat.member(), self.rig)
    }

    /// The seat that a session name stands for. Where its pod or member has a `-` of its own, only
    /// a roster can tell.
    pub fn from_session_name(name: &str) -> Option<Self> {
        let (seat, rig) = name.split_once('@')?;
        let (pod, member) = seat.split_once('-').filter(|(_, member)| !member.contains('-'))?;
        Some(Self { rig: rig.parse().ok()?, seat: format!("{pod}.{member}").parse().ok()? })
    }

    /// Whether `typed` is exactly this seat's `pod-member@rig` or `pod.member@rig`.
    pub fn matches_text(&self, typed: &str) -> bool {
        typed.split_once('@').is_some_and(|(seat, rig)| {
            rig == self.rig.as_str() && (seat == self.seat.as_str() || typed == self.session_name())
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.seat, self.rig)
    }
}

/// A session name as a person is shown it. Any other text, such as `operator`, stays as it is.
pub fn spelt<'a>(session_name: &str, roster: impl IntoIterator<Item = &'a Address>) -> String {
    let on_roster = || roster.into_iter().find(|it| it.matches_text(session_name)).cloned();
    let address = Address::from_session_name(session_name).or_else(on_roster);
    address.map_or_else(|| session_name.to_owned(), |it| it.to_string())
}

macro_rules! serial_number {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[schemars(inline)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    };
}

serial_number!(
    /// The number of an attempt to launch or restore a rig. Never reused.
    AttemptId
);
serial_number!(
    /// The number of a snapshot. Never reused.
    SnapshotId
);

checked_name!(
    /// Tells one launch of a seat from every other, since pane ids and pids are reused.
    LaunchId,
    "launch id",
    |text| text.is_ascii() && is_name(text, MAX_NAME_LENGTH, &['-']),
    "Launch ids are made by `rig` itself."
);

impl From<uuid::Uuid> for LaunchId {
    fn from(id: uuid::Uuid) -> Self {
        Self(id.simple().to_string())
    }
}

impl From<uuid::Uuid> for ConversationId {
    fn from(id: uuid::Uuid) -> Self {
        Self(id.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_could_be_read_as_anything_else_are_refused() {
        for text in [
            "",
            "a b",
            "a:b",
            "../x",
            ".x",
            "-x",
            "a/b",
            "a#b",
            "$x",
            "a;b",
            "a\nb",
            &"x".repeat(65),
        ] {
            assert!(text.parse::<RigName>().is_err(), "{text:?}");
        }
        for text in ["web", "web.2", "40act", "магазин", "店"] {
            assert_eq!(text.parse::<RigName>().unwrap().as_str(), text);
        }
    }

    #[test]
    fn an_address_matches_exactly() {
        let address = Address::new(&"web".parse().unwrap(), &"dev.impl".parse().unwrap());
        assert!(address.matches_text("dev-impl@web") && address.matches_text("dev.impl@web"));
        assert!(!address.matches_text("dev-impl@web2") && !address.matches_text("dev-imp@web"));
    }

    #[test]
    fn a_session_name_is_never_guessed_at() {
        let read = |name| Address::from_session_name(name).map(|it| it.to_string());
        assert_eq!(read("dev-impl@my-web").unwrap(), "dev.impl@my-web");
        assert_eq!([read("dev-code-review@web"), read("operator")], [None, None]);
        let seat = Address::new(&"web".parse().unwrap(), &"dev.code-review".parse().unwrap());
        assert_eq!(spelt(&seat.session_name(), [&seat]), "dev.code-review@web");
    }
}
