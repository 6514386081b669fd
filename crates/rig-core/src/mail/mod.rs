//! Posts messages and reports on them. Only a seat's own launcher ever types into its pane.

mod inbox;
mod send;

pub use inbox::{Inbox, InboxMessage};
pub use rig_mail::{Letter, MAX_MESSAGE_BYTES, MailError, Posted, Reason, Sender, read_text};
use rig_model::{Address, Seat};
use rig_seat::RunDir;
use rig_store::LaunchRecord;
use rig_store::mail::MessageRecord;
pub use rig_store::mail::{MessageKind, MessageStatus};
pub use send::{Broadcast, Sent, Skipped};

use crate::{Error, Orchestrator};

impl From<MailError> for Error {
    fn from(cause: MailError) -> Self {
        Self::Caused(Box::new(cause))
    }
}

impl Orchestrator {
    /// Stores a message, as part of the caller's transaction if there is one, and wakes its recipient.
    pub fn post(&self, to: &Address, letter: Letter<'_>) -> Result<Posted, Error> {
        // Whoever asked for an item hears of it, also from a rig that does not reach theirs.
        if letter.kind != MessageKind::Notice {
            self.check_reach(&to.rig)?;
        }
        let redactor = self.callers_redactor()?;
        self.store.transaction(|| {
            let posted = rig_mail::post(&self.store, &self.existing_seat(to)?, letter, redactor)?;
            // Before the commit, which the launcher waits for: a sender that is killed just after
            // it cannot leave a message that nobody knows of.
            RunDir::of(&self.home, to).nudge();
            Ok(posted)
        })
    }

    /// Called in the transaction that removes a seat. Gives a warning for each message that goes too.
    pub(crate) fn bounce_mail(&self, to: &Address) -> Result<Vec<String>, Error> {
        let mut warnings = Vec::new();
        let mut waiting = self.store.waiting_messages(to)?;
        waiting.retain(|it| it.launch.is_none() && it.kind != MessageKind::Notice);
        for message in waiting {
            let message = MessageRecord { reason: None, ..message };
            if let Some(sender) = rig_mail::bounce(&self.store, &message, "the seat was removed")? {
                RunDir::of(&self.home, &sender).nudge();
            }
            let MessageRecord { id, sender, preview, .. } = message;
            warnings.push(format!("message {id} from {sender} was not delivered: {preview}"));
        }
        Ok(warnings)
    }

    /// Called once for each launch, in the transaction that records it, before its pane is opened.
    pub(crate) fn post_startup(
        &self,
        address: &Address,
        seat: &Seat,
        launch: &LaunchRecord,
    ) -> Result<(), Error> {
        rig_mail::post_startup(&self.store, address, &seat.startup, launch)?;
        if !self.store.waiting_messages(address)?.is_empty() {
            RunDir::of(&self.home, address).nudge();
        }
        Ok(())
    }
}
