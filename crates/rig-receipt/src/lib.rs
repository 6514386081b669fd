//! Receipts and restore packets: schema and atomic publishing.

mod audit;
mod error;
mod packet;
mod publish;
mod reconciliation;
mod render;
mod schema;

use std::path::{Path, PathBuf};

pub use audit::{Change, Tampering, read_receipt, read_summary, validate, verify};
pub use error::PacketError;
pub use packet::{Packet, Source};
pub use publish::{FullTranscript, publish, sweep, warm_up, write_packet};
pub use reconciliation::{append_reconciliation, read_reconciliations};
pub use rig_model::packet::{PacketRuntime, Summary, TrustedSource};
pub use rig_model::receipt::{
    Action, Ancestor, Baseline, PaneEvidence, Receipt, Reconciliation, SnapshotUsed, Timings,
};
pub use rig_model::{Severity, Validation, Violation};

const RECEIPT: &str = "receipt.json";
const PACKET: &str = "packet";
const INSTRUCTIONS: &str = "restore-instructions.md";
const LATEST: &str = "transcript-latest.md";
const TOUCHED: &str = "touched-files.md";
const SUMMARY: &str = "restore-summary.json";
const TRANSCRIPT: &str = "transcript.md";

/// The receipt in a seat's folder of an attempt.
pub fn receipt_path(folder: &Path) -> PathBuf {
    folder.join(RECEIPT)
}

/// The packet, itself a folder, in a seat's folder of an attempt.
pub fn packet_path(folder: &Path) -> PathBuf {
    folder.join(PACKET)
}

fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
