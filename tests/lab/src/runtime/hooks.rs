//! The format of hook settings that several runtimes share.

use std::path::Path;

use serde_json::{Map, Value, json};

/// Settings that run a shell command at each of these events.
pub(super) fn running(command: &str, events: &[&str]) -> Value {
    let hook = json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks: Map<_, _> = events.iter().map(|event| (event.to_string(), hook.clone())).collect();
    json!({"hooks": hooks})
}

/// Settings that create a file when a session starts and when a turn ends.
pub(super) fn touching(marker: &Path) -> Value {
    running(&format!("touch {}", marker.display()), &["SessionStart", "Stop"])
}

/// Settings that pass each prompt to a program.
pub(super) fn filtering_prompts(program: &Path) -> Value {
    running(&program.to_string_lossy(), &["UserPromptSubmit"])
}
