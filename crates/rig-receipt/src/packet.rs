//! What a seat, or a person, needs in order to go on without the conversation.

use std::cmp::Reverse;
use std::path::PathBuf;

use jiff::Timestamp;
use rig_model::packet::{
    LatestTranscript, Omitted, PacketRuntime, Pointers, RedactionPolicy, Summary, TouchedFile,
    TouchedFiles, TrustedSource,
};
use rig_model::{
    Address, Boundary, ConversationId, ConversationOverview, InFlight, OutcomeSummary, Redactor,
    TranscriptMessage, counted,
};

use crate::layout::{LATEST, TOUCHED};

const TOP_PATHS: usize = 30;
const EXCERPT_LENGTH: usize = 300;

/// Whose conversation a packet describes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PacketOrigin {
    /// A seat's address, or any name for a conversation that has no seat.
    pub session: String,
    pub rig: String,
    pub runtime: String,
    pub cwd: PathBuf,
}

impl PacketOrigin {
    pub fn seat(address: &Address, runtime: &str, cwd: impl Into<PathBuf>) -> Self {
        let (session, rig) = (address.session_name(), address.rig.to_string());
        Self { session, rig, runtime: runtime.to_owned(), cwd: cwd.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Packet {
    /// Valid as it is created. The caller may set what it knows better, such as `role_pointer`, the
    /// queue pointers and `caveats`. An empty `current_work_summary` is filled in from the last
    /// messages.
    pub summary: Summary,
    pub token: Option<ConversationId>,
    pub outcome: Option<OutcomeSummary>,
    pub boundaries: Vec<Boundary>,
    /// Tool calls that were cut off. If `None`, the transcript's unanswered calls are listed.
    pub in_flight: Option<Vec<InFlight>>,
    pub(crate) overview: ConversationOverview,
}

impl Packet {
    /// A seat with no conversation passes the default overview.
    pub fn new(source: PacketOrigin, mut overview: ConversationOverview) -> Self {
        overview.latest.drain(..overview.latest.len().saturating_sub(ConversationOverview::LATEST));
        let runtime = source.runtime.parse().unwrap_or(PacketRuntime::EXTERNAL);
        let cwd = source.cwd.display().to_string();
        let summary = Summary {
            source_session_id: source.session,
            source_rig: source.rig.clone(),
            source_runtime: runtime,
            source_cwd: cwd.clone(),
            target_rig: source.rig,
            target_runtime: runtime,
            target_workspace_root: cwd,
            default_target_repo: None,
            role_pointer: "rig whoami".to_owned(),
            current_work_summary: String::new(),
            next_owner: "self".to_owned(),
            authority_boundaries: "This packet grants nothing beyond the seat's role.".to_owned(),
            bounded_latest_transcript: LatestTranscript {
                path: LATEST.to_owned(),
                message_count: overview.latest.len(),
                bound: ConversationOverview::LATEST,
            },
            full_transcript: None,
            touched_files: TouchedFiles {
                path: TOUCHED.to_owned(),
                top_paths: most_touched_first(&overview).take(TOP_PATHS).collect(),
            },
            durable_pointers: Pointers::default(),
            caveats: Vec::new(),
            omitted_classes: vec![
                Omitted::Reasoning,
                Omitted::ToolOutputs,
                Omitted::FunctionOutputs,
            ],
            source_trust_ranking: vec![TrustedSource::Whoami, TrustedSource::LatestTranscript],
            redaction_policy_id: RedactionPolicy::OpenRig,
            generator_version: concat!("rig ", env!("CARGO_PKG_VERSION")).to_owned(),
            generated_at: format!("{:.3}", Timestamp::now()),
        };
        Self {
            summary,
            token: None,
            outcome: None,
            boundaries: Vec::new(),
            in_flight: None,
            overview,
        }
    }

    pub(crate) fn calls_in_flight(&self, redactor: &Redactor) -> Vec<InFlight> {
        let unanswered = self.overview.unanswered.iter().map(|call| InFlight::of(call, redactor));
        self.in_flight.clone().unwrap_or_else(|| unanswered.collect())
    }

    /// The summary as it is written.
    pub(crate) fn finished_summary(&self, redactor: &Redactor) -> Summary {
        let mut summary = self.summary.clone();
        if summary.current_work_summary.is_empty() {
            summary.current_work_summary = self.describe_work(redactor);
        }
        let Summary { role_pointer, current_work_summary, authority_boundaries, .. } = &mut summary;
        redactor.redact_each([role_pointer, current_work_summary, authority_boundaries]);
        redactor.redact_each(&mut summary.caveats);
        redactor.redact_each(&mut summary.durable_pointers.queue_pointers);
        redactor.redact_each(summary.touched_files.top_paths.iter_mut().map(|it| &mut it.path));
        summary
    }

    fn describe_work(&self, redactor: &Redactor) -> String {
        let last = |role| self.overview.latest.iter().rfind(|message| message.role == role);
        let quote = |label: &str, message: Option<&TranscriptMessage>| {
            // Redacted before it is cut, since the redactor would not recognise half a key.
            message.map(|it| format!(" {label}: {}", excerpt(&it.text.redacted(redactor))))
        };
        let prompt = quote("Last prompt", last(rig_model::Role::User)).unwrap_or_default();
        let reply = quote("Last reply", last(rig_model::Role::Assistant)).unwrap_or_default();
        format!("{} on record.{prompt}{reply}", counted(self.overview.message_count, "message"))
    }
}

fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(EXCERPT_LENGTH)];
    let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("“{words}{}”", if start.len() < text.len() { "…" } else { "" })
}

pub(crate) fn most_touched_first(
    overview: &ConversationOverview,
) -> impl Iterator<Item = TouchedFile> {
    let mut files: Vec<_> = overview.touched_files.iter().collect();
    files.sort_by_key(|(_, count)| Reverse(**count));
    files.into_iter().map(|(path, &count)| TouchedFile { path: path.display().to_string(), count })
}
