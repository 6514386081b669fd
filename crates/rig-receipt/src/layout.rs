//! The names of the files in a seat's folder of an attempt.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) const RECEIPT: &str = "receipt.json";
pub(crate) const PACKET: &str = "packet";
pub(crate) const INSTRUCTIONS: &str = "restore-instructions.md";
pub(crate) const LATEST: &str = "transcript-latest.md";
pub(crate) const TOUCHED: &str = "touched-files.md";
pub(crate) const SUMMARY: &str = "restore-summary.json";
pub(crate) const TRANSCRIPT: &str = "transcript.md";

/// The receipt in a seat's folder of an attempt.
pub fn receipt_path(folder: &Path) -> PathBuf {
    folder.join(RECEIPT)
}

/// The packet, itself a folder, in a seat's folder of an attempt.
pub fn packet_path(folder: &Path) -> PathBuf {
    folder.join(PACKET)
}

pub(crate) fn reconciliation_file(number: u32) -> String {
    format!("reconciliation-{number:03}.json")
}

pub(crate) fn reconciliation_number(name: &str) -> Option<u32> {
    let number = name.strip_prefix("reconciliation-")?.strip_suffix(".json")?.parse().ok()?;
    if reconciliation_file(number) == name { Some(number) } else { None }
}

pub(crate) fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().display().to_string())).collect()
}
