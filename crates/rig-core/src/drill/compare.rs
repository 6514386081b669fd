//! Finds a transcript's messages in a request to a model.
//!
//! Runtimes join, split and wrap messages, and add their own between them, but leave lines alone.
//! So a message has arrived when its lines are there, together, in its role, after the one before.

use rig_model::{Role, TranscriptMessage};
use serde_json::Value;

type Line<'a> = (Role, &'a str);

/// The indexes of the messages that `request` lacks.
pub(super) fn missing(expected: &[TranscriptMessage], request: &Value) -> Vec<usize> {
    let mut sent = Vec::new();
    for item in ["messages", "input"].iter().filter_map(|key| request[key].as_array()).flatten() {
        // A prompt that was queued during a turn may travel with a tool's result.
        let role = if item["role"] == "assistant" { Role::Assistant } else { Role::User };
        gather(item, role, &mut sent);
    }
    let mut rest = sent.as_slice();
    let mut take = |message: &TranscriptMessage| {
        #[expect(clippy::disallowed_methods, reason = "only the message's index leaves here")]
        let wanted: Vec<_> = lines(message.role, message.text.unredacted()).collect();
        let Some(length) = std::num::NonZeroUsize::new(wanted.len()) else { return true };
        let found = rest.windows(length.get()).position(|lines| lines == wanted);
        found.inspect(|start| rest = &rest[start + length.get()..]).is_some()
    };
    (0..expected.len()).filter(|&index| !take(&expected[index])).collect()
}

fn lines(role: Role, text: &str) -> impl Iterator<Item = Line<'_>> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(move |line| (role, line))
}

fn gather<'a>(value: &'a Value, role: Role, into: &mut Vec<Line<'a>>) {
    match value {
        Value::String(text) => into.extend(lines(role, text)),
        Value::Array(blocks) => blocks.iter().for_each(|block| gather(block, role, into)),
        Value::Object(_) => {
            ["text", "content"].iter().for_each(|key| gather(&value[key], role, into))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// What is missing of a prompt, a reply and the same prompt again.
    fn missing_from(sent: &[(&str, &str)]) -> Vec<usize> {
        let expected = [(Role::User, "yes"), (Role::Assistant, "one\n\ntwo"), (Role::User, "yes")]
            .map(|(role, text)| TranscriptMessage { role, text: text.into(), timestamp: None });
        let item = |(role, text): &(&str, &str)| json!({"role": role, "content": [{"text": text}]});
        missing(&expected, &json!({"messages": sent.iter().map(item).collect::<Vec<_>>()}))
    }

    #[test]
    fn wrapping_and_splitting_lose_nothing() {
        let sent = [
            ("user", "<a>\nyes\n</a>"),
            ("assistant", "one"),
            ("assistant", "two "),
            ("user", "yes"),
        ];
        assert_eq!(missing_from(&sent), [0; 0]);
    }

    #[test]
    fn the_right_count_is_not_enough() {
        let (prompt, reply) = (("user", "yes"), ("assistant", "one\ntwo"));
        assert_eq!(missing_from(&[prompt, prompt, reply]), [2]);
        assert_eq!(missing_from(&[prompt, ("assistant", "one"), prompt]), [1]);
        assert_eq!(missing_from(&[prompt, ("user", "one\ntwo"), prompt]), [1]);
        assert_eq!(missing_from(&[prompt, reply, ("user", "eyes")]), [2]);
    }
}
