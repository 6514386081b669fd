//! Bytes as editors save them, to text with `\n` line ends.

#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}; save the file as UTF-8 text")]
pub(crate) struct NotText {
    cause: &'static str,
    pub line: usize,
    pub column: usize,
}

impl NotText {
    fn after(text: &str, cause: &'static str) -> Self {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        Self { cause, line: text.matches('\n').count() + 1, column: last_line.chars().count() + 1 }
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, NotText> {
    // Without a byte order mark, UTF-16 shows in the zero halves of its first ASCII characters.
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(NotText::after("", "this is UTF-32"));
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let before = String::from_utf8_lossy(&bytes[..error.utf8_error().valid_up_to()]);
            NotText::after(&before, "a character is in another encoding, such as Windows-1252")
        })?,
    };
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    match text.split_once('\0') {
        Some((before, _)) => Err(NotText::after(before, "there is a NUL byte")),
        None if text.contains('\r') => {
            Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
        }
        None => Ok(text.to_owned()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, NotText> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| NotText::after("", "this is damaged UTF-16"))
}
