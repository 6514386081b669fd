//! Keeps a conversation's running totals.

use rig_model::{ConversationTotals, LastEntry, Role};
use rig_runtime::{Fact, Record};

pub(crate) fn add_to_totals(totals: &mut ConversationTotals, record: &Record) {
    if record.link().is_some() {
        totals.records += 1;
        totals.last_record_at = record.time.or(totals.last_record_at);
    }
    for fact in &record.facts {
        totals.last_entry = match fact {
            Fact::Message(message) if message.role == Role::User => LastEntry::Prompt,
            Fact::Call { .. } => LastEntry::Call,
            Fact::Message(_) | Fact::CallEnded { .. } => LastEntry::Other,
            _ => totals.last_entry,
        };
        match fact {
            Fact::Message(message) => {
                totals.messages += 1;
                totals.prompts += usize::from(message.role == Role::User);
                totals.awaits_reply = totals.turn_is_open && message.role == Role::User;
                totals.last_error = None;
            }
            Fact::TurnStarted | Fact::Call { .. } => {
                totals.turn_is_open = true;
                totals.awaits_reply = true;
                totals.last_error = None;
            }
            Fact::TurnEnded(error) => {
                totals.turn_is_open = false;
                totals.awaits_reply = false;
                totals.last_error = error.or(totals.last_error);
            }
            Fact::Version(version) => totals.runtime_version = Some(version.clone()),
            Fact::ContextTokens(tokens) => totals.context_tokens = Some(*tokens),
            Fact::ContextWindow(tokens) => totals.context_window = Some(*tokens),
            Fact::SpentTokens(spent) => {
                totals.total_tokens = totals.total_tokens.saturating_add(*spent)
            }
            Fact::TotalTokens(tokens) => totals.total_tokens = *tokens,
            _ => {}
        }
    }
}
