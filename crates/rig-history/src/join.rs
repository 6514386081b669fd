//! Joins what is on record of a file with what the runtime wrote to it after it lost records.
//!
//! The first copy is taken byte for byte. Of each later one only what follows its last known
//! record is new: anything before that is either known or a damaged form of something known.
//! A copy that has the earlier messages and none of their records was rewritten by its runtime.
//! Joining it gives each message twice, so that is reported, and such a result is never used.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use rig_model::Message;
use rig_runtime::{Link, Record, RecordId, Transcripts};

use crate::Result;
use crate::lines::{Lines, LiveFile, parse};
use crate::pack::Pack;

/// How many places in an unreadable line are tried as the start of a record.
const SALVAGE_TRIES: usize = 256;

pub(crate) type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// A copy that opens with this many of the first messages holds the conversation from its start.
const OPENING: usize = 2;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Joined {
    /// The number of chain records that only the file on disk had.
    pub(crate) added: usize,
    pub(crate) repeats_messages: bool,
}

pub(crate) fn join(
    format: &'static dyn Transcripts,
    packs: &[Pack],
    live: Option<&LiveFile>,
    visit: Visit<'_>,
) -> Result<Joined> {
    let (known, said, tip) = Default::default();
    let mut join = Join { format, known, said, repeats_messages: false, tip, visit };
    let Some((first, later)) = packs.split_first() else { return Ok(Joined::default()) };
    let mut lines = first.lines()?;
    while let Some(line) = lines.next()? {
        if later.is_empty() && live.is_none() {
            (join.visit)(line)?;
        } else {
            let record = parse(format, line);
            join.said.extend(record.as_ref().and_then(Record::message));
            join.emit(line, record.and_then(|record| record.link()))?;
        }
    }
    drop(lines);
    for pack in later {
        join.add(&|| pack.lines())?;
    }
    let added = live.map_or(Ok(0), |live| join.add(&|| live.lines()))?;
    Ok(Joined { added, repeats_messages: join.repeats_messages })
}

/// Messages, told apart by what they say and not by their records.
#[derive(Default)]
struct Said {
    /// Hashes of each one's role, text and time.
    all: HashSet<u64>,
    /// Hashes of the role and text of the first few.
    opening: Vec<u64>,
}

impl Said {
    fn extend(&mut self, message: Option<&Message>) {
        let Some(message) = message else { return };
        self.all.extend(Self::key(message));
        if self.opening.len() < OPENING {
            self.opening.push(hash((message.role, &message.text)));
        }
    }

    fn has(&self, message: &Message) -> bool {
        Self::key(message).is_some_and(|key| self.all.contains(&key))
    }

    fn opens_like(&self, other: &Self) -> bool {
        self.opening.len() == OPENING && self.opening == other.opening
    }

    /// Without a time, the same words said again cannot be told from a copy.
    fn key(message: &Message) -> Option<u64> {
        Some(hash((message.role, &message.text, message.timestamp.as_ref()?)))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

struct Join<'a> {
    format: &'static dyn Transcripts,
    /// The identities of the records given out, and the hashes of the other lines.
    known: Vec<RecordId>,
    /// The messages of the copies that are done.
    said: Said,
    repeats_messages: bool,
    tip: Option<Tip>,
    visit: Visit<'a>,
}

/// The last chain record given out.
struct Tip {
    line: Vec<u8>,
    /// As the runtime wrote it.
    written: Link,
    /// Differs from the written id once records are renumbered.
    id: RecordId,
}

/// The part of a later copy that is already known.
#[derive(Default)]
struct Overlap {
    lines: usize,
    ids: Vec<RecordId>,
    has_tip: bool,
}

impl Join<'_> {
    fn emit(&mut self, line: &[u8], link: Option<Link>) -> Result<()> {
        self.known.push(key(line, link));
        // The visitor makes copies of its own, and a line can be very long: ours waits for it.
        self.tip.take_if(|_| link.is_some());
        (self.visit)(line)?;
        if let Some(link) = link {
            self.tip = Some(Tip { line: line.to_vec(), written: link, id: link.id });
        }
        Ok(())
    }

