//! What a damaged pack still gives: its sound frames and, in place of the others, the same bytes
//! of the runtime's own file where that still has them.

use std::ops::Range;
use std::path::Path;

use crate::lines::{Extent, LiveFile};
use crate::pack::{Pack, Piece, sound_frames};
use crate::vault::Held;
use crate::{Conversation, Result};

pub(crate) struct Salvage {
    pub(crate) packs: Vec<Pack>,
    /// Whether they hold all that is on record, by its hashes.
    pub(crate) is_whole: bool,
}

impl Conversation {
    pub(crate) fn salvage(&self, editions: &[Held], live: Option<&LiveFile>) -> Result<Salvage> {
        let is_whole = editions.first().is_some_and(|first| first.edition.stands_alone);
        let mut found = Salvage { packs: Vec::new(), is_whole };
        for Held { edition, .. } in editions {
            let (path, extent) = (self.pack_path(edition.number, &edition.part), &edition.extent);
            let Some(pack) = salvage(&path, extent, live)? else {
                found.is_whole = false;
                continue;
            };
            // A copy of the damaged file alone has nothing to give it.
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

/// `None` if no frame is sound. `recorded` is how far the pack should reach.
pub(crate) fn salvage(
    path: &Path,
    recorded: &Extent,
    live: Option<&LiveFile>,
) -> Result<Option<Pack>> {
    let (mut pieces, mut reached) = (Vec::new(), Extent::default());
    for frame in sound_frames(path)? {
        if frame.start < reached.length {
            continue;
        }
        pieces.extend(from_disk(live, reached.length..frame.start, [&reached, &frame.extent])?);
        match pieces.last_mut() {
            Some(Piece::Frames(run)) if run.end == frame.place.start => run.end = frame.place.end,
            _ => pieces.push(Piece::Frames(frame.place)),
        }
        reached = frame.extent;
    }
    if pieces.is_empty() {
        return Ok(None);
    }
    pieces.extend(from_disk(live, reached.length..recorded.length, [&reached, recorded])?);
    Ok(Some(Pack::salvaged(path, pieces)))
}

/// The file's bytes in `hole`, if they are whole lines and a line on either side is in its place.
fn from_disk(
    live: Option<&LiveFile>,
    hole: Range<u64>,
    sides: [&Extent; 2],
) -> Result<Option<Piece>> {
    let Some(live) = live.filter(|_| !hole.is_empty()) else { return Ok(None) };
    let is_in_place = live.continues(sides[0])? || live.continues(sides[1])?;
    if is_in_place && live.bytes(hole.end - 1, hole.end)? == b"\n" {
        Ok(Some(Piece::FromDisk(live.clone(), hole)))
    } else {
        Ok(None)
    }
}
