//! Puts a runtime's files right. No process may have the conversation open.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rig_home::{At, crash_point, create_private_dir, sync_dir};
use rig_model::{Repair, RepairKind, counted};

use crate::baseline::Edition;
use crate::chain::Fault;
use crate::conversation::Part;
use crate::copier::Copier;
use crate::join::{Visit, join};
use crate::lineage::Source;
use crate::lines::{LiveFile, parse, plain};
use crate::pack::{Pack, draft_in};
use crate::vault::Ledger;
use crate::{Baseline, Condition, Conversation, HistoryError, Recorder, Result};

impl Conversation {
    /// Puts back what the vault holds, and keeps newer turns. Check again afterwards.
    pub fn repair(&self, baseline: &mut Baseline) -> Result<Vec<Repair>> {
        let mut survey = self.survey(baseline)?;
        let mut repairs = Vec::new();
        let is_put_back = survey.needs_putting_back();
        let mut parts = Vec::new();
        for (source, standing) in survey.best.sources.iter().zip(&survey.standings) {
            let mut part = source.part.clone();
            let mut is_new_edition = standing.is_as_recorded && !standing.is_vault_sound;
            if is_new_edition {
                let detail = "was sound, and the vault's damaged copy was made anew from it";
                repairs.extend(report(RepairKind::Recopied, &part, detail, None));
            }
            if is_put_back && !source.packs.is_empty() {
                repairs.extend(self.put_back(source, &mut part, standing.is_vault_sound)?);
                // A new baseline must never cover up what a damaged vault could not give back.
                is_new_edition = standing.is_vault_sound
                    && (source.packs.len() > 1 || source.packs.iter().any(Pack::is_salvaged));
            }
            parts.push(part);
            if is_new_edition {
                self.make_baseline(&mut survey.ledger, &parts, |_| {})?;
            }
        }
        repairs.extend(self.put_back_side_files(parts.last())?);
        if let Some(fault) = survey.mendable_fault().filter(|_| survey.beyond_help().is_none()) {
            repairs.extend(self.mend(fault, &mut survey.ledger, &mut parts)?);
        }
        if std::mem::take(&mut survey.ledger.witnessed.is_deleted) {
            survey.ledger.keep_witnessed()?;
        }
        *baseline = self.baseline_of(&survey.ledger)?;
        Recorder::new(self.clone()).record(baseline)?;
        Ok(repairs)
    }

    /// Moves the conversation's own files into the vault's `aside`, so that a repair writes them anew.
    pub fn make_way(&self, baseline: &Baseline) -> Result<()> {
        for part in self.parts(&self.ledger(baseline)?)? {
            if let Some(live) = part.live.filter(|_| part.file.is_some_and(|file| self.owns(&file)))
            {
                self.set_aside(&live.path)?;
                fs::remove_file(&live.path).at("remove", &live.path)?;
            }
        }
        Ok(())
    }

    /// Makes a runtime that would go on in the recorded folder go on in `cwd`.
    pub fn rebind(&self, baseline: &mut Baseline, cwd: &Path) -> Result<Option<Repair>> {
        let mut survey = self.survey(baseline)?;
        let is_in_place = survey.on_disk.folder.as_deref() == Some(cwd);
        // A new baseline must never cover up a loss. One that was witnessed is carried over.
        let witnessed = std::mem::take(&mut survey.ledger.witnessed);
        if is_in_place || survey.condition() != Condition::Intact {
            return Ok(None);
        }
        survey.ledger.witnessed = witnessed;
        let mut parts: Vec<_> = survey.parts().cloned().collect();
        let Some(live) = parts.last().and_then(|main| main.live.clone()) else { return Ok(None) };
        let mut lines = live.lines()?;
        let Some(header) = lines.next()?.and_then(|line| self.rebound(line, cwd)) else {
            return Ok(None);
        };
        let set_aside = self.rewrite_main(&mut survey.ledger, &mut parts, |write| {
            write(header.as_bytes())?;
            while let Some(line) = lines.next()? {
                write(line)?;
            }
            Ok(())
        })?;
        *baseline = self.baseline_of(&survey.ledger)?;
        let detail = "named a folder that is gone, and now names the seat's";
        Ok(parts.last().and_then(|main| report(RepairKind::Mended, main, detail, set_aside)))
    }

