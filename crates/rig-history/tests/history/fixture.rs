//! A runtime's config folder and a vault, in a temporary folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rig_history::{Conversation, HistoryBaseline, HistoryCondition, HistoryReport, Recorder};
use rig_model::{Loss, Repair, Role, TranscriptMessage};
use tempfile::TempDir;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) runtime: &'static str,
    pub(crate) id: &'static str,
}

/// Parallel calls, a subagent, an API error, Esc, a rewind, a compaction, and a kill in a call.
pub(crate) const CLAUDE: Sample = claude("11111111-1111-4111-8111-111111111111");
pub(crate) const CLAUDE_FORK: Sample = claude("d13796d7-4a5c-4981-a929-171bcd40d9d4");
pub(crate) const CLAUDE_CLEARED: Sample = claude("fb680431-3493-4e00-a4b1-389ffe744a3b");
/// Calls, a steer, a rewind into a second file, and a compaction.
pub(crate) const CODEX: Sample =
    Sample { runtime: "codex", id: "01a2acb5-c0dd-76b3-aabf-5e681e3ffa28" };
/// Forked from [`CODEX`], and killed in a call.
pub(crate) const CODEX_FORK: Sample =
    Sample { runtime: "codex", id: "01a2acb6-6dd8-71b0-8f18-1417043cb005" };
/// Calls, an API error, a compaction, and a kill in a call.
pub(crate) const PI: Sample = Sample { runtime: "pi", id: "33333333-1111-4111-8111-111111111111" };

const fn claude(id: &'static str) -> Sample {
    Sample { runtime: "claude-code", id }
}

pub(crate) struct Fixture {
    pub(crate) root: TempDir,
    pub(crate) conversation: Conversation,
    pub(crate) baseline: HistoryBaseline,
    /// The main file, and its lines as the runtime wrote them.
    pub(crate) file: PathBuf,
    pub(crate) lines: Vec<String>,
}

impl Fixture {
    /// Nothing is recorded yet.
    pub(crate) fn new(sample: Sample) -> Self {
        let root = tempfile::tempdir().unwrap();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        copy_tree(&fixtures.join(sample.runtime), &root.path().join("config"));
        let conversation = Conversation {
            format: rig_runtime::named(sample.runtime).unwrap().agent().unwrap().transcripts(),
            token: sample.id.parse().unwrap(),
            config_dir: root.path().join("config"),
            vault: root.path().join("vault"),
        };
        let file = conversation.check(&HistoryBaseline::default()).unwrap().file.unwrap();
        let lines =
            fs::read_to_string(&file).unwrap().split_inclusive('\n').map(String::from).collect();
        Self { root, conversation, baseline: HistoryBaseline::default(), file, lines }
    }

    pub(crate) fn recorded(sample: Sample) -> Self {
        let mut fixture = Self::new(sample);
        fixture.record();
        fixture
    }

    /// For each runtime, one file of plain turns from `alpha` to `bravo`. Nothing is recorded yet.
    pub(crate) fn plain() -> [Self; 3] {
        [(CLAUDE, "doomed"), (CODEX, "doomed"), (PI, "charlie")].map(|(sample, next)| {
            let mut fixture = Self::new(sample);
            if sample.runtime == "codex" {
                fs::remove_file(&fixture.file).unwrap();
                fixture.file = fixture.check().file.unwrap();
                fixture.lines = fixture.text().split_inclusive('\n').map(String::from).collect();
            }
            fixture.lines.truncate(fixture.line_of(next));
            fixture.write(fixture.lines.concat());
            fixture
        })
    }

    /// The number of the first line that holds this prompt.
    pub(crate) fn line_of(&self, prompt: &str) -> usize {
        let is_it = |line: &String| {
            self.conversation.format.read(line).unwrap().prompt() == Some(&prompt.into())
        };
        self.lines.iter().position(is_it).unwrap()
    }

    pub(crate) fn record(&mut self) -> bool {
        let is_changed =
            Recorder::new(self.conversation.clone()).record(&mut self.baseline).unwrap();
        self.baseline =
            serde_json::from_str(&serde_json::to_string(&self.baseline).unwrap()).unwrap();
        is_changed
    }

    pub(crate) fn check(&self) -> HistoryReport {
        self.conversation.check(&self.baseline).unwrap()
    }

    /// Repairs as a restore does, and demands that the check then passes with nothing left to do.
    #[track_caller]
    pub(crate) fn restore(&mut self) -> Vec<Repair> {
        let before = self.check();
        assert!(before.is_repairable && before.is_restorable, "{:?}", before.check);
        let repairs = self.conversation.repair(&mut self.baseline).unwrap();
        self.assert_intact();
        assert_eq!(self.baseline.divergence(), None);
        self.conversation.verify_vault(&self.baseline).unwrap();
        repairs
    }

    #[track_caller]
    pub(crate) fn assert_intact(&self) -> HistoryReport {
        let report = self.check();
        assert_eq!(report.condition, HistoryCondition::Intact);
        assert!(report.check.is_passed() && !report.is_repairable, "{:?}", report.check);
        report
    }

    #[track_caller]
    pub(crate) fn loss(&self) -> Loss {
        let report = self.check();
        assert!(!report.check.is_passed());
        match report.condition {
            HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) => loss,
            other => panic!("no loss in {}: {other:?}", self.file.display()),
        }
    }

    /// What the runtime's files alone hold.
    pub(crate) fn messages_on_disk(&self) -> Vec<TranscriptMessage> {
        let alone =
            Conversation { vault: self.root.path().join("none"), ..self.conversation.clone() };
        let mut messages = Vec::new();
        alone.messages(&HistoryBaseline::default(), into(&mut messages)).unwrap();
        messages
    }

    pub(crate) fn text(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    pub(crate) fn write(&self, bytes: impl AsRef<[u8]>) {
        fs::write(&self.file, bytes).unwrap();
    }

    pub(crate) fn append(&self, text: &str) {
        let mut file = fs::File::options().create(true).append(true).open(&self.file).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn delete(&self) {
        fs::remove_file(&self.file).unwrap();
    }

    pub(crate) fn main_pack(&self) -> PathBuf {
        let mut packs = files_in(&self.conversation.vault);
        packs.retain(|pack| pack.parent() == Some(&self.conversation.vault));
        packs.pop().unwrap()
    }

    /// A prompt as the runtime writes it when the last record that it loaded is line `after`.
    pub(crate) fn prompt_after(&self, after: usize, text: &str) -> String {
        let format = self.conversation.format;
        let parent =
            self.lines[..=after].iter().rfind(|it| format.read(it).unwrap().link().is_some());
        let line = format.relink(&self.lines[self.line_of("alpha")], parent.unwrap()).unwrap();
        let mut line: serde_json::Value =
            serde_json::from_str(&line.replace("alpha", text)).unwrap();
        for key in ["uuid", "id", "timestamp"] {
            line.get_mut(key).into_iter().for_each(|value| *value = text.into());
        }
        format!("{line}\n")
    }
}

pub(crate) fn into(
    messages: &mut Vec<TranscriptMessage>,
) -> impl FnMut(TranscriptMessage) -> std::io::Result<()> {
    |message| {
        messages.push(message);
        Ok(())
    }
}

pub(crate) fn prompts(messages: &[TranscriptMessage]) -> Vec<&str> {
    messages.iter().filter(|it| it.role == Role::User).map(|it| it.text.unredacted()).collect()
}

pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub(crate) fn copy_tree(from: &Path, to: &Path) {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}
