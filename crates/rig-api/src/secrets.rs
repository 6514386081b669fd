//! Named secrets. No request gives a value back.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Is refused as [`SetSecret`] would be for its name or for the key. A front end asks this first, so
/// that nobody types a value in vain.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PrepareSecret {
    pub name: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetSecret {
    pub name: String,
    pub value: SecretValue,
}

/// As it was piped in or typed. `Debug` leaves it out.
#[derive(Clone, Serialize, Deserialize)]
pub struct SecretValue(pub Vec<u8>);

impl SecretValue {
    /// Linux takes no variable of more than twice this.
    pub const MAX_BYTES: usize = 65_536;
}

impl fmt::Debug for SecretValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretValue")
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListSecrets;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RemoveSecret {
    pub name: String,
}

/// Forgets all that the key sealed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ResetSecrets {
    /// Whether to do so even though the key still works.
    pub force: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Secret {
    pub name: String,
    #[schemars(with = "String")]
    pub set_at: Timestamp,
    /// The addresses of the seats whose stored spec names it.
    pub used_by: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Changed")]
pub struct ChangedSecret {
    pub name: String,
    /// Whether it had a value before.
    pub existed: bool,
    /// The addresses of the seats whose stored spec names it. A running seat keeps what it was given.
    pub used_by: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Reset")]
pub struct SecretsReset {
    /// The names of the secrets that must be set again.
    pub forgotten: Vec<String>,
    pub warnings: Vec<String>,
}
