//! Recovers what it can from a damaged pack: the intact frames and, in place of the others, the
//! same bytes of the runtime's own file where that still has them.

use std::ops::Range;
use std::path::Path;

use crate::conversation::Conversation;
use crate::error::Result;
use crate::file::extent::Extent;
use crate::file::live::LiveFile;
use crate::vault::index::IndexEntry;
use crate::vault::pack::{Pack, PackSegment, intact_frames};

pub(crate) struct Salvage {
    pub(crate) packs: Vec<Pack>,
    /// Whether they hold all that is on record, by its hashes.
    pub(crate) is_whole: bool,
}

impl Conversation {
    pub(crate) fn salvage(
        &self,
        editions: &[IndexEntry],
        live: Option<&LiveFile>,
    ) -> Result<Salvage> {
        let is_whole = editions.first().is_some_and(|first| first.edition.stands_alone);
        let mut found = Salvage { packs: Vec::new(), is_whole };
        for IndexEntry { edition, .. } in editions {
            let (path, extent) = (self.pack_path(edition.number, &edition.part), &edition.extent);
            let Some(pack) = salvage(&path, extent, live)? else {
                found.is_whole = false;
                continue;
            };
            // An edition that only copies the damaged file adds nothing to that file.
            if found.packs.is_empty()
                && !edition.stands_alone
                && live.map_or(Ok(false), |live| live.starts_with(extent))?
            {
                continue;
            }
            found.is_whole &= pack.lines()?.hash_at(extent.length)? == Some(extent.hash);
            found.packs.push(pack);
        }
        Ok(found)
    }
}

/// `None` if no frame is intact. `recorded` is how far the pack should reach.
pub(crate) fn salvage(
    path: &Path,
    recorded: &Extent,
    live: Option<&LiveFile>,
) -> Result<Option<Pack>> {
    let (mut segments, mut reached) = (Vec::new(), Extent::default());
    for frame in intact_frames(path)? {
        if frame.start < reached.length {
            continue;
        }
        segments.extend(from_disk(live, reached.length..frame.start, [&reached, &frame.extent])?);
        match segments.last_mut() {
            Some(PackSegment::Frames(run)) if run.end == frame.offsets.start => {
                run.end = frame.offsets.end
            }
            _ => segments.push(PackSegment::Frames(frame.offsets)),
        }
        reached = frame.extent;
    }
    if segments.is_empty() {
        return Ok(None);
    }
    segments.extend(from_disk(live, reached.length..recorded.length, [&reached, recorded])?);
    Ok(Some(Pack::salvaged(path, segments)))
}

/// The file's bytes in `hole`, if they are whole lines and a line on either side is in its place.
fn from_disk(
    live: Option<&LiveFile>,
    hole: Range<u64>,
    sides: [&Extent; 2],
) -> Result<Option<PackSegment>> {
    let Some(live) = live else { return Ok(None) };
    if hole.is_empty() {
        return Ok(None);
    }
    let is_in_place = live.continues(sides[0])? || live.continues(sides[1])?;
    if is_in_place && live.bytes(hole.end - 1, hole.end)? == b"\n" {
        Ok(Some(PackSegment::FromDisk(live.clone(), hole)))
    } else {
        Ok(None)
    }
}

/// Every line of a pack of any kind, also those that no branch of its conversation holds any more.
pub fn each_packed_line(pack: &Path, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let Some(pack) = salvage(pack, &Extent::default(), None)? else { return Ok(()) };
    let mut lines = pack.lines()?;
    while let Some(line) = lines.next()? {
        visit(line);
    }
    Ok(())
}
