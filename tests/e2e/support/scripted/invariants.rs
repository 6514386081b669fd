//! What must hold after any fault.
//! The agents' own notes are the truth against which `rig` is checked.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Run, eventually, files_under};
use serde_json::Value;

use super::{AGENTS, AgentMemory, ScriptedTeam, lines_of};
use crate::support::SH;
use crate::support::state::open_database;

impl ScriptedTeam {
    /// Straight after a fault, with nothing mended yet.
    #[track_caller]
    pub(crate) fn assert_sound(&self) {
        self.assert_no_doubles();
        if self.rig_home().join("rig.db").exists() {
            self.assert_database_is_sound();
        }
        self.assert_receipts_are_whole();
        for attempt in self.attempts() {
            assert_ne!(attempt["state"], "running", "{attempt:#}");
        }
    }

    #[track_caller]
    pub(crate) fn assert_no_doubles(&self) {
        assert_eq!(lines_of(&self.notes().join("doubles")), [""; 0], "these ran twice at once");
    }

    fn assert_database_is_sound(&self) {
        let database = open_database(self);
        let first = |sql| database.query_row(sql, [], |row| row.get::<_, String>(0));
        assert_eq!(first("PRAGMA integrity_check").unwrap(), "ok");
        assert_eq!(first("PRAGMA foreign_key_check"), Err(rusqlite::Error::QueryReturnedNoRows));
    }

    /// Includes the receipts of a killed attempt, which `receipt verify` does not know of.
    fn assert_receipts_are_whole(&self) {
        let published = self.receipt_files().into_iter().filter(|file| !is_draft(file));
        let seat_folders: BTreeSet<PathBuf> =
            published.map(|file| file.components().take(3).collect()).collect();
        for folder in seat_folders {
            let folder = self.rig_home().join("receipts").join(folder);
            let document = |name| serde_json::from_str::<Value>(&self.read(folder.join(name)));
            if document("receipt.json").unwrap()["caveats"].to_string().contains("forgotten") {
                continue;
            }
            document("packet/restore-summary.json").unwrap();
            for page in ["restore-instructions", "transcript-latest", "touched-files"] {
                assert!(self.read(folder.join(format!("packet/{page}.md"))).ends_with('\n'));
            }
        }
    }

    fn receipt_files(&self) -> Vec<PathBuf> {
        let receipts = self.rig_home().join("receipts");
        files_under(&receipts).iter().map(|it| it.strip_prefix(&receipts).unwrap().into()).collect()
    }

    /// Newest first.
    pub(crate) fn attempts(&self) -> Vec<Value> {
        serde_json::from_value(self.json(&["receipt", "list"]).ok().json()).unwrap()
    }

    /// One plain `rig up` must bring every seat back to the conversation that it last worked in.
    #[track_caller]
    pub(crate) fn recover(&self) -> Run {
        let used = |seat| self.memory(seat).filter(|memory| !memory.prompts.is_empty());
        self.recover_to(AGENTS.map(|seat| used(seat).map(|memory| memory.conversation_id)))
    }

    /// `None` stands for a seat that has no conversation to lose.
    #[track_caller]
    pub(crate) fn recover_to(&self, conversation_ids: [Option<String>; 2]) -> Run {
        let run = self.try_up().ok();
        run.expect_seat(SH, "fresh");
        for (seat, conversation_id) in AGENTS.into_iter().zip(conversation_ids) {
            let (node, memory) = (run.node(seat), self.assert_remembers_all(seat));
            assert!(memory.is_alive(), "{seat} is not running\n{run}");
            assert!(
                conversation_id.is_none_or(|it| it == memory.conversation_id),
                "{seat} holds {memory:?}\n{run}"
            );
            if node["action"] == "launched" {
                assert_eq!(node["resumeToken"], memory.conversation_id, "{run}");
                assert!(node["status"] == "fresh" || !memory.prompts.is_empty(), "{run}");
            }
        }
        self.assert_no_doubles();
        run
    }

    /// Every prompt that its conversation was given, in order, and none twice.
    #[track_caller]
    pub(crate) fn assert_remembers_all(&self, seat: &str) -> AgentMemory {
        let heard = self.heard(&self.conversation_id(seat));
        let memory = self.memory(seat).unwrap();
        let mut remembered = memory.prompts.iter();
        // The newest may be one that the agent is taking in at this moment.
        for prompt in &heard {
            let is_kept = remembered.any(|it| it == prompt);
            let arrives = || eventually(prompt, || self.remembers(seat, prompt));
            match (is_kept, heard.last() == Some(prompt)) {
                (true, _) => {}
                (false, true) => arrives(),
                (false, false) => panic!("{seat} has lost {prompt:?}: {memory:#?}"),
            }
        }
        let distinct: BTreeSet<_> = memory.prompts.iter().collect();
        assert_eq!(distinct.len(), memory.prompts.len(), "{seat} has a turn twice: {memory:#?}");
        memory
    }

    /// The final check of a test: new turns get on record, and the vault alone brings back all
    /// of them.
    #[track_caller]
    pub(crate) fn assert_nothing_was_lost(&self) {
        self.all_say();
        self.crash();
        self.transcripts().iter().for_each(|file| fs::remove_file(file).unwrap());
        let run = self.recover();
        assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
        self.assert_sound();
        self.json(&["receipt", "verify"]).ok();
        let drafts: Vec<_> =
            self.receipt_files().into_iter().filter(|file| is_draft(file)).collect();
        assert!(drafts.is_empty(), "these were left half written: {drafts:#?}");
    }
}

fn is_draft(file: &Path) -> bool {
    file.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}
