//! A conversation's folder in the vault: `NUMBER-PART.pack` for each edition of each file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rig_home::At;
use rig_model::{Fingerprint, Token};

use crate::baseline::{Edition, Witnessed};
use crate::pack::{Pack, PackWriter};
use crate::{Baseline, Conversation, HistoryError, Result};

/// The baseline and the vault together. Either may be ahead: the vault after a crash before the
/// baseline was stored, the baseline when the vault is damaged.
#[derive(Default)]
pub(crate) struct Ledger {
    /// Each part's editions in use, oldest first. Never an empty list.
    pub(crate) parts: BTreeMap<Token, Vec<Held>>,
    /// A pack that is in use, of which neither the vault nor the baseline can say what it held.
    pub(crate) unreadable: Option<PathBuf>,
    pub(crate) witnessed: Witnessed,
    last_number: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Held {
    pub(crate) edition: Edition,
    /// `None` if the vault does not reach as far as the edition.
    pub(crate) pack: Option<Pack>,
}

impl Ledger {
    pub(crate) fn editions(&self, part: &Token) -> &[Held] {
        self.parts.get(part).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn newest(&self, part: &Token) -> Option<&Held> {
        self.editions(part).last()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Edition> {
        self.parts.values().flatten().map(|held| &held.edition)
    }

    pub(crate) fn next_number(&self) -> u32 {
        self.last_number.saturating_add(1)
    }

    pub(crate) fn enter(&mut self, edition: Edition, pack: Pack) {
        self.last_number = self.last_number.max(edition.number);
        let editions = self.parts.entry(edition.part.clone()).or_default();
        editions.retain(|held| !edition.stands_alone && held.edition.number != edition.number);
        editions.push(Held { edition, pack: Some(pack) });
    }

    /// Writes what was witnessed to the vault, where it outlives the database and travels in an
    /// export.
    pub(crate) fn keep_witnessed(&mut self) -> Result<()> {
        let Some(Held { edition, pack: Some(pack) }) = self.latest() else { return Ok(()) };
        if edition.witnessed != self.witnessed {
            let edition = Edition { witnessed: self.witnessed, ..edition.clone() };
            let pack = PackWriter::append(pack)?.finish(&edition)?;
            self.enter(edition, pack);
        }
        Ok(())
    }

    fn latest(&self) -> Option<&Held> {
        self.parts.values().flatten().max_by_key(|held| held.edition.number)
    }
}

/// The packs of a part, if they can be trusted to hold all that is on record of it.
pub(crate) fn sound_packs(editions: &[Held]) -> Result<Option<Vec<Pack>>> {
    let mut packs = Vec::new();
    for held in editions {
        match &held.pack {
            Some(pack) if pack.is_sound()? => packs.push(pack.clone()),
            _ => return Ok(None),
        }
    }
    Ok(editions.first().is_none_or(|first| first.edition.stands_alone).then_some(packs))
}

/// Whether joining `path` to a folder stays inside it.
pub(crate) fn is_contained(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|it| matches!(it, Component::Normal(_)))
}

/// The `.pack` files in a folder that may not exist.
pub(crate) fn packs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.at("list", folder)?,
    };
    let paths = entries.flatten().map(|entry| entry.path());
    Ok(paths
        .filter(|path| path.extension().is_some_and(|it| it == "pack") && path.is_file())
        .collect())
}

impl Conversation {
    /// The baseline as the vault alone gives it.
    pub fn rebuild(&self) -> Result<Baseline> {
        let ledger = self.ledger(&Baseline::default())?;
        self.verify(&ledger)?;
        self.baseline_of(&ledger)
    }

    /// Reads the whole vault. Fails with `vault_damaged` unless it holds all of `baseline`.
    pub fn verify_vault(&self, baseline: &Baseline) -> Result<()> {
        self.verify(&self.ledger(baseline)?)?;
        self.verify_side_packs()
    }