    fn add(&mut self, open: &dyn Fn() -> Result<Lines>) -> Result<usize> {
        self.known.sort_unstable();
        let (sorted, overlap) = (self.known.len(), self.overlap(open()?)?);
        let (mut lines, mut number, mut added) = (open()?, 0, 0);
        let mut new = Said::default();
        while let Some(line) = lines.next()? {
            number += 1;
            if number <= overlap.lines {
                continue;
            }
            let Some((line, record)) = self.salvage(line) else { continue };
            if record.is_header()
                || self.known[..sorted].binary_search(&key(&line, record.link())).is_ok()
            {
                continue;
            }
            if record.message().is_some_and(|message| self.said.has(message)) {
                if overlap.lines > 0 {
                    // Beside known records, it is one of them whose id was damaged.
                    continue;
                }
                self.repeats_messages = true;
            }
            new.extend(record.message());
            let Some(link) = record.link() else {
                self.emit(&line, None)?;
                continue;
            };
            let relinked = self.relinked(&line, link, (added == 0).then_some(&overlap));
            match relinked.as_ref().and_then(|line| Some((line, self.format.read(line)?.link()?))) {
                Some((line, moved)) => {
                    self.emit(line.as_bytes(), Some(moved))?;
                    self.known.push(link.identity);
                    self.tip.iter_mut().for_each(|tip| tip.written = link);
                }
                None => self.emit(&line, Some(link))?,
            }
            added += 1;
        }
        self.repeats_messages |= self.said.opens_like(&new);
        self.said.all.extend(new.all);
        Ok(added)
    }

    fn overlap(&self, mut lines: Lines) -> Result<Overlap> {
        let (mut overlap, mut number) = (Overlap::default(), 0);
        while let Some(line) = lines.next()? {
            number += 1;
            let Some(link) = self.salvage(line).and_then(|(_, record)| record.link()) else {
                continue;
            };
            if self.known.binary_search(&link.identity).is_ok() {
                overlap.lines = number;
                overlap.ids.push(link.id);
                overlap.has_tip |=
                    self.tip.as_ref().is_some_and(|tip| tip.written.identity == link.identity);
            }
        }
        Ok(overlap)
    }

    /// A runtime that loaded a cut or empty file went on from the cut. Left like that, its new
    /// turns would pass for a rewind and hide the ones between, so they are moved to the end.
    fn relinked(&self, line: &[u8], link: Link, if_first: Option<&Overlap>) -> Option<String> {
        let tip = self.tip.as_ref()?;
        let follows_tip = link.parent == Some(tip.written.id);
        let follows_cut = if_first.is_some_and(|overlap| {
            !overlap.has_tip && link.parent.is_none_or(|parent| overlap.ids.contains(&parent))
        });
        let follows_renumbered = follows_tip && tip.id != tip.written.id;
        if !follows_cut && !follows_renumbered {
            return None;
        }
        self.format.relink(str::from_utf8(line).ok()?, str::from_utf8(&tip.line).ok()?)
    }

    /// The line's record, with a newline. A record appended to a file that was cut inside a line
    /// shares that line with the stump.
    fn salvage<'a>(&self, line: &'a [u8]) -> Option<(Cow<'a, [u8]>, Record)> {
        let whole = parse(self.format, line).map(|record| (line, record));
        let (line, record) = whole.or_else(|| {
            let starts = memchr::memmem::find_iter(line, b"{\"").take(SALVAGE_TRIES);
            let mut ends =
                starts.filter_map(|at| Some((&line[at..], parse(self.format, &line[at..])?)));
            ends.find(|(_, record)| record.link().is_some())
        })?;
        Some((
            if line.ends_with(b"\n") { line.into() } else { [line, b"\n"].concat().into() },
            record,
        ))
    }
}

fn key(line: &[u8], link: Option<Link>) -> RecordId {
    link.map_or_else(|| RecordId::of(&blake3::hash(line).to_hex()), |link| link.identity)
}
