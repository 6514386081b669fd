//! Receipts and restore packets: writing them atomically, reading them back, and checking them.

mod error;
mod json;
mod layout;
mod packet;
mod publish;
mod read;
mod reconciliation;
mod render;
mod schema;
mod staging;
mod tampering;

pub use error::PacketError;
pub use layout::{packet_path, receipt_path};
pub use packet::{Packet, PacketOrigin};
pub use publish::{FullTranscript, publish, warm_up, write_packet};
pub use read::{read_receipt, read_summary, validate};
pub use reconciliation::{append_reconciliation, read_reconciliations};
pub use staging::remove_staged;
pub use tampering::{FileChange, Tampering, verify};
