//! The text of a message or a work item, taken from a stream that the caller has opened.

use std::io::{self, Read};

use crate::explain::Explain;
use crate::text::{NotTextCause, decode_text};

pub const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// `origin` names the file or the stream.
#[derive(Debug, thiserror::Error)]
pub enum MessageTextError {
    #[error("the message is larger than the limit of 1 MiB")]
    TooLarge,
    #[error("{origin} is {}, and a message must be UTF-8 text", match cause {
        NotTextCause::NulByte => "binary",
        NotTextCause::OtherEncoding => "in another encoding",
    })]
    NotText { origin: String, cause: NotTextCause },
    #[error("cannot read {origin}: {source}")]
    Unreadable { origin: String, source: io::Error },
}

impl Explain for MessageTextError {
    fn code(&self) -> &'static str {
        match self {
            Self::TooLarge => "message_too_large",
            Self::NotText { .. } => "message_not_text",
            Self::Unreadable { .. } => "message_unreadable",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::TooLarge => "Put the text in a file, and send the file's path.".into(),
            Self::NotText { .. } => "Save it as UTF-8, or send the file's path.".into(),
            Self::Unreadable { .. } => "Name a text file, or `-` for standard input.".into(),
        }
    }
}

/// Stops reading as soon as the input is over the limit. `origin` names it in errors.
pub fn read_message_text(input: impl Read, origin: &str) -> Result<String, MessageTextError> {
    let origin = origin.to_owned();
    let mut bytes = Vec::new();
    if let Err(source) = input.take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes) {
        return Err(MessageTextError::Unreadable { origin, source });
    }
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(MessageTextError::TooLarge);
    }
    decode_text(&bytes).map_err(|error| MessageTextError::NotText { origin, cause: error.cause })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf_16_with_a_byte_order_mark_is_text() {
        assert_eq!(read_message_text(&b"\xff\xfeh\0i\0"[..], "it").unwrap(), "hi");
    }

    #[test]
    fn what_is_not_text_is_refused_and_endless_input_ends() {
        for bytes in [&b"\xff\xfeh"[..], b"h\0i\0", b"caf\xe9"] {
            assert_eq!(read_message_text(bytes, "it").unwrap_err().code(), "message_not_text");
        }
        let endless = read_message_text(io::repeat(b'a'), "it");
        assert!(matches!(endless, Err(MessageTextError::TooLarge)));
    }
}
