//! Who is told of a change, and in which words. Does no I/O.

use rig_model::Address;
use rig_store::queue::{Item, ItemState};

/// How many items a message names before it only counts them.
const MOST_NAMED: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    pub to: Address,
    pub text: String,
    /// Whether it quotes only an item that its recipient owns, and so may read whole.
    pub is_to_owner: bool,
}

/// Such as `q-3 (blocked on q-2, urgent): Mend the login`.
pub fn one_line(item: &Item) -> String {
    item.progress.headline(&item.id, item.priority, &item.summary)
}

fn noted(note: Option<&str>) -> String {
    note.map(|note| format!("\n\nNote: {note}")).unwrap_or_default()
}

/// For the owner of a new item.
pub(crate) fn assigned(item: &Item, note: Option<&str>) -> Notice {
    let origin = item.chain_of_record.last().map(|id| format!(", handed off from {id}"));
    let summary = Some(&item.summary).filter(|it| !item.body.contains(it.trim_end_matches('…')));
    let text = format!(
        "Work item {} ({}{}) is yours.{}\n\n{}{}\n\nTake it with `queue_claim`, and close it with `queue_update`.",
        item.id,
        item.priority,
        origin.unwrap_or_default(),
        summary.map(|summary| format!(" {summary}")).unwrap_or_default(),
        item.body.trim_end(),
        noted(note)
    );
    Notice { to: item.owner.clone(), text, is_to_owner: true }
}

/// The source hears when work stops. The owner hears of whatever another does to its item.
pub(crate) fn moved(item: &Item, note: Option<&str>) -> Vec<Notice> {
    let has_stopped = !matches!(item.progress.state, ItemState::Pending | ItemState::InProgress);
    let source = item.source.as_ref().filter(|source| has_stopped && **source != item.owner);
    let text =
        format!("Work item {} is now {}: {}{}", item.id, item.progress, item.summary, noted(note));
    let listeners = source.into_iter().chain([&item.owner]);
    listeners
        .map(|to| Notice { to: to.clone(), text: text.clone(), is_to_owner: *to == item.owner })
        .collect()
}

pub(crate) fn annotated(item: &Item, note: Option<&str>) -> Notice {
    let text = format!("Work item {}{}", one_line(item), noted(note));
    Notice { to: item.owner.clone(), text, is_to_owner: true }
}

pub(crate) fn blocker_closed(blocked: &Item, blocker: &Item) -> Notice {
    let text = format!(
        "Your work item {} was waiting for {}\n\nTake it up again with `queue_claim`.",
        blocked.id,
        one_line(blocker)
    );
    Notice { to: blocked.owner.clone(), text, is_to_owner: false }
}

/// For a seat that gives work to `seat`, whose open items are `items`.
pub fn forgot(seat: &Address, items: &[Item], delegator: &Address) -> Notice {
    let mut text = format!(
        "{seat} has started a new conversation, and no longer remembers what you told it. \
         Send it again whatever it still needs."
    );
    let given: Vec<_> = items.iter().filter(|it| it.source.as_ref() == Some(delegator)).collect();
    if !given.is_empty() {
        text += " It still owns these items of yours:\n";
    }
    text.extend(given.iter().take(MOST_NAMED).map(|item| format!("\n- {}", one_line(item))));
    if given.len() > MOST_NAMED {
        text += &format!("\n- {} more, which `queue_list` lists", given.len() - MOST_NAMED);
    }
    Notice { to: delegator.clone(), text, is_to_owner: false }
}
