//! Who is told of a change, and in which words. Does no I/O.

use rig_model::Address;
use rig_model::queue::ItemState;
use rig_store::queue::ItemRecord;

/// How many items a message names before it only counts them.
const MAX_LISTED_ITEMS: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    pub to: Address,
    pub text: String,
    /// Whether the recipient owns the only item that it quotes. An owner may read that unredacted.
    pub is_to_owner: bool,
}

/// Such as `q-3 (blocked on q-2, urgent): Mend the login`.
pub fn headline(item: &ItemRecord) -> String {
    item.progress.headline(&item.id, item.priority, &item.summary)
}

fn note_paragraph(note: Option<&str>) -> String {
    note.map(|note| format!("\n\nNote: {note}")).unwrap_or_default()
}

/// For the owner of a new item.
pub(crate) fn assigned(item: &ItemRecord, note: Option<&str>) -> Notice {
    let origin = item.chain_of_record.last().map(|id| format!(", handed off from {id}"));
    let is_summary_in_body = item.body.contains(item.summary.trim_end_matches('…'));
    let summary = if is_summary_in_body { String::new() } else { format!(" {}", item.summary) };
    let text = format!(
        "Work item {} ({}{}) is yours.{}\n\n{}{}\n\nTake it with `queue_claim`, and close it with `queue_update`.",
        item.id,
        item.priority,
        origin.unwrap_or_default(),
        summary,
        item.body.trim_end(),
        note_paragraph(note)
    );
    Notice { to: item.owner.clone(), text, is_to_owner: true }
}

/// For the item's owner, and also for its source if the item is now blocked or closed.
pub(crate) fn state_changed(item: &ItemRecord, note: Option<&str>) -> Vec<Notice> {
    let has_stopped = !matches!(item.progress.state, ItemState::Pending | ItemState::InProgress);
    let source = item.source.as_ref().filter(|source| has_stopped && **source != item.owner);
    let text = format!(
        "Work item {} is now {}: {}{}",
        item.id,
        item.progress,
        item.summary,
        note_paragraph(note)
    );
    let recipients = source.into_iter().chain([&item.owner]);
    recipients
        .map(|to| Notice { to: to.clone(), text: text.clone(), is_to_owner: *to == item.owner })
        .collect()
}

pub(crate) fn annotated(item: &ItemRecord, note: Option<&str>) -> Notice {
    let text = format!("Work item {}{}", headline(item), note_paragraph(note));
    Notice { to: item.owner.clone(), text, is_to_owner: true }
}

pub(crate) fn blocker_closed(blocked: &ItemRecord, blocker: &ItemRecord) -> Notice {
    let text = format!(
        "Your work item {} was waiting for {}\n\nTake it up again with `queue_claim`.",
        blocked.id,
        headline(blocker)
    );
    Notice { to: blocked.owner.clone(), text, is_to_owner: false }
}

/// Tells `delegator`, which gives work to `seat`, that `seat` has lost its conversation. `items`
/// are the open items of `seat`.
pub fn fresh_start_notice(seat: &Address, items: &[ItemRecord], delegator: &Address) -> Notice {
    let mut text = format!(
        "{seat} has started a new conversation, and no longer remembers what you told it. \
         Send it again whatever it still needs."
    );
    let given: Vec<_> = items.iter().filter(|it| it.source.as_ref() == Some(delegator)).collect();
    if !given.is_empty() {
        text += " It still owns these items of yours:\n";
    }
    text.extend(given.iter().take(MAX_LISTED_ITEMS).map(|item| format!("\n- {}", headline(item))));
    if given.len() > MAX_LISTED_ITEMS {
        text += &format!("\n- {} more, which `queue_list` lists", given.len() - MAX_LISTED_ITEMS);
    }
    Notice { to: delegator.clone(), text, is_to_owner: false }
}
