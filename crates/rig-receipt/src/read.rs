//! Reads receipts and packets back, and validates a packet that may come from anywhere.

use std::collections::BTreeSet;
use std::path::Path;

use rig_model::packet::Summary;
use rig_model::receipt::Receipt;
use rig_model::{Severity, Validation, Violation};

use crate::error::PacketError;
use crate::json::{read_json, read_versioned};
use crate::layout::{INSTRUCTIONS, LATEST, SUMMARY, TOUCHED, TRANSCRIPT, names_in, receipt_path};
use crate::schema;

pub fn read_receipt(folder: &Path) -> Result<Receipt, PacketError> {
    read_versioned(&receipt_path(folder))
}

/// The summary of a valid packet.
pub fn read_summary(packet: &Path) -> Result<Summary, PacketError> {
    let Validation { valid, errors } = validate(packet);
    if !valid {
        return Err(PacketError::Invalid { path: packet.to_owned(), violations: errors });
    }
    read_versioned(&packet.join(SUMMARY))
}

/// Lists every rule for a packet that this folder breaks.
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
    if has(SUMMARY) {
        match read_json(&packet.join(SUMMARY)) {
            Ok(summary) => {
                errors.extend(schema::violations(&schema::SUMMARY, &summary));
                if summary["full_transcript"].is_null() == has(TRANSCRIPT) {
                    let rule = "must exist exactly when the summary has full_transcript";
                    errors.push(Violation::error(TRANSCRIPT, rule));
                }
            }
            Err(error) => errors.push(Violation::error(SUMMARY, error)),
        }
    }
    let strays = names.iter().filter(|name| *name != TRANSCRIPT && !REQUIRED.contains(&&***name));
    errors.extend(strays.map(|name| Violation {
        severity: Severity::Warning,
        ..Violation::error(name, "is not a file of a packet")
    }));
    errors
}
