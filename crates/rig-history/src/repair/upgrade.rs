//! Brings a transcript to the form that its runtime writes today. The runtime would do so as it
//! opens the file, but in place, and then nothing would show that it loaded what was checked.

use rig_model::{Repair, RepairKind};

use crate::baseline::HistoryBaseline;
use crate::conversation::Conversation;
use crate::error::Result;
use crate::file::lines::parse_line;
use crate::repair::rewrite::repair_of;

impl Conversation {
    /// Leaves a file alone that is up to date, or is not intact.
    pub fn upgrade(&self, baseline: &mut HistoryBaseline) -> Result<Option<Repair>> {
        let mut inspection = self.inspect(baseline)?;
        if !inspection.on_disk.is_outdated || !inspection.are_files_intact() {
            return Ok(None);
        }
        let mut parts: Vec<_> = inspection.parts().cloned().collect();
        let Some(live) = parts.last().and_then(|main| main.live.clone()) else { return Ok(None) };
        let set_aside = self.rewrite_main(&mut inspection.index, &mut parts, |write| {
            let (mut lines, mut number) = (live.lines()?, 0);
            while let Some(line) = lines.next()? {
                let record = parse_line(self.format, line).and_then(|_| str::from_utf8(line).ok());
                let upgraded = record.and_then(|record| self.format.upgrade(record, number));
                number += usize::from(record.is_some());
                write(upgraded.as_ref().map_or(line, String::as_bytes))?;
            }
            Ok(())
        })?;
        *baseline = self.baseline_of(&inspection.index)?;
        let detail = "was in an older form, and now has the one that its runtime would give it";
        Ok(parts.last().and_then(|main| repair_of(RepairKind::Mended, main, detail, set_aside)))
    }
}
