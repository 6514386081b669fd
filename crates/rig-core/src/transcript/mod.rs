//! Reads the messages of a seat's conversation.

use std::collections::VecDeque;

use rig_api::{ReadTranscript, ShownMessage, Transcript};
use rig_model::{Address, TranscriptMessage};

use crate::conversations::history;
use crate::error::{Error, Result};
use crate::redaction::callers_redactor;
use crate::session::Session;

/// The last `tail` messages of the seat's conversation that hold `needle`.
pub(crate) fn transcript(session: &Session, request: ReadTranscript) -> Result<Transcript, Error> {
    let (seat, tail, needle) =
        (&session.seat(&request.seat)?, request.tail, request.grep.as_deref());
    let (conversation, baseline) = history(session, seat)?;
    let (mut messages, mut message_count) = (VecDeque::new(), 0);
    let redactor = callers_redactor(session)?;
    conversation.messages(&baseline, |TranscriptMessage { role, text, timestamp }| {
        // Before the search, which would otherwise give a secret away letter by letter.
        let message = ShownMessage { role, text: text.redacted(redactor), timestamp };
        message_count += 1;
        if needle.is_none_or(|needle| message.text.contains(needle)) {
            messages.push_back(message);
        }
        messages.drain(..messages.len().saturating_sub(tail));
        Ok(())
    })?;
    let Address { rig: rig_name, seat: logical_id } = seat.address.clone();
    Ok(Transcript {
        rig_name,
        logical_id,
        resume_token: conversation.token,
        message_count,
        messages: messages.into(),
    })
}
