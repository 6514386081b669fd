//! A conversation's messages, streamed: one pass finds the live branch and a second emits it.

use std::collections::VecDeque;
use std::io;

use rig_model::{ConversationOverview, Role, TranscriptMessage};
use rig_runtime::Fact;

use crate::baseline::HistoryBaseline;
use crate::check::inspection::is_as_recorded;
use crate::conversation::Conversation;
use crate::error::{HistoryError, Result};
use crate::merge::view::TranscriptView;
use crate::scan::chain::Branch;
use crate::scan::scanner::{Scan, clip_message};

impl Conversation {
    /// Every message of the live branch, oldest first. What the files lack comes from the vault.
    pub fn messages(
        &self,
        baseline: &HistoryBaseline,
        sink: impl FnMut(TranscriptMessage) -> io::Result<()>,
    ) -> Result<()> {
        let view = self.readable_view(baseline)?;
        view.messages(&view.read()?.branch, sink)
    }

    /// The messages that the model should be sent in full: all, or those that the last compaction
    /// kept and those since. Its summary comes first, as a message of the user's.
    pub fn context(
        &self,
        baseline: &HistoryBaseline,
        mut sink: impl FnMut(TranscriptMessage) -> io::Result<()>,
    ) -> Result<()> {
        let view = self.readable_view(baseline)?;
        let branch = view.read()?.branch;
        let (compaction, first) = branch.compaction.unwrap_or_default();
        // The summary is written after the messages that were kept, but sent before them.
        if branch.compaction.is_some() {
            view.each_fact(&branch, compaction, |fact| match fact {
                Fact::Summary(text) if !text.is_empty() => {
                    sink(TranscriptMessage { role: Role::User, text: text.into(), timestamp: None })
                }
                _ => Ok(()),
            })?;
        }
        let mut sent_as = None;
        view.each_fact(&branch, first, |fact| match fact {
            Fact::SentAs(text) => {
                sent_as = Some(text);
                Ok(())
            }
            Fact::Message(message) => {
                let text = sent_as.take().map_or(message.text, Into::into);
                sink(TranscriptMessage { text, ..message })
            }
            _ => Ok(()),
        })
    }

    pub(crate) fn readable_view(&self, baseline: &HistoryBaseline) -> Result<TranscriptView> {
        let index = self.index(baseline)?;
        let parts = self.parts(&index)?;
        let mut view = TranscriptView::on_disk(self.format, &parts);
        for part in &parts {
            if !is_as_recorded(part, index.editions(&part.id))? {
                view = self.inspect(baseline)?.best;
                break;
            }
        }
        match view.sources.last() {
            Some(main) if main.part.live.is_some() || !main.packs.is_empty() => Ok(view),
            _ => Err(HistoryError::Missing(self.token.clone())),
        }
    }
}

impl TranscriptView {
    pub(crate) fn messages(
        &self,
        branch: &Branch,
        mut sink: impl FnMut(TranscriptMessage) -> io::Result<()>,
    ) -> Result<()> {
        self.each_fact(branch, 0, |fact| match fact {
            Fact::Message(message) => sink(message),
            _ => Ok(()),
        })
    }

    /// Reads the files again only if a long rewind left `scan` with too few of the last messages.
    pub(crate) fn overview(&self, scan: &Scan) -> Result<ConversationOverview> {
        let mut overview = scan.overview.clone();
        if overview.latest.len() < overview.message_count.min(ConversationOverview::LATEST) {
            let mut latest = VecDeque::new();
            self.messages(&scan.branch, |message| {
                latest.push_back(clip_message(&message));
                latest.drain(..latest.len().saturating_sub(ConversationOverview::LATEST));
                Ok(())
            })?;
            overview.latest = latest.into();
        }
        Ok(overview)
    }

    fn each_fact(
        &self,
        branch: &Branch,
        first: usize,
        mut visit: impl FnMut(Fact) -> io::Result<()>,
    ) -> Result<()> {
        self.each_record(|number, record| {
            if number < first || !branch.holds(number) {
                return Ok(());
            }
            record.facts.into_iter().try_for_each(&mut visit).map_err(HistoryError::Output)
        })
    }
}
