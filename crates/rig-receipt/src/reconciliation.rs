//! Later checks of a seat, kept as numbered files beside its receipt.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rig_home::{At, StagedFile, SyncedFile, crash_point, parent_dir};
use rig_model::Redactor;
use rig_model::receipt::{Reconciliation, SCHEMA_VERSION};
use serde::Serialize;

use crate::error::PacketError;
use crate::json::{read_versioned, to_json};
use crate::layout::{reconciliation_file, reconciliation_number};
use crate::staging::STAGED_PREFIX;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    schema_version: u32,
    #[serde(flatten)]
    reconciliation: Reconciliation,
}

fn numbers(folder: &Path) -> Result<Vec<u32>, PacketError> {
    let entries = fs::read_dir(folder).at("read", folder)?.flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|it| reconciliation_number(it.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

pub fn append_reconciliation(
    folder: &Path,
    reconciliation: &Reconciliation,
    redactor: &Redactor,
) -> Result<(), PacketError> {
    const ACTION: &str = "add a reconciliation to";
    let mut reconciliation = reconciliation.clone();
    reconciliation.redact(redactor);
    let last = numbers(folder)?.last().copied().unwrap_or(0);
    let synced = stage(folder, reconciliation).at(ACTION, folder)?;
    crash_point("reconciliation.drafted");
    // Another process may take the next number first.
    let paths = (last..u32::MAX).map(|number| folder.join(reconciliation_file(number + 1)));
    if synced.create(paths, ACTION, folder)? {
        return Ok(());
    }
    Ok(Err(io::Error::from(ErrorKind::AlreadyExists)).at(ACTION, folder)?)
}

/// Stages it outside the seat's folder, where a leftover would count as tampering.
fn stage(folder: &Path, reconciliation: Reconciliation) -> io::Result<SyncedFile> {
    let staged = StagedFile::with_prefix_in(STAGED_PREFIX, parent_dir(folder))?;
    staged
        .file()
        .write_all(&to_json(&Stored { schema_version: SCHEMA_VERSION, reconciliation })?)?;
    staged.sync()
}

/// Oldest first.
pub fn read_reconciliations(folder: &Path) -> Result<Vec<Reconciliation>, PacketError> {
    numbers(folder)?
        .into_iter()
        .map(|it| read_versioned(&folder.join(reconciliation_file(it))))
        .collect()
}
