//! Why a request about a secret was refused.

use rig_api::SecretValue;
use rig_model::Explain;

use crate::error::Cause;

pub(super) const LONGEST_NAME: usize = 128;

#[derive(Debug, thiserror::Error)]
pub(super) enum SecretError {
    #[error("{0:?} is not a valid name for a secret")]
    BadName(String),
    #[error("the value {0}")]
    BadValue(&'static str),
    #[error("there is no secret {name}")]
    NotFound { name: String, nearest: Option<String> },
    #[error("the key still opens all that is stored, so nothing was forgotten")]
    KeyWorks,
}

impl Cause for SecretError {}

impl Explain for SecretError {
    fn code(&self) -> &'static str {
        match self {
            Self::BadName(_) => "invalid_name",
            Self::BadValue(_) => "invalid_secret",
            Self::NotFound { .. } => "secret_missing",
            Self::KeyWorks => "key_not_lost",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::BadName(_) => format!(
                "Use up to {LONGEST_NAME} ASCII letters, digits, `_`, `-` and `.`. The value goes to stdin."
            ),
            Self::BadValue(_) => format!(
                "Pipe in, or type, 1 to {} bytes of UTF-8 text. Encode anything else, as with base64.",
                SecretValue::MAX_BYTES
            ),
            Self::NotFound { nearest: Some(name), .. } => format!("Did you mean {name}?"),
            Self::NotFound { .. } => "`rig secret list` lists them.".into(),
            Self::KeyWorks => "Remove a secret with `rig secret rm NAME`, or forget them all with \
                `rig secret reset --force`."
                .into(),
        }
    }
}
