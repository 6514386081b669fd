//! What a pass over a conversation's lines learns. Does no I/O.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use rig_model::{Digest, LastEntry, Message, Role, Tally, Token, ToolCall};
use rig_runtime::{CallEnd, Fact, Place, Record, Transcripts};

use crate::chain::{Branch, Chain, Fault};
use crate::lines::parse;

/// More than a digest needs, since some will prove to be on a branch that was left.
const RECENT: usize = 2 * Digest::LATEST;
/// A digest keeps this many bytes of a message or a call.
const LONGEST_TEXT: usize = 100 << 10;

pub(crate) fn count(tally: &mut Tally, record: &Record) {
    if record.link().is_some() {
        tally.records += 1;
        tally.last_record_at = record.time.or(tally.last_record_at);
    }
    for fact in &record.facts {
        tally.last_entry = match fact {
            Fact::Message(message) if message.role == Role::User => LastEntry::Prompt,
            Fact::Call { .. } => LastEntry::Call,
            Fact::Message(_) | Fact::CallEnded { .. } => LastEntry::Other,
            _ => tally.last_entry,
        };
        match fact {
            Fact::Message(message) => {
                tally.messages += 1;
                tally.prompts += usize::from(message.role == Role::User);
                tally.awaits_reply = tally.turn_is_open && message.role == Role::User;
                tally.last_error = None;
            }
            Fact::TurnStarted | Fact::Call { .. } => {
                (tally.turn_is_open, tally.awaits_reply, tally.last_error) = (true, true, None)
            }
            Fact::TurnEnded(error) => {
                (tally.turn_is_open, tally.awaits_reply) = (false, false);
                tally.last_error = error.or(tally.last_error);
            }
            Fact::Version(version) => tally.runtime_version = Some(version.clone()),
            Fact::ContextTokens(tokens) => tally.context_tokens = Some(*tokens),
            Fact::ContextWindow(tokens) => tally.context_window = Some(*tokens),
            Fact::SpentTokens(spent) => {
                tally.total_tokens = tally.total_tokens.saturating_add(*spent)
            }
            Fact::TotalTokens(tokens) => tally.total_tokens = *tokens,
            _ => {}
        }
    }
}

/// Follows the tool calls of the current turn, and the files that calls have changed.
#[derive(Default)]
pub(crate) struct Calls {
    folder: PathBuf,
    open: Vec<(ToolCall, Option<PathBuf>)>,
    /// A runtime may write a call twice, and the second time after its result.
    ended: HashSet<String>,
    /// For the owner to drain.
    pub(crate) written: Vec<PathBuf>,
}

impl Calls {
    pub(crate) fn see(&mut self, fact: &Fact) {
        match fact {
            Fact::Folder(folder) => self.folder.clone_from(folder),
            Fact::TurnStarted => {
                self.open.clear();
                self.ended.clear();
            }
            Fact::Wrote(file) => self.written.push(self.resolve(file)),
            Fact::Call { call, writes, .. } if self.is_new(call) => {
                let (id, tool, input) =
                    (call.id.clone(), call.tool.clone(), call.input.clipped(LONGEST_TEXT));
                let file = writes.as_deref().map(|file| self.resolve(file));
                self.open.push((ToolCall { id, tool, input }, file));
            }
            Fact::CallEnded { id, end: CallEnd::CutOff } => {
                let cut_off = self.open.iter_mut().filter(|it| it.0.id == *id);
                self.written.extend(cut_off.filter_map(|it| it.1.take()));
            }
            Fact::CallEnded { id, end } => {
                self.ended.insert(id.clone());
                let ended = self.open.extract_if(.., |it| it.0.id == *id);
                self.written.extend(ended.filter_map(|it| it.1).filter(|_| *end == CallEnd::Done));
            }
            _ => {}
        }
    }

    fn is_new(&self, call: &ToolCall) -> bool {
        !self.ended.contains(&call.id) && self.open.iter().all(|(open, _)| open.id != call.id)
    }

    fn resolve(&self, file: &Path) -> PathBuf {
        self.folder.join(file).components().collect()
    }

    /// The calls that got no answer. Each may have changed its file.
    fn take_unanswered(&mut self) -> Vec<ToolCall> {
        let (calls, files): (_, Vec<_>) = self.open.drain(..).unzip();
        self.written.extend(files.into_iter().flatten());
        calls
    }
}

pub(crate) struct Reader {
    format: &'static dyn Transcripts,
    chain: Chain,
    calls: Calls,
    recent: VecDeque<(usize, Message)>,
    has_begun_file: bool,
    found: Reading,
}

#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) branch: Branch,
    /// What would be loaded once the gaps in `branch` are bridged.
    pub(crate) bridged: Option<Branch>,
    /// `latest` may be short after a long rewind.
    pub(crate) digest: Digest,
    pub(crate) tally: Tally,
    pub(crate) records: usize,
    /// Lines that are a record's beginning, as a kill leaves them.
    pub(crate) torn_lines: usize,
    pub(crate) corrupt_lines: usize,
    pub(crate) ends_in_corruption: bool,
    pub(crate) has_unknown_types: bool,
    pub(crate) foreign_records: usize,
    /// Whether it was joined from copies that hold the same messages as different records.
    pub(crate) repeats_messages: bool,
    pub(crate) lacks_header: bool,
    /// Named by the last header, or else by the last prompt.
    pub(crate) token: Option<Token>,
    /// The last that a header or a turn names.
    pub(crate) folder: Option<PathBuf>,
}

