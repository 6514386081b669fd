//! The role and the note, for Codex.
//!
//! `developer_instructions` is read when a thread starts and when it is compacted, but not when it
//! resumes. A changed role, or one too long for an argument, goes by the session-start hook.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;
use sha2::{Digest, Sha256};
use toml::Value;

use super::config::{Config, inline};
use super::hooks;
use crate::builder::{LaunchBuilder, MAX_ARGUMENT};
use crate::launch::Conversation;
use crate::text::paragraphs;

const KEY: &[&str] = &["developer_instructions"];

/// Ends each role, so that a rollout shows which one the model was given last.
const REVISION: &str = "Revision of this role: ";

/// How much of a rollout's end is searched for a revision. Without one, the role is given again.
const SEARCHED_BYTES: u64 = 4 << 20;

pub(super) fn give(builder: &mut LaunchBuilder<'_>, config: &mut Config, role: &str) {
    let request = builder.request;
    let has_hooks = hooks::are_on(config);
    let note = request.note.unwrap_or_default();
    // Ours would otherwise replace the user's own.
    let role =
        paragraphs([config.effective(KEY).and_then(Value::as_str).unwrap_or_default(), role]);
    let revision = hex::encode(&Sha256::digest(&role)[..6]);
    let role = if role.is_empty() { role } else { format!("{role}\n\n{REVISION}{revision}") };

    let is_new = matches!(request.conversation, Conversation::New(_));
    let passed = paragraphs([role.as_str(), if is_new && !has_hooks { note } else { "" }]);
    let fits = inline(&passed.as_str().into()).len() + KEY[0].len() < MAX_ARGUMENT;
    if !fits {
        let file = builder.file("role.md", passed);
        config.set(
            KEY,
            format!("Your role is in {file}. Unless you have its whole text, read it first."),
        );
    } else if !passed.is_empty() {
        config.set(KEY, passed);
    }

    let role_for_hook = match request.conversation {
        _ if role.is_empty() => String::new(),
        Conversation::New(_) if fits => String::new(),
        Conversation::New(_) => role,
        Conversation::Resume { file, .. }
            if tail(file).is_ok_and(|tail| holds_revision(&tail, &revision)) =>
        {
            String::new()
        }
        Conversation::Resume { .. } => {
            format!("This is your role now. It replaces any that you were given before.\n\n{role}")
        }
    };
    if has_hooks {
        builder.launch.context =
            Some(paragraphs([&role_for_hook, note])).filter(|context| !context.is_empty());
    } else if !is_new {
        if !role_for_hook.is_empty() {
            builder.leave_out(
                "a changed role",
                "its hooks are off, so the role applies from its next compaction",
            );
        }
        if !note.is_empty() {
            builder.leave_out("the note on this restore", "its hooks are off");
        }
    }
}

fn tail(rollout: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(rollout)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SEARCHED_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(SEARCHED_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether the last role in these records has this revision, with no compaction since to drop it.
fn holds_revision(records: &[u8], revision: &str) -> bool {
    // Within a message's text these quotes would be escaped, so a quoted record cannot match.
    let has = |line: &[u8], text: &str| memmem::find(line, text.as_bytes()).is_some();
    let is_role = |line: &[u8]| has(line, r#""role":"developer""#) && has(line, REVISION);
    let last = records
        .rsplit(|byte| *byte == b'\n')
        .find(|line| is_role(line) || has(line, r#""type":"compacted""#));
    last.is_some_and(|line| {
        let newest = memmem::rfind(line, REVISION.as_bytes());
        is_role(line)
            && newest.is_some_and(|at| line[at + REVISION.len()..].starts_with(revision.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_role_that_the_model_still_has_counts() {
        let said = |role: &str, revision: &str| {
            format!(r#"{{"payload":{{"role":"{role}","text":"{REVISION}{revision}"}}}}"#)
        };
        let holds = |lines: &[&str]| holds_revision(lines.join("\n").as_bytes(), "aa");
        assert!(holds(&[&said("developer", "bb"), &said("developer", "aa"), &said("user", "bb")]));
        assert!(!holds(&[&said("developer", "aa"), &said("developer", "bb"), &said("user", "aa")]));
        assert!(!holds(&[&said("developer", "aa"), r#"{"type":"compacted"}"#]));
        assert!(!holds(&[]));
    }
}
