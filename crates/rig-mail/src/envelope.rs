//! What a model is given for a message.
//!
//! The first line keeps a leading `!` or `/` from running, and the last keeps a trailing `\`, `@x`
//! or `$x` from swallowing the Enter. Both hold the stamp, which the text inside cannot know.

use rig_store::mail::MessageRecord;

/// `exact` points at a file with the text as it was sent, where the model will not get it so.
pub(crate) fn wrap(message: &MessageRecord, id: &str, text: &str, exact: Option<&str>) -> String {
    let MessageRecord { sender, stamp, .. } = message;
    let (origin, reply) = match (&message.launch, sender.contains('@')) {
        (Some(_), _) => ("your team's spec", String::new()),
        (None, false) => (sender.as_str(), String::new()),
        (None, true) => (
            sender.as_str(),
            format!(" To reply, use rig's MCP tool `send`, or run `rig send {sender} TEXT`."),
        ),
    };
    let exact = exact.map_or_else(String::new, |file| {
        format!(" Tabs, line ends, at signs or invisible characters may differ above. The exact text is in {file} .")
    });
    let proof = proof(message);
    format!("[rig message {id} from {origin}, stamp {stamp}]\n{text}\n[{proof}.{exact}{reply}]")
}

/// What a transcript must hold. It comes last, so a message that was cut short has none.
pub(crate) fn proof(message: &MessageRecord) -> String {
    format!("End of {}", message.stamp)
}
