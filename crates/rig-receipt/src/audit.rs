//! Reads receipts and packets back, and finds what is wrong with them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use rig_home::At;
use rig_model::Validation;
use rig_model::receipt::SCHEMA_VERSION;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    INSTRUCTIONS, LATEST, PACKET, PacketError, RECEIPT, Receipt, SUMMARY, Severity, Summary,
    TOUCHED, TRANSCRIPT, Violation, packet_path, receipt_path, reconciliation, schema,
};

const MAX_JSON_BYTES: u64 = 64 << 20;

rig_model::words! {
    pub enum Change {
        Edited = "edited",
        Missing = "missing",
        Added = "added",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Tampering {
    /// Relative to the seat's folder.
    pub file: String,
    pub change: Change,
}

pub fn read_receipt(folder: &Path) -> Result<Receipt, PacketError> {
    read_versioned(&receipt_path(folder))
}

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

fn read_json(path: &Path) -> io::Result<Value> {
    let invalid = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    let file = fs::metadata(path)?;
    if !file.is_file() || file.len() > MAX_JSON_BYTES {
        return Err(invalid(format!("must be a file of at most {} MiB", MAX_JSON_BYTES >> 20)));
    }
    let bytes = fs::read(path)?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| invalid(format!("must be JSON: {error}")))
}

/// The summary of a valid packet.
pub fn read_summary(packet: &Path) -> Result<Summary, PacketError> {
    let Validation { valid, errors } = validate(packet);
    if !valid {
        return Err(PacketError::Invalid { path: packet.to_owned(), violations: errors });
    }
    read_versioned(&packet.join(SUMMARY))
}

/// Every way in which a folder is not a packet.
pub fn validate(packet: &Path) -> Validation {
    let errors = match names_in(packet) {
        Ok(names) => packet_violations(packet, &names),
        Err(error) => vec![Violation::error("(folder)", format!("must be readable: {error}"))],
    };
    Validation { valid: errors.iter().all(|error| error.severity == Severity::Warning), errors }
}

fn packet_violations(packet: &Path, names: &BTreeSet<String>) -> Vec<Violation> {
    const REQUIRED: [&str; 4] = [INSTRUCTIONS, LATEST, TOUCHED, SUMMARY];
    let has = |name: &str| packet.join(name).is_file();
    let missing = REQUIRED.into_iter().filter(|name| !has(name));
    let mut errors: Vec<_> = missing.map(|it| Violation::error(it, "is a required file")).collect();
    match has(SUMMARY).then(|| read_json(&packet.join(SUMMARY))) {
        Some(Ok(summary)) => {
            errors.extend(schema::violations(&schema::SUMMARY, &summary));
            if summary["full_transcript"].is_null() == has(TRANSCRIPT) {
                let rule = "must exist exactly when the summary has full_transcript";
                errors.push(Violation::error(TRANSCRIPT, rule));
            }
        }
        Some(Err(error)) => errors.push(Violation::error(SUMMARY, error)),
        None => {}
    }
    let strays = names.iter().filter(|name| *name != TRANSCRIPT && !REQUIRED.contains(&&***name));
    errors.extend(strays.map(|name| Violation {
        severity: Severity::Warning,
        ..Violation::error(name, "is not a file of a packet")
    }));
    errors
}

/// How a seat's folder differs from what was published with this digest. Empty if it does not.
pub fn verify(folder: &Path, digest: &str) -> Result<Vec<Tampering>, PacketError> {
    if let Some(change) = compare(&receipt_path(folder), digest)? {
        // The packet's hashes are in the receipt, so there is nothing to hold it to.
        return Ok(vec![Tampering { file: RECEIPT.to_owned(), change }]);
    }
    let (hashes, packet) = (read_receipt(folder)?.packet_files, packet_path(folder));
    let mut found = Vec::new();
    for (name, hash) in &hashes {
        let change = compare(&packet.join(name), hash)?;
        found.extend(change.map(|change| Tampering { file: format!("{PACKET}/{name}"), change }));
    }
    let in_packet = if packet.is_dir() { names_in(&packet) } else { Ok(BTreeSet::new()) };
    let in_packet = in_packet.at("read", &packet)?.into_iter();
    let in_packet = in_packet.filter(|name| !hashes.contains_key(name));
    let beside = names_in(folder).at("read", folder)?.into_iter();
    let beside = beside
        .filter(|it| it != RECEIPT && it != PACKET && reconciliation::number_of(it).is_none());
    let added = in_packet.map(|name| format!("{PACKET}/{name}")).chain(beside);
    found.extend(added.map(|file| Tampering { file, change: Change::Added }));
    Ok(found)
}

fn compare(path: &Path, hash: &str) -> Result<Option<Change>, PacketError> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Some(Change::Missing));
        }
        Ok(file) if !file.is_file() => return Ok(Some(Change::Edited)),
        _ => {}
    }
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file)).at("read", path)?;
    Ok((hasher.finalize().to_hex().as_str() != hash).then_some(Change::Edited))
}

fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().display().to_string())).collect()
}
