//! Each change reads and writes in one transaction, so that of two rivals only one can win.

use jiff::Timestamp;
use rig_model::{Address, Redactor, shortened};
use rig_store::Store;
use rig_store::queue::{Item, ItemFilter, ItemState, Priority, Progress, Transition, actor_name};

use crate::limits::{self, MOST_LINE, MOST_OPEN, MOST_TRANSITIONS};
use crate::{Move, Notice, QueueError, notices};

/// The queue, as one actor uses it.
pub struct Queue<'a> {
    pub store: &'a Store,
    /// `None` for the person.
    pub actor: Option<&'a Address>,
}

#[derive(Debug, Clone)]
pub struct NewItem {
    /// Makes a repeat harmless.
    pub id: Option<String>,
    pub owner: Address,
    /// Who hears how it ends, if not the actor. Only the person may name another.
    pub source: Option<Address>,
    pub body: String,
    /// The first line of the body, if there is none.
    pub summary: Option<String>,
    pub priority: Priority,
    pub tags: Vec<String>,
}

#[must_use = "the notices are to be posted in the same transaction"]
#[derive(Debug)]
pub struct Change {
    /// After a handoff, the new item.
    pub item: Item,
    /// Whether it had been made before, so that nothing changed.
    pub is_repeat: bool,
    pub notices: Vec<Notice>,
}

impl Change {
    fn repeat(item: Item) -> Self {
        Self { item, is_repeat: true, notices: Vec::new() }
    }
}

impl Queue<'_> {
    pub fn item(&self, id: &str) -> Result<Item, QueueError> {
        self.store.item(id)?.ok_or_else(|| QueueError::NotFound(shortened(id, MOST_LINE)))
    }

    /// `redactor`, here and in [`Queue::apply`], is the actor's.
    pub fn create(&self, new: &NewItem, redactor: &Redactor) -> Result<Change, QueueError> {
        let mut new = new.clone();
        let optional = new.id.iter_mut().chain(&mut new.summary);
        redactor.redact_each_mail(optional.chain([&mut new.body]).chain(&mut new.tags));
        if self.actor.zip(new.source.as_ref()).is_some_and(|(actor, source)| actor != source) {
            return Err(QueueError::BadRequest {
                problem: "a seat cannot ask for work in another's name",
                remedy: "Leave out the source.",
            });
        }
        let body = limits::body(&new.body)?;
        let first_line = body.trim_start().lines().next().unwrap_or_default();
        let first_line = shortened(first_line, MOST_LINE / 2);
        let now = now();
        let item = Item {
            id: new.id.as_deref().map(limits::chosen_id).transpose()?.unwrap_or_default().into(),
            source: new.source.as_ref().or(self.actor).cloned(),
            owner: new.owner.clone(),
            progress: Progress::new(ItemState::Pending),
            priority: new.priority,
            summary: limits::line("summary", new.summary.as_ref().unwrap_or(&first_line))?,
            body,
            tags: limits::tags(&new.tags)?,
            chain_of_record: Vec::new(),
            ts_created: now,
            ts_updated: now,
        };
        self.store.transaction(|| match self.store.item(&item.id)? {
            Some(old)
                if (&old.source, &old.owner, &old.body)
                    == (&item.source, &item.owner, &item.body) =>
            {
                Ok(Change::repeat(old))
            }
            Some(old) => Err(QueueError::IdTaken(old.id)),
            None => {
                let item = self.add(item, None)?;
                let notices = vec![notices::assigned(&item, None)];
                Ok(self.change(item, notices))
            }
        })
    }

    pub fn apply(
        &self,
        id: &str,
        step: &Move,
        note: Option<&str>,
        redactor: &Redactor,
    ) -> Result<Change, QueueError> {
        let (step, note) = (&step.redacted(redactor), note.map(|note| redactor.redact_mail(note)));
        let note = limits::note(note.as_deref())?;
        self.store.transaction(|| {
            let (mut item, now) = (self.item(id)?, now());
            if let (Move::Handoff { to }, Some(successor)) = (step, &item.progress.successor_id)
                && let Some(successor) = self.store.item(successor)?.filter(|it| it.owner == *to)
            {
                return Ok(Change::repeat(successor));
            }
            let progress = step.apply(&item, self.actor, note.is_some(), now)?;
            let closes = matches!(step, Move::Close { .. } | Move::Handoff { .. });
            if !closes && self.store.transitions(id)?.len() >= MOST_TRANSITIONS {
                return Err(QueueError::HistoryFull(item.id));
            }
            if progress.state.is_open() && !item.progress.state.is_open() {
                self.check_room(&item.owner)?;
            }
            (item.progress, item.ts_updated) = (progress, now);
            let successor = match step {
                Move::Handoff { to } => {
                    // The operator may have put a secret in it, for this owner and no other.
                    let mut next = successor_of(&item, to);
                    redactor.redact_each_mail(
                        [&mut next.body, &mut next.summary].into_iter().chain(&mut next.tags),
                    );
                    Some(self.add(next, note)?)
                }
                _ => None,
            };
            if let Some(successor) = &successor {
                item.progress.successor_id = Some(successor.id.clone());
            }
            self.store.move_item(id, &item.progress, &self.entry(&item, note))?;

            let mut notices = match step {
                Move::Note => vec![notices::annotated(&item, note)],
                _ => notices::moved(&item, note),
            };
            if let Some(successor) = &successor {
                notices.retain(|notice| notice.to != successor.owner);
                notices.insert(0, notices::assigned(successor, note));
            } else if closes {
                let ids: Vec<_> = item.chain_of_record.iter().chain([&item.id]).collect();
                let waiting = self.store.items_blocked_on(&ids)?;
                notices.extend(waiting.iter().map(|it| notices::blocker_closed(it, &item)));
            }
            Ok(self.change(successor.unwrap_or(item), notices))
        })
    }

    /// Blocks the open items of a seat that is being removed, so that they wait to be handed off.
    pub fn orphan(&self, owner: &Address) -> Result<Vec<Change>, QueueError> {
        let block = |mut item: Item| {
            let blocked_on = Some(format!("a new owner, since {owner} was removed"));
            item.progress = Progress { blocked_on, ..Progress::new(ItemState::Blocked) };
            item.ts_updated = now();
            self.store.move_item(&item.id, &item.progress, &self.entry(&item, None))?;
            let mut notices = notices::moved(&item, Some("Hand it off, or cancel it."));
            notices.retain(|notice| notice.to != *owner);
            Ok(self.change(item, notices))
        };
        self.open_items(owner)?.into_iter().map(block).collect()
    }

    /// Without their bodies.
    pub fn open_items(&self, owner: &Address) -> Result<Vec<Item>, QueueError> {
        Ok(self.store.items(&ItemFilter { owner: Some(owner.clone()), ..ItemFilter::default() })?)
    }

    /// An item without an id is given one.
    fn add(&self, mut item: Item, note: Option<&str>) -> Result<Item, QueueError> {
        self.check_room(&item.owner)?;
        if item.id.is_empty() {
            item.id = limits::given_id(self.store.next_item_number()?);
        }
        self.store.add_item(&item, &self.entry(&item, note))?;
        Ok(item)
    }

    fn check_room(&self, owner: &Address) -> Result<(), QueueError> {
        let has_room = self.open_items(owner)?.len() < MOST_OPEN;
        if has_room { Ok(()) } else { Err(QueueError::Full(owner.clone())) }
    }

    /// The blocker is kept in the history too, since the item forgets it when it moves on.
    fn entry(&self, item: &Item, note: Option<&str>) -> Transition {
        let Progress { state, blocked_on, .. } = item.progress.clone();
        let (actor, note) = (actor_name(self.actor), note.map(str::to_owned));
        Transition { ts: item.ts_updated, state, blocked_on, actor, note }
    }

    /// Nobody is told what they did themselves.
    fn change(&self, item: Item, mut notices: Vec<Notice>) -> Change {
        notices.retain(|notice| Some(&notice.to) != self.actor);
        Change { item, is_repeat: false, notices }
    }
}

