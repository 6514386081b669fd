//! Checks that the vault holds what it should.

use rig_model::Fingerprint;
use std::path::Path;

use crate::baseline::HistoryBaseline;
use crate::conversation::Conversation;
use crate::error::{HistoryError, Result};
use crate::vault::index::{IndexEntry, VaultIndex, intact_packs};

impl Conversation {
    /// The baseline as the vault alone gives it.
    pub fn rebuild_baseline(&self) -> Result<HistoryBaseline> {
        let index = self.index(&HistoryBaseline::default())?;
        self.verify(&index)?;
        self.baseline_of(&index)
    }

    /// Reads the whole vault. Fails with `vault_damaged` unless it holds all of `baseline`.
    pub fn verify_vault(&self, baseline: &HistoryBaseline) -> Result<()> {
        self.verify(&self.index(baseline)?)?;
        self.verify_side_packs()
    }

    /// Whether the vault has, for each fingerprint, a copy that begins with those bytes.
    pub fn vault_holds(&self, fingerprints: &[Fingerprint]) -> Result<bool> {
        let packs = self.numbered_packs()?;
        'wanted: for wanted in fingerprints {
            let part = self.format.owner(Path::new(&wanted.file)).map(|owner| owner.part);
            for (number, part) in packs.iter().filter(|pack| Some(&pack.1) == part.as_ref()) {
                if let Some((pack, _)) = self.open_pack(*number, part)?
                    && pack.is_intact()?
                    && let Some(hash) = pack.lines()?.hash_at(wanted.length)?
                    && hex::encode(hash) == wanted.hash
                {
                    continue 'wanted;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn verify(&self, index: &VaultIndex) -> Result<()> {
        if let Some(pack) = &index.unreadable {
            return Err(HistoryError::VaultDamaged(pack.clone()));
        }
        for (part, editions) in &index.parts {
            let damaged = |entry: &IndexEntry| {
                HistoryError::VaultDamaged(self.pack_path(entry.edition.number, part))
            };
            let packs = intact_packs(editions)?.ok_or_else(|| damaged(&editions[0]))?;
            for (pack, entry) in packs.iter().zip(editions) {
                let extent = &entry.edition.extent;
                if pack.lines()?.hash_at(extent.length)? != Some(extent.hash) {
                    return Err(damaged(entry));
                }
            }
        }
        Ok(())
    }
}
