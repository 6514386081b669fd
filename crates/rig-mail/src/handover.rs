//! Where a message was given to a runtime. It is on record first, so that after any crash the
//! transcript can say whether the message arrived.

use std::path::PathBuf;

use rig_history::{Conversation, Delivery, Mark};
use rig_home::Home;
use rig_model::{LaunchId, Token};
use rig_store::Store;
use rig_store::mail::{MessageKind, MessageRecord, MessageStatus};
use serde::{Deserialize, Serialize};

use crate::reason::marked;
use crate::{MailError, Reason, envelope};

/// Waiting messages share a prompt while it stays this small.
const SHARED_PROMPT_BYTES: usize = 32 << 10;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Handover {
    pub launch: LaunchId,
    /// `None` in a terminal.
    pub to: Option<Destination>,
    pub mark: Mark,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Destination {
    pub runtime: String,
    pub config_dir: PathBuf,
    pub token: Token,
}

impl Destination {
    fn conversation(&self, home: &Home) -> Option<Conversation> {
        let format = rig_runtime::named(&self.runtime)?.agent()?.transcripts();
        let Self { config_dir, token, .. } = self.clone();
        Some(Conversation { format, vault: home.vault(&token), token, config_dir })
    }
}

impl Handover {
    pub(crate) fn new(
        home: &Home,
        launch: &LaunchId,
        to: Option<&Destination>,
    ) -> Result<Self, MailError> {
        let mark = to.and_then(|to| to.conversation(home)).map(|it| it.mark()).transpose()?;
        Ok(Self { launch: launch.clone(), to: to.cloned(), mark: mark.unwrap_or_default() })
    }

    pub(crate) fn of(message: &MessageRecord) -> Option<Self> {
        serde_json::from_value(message.handover.clone()?).ok()
    }

    /// Records the handover of the first messages that nobody has canceled, and gives their text.
    pub(crate) fn claim(
        &self,
        store: &Store,
        unsent: &[MessageRecord],
    ) -> Result<(Vec<MessageRecord>, String), MailError> {
        let (mut batch, mut prompt) = (Vec::new(), String::new());
        for message in unsent {
            let Some(text) = store.message_text(message.number)? else { break };
            let can_share = message.kind.has_envelope() && message.launch.is_none();
            if !batch.is_empty() {
                if !can_share || prompt.len() + text.len() > SHARED_PROMPT_BYTES {
                    break;
                }
                prompt += "\n\n";
            }
            prompt += &match message.kind {
                MessageKind::Message | MessageKind::Notice => envelope::wrap(message, &text),
                // The space closes the menu of completions, from which Enter would pick.
                MessageKind::SlashCommand => text + " ",
                MessageKind::Raw => text,
            };
            let sending = marked(message, MessageStatus::Held, Some(Reason::Sending));
            let claimed = MessageRecord { handover: serde_json::to_value(self).ok(), ..sending };
            store.update_message(&claimed)?;
            batch.push(claimed);
            if !can_share {
                break;
            }
        }
        Ok((batch, prompt))
    }

    /// Also searches the seat's `present` conversation, which a `/clear` may have put in its place.
    pub(crate) fn find(
        &self,
        home: &Home,
        message: &MessageRecord,
        present: Option<&Destination>,
    ) -> Result<Delivery, MailError> {
        let start = Mark::default();
        let later = present.filter(|present| self.to.as_ref() != Some(present));
        let places = self.to.iter().map(|to| (to, &self.mark)).chain(later.map(|to| (to, &start)));
        let mut found = Delivery::Absent;
        for (destination, since) in places {
            if let Some(conversation) = destination.conversation(home) {
                found = found.max(conversation.find_prompt(&envelope::proof(message), since)?);
            }
        }
        Ok(found)
    }
}
