//! How much of a file was read, with a hash of those bytes.

use serde::{Deserialize, Serialize};

/// The first `length` bytes of a file. Each line's hash covers the hash before it, so that a turn
/// costs only its own bytes, and any earlier extent can be found again in a longer file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Extent {
    pub(crate) length: u64,
    #[serde(with = "hex")]
    pub(crate) hash: [u8; 32],
    pub(super) last_line_start: u64,
    #[serde(with = "hex")]
    pub(super) hash_before_last_line: [u8; 32],
}

impl Extent {
    pub(crate) fn push(&mut self, line: &[u8]) {
        self.last_line_start = self.length;
        self.hash_before_last_line = self.hash;
        self.hash = blake3::Hasher::new_keyed(&self.hash).update(line).finalize().into();
        self.length += line.len() as u64;
    }
}
