//! A change to the queue and the messages that tell of it are one transaction.

use rig_home::crash_point;
use rig_model::Address;
use rig_queue::{Change, Move, NewItem, Notice, Queue, QueueError};
use rig_store::queue::{Item, ItemFilter, ItemState, Transition};
use schemars::JsonSchema;
use serde::Serialize;

use crate::mail::{Letter, MessageKind, Sender};
use crate::{Error, Orchestrator, Scope, agent_of};

/// An item as a command left it. After a handoff it is the new item.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Changed {
    #[serde(flatten)]
    pub item: Item,
    /// Whether this had been done before, so that nothing changed and nobody was told.
    pub duplicate: bool,
    pub told: Vec<Told>,
    pub warnings: Vec<String>,
}

/// A message that was stored with a change. `rig inbox` shows whether it has arrived.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Told {
    pub to: String,
    pub message_id: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ShownItem {
    #[serde(flatten)]
    pub item: Item,
    /// Oldest first.
    pub transitions: Vec<Transition>,
}

/// Which items to list. Names are as typed.
#[derive(Debug, Clone, Default)]
pub struct ItemQuery {
    pub rig: Option<String>,
    pub destination: Option<String>,
    pub source: Option<String>,
    pub state: Option<ItemState>,
    pub tag: Option<String>,
    pub is_mine: bool,
    pub with_closed: bool,
    pub with_bodies: bool,
    pub limit: u32,
}

pub(super) fn seat_of(sender: &Sender) -> Option<&Address> {
    match sender {
        Sender::Seat(address) => Some(address),
        Sender::Person | Sender::Rig => None,
    }
}

impl Orchestrator {
    pub(super) fn queue<'a>(&'a self, actor: &'a Sender) -> Queue<'a> {
        Queue { store: &self.store, actor: seat_of(actor) }
    }

    pub fn create_item(&self, actor: &Sender, new: &NewItem) -> Result<Changed, Error> {
        self.change_queue(actor, Some(&new.owner), |queue| queue.create(new))
    }

    pub fn move_item(
        &self,
        actor: &Sender,
        id: &str,
        step: &Move,
        note: Option<&str>,
    ) -> Result<Changed, Error> {
        let new_owner = if let Move::Handoff { to } = step { Some(to) } else { None };
        self.change_queue(actor, new_owner, |queue| queue.apply(id, step, note))
    }

    pub fn show_item(&self, id: &str) -> Result<ShownItem, Error> {
        let item = self.queue(&Sender::Person).item(id)?;
        Ok(ShownItem { item, transitions: self.store.transitions(id)? })
    }

    /// A seat that names no other rig or seat is shown the items of its own rig.
    pub fn list_items(&self, actor: &Sender, query: ItemQuery) -> Result<Vec<Item>, Error> {
        let own = seat_of(actor);
        let scope = Scope { chosen: query.rig.as_deref(), own: own.map(|it| it.rig.as_str()) };
        let find = |typed: &Option<String>| {
            typed
                .as_ref()
                .map(|typed| self.find_seat(typed, scope).map(|it| it.address))
                .transpose()
        };
        let owner = if query.is_mine {
            Some(self.own_seat(actor)?.address)
        } else {
            find(&query.destination)?
        };
        let source = find(&query.source)?;
        let rig = match scope.chosen {
            Some(typed) => Some(self.find_rig(Some(typed))?.name),
            None => own.filter(|_| owner.is_none() && source.is_none()).map(|it| it.rig.clone()),
        };
        let ItemQuery { state, tag, with_closed, with_bodies, limit, .. } = query;
        let limit = Some(limit);
        let filter = ItemFilter { rig, owner, source, state, tag, with_closed, with_bodies, limit };
        Ok(self.store.items(&filter)?)
    }

    fn change_queue(
        &self,
        actor: &Sender,
        new_owner: Option<&Address>,
        make: impl FnOnce(Queue<'_>) -> Result<Change, QueueError>,
    ) -> Result<Changed, Error> {
        let changed = self.store.transaction(|| {
            // Under the write lock, so that no item can go to a seat that is just being removed.
            let new_owner = new_owner.map(|owner| self.existing_seat(owner)).transpose()?;
            let Change { item, is_repeat, notices } = make(self.queue(actor))?;
            crash_point("queue.changed");
            let told = self.tell(actor, &notices, None)?;
            crash_point("queue.posted");
            let warnings = new_owner.into_iter().filter_map(|seat| {
                let trouble = match agent_of(&seat.runtime) {
                    None => "is a terminal, so it was sent no message",
                    Some(_) if seat.is_dropped => "is no longer in its spec",
                    Some(_) => return None,
                };
                Some(format!("{} {trouble}", seat.address))
            });
            Ok::<_, Error>(Changed {
                item,
                duplicate: is_repeat,
                told,
                warnings: warnings.collect(),
            })
        })?;
        crash_point("queue.committed");
        Ok(changed)
    }

    /// Passes over terminals, and seats that are gone. A seat takes each `id` once.
    pub(super) fn tell(
        &self,
        from: &Sender,
        notices: &[Notice],
        id: Option<&str>,
    ) -> Result<Vec<Told>, Error> {
        let mut told = Vec::new();
        for Notice { to, text } in notices {
            if self.store.seat(to)?.is_some_and(|seat| agent_of(&seat.runtime).is_some()) {
                let posted = self.post(to, Letter { from, text, id, kind: MessageKind::Notice })?;
                told.push(Told { to: to.to_string(), message_id: posted.id });
            }
        }
        Ok(told)
    }
}
