//! Makes what is on disk the record, because a person has accepted its loss or made it so.

use std::collections::BTreeMap;

use rig_model::{Repair, RepairKind};

use crate::baseline::{AcceptedLoss, Witnessed};
use crate::conversation::Part;
use crate::lines::{parse, plain};
use crate::repair::{replace_file, report};
use crate::{Baseline, Condition, Conversation, HistoryError, Result};

impl Conversation {
    /// Bridges the gaps in what survives and makes it the baseline, so that later checks pass with
    /// a caveat. Gives the bridging, if there was any.
    pub fn accept_loss(&self, baseline: &mut Baseline) -> Result<Option<Repair>> {
        let mut survey = self.survey(baseline)?;
        let (Condition::Missing(loss) | Condition::Damaged(loss)) = survey.condition() else {
            return Ok(None);
        };
        if !survey.can_open() {
            return Err(HistoryError::CannotOpen(self.token.clone()));
        }
        let surviving = survey.on_disk.surviving();
        let faults = surviving.faults.iter().map(|fault| fault.id()).collect();
        let mut accepted = Some(AcceptedLoss { detail: loss.to_string(), faults });
        let mut parts: Vec<_> = survey.parts().cloned().collect();
        // Before the baseline: after a kill in between, the vault undoes it and the loss is asked again.
        let bridging = match parts.last_mut() {
            Some(main) if !surviving.bridges.is_empty() => self.bridge(main, &surviving.bridges)?,
            _ => None,
        };
        survey.ledger.witnessed = Witnessed::default();
        // The main part goes first: a kill must not leave a loss in the baseline without its caveat.
        for end in (0..parts.len()).rev() {
            let standing = survey.standings[end];
            if accepted.is_some() || !standing.is_as_recorded || standing.lacks_torn_lines {
                let accepted = accepted.take();
                self.make_baseline(&mut survey.ledger, &parts[..=end], |it| {
                    it.accepted = accepted
                })?;
            }
        }
        *baseline = self.baseline_of(&survey.ledger)?;
        Ok(bridging)
    }

    /// Takes the files as a person has left them. What the vault has of each one that differs is
    /// first written out beside the damaged files that repairs have replaced.
    pub fn take_as_is(&self, baseline: &mut Baseline) -> Result<Vec<Repair>> {
        let mut survey = self.survey(baseline)?;
        let parts: Vec<_> = survey.parts().cloned().collect();
        let mut repairs = Vec::new();
        for source in survey.best.sources.iter().filter(|source| !source.packs.is_empty()) {
            let Some(file) = source.part.file.as_deref().map(plain) else { continue };
            let place = self.place_aside(&file)?;
            replace_file(&place, |write| source.each_line(self.format, write).map(drop))?;
            let detail = "was taken as it is, and the vault's copy was kept aside";
            repairs.extend(report(RepairKind::TakenAsIs, &source.part, detail, Some(place)));
        }
        if survey.condition() != Condition::Intact {
            repairs.extend(self.accept_loss(baseline)?);
            return Ok(repairs);
        }
        for end in (0..parts.len()).filter(|end| !survey.standings[*end].is_as_recorded) {
            self.make_baseline(&mut survey.ledger, &parts[..=end], |_| {})?;
        }
        *baseline = self.baseline_of(&survey.ledger)?;
        Ok(repairs)
    }

    /// Gives records the parents that `bridges` names. Only a conversation of one file has any.
    fn bridge(&self, main: &mut Part, bridges: &BTreeMap<usize, usize>) -> Result<Option<Repair>> {
        let Some(live) = main.live.clone() else { return Ok(None) };
        let mut parents: BTreeMap<_, _> = bridges.values().map(|it| (*it, String::new())).collect();
        let set_aside = self.rewrite(main, |write| {
            let (mut lines, mut numbers) = (live.lines()?, 0..);
            while let Some(line) = lines.next()? {
                let link = parse(self.format, line).and_then(|record| record.link());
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
        Ok(report(RepairKind::Mended, main, detail, set_aside))
    }
}