    /// Writes the conversation, as a repair would leave it, under another config folder, to go on
    /// in `cwd`. Gives the file that the runtime must load there.
    pub fn copy_to(&self, baseline: &Baseline, config_dir: &Path, cwd: &Path) -> Result<PathBuf> {
        let mut main = None;
        for source in self.readable_lineage(baseline)?.sources {
            let Some(file) = &source.part.file else { continue };
            let (path, mut is_first) = (config_dir.join(plain(file)), true);
            replace_file(&path, |write| {
                source
                    .each_loaded_line(self.format, &mut |line| {
                        let header = std::mem::take(&mut is_first)
                            .then(|| self.rebound(line, cwd))
                            .flatten();
                        write(header.as_ref().map_or(line, String::as_bytes))
                    })
                    .map(drop)
            })?;
            main = Some(path);
        }
        main.ok_or_else(|| HistoryError::Missing(self.token.clone()))
    }

    fn rebound(&self, header: &[u8], cwd: &Path) -> Option<String> {
        self.format.rebind(str::from_utf8(header).ok()?, cwd)
    }

    fn put_back(&self, source: &Source, part: &mut Part, is_whole: bool) -> Result<Option<Repair>> {
        let was_there = part.live.as_ref().is_some_and(|live| live.stamp.length > 0);
        let mut added = 0;
        let set_aside = self.rewrite(part, |write| {
            source.each_line(self.format, write).map(|joined| added = joined.added)
        })?;
        let (kind, detail) = match was_there {
            _ if !is_whole => (
                if was_there { RepairKind::Mended } else { RepairKind::Restored },
                "was put back as far as the vault's damaged copy allows",
            ),
            _ if added > 0 || source.packs.len() > 1 => (
                RepairKind::Joined,
                "had lost records and gone on; its newer turns were joined to the vault's copy",
            ),
            true => (RepairKind::Mended, "was cut or changed, and was put back from the vault"),
            false => (RepairKind::Restored, "was gone or empty, and was put back from the vault"),
        };
        Ok(report(kind, part, detail, set_aside))
    }

    /// Mends a fault that the runtime itself left when it was killed.
    fn mend(
        &self,
        fault: Fault,
        ledger: &mut Ledger,
        parts: &mut [Part],
    ) -> Result<Option<Repair>> {
        let Some(live) = parts.last().and_then(|main| main.live.clone()) else { return Ok(None) };
        let (mut lines, mut last) = (live.lines()?, Vec::new());
        while let Some(line) = lines.next()? {
            if parse(self.format, line).is_some_and(|record| record.link().is_some()) {
                line.clone_into(&mut last);
            }
        }
        let (dropped, added, detail) = match fault {
            Fault::Misled { .. } => {
                let pointer = self.format.point_at(&String::from_utf8_lossy(&last));
                (
                    None,
                    pointer,
                    "named an older branch as the one to load, and now names the newest",
                )
            }
            _ => (Some(last), None, "ended in a compaction without its summary, which was undone"),
        };
        let set_aside = self.rewrite_main(ledger, parts, |write| {
            let mut lines = live.lines()?;
            while let Some(line) = lines.next()? {
                if dropped.as_deref() != Some(line) {
                    write(line)?;
                    write(if line.ends_with(b"\n") { b"" } else { b"\n" })?;
                }
            }
            write(added.unwrap_or_default().as_bytes())
        })?;
        Ok(parts.last().and_then(|main| report(RepairKind::Mended, main, detail, set_aside)))
    }

    fn put_back_side_files(&self, main: Option<&Part>) -> Result<Option<Repair>> {
        let lost = self.lost_side_files(main)?;
        for (place, pack) in &lost {
            replace_file(place, |write| {
                join(self.format, std::slice::from_ref(pack), None, write).map(drop)
            })?;
        }
        let folder = main.and_then(|main| self.format.side_folder(main.file.as_deref()?));
        Ok(folder.filter(|_| !lost.is_empty()).map(|folder| Repair {
            kind: RepairKind::Restored,
            file: folder.to_string_lossy().into_owned(),
            detail: format!(
                "put back {} of subagents or tool results from the vault",
                counted(lost.len(), "file")
            ),
            set_aside: None,
        }))
    }

