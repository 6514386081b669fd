//! Compares changed files with the vault's copy record by record, to count what survives.

use std::hash::{DefaultHasher, Hash, Hasher};

use rig_runtime::{Fact, Record, Transcripts, without_lone_surrogates};
use serde_json::Value;

use crate::error::Result;
use crate::merge::view::TranscriptView;
use crate::scan::scanner::Scan;

pub(crate) struct Comparison {
    /// The conversation as it should be.
    pub(crate) expected: Scan,
    pub(crate) surviving_messages: usize,
    /// Messages, tool calls, results and context that the model would not get as they were.
    pub(crate) lost_records: usize,
    /// Every record is still there with all its fields, though its JSON may be formatted
    /// differently.
    pub(crate) is_whole: bool,
    /// The runtime has rewritten it, so nothing of the vault's can be joined to it.
    pub(crate) is_rewritten: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RecordHashes {
    /// A hash of the fields that the model is sent.
    content: u64,
    is_loaded: bool,
    whole: u32,
    fields: u16,
    kind: Kind,
}

impl RecordHashes {
    fn key(&self) -> (u64, bool) {
        (self.content, self.is_loaded)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Message,
    /// A tool call or result. In a tree it is sent even if it is off the branch, since parallel
    /// calls fork the chain.
    Call,
    Context,
    NotSent,
}

/// Compares the files on disk with `best`, the conversation as it should be. If the runtime has
/// rewritten the files, `best` becomes the files alone if they have every message, and otherwise
/// the vault alone.
pub(crate) fn compare(best: &mut TranscriptView) -> Result<Comparison> {
    let parts: Vec<_> = best.sources.iter().map(|source| source.part.clone()).collect();
    let on_disk = TranscriptView::on_disk(best.format, &parts);
    let joined = compare_records(best, &on_disk)?;
    if !joined.expected.repeats_messages {
        return Ok(joined);
    }
    best.sources.iter_mut().for_each(|source| source.is_vault_only = true);
    let mut found = compare_records(best, &on_disk)?;
    found.is_rewritten = true;
    found.is_whole = found.lost_records == 0 && !found.expected.has_unknown_records();
    if found.is_whole {
        found.expected = on_disk.read()?;
        *best = on_disk;
    }
    Ok(found)
}

fn compare_records(expected: &TranscriptView, on_disk: &TranscriptView) -> Result<Comparison> {
    let (left, mut have) = hash_records(on_disk)?;
    have.sort_unstable();
    let (expected, wanted) = hash_records(expected)?;
    // Records in a format that we do not know cannot be compared, so they never count as kept.
    let is_whole = !expected.has_unknown_records()
        && expected.records > 0
        && (&left.conversation_id, left.lacks_header)
            == (&expected.conversation_id, expected.lacks_header)
        && (left.folder == expected.folder || !on_disk.format.grammar().has_header);
    let mut found = Comparison {
        expected,
        surviving_messages: 0,
        lost_records: 0,
        is_whole,
        is_rewritten: false,
    };
    // For each run of equal keys, how many are already matched. Stored at the run's first index.
    let mut taken = vec![0_u32; have.len()];
    let is_tree = !on_disk.format.grammar().is_linear;
    for want in &wanted {
        let first = have.partition_point(|it| it.key() < want.key());
        let next = taken.get(first).and_then(|taken| have.get(first + *taken as usize));
        let is_kept = next.is_some_and(|it| it.key() == want.key());
        if is_kept {
            taken[first] += 1;
        }
        let is_message = want.is_loaded && want.kind == Kind::Message;
        found.surviving_messages += usize::from(is_message && is_kept);
        let is_sent =
            is_tree && want.kind == Kind::Call || want.is_loaded && want.kind != Kind::NotSent;
        found.lost_records += usize::from(is_sent && !is_kept);
        // A changed field may make the runtime skip the record; only added ones are surely its own.
        let has_grown = next.is_some_and(|it| it.fields > want.fields);
        found.is_whole &= is_kept && (has_grown || have.binary_search(want).is_ok());
    }
    Ok(found)
}

fn hash_records(view: &TranscriptView) -> Result<(Scan, Vec<RecordHashes>)> {
    let mut record_hashes = Vec::new();
    let scan =
        view.read_with(|record, line| record_hashes.push(hash_record(view.format, record, line)))?;
    for (number, hashes) in record_hashes.iter_mut().enumerate() {
        hashes.is_loaded = scan.branch.holds(number);
    }
    Ok((scan, record_hashes))
}

fn hash_record(format: &dyn Transcripts, record: &Record, line: &[u8]) -> RecordHashes {
    let is_call = |fact: &Fact| matches!(fact, Fact::Call { .. } | Fact::CallEnded { .. });
    let kind = match record.message() {
        Some(_) => Kind::Message,
        None if record.facts.iter().any(is_call) => Kind::Call,
        None if record.is_sent => Kind::Context,
        None => Kind::NotSent,
    };
    let line = String::from_utf8_lossy(line);
    let mut value = serde_json::from_str(&without_lone_surrogates(&line))
        .unwrap_or_else(|_| Value::from(&*line));
    value.sort_all_objects();
    let (mut content, mut whole) = (DefaultHasher::new(), DefaultHasher::new());
    match kind {
        Kind::NotSent => record.link().map(|link| link.id).hash(&mut content),
        _ if !value.is_object() => value.hash(&mut content),
        _ => format
            .grammar()
            .sent_fields
            .iter()
            .for_each(|field| value.pointer(field).hash(&mut content)),
    }
    value.hash(&mut whole);
    let fields = u16::try_from(count_fields(&value)).unwrap_or(u16::MAX);
    RecordHashes {
        content: content.finish(),
        is_loaded: false,
        whole: whole.finish() as u32,
        fields,
        kind,
    }
}

fn count_fields(value: &Value) -> usize {
    value.as_object().map_or(0, |fields| fields.values().map(|it| 1 + count_fields(it)).sum())
}