/// The source stays, since it is still the one that waits for the result.
fn successor_of(item: &Item, owner: &Address) -> Item {
    Item {
        id: String::new(),
        owner: owner.clone(),
        progress: Progress::new(ItemState::Pending),
        chain_of_record: item.chain_of_record.iter().chain([&item.id]).cloned().collect(),
        ts_created: item.ts_updated,
        ..item.clone()
    }
}

/// To the millisecond, as it is stored.
fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(jiff::Unit::Millisecond).unwrap_or(now)
}

#[cfg(test)]
mod tests {
    use rig_model::{Explain, Team};

    use super::*;

    #[test]
    fn a_full_queue_or_history_refuses_more_but_lets_an_item_close() {
        let home = rig_home::Home::new("/nowhere/state".into(), "/nowhere/config".into());
        let store = Store::open_or_empty(&home).unwrap();
        let owner = Address::new(&"shop".parse().unwrap(), &"dev.a".parse().unwrap());
        let (name, spec_path) = (owner.rig.clone(), "/shop".into());
        let team = Team { name, spec_path, seats: Vec::new(), edges: Vec::new() };
        store.save_team(&team, &Default::default()).unwrap();
        let queue = Queue { store: &store, actor: None };
        let (id, source, summary, priority, tags) = Default::default();
        let new = NewItem { id, owner, source, body: "Mend it".into(), summary, priority, tags };

        let redactor = &Redactor::default();
        let first = queue.create(&new, redactor).unwrap().item;
        let entry = queue.entry(&first, None);
        for number in 1..MOST_OPEN {
            store.add_item(&Item { id: number.to_string(), ..first.clone() }, &entry).unwrap();
        }
        for _ in 1..MOST_TRANSITIONS {
            store.move_item(&first.id, &first.progress, &entry).unwrap();
        }
        assert_eq!(queue.create(&new, redactor).unwrap_err().code(), "queue_full");
        assert_eq!(
            queue.apply(&first.id, &Move::Claim, None, redactor).unwrap_err().code(),
            "queue_full"
        );

        let cancel = Move::Close { state: ItemState::Canceled, reason: None, target: None };
        assert!(queue.apply(&first.id, &cancel, Some("Too much"), redactor).is_ok());
        assert!(queue.create(&new, redactor).is_ok());
    }
}
