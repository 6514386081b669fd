//! A seat's turn log: what its launcher has seen and the vault and the database do not show yet.
//!
//! Its space is reserved before the runtime starts, and it is only ever written over, so it can be
//! written on a full disk. It has two slots, written alternately, so that a power cut can damage
//! only the newer one:
//!
//! ```text
//! checksum  sequence  length  JSON      BLAKE3 of the rest; two little-endian u64
//! ```

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rig_history::UnconfirmedTurns;
use rig_home::{At, DiskError, create_private_dir, sync_dir, write_durable};
use rig_model::{ConversationId, ProcessId};
use rig_store::ConfigLocation;
use serde::{Deserialize, Serialize};

const SLOT_BYTES: usize = 32 << 10;

/// Launchers outlive upgrades, so a field may be added with a default but never changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnLog {
    pub launcher: ProcessId,
    pub runtime: String,
    #[serde(rename = "place")]
    pub location: ConfigLocation,
    /// Whether the runtime has shown the conversation that it was launched for.
    #[serde(rename = "hasArrived")]
    pub has_shown_launch_conversation: bool,
    /// The seat's occupant, while the database does not say so yet.
    pub occupant: Option<ConversationId>,
    pub conversations: Vec<(ConversationId, UnconfirmedTurns)>,
}

/// What is found at the path of a turn log.
pub enum StoredTurnLog {
    Missing,
    Unreadable,
    Log(Box<TurnLog>),
}

impl StoredTurnLog {
    pub fn read(path: &Path) -> Result<Self, DiskError> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Missing),
            read => read.at("read", path)?,
        };
        let newest =
            bytes.chunks(SLOT_BYTES).filter_map(decode).max_by_key(|(sequence, _)| *sequence);
        Ok(newest.map_or(Self::Unreadable, |(_, log)| Self::Log(log)))
    }
}

fn encode(sequence: u64, log: &TurnLog) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(log)?;
    let body = [&sequence.to_le_bytes()[..], &(json.len() as u64).to_le_bytes(), &json].concat();
    let slot = [blake3::hash(&body).as_bytes(), &body[..]].concat();
    if slot.len() > SLOT_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(slot) }
}

fn decode(slot: &[u8]) -> Option<(u64, Box<TurnLog>)> {
    let (checksum, body) = slot.split_first_chunk::<{ blake3::OUT_LEN }>()?;
    let (sequence, rest) = body.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let json = rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    if blake3::hash(&body[..body.len() - rest.len() + json.len()]) != *checksum {
        return None;
    }
    Some((u64::from_le_bytes(*sequence), serde_json::from_slice(json).ok()?))
}

pub struct TurnLogWriter {
    path: PathBuf,
    /// `None` until its space is reserved.
    file: Option<File>,
    sequence: u64,
    written: Option<TurnLog>,
}

impl TurnLogWriter {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, sequence: 0, written: None }
    }

    /// Makes `log` durable, if it is not so already. The first call replaces any earlier log.
    pub fn write(&mut self, log: TurnLog) -> Result<(), DiskError> {
        if self.written.as_ref() == Some(&log) {
            return Ok(());
        }
        self.written = None;
        match &self.file {
            None => self.create(&log)?,
            Some(file) => {
                let offset = (self.sequence + 1) % 2 * SLOT_BYTES as u64;
                let wrote = encode(self.sequence + 1, &log)
                    .and_then(|slot| file.write_all_at(&slot, offset))
                    .and_then(|()| file.sync_data());
                if wrote.is_err() {
                    // A file system that never writes in place needs free blocks after all. An
                    // empty log reads as unreadable, so that later turns count as possibly lost.
                    let _ = file.set_len(0);
                }
                wrote.at("write", &self.path)?;
                self.sequence += 1;
            }
        }
        self.written = Some(log);
        Ok(())
    }

    fn create(&mut self, log: &TurnLog) -> Result<(), DiskError> {
        let folder = self.path.parent().unwrap_or(&self.path);
        if !folder.exists() {
            create_private_dir(folder)?;
            folder.ancestors().skip(1).take(2).try_for_each(sync_dir)?;
        }
        let mut bytes = encode(self.sequence, log).at("write", &self.path)?;
        bytes.resize(2 * SLOT_BYTES, b' ');
        write_durable(&self.path, &bytes)?;
        self.file = Some(File::options().write(true).open(&self.path).at("open", &self.path)?);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(occupant: &str) -> TurnLog {
        TurnLog {
            launcher: ProcessId { boot: "boot".into(), pid: 2, started: 3 },
            runtime: "agent".into(),
            location: ConfigLocation {
                config_dir: "/config".into(),
                variables: Default::default(),
            },
            has_shown_launch_conversation: true,
            occupant: occupant.parse().ok(),
            conversations: Vec::new(),
        }
    }

    #[test]
    fn a_torn_entry_leaves_the_one_before_and_no_entry_grows_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("turns/shop/dev.a");
        let occupant = || match StoredTurnLog::read(&path).unwrap() {
            StoredTurnLog::Log(log) => log.occupant.unwrap().to_string(),
            StoredTurnLog::Unreadable => "unreadable".to_owned(),
            StoredTurnLog::Missing => "missing".to_owned(),
        };
        assert_eq!(occupant(), "missing");
        let mut writer = TurnLogWriter::new(path.clone());
        for token in ["first", "second", "third"] {
            writer.write(log(token)).unwrap();
            assert_eq!(
                (&*occupant(), path.metadata().unwrap().len()),
                (token, 2 * SLOT_BYTES as u64)
            );
        }
        let file = File::options().write(true).open(&path).unwrap();
        for (slot, left) in [(0, "second"), (1, "unreadable")] {
            file.write_all_at(b"?", slot * SLOT_BYTES as u64 + 60).unwrap();
            assert_eq!(occupant(), left);
        }
    }
}
