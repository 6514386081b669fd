//! Later checks of a seat, kept as numbered files beside its receipt.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rig_home::{At, crash_point, sync_dir};
use rig_model::Redactor;
use rig_model::receipt::{Reconciliation, SCHEMA_VERSION};
use serde::Serialize;

use crate::PacketError;
use crate::audit::read_versioned;
use crate::publish::{DRAFT_PREFIX, json, parent};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    schema_version: u32,
    #[serde(flatten)]
    reconciliation: Reconciliation,
}

fn file_name(number: u32) -> String {
    format!("reconciliation-{number:03}.json")
}

pub(crate) fn number_of(name: &str) -> Option<u32> {
    let number = name.strip_prefix("reconciliation-")?.strip_suffix(".json")?.parse().ok()?;
    (file_name(number) == name).then_some(number)
}

fn numbers(folder: &Path) -> Result<Vec<u32>, PacketError> {
    let entries = fs::read_dir(folder).at("read", folder)?.flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|it| number_of(it.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

pub fn append_reconciliation(
    folder: &Path,
    reconciliation: &Reconciliation,
    redactor: &Redactor,
) -> Result<(), PacketError> {
    let mut reconciliation = reconciliation.clone();
    reconciliation.redact(redactor);
    let mut number = numbers(folder)?.last().copied().unwrap_or(0);
    let append = || -> io::Result<()> {
        let mut draft =
            tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(parent(folder))?;
        draft.write_all(&json(&Stored { schema_version: SCHEMA_VERSION, reconciliation })?)?;
        draft.as_file().sync_all()?;
        crash_point("reconciliation.drafted");
        loop {
            number = number.checked_add(1).ok_or(ErrorKind::AlreadyExists)?;
            match draft.persist_noclobber(folder.join(file_name(number))) {
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                placed => return Ok(placed.map(drop)?),
            }
        }
    };
    append().at("add a reconciliation to", folder)?;
    Ok(sync_dir(folder)?)
}

/// Oldest first.
pub fn read_reconciliations(folder: &Path) -> Result<Vec<Reconciliation>, PacketError> {
    numbers(folder)?.into_iter().map(|it| read_versioned(&folder.join(file_name(it)))).collect()
}
