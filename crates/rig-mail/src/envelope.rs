//! What a model is given for a message.
//!
//! The first line keeps a leading `!` or `/` from running, and the last keeps a trailing `\`, `@x`
//! or `$x` from swallowing the Enter. Both hold the stamp, which the text inside cannot know.

use rig_store::mail::MessageRecord;

pub(crate) fn wrap(message: &MessageRecord, text: &str) -> String {
    let MessageRecord { id, sender, stamp, .. } = message;
    let (origin, reply) = match (&message.launch, sender.contains('@')) {
        (Some(_), _) => ("your team's spec", String::new()),
        (None, false) => (sender.as_str(), String::new()),
        (None, true) => (
            sender.as_str(),
            format!(" To reply, use rig's MCP tool `send`, or run `rig send {sender} TEXT`."),
        ),
    };
    format!("[rig message {id} from {origin}, stamp {stamp}]\n{text}\n[{}.{reply}]", proof(message))
}

/// What a transcript must hold. It comes last, so a message that was cut short has none.
pub(crate) fn proof(message: &MessageRecord) -> String {
    format!("End of {}", message.stamp)
}
