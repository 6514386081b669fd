//! Lets a conversation resume in another working folder, or from another config folder.

use rig_model::{Repair, RepairKind};
use std::path::{Path, PathBuf};

use crate::baseline::HistoryBaseline;
use crate::conversation::Conversation;
use crate::error::{HistoryError, Result};
use crate::file::live::uncompressed_path;
use crate::repair::rewrite::{repair_of, replace_file};

impl Conversation {
    /// Rewrites the header, so that a runtime that would resume in the recorded folder resumes in
    /// `cwd`.
    pub fn change_folder(
        &self,
        baseline: &mut HistoryBaseline,
        cwd: &Path,
    ) -> Result<Option<Repair>> {
        let mut inspection = self.inspect(baseline)?;
        let is_in_place = inspection.on_disk.folder.as_deref() == Some(cwd);
        if is_in_place || !inspection.are_files_intact() {
            return Ok(None);
        }
        let mut parts: Vec<_> = inspection.parts().cloned().collect();
        let Some(live) = parts.last().and_then(|main| main.live.clone()) else { return Ok(None) };
        let mut lines = live.lines()?;
        let Some(header) = lines.next()?.and_then(|line| self.header_with_folder(line, cwd)) else {
            return Ok(None);
        };
        let set_aside = self.rewrite_main(&mut inspection.index, &mut parts, |write| {
            write(header.as_bytes())?;
            while let Some(line) = lines.next()? {
                write(line)?;
            }
            Ok(())
        })?;
        *baseline = self.baseline_of(&inspection.index)?;
        let detail = "named a folder that is gone, and now names the seat's";
        Ok(parts.last().and_then(|main| repair_of(RepairKind::Mended, main, detail, set_aside)))
    }

    /// Writes the conversation, as a repair would leave it, under another config folder, to resume
    /// in `cwd`. Returns the file that the runtime must load there.
    pub fn copy_to(
        &self,
        baseline: &HistoryBaseline,
        config_dir: &Path,
        cwd: &Path,
    ) -> Result<PathBuf> {
        let mut main = None;
        for source in self.readable_view(baseline)?.sources {
            let Some(file) = &source.part.file else { continue };
            let (path, mut is_first) = (config_dir.join(uncompressed_path(file)), true);
            replace_file(&path, |write| {
                source
                    .each_loaded_line(self.format, &mut |line| {
                        let header =
                            if is_first { self.header_with_folder(line, cwd) } else { None };
                        is_first = false;
                        write(header.as_ref().map_or(line, String::as_bytes))
                    })
                    .map(drop)
            })?;
            main = Some(path);
        }
        main.ok_or_else(|| HistoryError::Missing(self.token.clone()))
    }

    fn header_with_folder(&self, header: &[u8], cwd: &Path) -> Option<String> {
        self.format.rebind(str::from_utf8(header).ok()?, cwd)
    }
}
