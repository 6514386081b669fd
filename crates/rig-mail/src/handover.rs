//! Where a message was given to a runtime. It is on record first, so that after any crash the
//! transcript can say whether the message arrived.

use std::path::PathBuf;

use rig_history::{Conversation, Delivery, Mark};
use rig_home::Home;
use rig_model::{LaunchId, Token};
use rig_runtime::Sending;
use rig_store::Store;
use rig_store::mail::{MessageKind, MessageRecord, MessageStatus};
use serde::{Deserialize, Serialize};

use crate::reason::marked;
use crate::text::was_changed;
use crate::{MailError, Reason, Sender, envelope, exact};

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

    pub(crate) fn noted_on(&self, message: MessageRecord) -> MessageRecord {
        MessageRecord { handover: serde_json::to_value(self).ok(), ..message }
    }

    /// Records the handover of the first messages that nobody has canceled, and gives their text.
    pub(crate) fn claim(
        &self,
        store: &Store,
        sending: Option<&Sending>,
        unsent: &[MessageRecord],
    ) -> Result<(Vec<MessageRecord>, String), MailError> {
        let (mut batch, mut prompt) = (Vec::new(), String::new());
        for message in unsent {
            let Some(whole) = store.message_text(message.number)? else { break };
            let text = &whole.typed;
            let can_share = message.kind.has_envelope() && message.launch.is_none();
            if !batch.is_empty() {
                if !can_share || prompt.len() + text.len() > SHARED_PROMPT_BYTES {
                    break;
                }
                prompt += "\n\n";
            }
            prompt += &match message.kind {
                MessageKind::Message | MessageKind::Notice => {
                    let is_operators = message.launch.is_some()
                        || message.kind == MessageKind::Message
                            && message.sender == Sender::Person.to_string();
                    let defused = |text: &str| match sending {
                        Some(it) if !is_operators => it.without_mentions(text),
                        _ => text.to_owned(),
                    };
                    let shown = defused(text);
                    let exact = match sending {
                        Some(it) if was_changed(&whole) || shown != *text || (it.alters)(text) => {
                            Some(it.mention(&exact::write_file(store.home(), message, &whole)?))
                        }
                        _ => None,
                    };
                    envelope::wrap(message, &defused(&message.id), &shown, exact.as_deref())
                }
                // The space closes the menu of completions, from which Enter would pick.
                MessageKind::SlashCommand => format!("{text} "),
                MessageKind::Raw => text.clone(),
            };
            let claimed =
                self.noted_on(marked(message, MessageStatus::Held, Some(Reason::Sending)));
            store.update_message(&claimed)?;
            batch.push(claimed);
            if !can_share {
                break;
            }
        }
        Ok((batch, prompt))
    }

    /// Also searches `others` from their beginning, as one that a `/clear` has put in its place.
    /// Gives the handover as it would be had it named the conversation where the message is.
    pub(crate) fn find<'a>(
        &self,
        home: &Home,
        message: &MessageRecord,
        others: impl IntoIterator<Item = &'a Destination>,
    ) -> Result<(Delivery, Self), MailError> {
        let others = others.into_iter().filter(|other| self.to.as_ref() != Some(other));
        let others =
            others.map(|to| Self { to: Some(to.clone()), mark: Mark::default(), ..self.clone() });
        let mut best = (Delivery::Absent, self.clone());
        for place in std::iter::once(self.clone()).chain(others) {
            let Some(conversation) = place.conversation(home) else { continue };
            let found = conversation.find_prompt(&envelope::proof(message), &place.mark)?;
            if found > best.0 {
                best = (found, place);
            }
        }
        Ok(best)
    }

    pub(crate) fn conversation(&self, home: &Home) -> Option<Conversation> {
        self.to.as_ref()?.conversation(home)
    }
}
