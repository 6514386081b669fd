//! Pi's sessions: `sessions/--FOLDER--/TIME_TOKEN.jsonl`, a header and then a tree of entries.

use std::path::{Path, PathBuf};

use rig_model::{ConversationId, Role};
use serde::Deserialize;

use crate::files::header;
use crate::transcript::folders::{children, stem_in_project, with_projects};
use crate::transcript::format::{FileOwner, Grammar, Transcripts};
use crate::transcript::json::{self, Content, Fields, Text};
use crate::transcript::record::{CallEnd, Fact, Record, RecordId, RecordPosition};

const SESSIONS: &str = "sessions";
const WRITERS: &[&str] = &["write", "edit"];

pub(super) struct Format;

impl Transcripts for Format {
    fn grammar(&self) -> &'static Grammar {
        &Grammar {
            has_header: true,
            is_linear: false,
            binds_folder: true,
            unsaved_rewind_dialog: None,
            hides_failed_writes: true,
            sent_fields: &[
                "/message/role",
                "/message/content",
                "/message/output",
                "/content",
                "/summary",
                "/firstKeptEntryId",
                "/replacement",
            ],
        }
    }

    fn owner(&self, file: &Path) -> Option<FileOwner> {
        FileOwner::sole(stem_in_project(file, SESSIONS)?.split_once('_')?.1)
    }

    fn files(&self, config_dir: &Path, id: &ConversationId) -> Vec<PathBuf> {
        let projects = children(config_dir, SESSIONS).into_iter();
        let files = projects.flat_map(|project| children(config_dir, project));
        files.filter(|file| self.owner(file).is_some_and(|owner| owner.token == *id)).collect()
    }

    fn project_files(&self, config_dir: &Path, project: &Path) -> Vec<PathBuf> {
        children(config_dir, session_folder(project))
    }

    fn new_file_folders(&self, config_dir: &Path) -> Vec<PathBuf> {
        with_projects(config_dir, SESSIONS)
    }

    fn read(&self, line: &str) -> Option<Record> {
        json::object(line).map(Entry::into_record).or_else(|| read_unexpected(line))
    }

    fn relink(&self, line: &str, after: &str) -> Option<String> {
        json::with_field(line, "parentId", &Fields::of(after)?.get::<String>("id")?)
    }

    fn rebind(&self, header: &str, cwd: &Path) -> Option<String> {
        json::with_field(header, "cwd", &cwd)
    }
}

/// Where, in its config folder, Pi keeps the sessions of `project`, a real path.
pub(super) fn session_folder(project: &Path) -> PathBuf {
    let slug = project.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-");
    Path::new(SESSIONS).join(format!("--{slug}--"))
}

/// The folder in a session's header.
pub(super) fn recorded_cwd(file: &Path) -> Option<PathBuf> {
    header(file)?["cwd"].as_str().map(PathBuf::from)
}

/// An entry with a field of a new shape keeps its place in the chain, unless we need to read it.
fn read_unexpected(line: &str) -> Option<Record> {
    let fields = Fields::of(line)?;
    let [kind, id, parent] = ["type", "id", "parentId"].map(|key| fields.get::<String>(key));
    let is_needed = kind.is_none_or(|kind| matches!(&*kind, "session" | "message" | "compaction"));
    Some(Record::at(match id {
        Some(id) if !is_needed => RecordPosition::in_tree(&id, parent.as_deref()),
        _ => RecordPosition::Foreign,
    }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    id: Text<'a>,
    parent_id: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
    message: Option<Body<'a>>,
    summary: Option<Text<'a>>,
    first_kept_entry_id: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    role: Text<'a>,
    content: Option<Content<'a>>,
    stop_reason: Option<Text<'a>>,
    error_message: Option<Text<'a>>,
    usage: Option<Usage>,
    tool_call_id: Option<Text<'a>>,
    is_error: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    total_tokens: Option<u64>,
}

impl Entry<'_> {
    fn into_record(self) -> Record {
        let position = RecordPosition::in_tree(&self.id, self.parent_id.as_deref());
        let mut record = Record::stamped(position, self.timestamp.as_deref());
        record.is_sent = matches!(
            &*self.kind,
            "message" | "compaction" | "branch_summary" | "custom_message" | "context_edit"
        );
        match (&*self.kind, &self.message) {
            ("session", _) => {
                record.position = RecordPosition::Aside;
                record.facts.push(Fact::Header { base: None });
                record.facts.extend(self.id.parse().ok().map(Fact::Token));
                record.facts.extend(self.cwd.as_deref().map(|cwd| Fact::Folder(cwd.into())));
            }
            ("message", Some(body)) => body.read(self.timestamp.as_deref(), &mut record),
            ("message", None) | (_, Some(_)) => record.position = RecordPosition::Foreign,
            ("compaction", None) => {
                let kept_from = self.first_kept_entry_id.as_deref().map(RecordId::of);
                record.facts.push(Fact::Compaction { kept_from });
                record.facts.extend(self.summary.map(|summary| Fact::Summary(summary.to_string())));
            }
            _ => {}
        }
        record
    }
}

impl Body<'_> {
    fn read(&self, timestamp: Option<&str>, record: &mut Record) {
        match (&*self.role, &self.content, self.tool_call_id.as_deref()) {
            ("user", Some(content), _) => {
                record.facts.push(Fact::TurnStarted);
                record.add_message(Role::User, content.text(), timestamp);
            }
            ("assistant", Some(content), _) => self.read_reply(content, timestamp, record),
            ("toolResult", content, Some(id)) => {
                let is_aborted =
                    || content.as_ref().is_some_and(|it| it.text().ends_with("aborted"));
                let end = match self.is_error {
                    true if is_aborted() => CallEnd::CutOff,
                    true => CallEnd::Failed,
                    false => CallEnd::Done,
                };
                record.facts.push(Fact::CallEnded { id: id.to_owned(), end });
            }
            ("user" | "assistant" | "", ..) => record.position = RecordPosition::Foreign,
            _ => {}
        }
    }

    fn read_reply(&self, content: &Content<'_>, timestamp: Option<&str>, record: &mut Record) {
        let stop = self.stop_reason.as_deref();
        // Pi never sends the model a reply that failed or was cut off.
        if !matches!(stop, Some("error" | "aborted")) {
            record.add_message(Role::Assistant, content.text(), timestamp);
            record.facts.extend(content.calls("toolCall", WRITERS));
        }
        if let Some(tokens @ 1..) = self.usage.as_ref().and_then(|usage| usage.total_tokens) {
            record.facts.extend([Fact::ContextTokens(tokens), Fact::SpentTokens(tokens)]);
        }
        match stop {
            Some("toolUse") => {}
            Some("error") => {
                let error = json::turn_error(self.error_message.as_deref().unwrap_or_default());
                record.facts.push(Fact::TurnEnded(Some(error)));
            }
            _ => record.facts.push(Fact::TurnEnded(None)),
        }
    }
}
