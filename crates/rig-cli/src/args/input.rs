//! Text from a file or from standard input.

use std::fs::File;
use std::path::Path;

use rig_model::{MessageTextError, read_message_text};

/// The file name that stands for standard input.
pub(super) const STDIN: &str = "-";

pub(crate) fn read_text(path: &Path) -> Result<String, MessageTextError> {
    if path.as_os_str() == STDIN {
        return read_message_text(std::io::stdin().lock(), "standard input");
    }
    let origin = path.display().to_string();
    match File::open(path) {
        Ok(file) => read_message_text(file, &origin),
        Err(source) => Err(MessageTextError::Unreadable { origin, source }),
    }
}
