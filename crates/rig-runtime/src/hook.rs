//! The hook protocol: a JSON event on stdin, and perhaps a JSON reply. A runtime with another
//! protocol overrides `read_hook` and `hook_reply` in its resume adapter.

use std::path::Path;

use rig_model::{ConversationId, UnixMillis};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::text::{path_text, shell_quote};

pub(crate) const TIMEOUT_SECONDS: i64 = 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookEvent {
    SessionStarted {
        token: ConversationId,
    },
    /// A tool call is about to run, unless [`Self::PermissionAsked`] follows.
    ToolStarting {
        call: String,
    },
    /// A tool call waits for a person. The runtimes do not say which, nor when it is answered.
    PermissionAsked,
    /// The runtime has a tool call's result.
    ToolFinished {
        call: String,
    },
    /// The model has finished a turn, whose last record is yet to be written.
    TurnFinished {
        token: ConversationId,
        at: UnixMillis,
    },
    /// Anything else that is worth waking the launcher for.
    Other,
}

/// With `exec`, the hook's parent is the runtime itself. That tells its hooks from a nested run's.
pub(crate) fn command(rig: &Path) -> String {
    format!("exec {} __hook", shell_quote(&path_text(rig)))
}

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    tool_use_id: Option<String>,
}

pub(crate) fn read(payload: &[u8]) -> Option<HookEvent> {
    let payload: Payload = serde_json::from_slice(payload).ok()?;
    Some(match payload.hook_event_name.as_str() {
        "SessionStart" => HookEvent::SessionStarted { token: payload.session_id?.parse().ok()? },
        "PreToolUse" => HookEvent::ToolStarting { call: payload.tool_use_id? },
        "PostToolUse" | "PostToolUseFailure" => {
            HookEvent::ToolFinished { call: payload.tool_use_id? }
        }
        "Stop" => HookEvent::TurnFinished {
            token: payload.session_id?.parse().ok()?,
            at: UnixMillis(jiff::Timestamp::now().as_millisecond()),
        },
        "PermissionRequest" => HookEvent::PermissionAsked,
        _ => HookEvent::Other,
    })
}

pub(crate) fn reply(context: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn payloads_are_read_and_odd_ones_are_not() {
        let started =
            read(br#"{"hook_event_name":"SessionStart","session_id":"a-1","source":"resume"}"#);
        assert_eq!(started, Some(HookEvent::SessionStarted { token: "a-1".parse().unwrap() }));
        let failed = read(br#"{"hook_event_name":"PostToolUseFailure","tool_use_id":"t1"}"#);
        assert_eq!(failed, Some(HookEvent::ToolFinished { call: "t1".into() }));
        assert_eq!(read(br#"{"hook_event_name":"SessionStart","session_id":"../x"}"#), None);
        assert_eq!(read(b"{"), None);
    }
}
