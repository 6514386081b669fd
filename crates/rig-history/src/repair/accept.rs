//! Makes the files on disk the new baseline, because a person accepted their loss or edited them.

use std::collections::BTreeMap;

use rig_model::{Repair, RepairKind};

use crate::baseline::{AcceptedLoss, HistoryBaseline};
use crate::check::condition::HistoryCondition;
use crate::conversation::{Conversation, Part};
use crate::error::{HistoryError, Result};
use crate::file::lines::parse_line;
use crate::file::live::uncompressed_path;
use crate::repair::rewrite::{repair_of, replace_file};
use crate::seen_live::SeenLive;

impl Conversation {
    /// Bridges the gaps in what survives and makes it the baseline, so that later checks pass with
    /// a caveat. Returns the repair, if a gap was bridged.
    pub fn accept_loss(&self, baseline: &mut HistoryBaseline) -> Result<Option<Repair>> {
        let mut inspection = self.inspect(baseline)?;
        let (HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss)) =
            inspection.condition()
        else {
            return Ok(None);
        };
        if !inspection.can_open() {
            return Err(HistoryError::CannotOpen(self.token.clone()));
        }
        let surviving = inspection.on_disk.surviving();
        let faults = surviving.faults.iter().map(|fault| fault.id()).collect();
        let mut accepted = Some(AcceptedLoss { detail: loss.to_string(), faults });
        let mut parts: Vec<_> = inspection.parts().cloned().collect();
        // Bridge before the baseline changes. After a kill between the two, a repair undoes the
        // bridging and the person is asked about the loss again.
        let bridging = match parts.last_mut() {
            Some(main) if !surviving.bridges.is_empty() => self.bridge(main, &surviving.bridges)?,
            _ => None,
        };
        inspection.index.observed = SeenLive::default();
        // The main part goes first: a kill must not leave a loss in the baseline without its caveat.
        for end in (0..parts.len()).rev() {
            let status = inspection.statuses[end];
            if accepted.is_some() || !status.is_as_recorded || status.lacks_torn_lines {
                let accepted = accepted.take();
                self.record_as_on_disk(&mut inspection.index, &parts[..=end], |it| {
                    it.accepted = accepted
                })?;
            }
        }
        *baseline = self.baseline_of(&inspection.index)?;
        Ok(bridging)
    }

    /// Takes the files as a person has left them. For each file that differs, the vault's copy is
    /// first written to the vault's `aside` folder.
    pub fn take_as_is(&self, baseline: &mut HistoryBaseline) -> Result<Vec<Repair>> {
        let mut inspection = self.inspect(baseline)?;
        let parts: Vec<_> = inspection.parts().cloned().collect();
        let mut repairs = Vec::new();
        for source in inspection.best.sources.iter().filter(|source| !source.packs.is_empty()) {
            let Some(file) = source.part.file.as_deref().map(uncompressed_path) else { continue };
            let aside = self.free_aside_path(&file)?;
            replace_file(&aside, |write| source.each_line(self.format, write).map(drop))?;
            let detail = "was taken as it is, and the vault's copy was kept aside";
            repairs.extend(repair_of(RepairKind::TakenAsIs, &source.part, detail, Some(aside)));
        }
        if inspection.condition() != HistoryCondition::Intact {
            repairs.extend(self.accept_loss(baseline)?);
            return Ok(repairs);
        }
        for end in (0..parts.len()).filter(|end| !inspection.statuses[*end].is_as_recorded) {
            self.record_as_on_disk(&mut inspection.index, &parts[..=end], |_| {})?;
        }
        *baseline = self.baseline_of(&inspection.index)?;
        Ok(repairs)
    }

    /// Gives records the parents that `bridges` names. Only a conversation of one file has any.
    fn bridge(&self, main: &mut Part, bridges: &BTreeMap<usize, usize>) -> Result<Option<Repair>> {
        let Some(live) = main.live.clone() else { return Ok(None) };
        let mut parents: BTreeMap<_, _> = bridges.values().map(|it| (*it, String::new())).collect();
        let set_aside = self.rewrite(main, |write| {
            let (mut lines, mut numbers) = (live.lines()?, 0..);
            while let Some(line) = lines.next()? {
                let link = parse_line(self.format, line).and_then(|record| record.link());
                let Some(number) = link.and_then(|_| numbers.next()) else {
                    write(line)?;
                    continue;
                };
                let text = String::from_utf8_lossy(line);
                let parent = bridges.get(&number).and_then(|parent| parents.get(parent));
                let relinked = parent.and_then(|parent| self.format.relink(&text, parent));
                write(relinked.as_ref().map_or(line, String::as_bytes))?;
                parents.entry(number).and_modify(|parent| *parent = text.into_owned());
            }
            Ok(())
        })?;
        let detail = "had a gap, and what follows it was linked to what comes before";
        Ok(repair_of(RepairKind::Mended, main, detail, set_aside))
    }
}
