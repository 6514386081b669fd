//! Which records the runtime will load. Does no I/O.
//!
//! Each record takes nine bytes of memory. Nearly every record's parent is the record before it, so
//! only the exceptions are stored, and their parents are found by searching backward.

use std::collections::BTreeMap;

use rig_runtime::{Fact, Link, Record, RecordId};

const MESSAGE: u8 = 1;
const PROMPT: u8 = 2;
const SUMMARY: u8 = 4;
const RESULT: u8 = 8;
const REWOUND: u8 = 16;

/// Records are numbered in the order in which they were pushed.
#[derive(Default)]
pub(crate) struct Chain {
    ids: Vec<RecordId>,
    flags: Vec<u8>,
    /// The records whose parent is not the record before.
    jumps: Vec<(usize, Option<RecordId>)>,
    compactions: Vec<(usize, Option<RecordId>)>,
    pointer: Option<Pointer>,
    /// Whether a corrupt line has come since the last record.
    follows_corruption: bool,
}

struct Pointer {
    id: RecordId,
    is_pinned: bool,
    records_before: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChainFault {
    /// A record that the model needs is not there.
    Gap { missing: RecordId },
    /// This record dropped the history before it, and no summary took its place.
    NoSummary { id: RecordId, record: usize },
    /// The runtime was told to load another branch than that of the newest record.
    WrongBranch { pointer: RecordId },
}

impl ChainFault {
    pub(crate) fn id(self) -> RecordId {
        match self {
            Self::Gap { missing: id }
            | Self::NoSummary { id, .. }
            | Self::WrongBranch { pointer: id } => id,
        }
    }
}

#[derive(Default)]
pub(crate) struct Branch {
    holds: Vec<bool>,
    pub(crate) message_count: usize,
    /// The last compaction, and the first record that the model is sent in full.
    pub(crate) compaction: Option<(usize, usize)>,
    pub(crate) faults: Vec<ChainFault>,
    /// The newest prompt that is on another branch.
    pub(crate) off_branch_prompt: Option<usize>,
    /// The records that must be given a new parent for the runtime to load this branch.
    pub(crate) bridges: BTreeMap<usize, usize>,
}

/// What a walk does at a record whose parent is not there.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GapRule {
    Stop,
    /// Continues with the record before, as the runtime does.
    Pass,
    /// Continues with the record before, as the runtime will once the file is relinked.
    Bridge,
}

impl Branch {
    pub(crate) fn holds(&self, record: usize) -> bool {
        self.holds.get(record) == Some(&true)
    }

    pub(crate) fn has_gap(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault, ChainFault::Gap { .. }))
    }
}

impl Chain {
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(crate) fn push(&mut self, record: &Record) {
        let number = self.len();
        let mut flags = record.prompt().map_or(0, |_| PROMPT);
        for fact in &record.facts {
            match *fact {
                Fact::Message(_) => flags |= MESSAGE,
                Fact::Summary(_) => flags |= SUMMARY,
                Fact::CallEnded { .. } => flags |= RESULT,
                Fact::Compaction { kept_from } => self.compactions.push((number, kept_from)),
                Fact::Rewound { prompts } => (0..prompts).for_each(|_| self.rewind_turn()),
                Fact::Leaf { id, is_pinned } => {
                    self.pointer = Some(Pointer { id, is_pinned, records_before: number });
                }
                _ => {}
            }
        }
        let Some(Link { id, mut parent, is_unnumbered, .. }) = record.link() else { return };
        // Without numbers, a corrupt line is the only sign that a record is missing.
        if !std::mem::take(&mut self.follows_corruption) && is_unnumbered {
            parent = self.ids.last().copied();
        }
        if parent.is_none() || parent != self.ids.last().copied() {
            self.jumps.push((number, parent));
        }
        self.ids.push(id);
        self.flags.push(flags);
    }

    /// Takes back the last prompt, with the context that was added for it and all that followed.
    fn rewind_turn(&mut self) {
        let is_live = |flags: u8, kinds: u8| flags & kinds != 0 && flags & REWOUND == 0;
        let Some(prompt) = self.flags.iter().rposition(|it| is_live(*it, PROMPT)) else { return };
        let before = &self.flags[..prompt];
        let kept = before.iter().rposition(|it| is_live(*it, MESSAGE | SUMMARY | RESULT));
        // With no turn before it, only the header stays.
        self.flags[kept.unwrap_or(0) + 1..].iter_mut().for_each(|flags| *flags |= REWOUND);
    }

    pub(crate) fn push_corrupt_line(&mut self) {
        self.follows_corruption = true;
    }

    pub(crate) fn branch(&self, is_linear: bool) -> Branch {
        let branch = self.loaded(if is_linear { GapRule::Pass } else { GapRule::Stop });
        let is_off_branch =
            |record: &usize| self.flags[*record] & PROMPT != 0 && !branch.holds(*record);
        Branch { off_branch_prompt: (0..self.len()).rfind(is_off_branch), ..branch }
    }