impl Reading {
    /// Whether any of it may hold a message that we cannot see.
    pub(crate) fn is_strange(&self) -> bool {
        self.foreign_records > 0 || self.is_in_unknown_format()
    }

    /// Damage can leave one record in a strange shape. More than one is the runtime's own doing.
    pub(crate) fn is_in_unknown_format(&self) -> bool {
        self.foreign_records > 1 || self.records == 0 && self.has_unknown_types
    }

    /// What the runtime will load if the loss is accepted.
    pub(crate) fn surviving(&self) -> &Branch {
        self.bridged.as_ref().unwrap_or(&self.branch)
    }

    /// Turns taken after half a compaction hang from it, so it can only be undone while it is last.
    pub(crate) fn can_mend(&self, fault: Fault) -> bool {
        match fault {
            Fault::Gap { .. } => false,
            Fault::NoSummary { record, .. } => record + 1 == self.records,
            Fault::Misled { .. } => true,
        }
    }
}

impl Reader {
    pub(crate) fn new(format: &'static dyn Transcripts) -> Self {
        let (chain, calls, recent, found) = Default::default();
        Self { format, chain, calls, recent, has_begun_file: false, found }
    }

    pub(crate) fn end_file(&mut self) {
        self.found.lacks_header |= self.format.grammar().has_header && !self.has_begun_file;
        self.has_begun_file = false;
    }

    /// Gives the record back if it is in the chain.
    pub(crate) fn push(&mut self, line: &[u8]) -> Option<Record> {
        let record = parse(self.format, line);
        if !std::mem::replace(&mut self.has_begun_file, true) && self.format.grammar().has_header {
            self.found.lacks_header |= !record.as_ref().is_some_and(Record::is_header);
        }
        let Some(record) = record else {
            self.push_unreadable(line);
            return None;
        };
        let number = self.chain.len();
        self.chain.push(&record);
        count(&mut self.found.tally, &record);
        record.facts.iter().for_each(|fact| self.see(number, fact));
        self.count_written();
        match record.place {
            Place::Chain(_) => self.found.ends_in_corruption = false,
            Place::Unknown => self.found.has_unknown_types = true,
            Place::Foreign => self.found.foreign_records += 1,
            Place::Aside => {}
        }
        record.link().map(|_| record)
    }

    pub(crate) fn finish(mut self) -> Reading {
        self.found.digest.unanswered = self.calls.take_unanswered();
        self.count_written();
        let is_linear = self.format.grammar().is_linear;
        let branch = self.chain.branch(is_linear);
        let bridged = (branch.has_gap() && !is_linear).then(|| self.chain.bridged()).flatten();
        self.recent.retain(|(record, _)| branch.holds(*record));
        let older = self.recent.len().saturating_sub(Digest::LATEST);
        let digest = Digest {
            latest: self.recent.into_iter().skip(older).map(|(_, message)| message).collect(),
            message_count: branch.message_count,
            is_compacted: branch.compaction.is_some(),
            turn_is_open: self.found.tally.turn_is_open,
            ..self.found.digest
        };
        Reading { branch, bridged, digest, records: self.chain.len(), ..self.found }
    }

    fn push_unreadable(&mut self, line: &[u8]) {
        // A power cut can leave NUL bytes where the end of a file was to be.
        let end = line.iter().rposition(|byte| *byte != 0 && !byte.is_ascii_whitespace());
        let Some(end) = end else { return };
        let parsed = serde_json::from_slice::<serde::de::IgnoredAny>(&line[..=end]);
        if parsed.is_err_and(|error| error.is_eof()) {
            self.found.torn_lines += 1;
        } else {
            self.chain.push_corrupt_line();
            self.found.corrupt_lines += 1;
            self.found.ends_in_corruption = true;
        }
    }

    fn see(&mut self, number: usize, fact: &Fact) {
        self.calls.see(fact);
        match fact {
            Fact::Message(message) => {
                if self.recent.len() == RECENT {
                    self.recent.pop_front();
                }
                self.recent.push_back((number, for_digest(message)));
            }
            Fact::Call { mcp_server, .. } => {
                self.found.digest.mcp_servers.extend(mcp_server.clone())
            }
            Fact::Token(token) => self.found.token = Some(token.clone()),
            Fact::Folder(folder) => self.found.folder = Some(folder.clone()),
            _ => {}
        }
    }

    fn count_written(&mut self) {
        for file in self.calls.written.drain(..).filter(|file| file.is_absolute()) {
            *self.found.digest.touched_files.entry(file).or_default() += 1;
        }
    }
}

pub(crate) fn for_digest(message: &Message) -> Message {
    Message {
        role: message.role,
        text: message.text.clipped(LONGEST_TEXT),
        timestamp: message.timestamp.clone(),
    }
}