    fn rewrite_main(
        &self,
        ledger: &mut Ledger,
        parts: &mut [Part],
        fill: impl FnOnce(Visit<'_>) -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        let Some(main) = parts.last_mut() else { return Ok(None) };
        let set_aside = self.rewrite(main, fill)?;
        self.make_baseline(ledger, parts, |_| {})?;
        Ok(set_aside)
    }

    /// Replaces a part's file. Gives the place where its old bytes are kept.
    pub(crate) fn rewrite(
        &self,
        part: &mut Part,
        fill: impl FnOnce(Visit<'_>) -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        let Some(file) = part.file.as_deref().map(plain) else { return Ok(None) };
        let old = part.live.take();
        let set_aside = old
            .as_ref()
            .filter(|old| old.stamp.length > 0)
            .map(|old| self.set_aside(&old.path))
            .transpose()?;
        crash_point("repair.set_aside");
        let path = self.config_dir.join(&file);
        replace_file(&path, fill)?;
        if let Some(old) = old.filter(LiveFile::is_compressed) {
            fs::remove_file(&old.path).at("remove", &old.path)?;
        }
        crash_point("repair.replaced");
        (part.file, part.live) = (Some(file), LiveFile::open(&path)?);
        Ok(set_aside)
    }

    /// A free name in the vault's `aside` for a copy of `file`.
    pub(crate) fn place_aside(&self, file: &Path) -> Result<PathBuf> {
        let folder = self.vault.join("aside");
        create_private_dir(&folder)?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let place =
            (1_u64..).map(|number| folder.join(format!("{number}-{name}"))).find(|it| !it.exists());
        Ok(place.unwrap_or(folder.join(&*name)))
    }

    fn set_aside(&self, path: &Path) -> Result<PathBuf> {
        let place = self.place_aside(path)?;
        // A copy, not a link: a kill before the file is replaced would leave the link growing.
        fs::copy(path, &place).and_then(|_| File::open(&place)?.sync_all()).at("write", &place)?;
        sync_dir(place.parent().unwrap_or(&place))?;
        Ok(place)
    }

    /// Records the last of `parts` anew, as it is on disk.
    pub(crate) fn make_baseline(
        &self,
        ledger: &mut Ledger,
        parts: &[Part],
        adjust: impl FnOnce(&mut Edition),
    ) -> Result<()> {
        let Some(part @ Part { live: Some(live), .. }) = parts.last() else { return Ok(()) };
        Copier { conversation: self, ledger, parts, part, see: &mut |_| {} }
            .begin(&live.growing(), adjust)
    }
}

pub(crate) fn report(
    kind: RepairKind,
    part: &Part,
    detail: &str,
    set_aside: Option<PathBuf>,
) -> Option<Repair> {
    Some(Repair {
        kind,
        file: part.file.as_deref()?.to_string_lossy().into_owned(),
        detail: format!("the transcript {detail}"),
        set_aside: set_aside.map(|path| path.to_string_lossy().into_owned()),
    })
}

/// Whole or not at all, and on disk before it returns.
pub(crate) fn replace_file(path: &Path, fill: impl FnOnce(Visit<'_>) -> Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let new_folders = folder.ancestors().take_while(|folder| !folder.exists()).count();
    create_private_dir(folder)?;
    let name = blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex();
    let mut draft = BufWriter::with_capacity(1 << 18, draft_in(folder, &name[..16])?);
    fill(&mut |line| Ok(draft.write_all(line).at("write", path)?))?;
    crash_point("repair.drafted");
    let publish = || {
        let draft = draft.into_inner()?;
        draft.as_file().sync_all()?;
        draft.persist(path).map_err(io::Error::from)
    };
    publish().at("write", path)?;
    Ok(folder.ancestors().take(new_folders + 1).try_for_each(sync_dir)?)
}
