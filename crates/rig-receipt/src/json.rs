//! Reads and writes the JSON files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rig_home::At;
use rig_model::Violation;
use rig_model::receipt::SCHEMA_VERSION;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::PacketError;

const MAX_JSON_BYTES: u64 = 64 << 20;

pub(crate) fn to_json(document: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(document)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Refuses a document that a newer `rig` wrote.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T, PacketError> {
    let document = match read_json(path) {
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            return Err(unreadable(path, error));
        }
        document => document.at("read", path)?,
    };
    if document["schemaVersion"].as_u64() > Some(SCHEMA_VERSION.into()) {
        return Err(PacketError::Newer(path.to_owned()));
    }
    serde_json::from_value(document).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl ToString) -> PacketError {
    let violations = vec![Violation::error("(document)", cause)];
    PacketError::Invalid { path: path.to_owned(), violations }
}

pub(crate) fn read_json(path: &Path) -> io::Result<Value> {
    let invalid = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    let file = fs::metadata(path)?;
    if !file.is_file() || file.len() > MAX_JSON_BYTES {
        return Err(invalid(format!("must be a file of at most {} MiB", MAX_JSON_BYTES >> 20)));
    }
    let bytes = fs::read(path)?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| invalid(format!("must be JSON: {error}")))
}
