//! Text from a file or from standard input.

use std::fs::File;
use std::path::Path;

use rig_mail::MailError;

/// The file name that stands for standard input.
pub(super) const STDIN: &str = "-";

pub(crate) fn read_text(path: &Path) -> Result<String, MailError> {
    if path.as_os_str() == STDIN {
        return rig_mail::read_text(std::io::stdin().lock(), "standard input");
    }
    let origin = path.display().to_string();
    match File::open(path) {
        Ok(file) => rig_mail::read_text(file, &origin),
        Err(source) => Err(MailError::Unreadable { origin, source }),
    }
}
