//! A message's text as a file, for when a prompt cannot carry it exactly or its recipient is removed.

use std::path::PathBuf;

use rig_home::{DiskError, Home, create_private_dir, write_durable};
use rig_store::mail::{MessageRecord, MessageText};

/// The file stays for as long as the seat remembers the message, or else as long as the rig.
pub(crate) fn write(
    home: &Home,
    message: &MessageRecord,
    text: &MessageText,
) -> Result<PathBuf, DiskError> {
    let file = home.mail_file(&message.to.rig, &message.stamp);
    create_private_dir(&home.rig_mail_files(&message.to.rig))?;
    write_durable(&file, text.as_sent().as_bytes()).map(|()| file)
}
