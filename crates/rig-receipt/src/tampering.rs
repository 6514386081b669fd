//! Finds the files of a published receipt that were edited, removed or added since.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use rig_home::At;

use crate::error::PacketError;
use crate::layout::{PACKET, RECEIPT, names_in, packet_path, receipt_path, reconciliation_number};
use crate::read::read_receipt;

rig_model::words! {
    pub enum FileChange {
        Edited = "edited",
        Missing = "missing",
        Added = "added",
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tampering {
    /// Relative to the seat's folder.
    pub file: String,
    pub change: FileChange,
}

/// The hash that is recorded when a file is published.
pub(crate) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

/// How a seat's folder differs from what was published with this digest. Empty if it does not.
pub fn verify(folder: &Path, digest: &str) -> Result<Vec<Tampering>, PacketError> {
    if let Some(change) = compare(&receipt_path(folder), digest)? {
        // The packet's hashes are in the receipt, so the packet cannot be checked.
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
    let beside =
        beside.filter(|it| it != RECEIPT && it != PACKET && reconciliation_number(it).is_none());
    let added = in_packet.map(|name| format!("{PACKET}/{name}")).chain(beside);
    found.extend(added.map(|file| Tampering { file, change: FileChange::Added }));
    Ok(found)
}

fn compare(path: &Path, hash: &str) -> Result<Option<FileChange>, PacketError> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Some(FileChange::Missing));
        }
        Ok(file) if !file.is_file() => return Ok(Some(FileChange::Edited)),
        _ => {}
    }
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file)).at("read", path)?;
    if hasher.finalize().to_hex().as_str() == hash {
        Ok(None)
    } else {
        Ok(Some(FileChange::Edited))
    }
}