    /// Whether the vault has, for each fingerprint, a copy that begins with those bytes.
    pub fn vault_holds(&self, fingerprints: &[Fingerprint]) -> Result<bool> {
        let packs = self.numbered_packs()?;
        'wanted: for wanted in fingerprints {
            let part = self.format.owner(Path::new(&wanted.file)).map(|owner| owner.part);
            for (number, part) in packs.iter().filter(|pack| Some(&pack.1) == part.as_ref()) {
                if let Some((pack, _)) = self.open_pack(*number, part)?
                    && pack.is_sound()?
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

    pub(crate) fn pack_path(&self, number: u32, part: &Token) -> PathBuf {
        self.vault.join(format!("{number}-{part}.pack"))
    }

    pub(crate) fn ledger(&self, baseline: &Baseline) -> Result<Ledger> {
        let remembered = || baseline.editions.iter().filter(|edition| self.is_plausible(edition));
        let mut numbers = self.numbered_packs()?;
        numbers.extend(remembered().map(|edition| (edition.number, edition.part.clone())));
        numbers.sort();
        numbers.dedup();
        let last_number = numbers.last().map_or(0, |last| last.0);
        let mut ledger = Ledger {
            parts: BTreeMap::new(),
            unreadable: None,
            witnessed: baseline.witnessed,
            last_number,
        };
        for (number, part) in numbers.into_iter().rev() {
            if ledger.editions(&part).first().is_some_and(|held| held.edition.stands_alone) {
                continue;
            }
            let known = remembered().find(|it| it.number == number && it.part == part);
            let held = match (self.open_pack(number, &part)?, known) {
                (Some((pack, edition)), known)
                    if known.is_none_or(|known| {
                        known.extent == edition.extent
                            || known.extent.length < edition.extent.length
                    }) =>
                {
                    Held { edition, pack: Some(pack) }
                }
                (_, Some(known)) => Held { edition: known.clone(), pack: None },
                (_, None) => {
                    ledger.unreadable = Some(self.pack_path(number, &part));
                    continue;
                }
            };
            ledger.parts.entry(part).or_default().insert(0, held);
        }
        let in_vault = ledger.latest().map(|it| it.edition.witnessed).unwrap_or_default();
        ledger.witnessed = ledger.witnessed.with(in_vault);
        Ok(ledger)
    }

    fn verify(&self, ledger: &Ledger) -> Result<()> {
        if let Some(pack) = &ledger.unreadable {
            return Err(HistoryError::VaultDamaged(pack.clone()));
        }
        for (part, editions) in &ledger.parts {
            let damaged =
                |held: &Held| HistoryError::VaultDamaged(self.pack_path(held.edition.number, part));
            let packs = sound_packs(editions)?.ok_or_else(|| damaged(&editions[0]))?;
            for (pack, held) in packs.iter().zip(editions) {
                let extent = &held.edition.extent;
                if pack.lines()?.hash_at(extent.length)? != Some(extent.hash) {
                    return Err(damaged(held));
                }
            }
        }
        Ok(())
    }

    fn numbered_packs(&self) -> Result<Vec<(u32, Token)>> {
        let name = |path: &PathBuf| {
            let (number, part) = path.file_stem()?.to_str()?.split_once('-')?;
            Some((number.parse().ok()?, part.parse().ok()?))
        };
        Ok(packs_in(&self.vault)?.iter().filter_map(name).collect())
    }

    fn open_pack(&self, number: u32, part: &Token) -> Result<Option<(Pack, Edition)>> {
        let opened = Pack::open::<Edition>(&self.pack_path(number, part))?;
        Ok(opened
            .filter(|(_, it)| it.number == number && it.part == *part && self.is_plausible(it)))
    }

    /// A vault may come from another machine, so it can only name files that are transcripts.
    fn is_plausible(&self, edition: &Edition) -> bool {
        is_contained(&edition.file)
            && self.format.owner(&edition.file).is_some_and(|owner| owner.part == edition.part)
    }
}
