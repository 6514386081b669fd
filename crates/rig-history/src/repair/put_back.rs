//! Repairs a runtime's files from the vault. No process may have the conversation open.

use std::fs;

use rig_home::At;
use rig_model::{Repair, RepairKind, counted};

use crate::baseline::HistoryBaseline;
use crate::conversation::{Conversation, Part};
use crate::error::Result;
use crate::file::lines::parse_line;
use crate::merge::join::join;
use crate::merge::view::PartSource;
use crate::record::recorder::Recorder;
use crate::repair::rewrite::{repair_of, replace_file};
use crate::scan::chain::ChainFault;
use crate::vault::index::VaultIndex;
use crate::vault::pack::Pack;

impl Conversation {
    /// Puts back what the vault holds, and keeps newer turns. Check again afterwards.
    pub fn repair(&self, baseline: &mut HistoryBaseline) -> Result<Vec<Repair>> {
        let mut inspection = self.inspect(baseline)?;
        let mut repairs = Vec::new();
        let is_put_back = inspection.needs_putting_back();
        let mut parts = Vec::new();
        for (source, status) in inspection.best.sources.iter().zip(&inspection.statuses) {
            let mut part = source.part.clone();
            let mut is_new_edition = status.is_as_recorded && !status.is_vault_intact;
            if is_new_edition {
                let detail = "was sound, and the vault's damaged copy was made anew from it";
                repairs.extend(repair_of(RepairKind::Recopied, &part, detail, None));
            }
            if is_put_back && !source.packs.is_empty() {
                repairs.extend(self.put_back(source, &mut part, status.is_vault_intact)?);
                // A new baseline must never cover up what a damaged vault could not give back.
                is_new_edition = status.is_vault_intact
                    && (source.packs.len() > 1 || source.packs.iter().any(Pack::is_salvaged));
            }
            parts.push(part);
            if is_new_edition {
                self.record_as_on_disk(&mut inspection.index, &parts, |_| {})?;
            }
        }
        repairs.extend(self.put_back_side_files(parts.last())?);
        if inspection.unrecoverable_part().is_none()
            && let Some(fault) = inspection.repairable_fault()
        {
            repairs.extend(self.repair_chain(fault, &mut inspection.index, &mut parts)?);
        }
        if std::mem::take(&mut inspection.index.observed.is_deleted) {
            inspection.index.store_observations()?;
        }
        *baseline = self.baseline_of(&inspection.index)?;
        Recorder::new(self.clone()).record(baseline)?;
        Ok(repairs)
    }

    /// Moves the conversation's own files into the vault's `aside` folder, so that a repair
    /// rewrites them.
    pub fn move_files_aside(&self, baseline: &HistoryBaseline) -> Result<()> {
        for part in self.parts(&self.index(baseline)?)? {
            if let Some(live) = part.live
                && part.file.is_some_and(|file| self.owns(&file))
            {
                self.set_aside(&live.path)?;
                fs::remove_file(&live.path).at("remove", &live.path)?;
            }
        }
        Ok(())
    }

    fn put_back(
        &self,
        source: &PartSource,
        part: &mut Part,
        is_whole: bool,
    ) -> Result<Option<Repair>> {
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
        Ok(repair_of(kind, part, detail, set_aside))
    }

    /// Mends a fault that the runtime itself left when it was killed.
    fn repair_chain(
        &self,
        fault: ChainFault,
        index: &mut VaultIndex,
        parts: &mut [Part],
    ) -> Result<Option<Repair>> {
        let Some(live) = parts.last().and_then(|main| main.live.clone()) else { return Ok(None) };
        let (mut lines, mut last) = (live.lines()?, Vec::new());
        while let Some(line) = lines.next()? {
            if parse_line(self.format, line).is_some_and(|record| record.link().is_some()) {
                line.clone_into(&mut last);
            }
        }
        let (dropped, added, detail) = match fault {
            ChainFault::WrongBranch { .. } => {
                let pointer = self.format.point_at(&String::from_utf8_lossy(&last));
                (
                    None,
                    pointer,
                    "named an older branch as the one to load, and now names the newest",
                )
            }
            _ => (Some(last), None, "ended in a compaction without its summary, which was undone"),
        };
        let set_aside = self.rewrite_main(index, parts, |write| {
            let mut lines = live.lines()?;
            while let Some(line) = lines.next()? {
                if dropped.as_deref() != Some(line) {
                    write(line)?;
                    write(if line.ends_with(b"\n") { b"" } else { b"\n" })?;
                }
            }
            write(added.unwrap_or_default().as_bytes())
        })?;
        Ok(parts.last().and_then(|main| repair_of(RepairKind::Mended, main, detail, set_aside)))
    }

    fn put_back_side_files(&self, main: Option<&Part>) -> Result<Option<Repair>> {
        let lost = self.lost_side_files(main)?;
        for (path, pack) in &lost {
            replace_file(path, |write| {
                join(self.format, std::slice::from_ref(pack), None, write).map(drop)
            })?;
        }
        if lost.is_empty() {
            return Ok(None);
        }
        let folder = main.and_then(|main| self.format.side_folder(main.file.as_deref()?));
        Ok(folder.map(|folder| Repair {
            kind: RepairKind::Restored,
            file: folder.to_string_lossy().into_owned(),
            detail: format!(
                "put back {} of subagents or tool results from the vault",
                counted(lost.len(), "file")
            ),
            set_aside: None,
        }))
    }
}
