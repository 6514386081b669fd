//! Joins what is on record of a file with what the runtime wrote to it after it lost records.
//!
//! The first copy is taken byte for byte. In each later copy, only what follows its last known
//! record is new: anything before that is either known or a damaged form of something known. A copy
//! that has the earlier messages but none of their records was rewritten by its runtime. Joining it
//! would give each message twice, so the result is flagged and never used.

use std::borrow::Cow;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use rig_model::TranscriptMessage;
use rig_runtime::{Link, Record, RecordId, Transcripts};

use crate::error::Result;
use crate::file::lines::{Lines, parse_line};
use crate::file::live::LiveFile;
use crate::vault::pack::Pack;

/// How many offsets in an unreadable line are tried as the start of a record.
const SALVAGE_TRIES: usize = 256;

pub(crate) type LineVisitor<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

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
    visit: LineVisitor<'_>,
) -> Result<Joined> {
    let (known, messages, tip) = Default::default();
    let mut join = Join { format, known, messages, repeats_messages: false, tip, visit };
    let Some((first, later)) = packs.split_first() else { return Ok(Joined::default()) };
    let mut lines = first.lines()?;
    while let Some(line) = lines.next()? {
        if later.is_empty() && live.is_none() {
            (join.visit)(line)?;
        } else {
            let record = parse_line(format, line);
            join.messages.insert(record.as_ref().and_then(Record::message));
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

/// A set of messages, identified by their content and not by their record ids.
#[derive(Default)]
struct MessageSet {
    /// Hashes of each one's role, text and time.
    all: HashSet<u64>,
    /// Hashes of the role and text of the first few.
    opening: Vec<u64>,
}

impl MessageSet {
    fn insert(&mut self, message: Option<&TranscriptMessage>) {
        let Some(message) = message else { return };
        self.all.extend(Self::key(message));
        if self.opening.len() < OPENING {
            self.opening.push(hash((message.role, &message.text)));
        }
    }

    fn has(&self, message: &TranscriptMessage) -> bool {
        Self::key(message).is_some_and(|key| self.all.contains(&key))
    }

    fn begins_like(&self, other: &Self) -> bool {
        self.opening.len() == OPENING && self.opening == other.opening
    }

    /// Without a time, the same words said again cannot be told from a copy.
    fn key(message: &TranscriptMessage) -> Option<u64> {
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
    /// The identities of the records emitted, and the hashes of the other lines.
    known: Vec<RecordId>,
    /// The messages of the copies already joined.
    messages: MessageSet,
    repeats_messages: bool,
    tip: Option<Tip>,
    visit: LineVisitor<'a>,
}

/// The last chain record emitted.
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
        // Free the old tip first: a line can be very long, and the visitor copies it too.
        if link.is_some() {
            self.tip = None;
        }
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
        let mut new = MessageSet::default();
        while let Some(line) = lines.next()? {
            number += 1;
            if number <= overlap.lines {
                continue;
            }
            let Some((line, record)) = self.recover_record(line) else { continue };
            if record.is_header()
                || self.known[..sorted].binary_search(&key(&line, record.link())).is_ok()
            {
                continue;
            }
            if record.message().is_some_and(|message| self.messages.has(message)) {
                if overlap.lines > 0 {
                    // This copy shares records with the earlier ones, so this is a known record
                    // with a damaged id.
                    continue;
                }
                self.repeats_messages = true;
            }
            new.insert(record.message());
            let Some(link) = record.link() else {
                self.emit(&line, None)?;
                continue;
            };
            let overlap_if_first = if added == 0 { Some(&overlap) } else { None };
            let relinked = self.relinked(&line, link, overlap_if_first);
            match relinked.as_ref().and_then(|line| Some((line, self.format.read(line)?.link()?))) {
                Some((line, moved)) => {
                    self.emit(line.as_bytes(), Some(moved))?;
                    self.known.push(link.identity);
                    if let Some(tip) = &mut self.tip {
                        tip.written = link;
                    }
                }
                None => self.emit(&line, Some(link))?,
            }
            added += 1;
        }
        self.repeats_messages |= self.messages.begins_like(&new);
        self.messages.all.extend(new.all);
        Ok(added)
    }

    fn overlap(&self, mut lines: Lines) -> Result<Overlap> {
        let (mut overlap, mut number) = (Overlap::default(), 0);
        while let Some(line) = lines.next()? {
            number += 1;
            let Some(link) = self.recover_record(line).and_then(|(_, record)| record.link()) else {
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

    /// A runtime that loaded a cut or empty file continued from the cut. Its new turns would look
    /// like a rewind and hide the turns in between, so they are relinked to follow the tip.
    fn relinked(
        &self,
        line: &[u8],
        link: Link,
        overlap_if_first: Option<&Overlap>,
    ) -> Option<String> {
        let tip = self.tip.as_ref()?;
        let follows_tip = link.parent == Some(tip.written.id);
        let follows_cut = overlap_if_first.is_some_and(|overlap| {
            !overlap.has_tip && link.parent.is_none_or(|parent| overlap.ids.contains(&parent))
        });
        let follows_renumbered = follows_tip && tip.id != tip.written.id;
        if !follows_cut && !follows_renumbered {
            return None;
        }
        self.format.relink(str::from_utf8(line).ok()?, str::from_utf8(&tip.line).ok()?)
    }

    /// The line's record, with a newline. If a file was cut inside a line, the next record appended
    /// shares that line with the fragment.
    fn recover_record<'a>(&self, line: &'a [u8]) -> Option<(Cow<'a, [u8]>, Record)> {
        let whole = parse_line(self.format, line).map(|record| (line, record));
        let (line, record) = whole.or_else(|| {
            let starts = memchr::memmem::find_iter(line, b"{\"").take(SALVAGE_TRIES);
            let mut ends =
                starts.filter_map(|at| Some((&line[at..], parse_line(self.format, &line[at..])?)));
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