    /// The branch that the runtime would load across its gaps, if that brings anything back.
    pub(crate) fn bridged(&self) -> Option<Branch> {
        let branch = self.loaded(GapRule::Bridge);
        let only_gaps = branch.faults.iter().all(|fault| matches!(fault, ChainFault::Gap { .. }));
        if only_gaps && !branch.bridges.is_empty() { Some(branch) } else { None }
    }

    fn loaded(&self, gap_rule: GapRule) -> Branch {
        let Some(newest) = self.len().checked_sub(1) else { return Branch::default() };
        let branch = self.walk(newest, gap_rule);
        let Some(pointer) = &self.pointer else { return branch };
        let Some(pointed) = self.find(pointer.id, self.len()) else { return branch };
        if pointer.is_pinned && pointer.records_before == self.len() {
            return self.walk(pointed, gap_rule);
        }
        if branch.holds(pointed) || !branch.faults.is_empty() {
            return branch;
        }
        // Parallel tool calls fork the chain too, but the runtime loads those forks together.
        let mut other = self.walk(pointed, gap_rule);
        let is_own_prompt =
            |it| self.flags[it] & PROMPT != 0 && other.holds(it) && !branch.holds(it);
        let is_compacted_since = branch.compaction.is_some_and(|(record, _)| record > pointed);
        if is_compacted_since || !(0..self.len()).any(is_own_prompt) {
            return branch;
        }
        other.faults.push(ChainFault::WrongBranch { pointer: pointer.id });
        other
    }

    fn walk(&self, leaf: usize, gap_rule: GapRule) -> Branch {
        let is_linear = gap_rule == GapRule::Pass;
        let mut branch = Branch { holds: vec![false; self.len()], ..Branch::default() };
        let (mut next, mut has_summary) = (Some(leaf), false);
        // Once the walk has passed the compaction and the records that it keeps, a gap no longer
        // affects what the model is sent.
        let (mut is_needed, mut kept_from) = (true, None);
        // A bridge skips the tool results that follow a gap: a model refuses a result without its
        // call.
        let mut bridge_end = leaf;
        while let Some(record) = next.filter(|record| !branch.holds[*record]) {
            if self.flags[record] & REWOUND != 0 {
                next = record.checked_sub(1);
                continue;
            }
            branch.holds[record] = true;
            branch.message_count += usize::from(self.flags[record] & MESSAGE != 0);
            has_summary |= self.flags[record] & SUMMARY != 0;
            if self.flags[record] & RESULT == 0 {
                bridge_end = record;
            }
            let compaction = self.compactions.binary_search_by_key(&record, |it| it.0).ok();
            if let (Some(found), None) = (compaction, branch.compaction) {
                if !has_summary {
                    branch.faults.push(ChainFault::NoSummary { id: self.ids[record], record });
                }
                // A fork copies the kept records to after the summary, so the walk has passed them
                // already.
                let kept = self.compactions[found].1.map(|id| (id, self.find(id, record)));
                if let Some((missing, None)) = kept {
                    branch.faults.push(ChainFault::Gap { missing });
                }
                kept_from = kept.and_then(|kept| kept.1).filter(|kept| *kept < record);
                branch.compaction = Some((record, kept_from.unwrap_or(record)));
            }
            is_needed &= branch.compaction.is_none() || kept_from.is_some_and(|kept| kept < record);
            next = match self
                .jumps
                .binary_search_by_key(&record, |it| it.0)
                .map(|it| self.jumps[it].1)
            {
                Err(_) => record.checked_sub(1),
                Ok(None) if !is_linear || record == 0 => None,
                Ok(parent) => {
                    let missing = parent.unwrap_or(self.ids[record]);
                    let found = if is_linear { None } else { self.find(missing, record) };
                    let found = found.filter(|parent| !branch.holds[*parent]);
                    let before = record.checked_sub(1);
                    if found.is_none() && is_needed && compaction.is_none() {
                        branch.faults.push(ChainFault::Gap { missing });
                        // A summary whose compaction is lost still stands for all before it.
                        let is_summed_up = has_summary && branch.compaction.is_none();
                        let start = before.filter(|it| {
                            gap_rule == GapRule::Bridge && !is_summed_up && !branch.holds[*it]
                        });
                        branch.bridges.extend(start.map(|start| (bridge_end, start)));
                        if is_linear { before } else { start }
                    } else if is_linear || compaction.is_some() {
                        found.or(before)
                    } else {
                        found
                    }
                }
            };
        }
        branch
    }

    fn find(&self, id: RecordId, near: usize) -> Option<usize> {
        let (before, after) = self.ids.split_at(near);
        let later = || after.iter().position(|it| *it == id).map(|at| near + at);
        before.iter().rposition(|it| *it == id).or_else(later)
    }
}
