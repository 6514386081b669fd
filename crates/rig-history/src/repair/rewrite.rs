//! Replaces a runtime's file, and keeps the old bytes aside.

use rig_home::{At, copy_and_sync, crash_point, create_private_dir, parent_dir, sync_dir};
use rig_model::{Repair, RepairKind};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::baseline::Edition;
use crate::conversation::{Conversation, Part};
use crate::error::Result;
use crate::file::live::{LiveFile, uncompressed_path};
use crate::merge::join::LineVisitor;
use crate::record::copier::Copier;
use crate::vault::index::VaultIndex;
use crate::vault::pack::stage_in;

impl Conversation {
    pub(super) fn rewrite_main(
        &self,
        index: &mut VaultIndex,
        parts: &mut [Part],
        fill: impl FnOnce(LineVisitor<'_>) -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        let Some(main) = parts.last_mut() else { return Ok(None) };
        let set_aside = self.rewrite(main, fill)?;
        self.record_as_on_disk(index, parts, |_| {})?;
        Ok(set_aside)
    }

    /// Replaces a part's file. Returns the path where its old bytes are kept.
    pub(crate) fn rewrite(
        &self,
        part: &mut Part,
        fill: impl FnOnce(LineVisitor<'_>) -> Result<()>,
    ) -> Result<Option<PathBuf>> {
        let Some(file) = part.file.as_deref().map(uncompressed_path) else { return Ok(None) };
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
        part.live = LiveFile::open(&path)?;
        part.file = Some(file);
        Ok(set_aside)
    }

    /// A free name in the vault's `aside` for a copy of `file`.
    pub(crate) fn free_aside_path(&self, file: &Path) -> Result<PathBuf> {
        let folder = self.vault.join("aside");
        create_private_dir(&folder)?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let aside =
            (1_u64..).map(|number| folder.join(format!("{number}-{name}"))).find(|it| !it.exists());
        Ok(aside.unwrap_or(folder.join(&*name)))
    }

    pub(super) fn set_aside(&self, path: &Path) -> Result<PathBuf> {
        let aside = self.free_aside_path(path)?;
        // A copy, not a link: a kill before the file is replaced would leave the link growing.
        copy_and_sync(path, &aside)?;
        sync_dir(parent_dir(&aside))?;
        Ok(aside)
    }

    /// Records the last of `parts` anew, as it is on disk.
    pub(crate) fn record_as_on_disk(
        &self,
        index: &mut VaultIndex,
        parts: &[Part],
        adjust: impl FnOnce(&mut Edition),
    ) -> Result<()> {
        let Some(part @ Part { live: Some(live), .. }) = parts.last() else { return Ok(()) };
        Copier { conversation: self, index, parts, part, on_record: &mut |_| {} }
            .start_edition(&live.growing(), adjust)
    }
}

pub(crate) fn repair_of(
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

/// Replaces a file whole or not at all, and has it on disk before returning.
pub(crate) fn replace_file(
    path: &Path,
    fill: impl FnOnce(LineVisitor<'_>) -> Result<()>,
) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let new_folders = folder.ancestors().take_while(|folder| !folder.exists()).count();
    create_private_dir(folder)?;
    let name = blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex();
    let staged = stage_in(folder, &name[..16])?;
    let mut writer = BufWriter::with_capacity(1 << 18, staged.file());
    fill(&mut |line| Ok(writer.write_all(line).at("write", path)?))?;
    crash_point("repair.drafted");
    writer.into_inner().map_err(io::Error::from).at("write", path)?;
    staged.sync().at("write", path)?.replace(path)?;
    // Each new folder's name must be on disk too.
    Ok(folder.ancestors().skip(1).take(new_folders).try_for_each(sync_dir)?)
}
