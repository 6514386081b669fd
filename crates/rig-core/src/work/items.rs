//! A change to the queue and the messages that tell of it are one transaction.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rig_home::crash_point;
use rig_model::{Address, RigName};
use rig_queue::{Change, Move, NewItem, Notice, Queue};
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

/// The rig that owns an item, and the one that asked for it.
fn rigs_of(item: &Item) -> impl Iterator<Item = &RigName> {
    item.source.iter().chain([&item.owner]).map(|seat| &seat.rig)
}

impl Orchestrator {
    pub(super) fn queue<'a>(&'a self, actor: &'a Sender) -> Queue<'a> {
        Queue { store: &self.store, actor: seat_of(actor) }
    }

    pub fn create_item(&self, actor: &Sender, new: NewItem) -> Result<Changed, Error> {
        let redactor = self.callers_redactor()?;
        self.change_queue(actor, Some(&new.owner), |queue| Ok(queue.create(&new, redactor)?))
    }

    pub fn move_item(
        &self,
        actor: &Sender,
        id: &str,
        step: Move,
        note: Option<String>,
    ) -> Result<Changed, Error> {
        let redactor = self.callers_redactor()?;
        let new_owner = if let Move::Handoff { to } = &step { Some(to) } else { None };
        self.change_queue(actor, new_owner, |queue| {
            let owner = queue.item(id)?.owner;
            self.refuse_unless(self.reaches(&owner.rig), &format!("work item {id}"))?;
            let mut change = queue.apply(id, &step, note.as_deref(), redactor)?;
            if let Move::Close { .. } = step {
                self.keep_news_within_reach(&mut change)?;
            }
            Ok(change)
        })
    }

    /// A seat may say that it is blocked on any id, which gives it no right to hear of that item.
    fn keep_news_within_reach(&self, change: &mut Change) -> Result<(), Error> {
        for notice in std::mem::take(&mut change.notices) {
            let Some(seat) = self.store.seat(&notice.to)? else { continue };
            let others = self.other_rigs_of(&seat)?;
            if rigs_of(&change.item).any(|rig| *rig == notice.to.rig || others.contains(rig)) {
                change.notices.push(notice);
            }
        }
        Ok(())
    }

    pub fn show_item(&self, id: &str) -> Result<ShownItem, Error> {
        let mut item = self.queue(&Sender::Person).item(id)?;
        let is_within_reach = rigs_of(&item).any(|rig| self.reaches(rig));
        self.refuse_unless(is_within_reach, &format!("work item {id}"))?;
        let mut transitions = self.store.transitions(id)?;
        self.redact_unless_own(&mut item, &mut transitions)?;
        Ok(ShownItem { item, transitions })
    }

    /// What the operator writes is stored whole, and is meant for the item's owner alone.
    pub(super) fn redact_unless_own(
        &self,
        item: &mut Item,
        history: &mut [Transition],
    ) -> Result<(), Error> {
        if self.caller() == Some(&item.owner) {
            return Ok(());
        }
        let Item { body, summary, tags, progress, .. } = item;
        let of_history = history.iter_mut().flat_map(|it| [&mut it.note, &mut it.blocked_on]);
        let optional = of_history.chain([&mut progress.blocked_on, &mut progress.closure_target]);
        self.redact_for_caller([body, summary].into_iter().chain(tags).chain(optional.flatten()))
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
        let mut items = self.store.items(&filter)?;
        items.iter_mut().try_for_each(|item| self.redact_unless_own(item, &mut []))?;
        Ok(items)
    }

    /// Each seat's open items, without their bodies.
    pub fn open_items(&self, rig: &RigName) -> Result<BTreeMap<Address, Vec<Item>>, Error> {
        self.check_reach(rig)?;
        let mut by_owner = self.store.open_items(Some(rig))?;
        by_owner.values_mut().flatten().try_for_each(|it| self.redact_unless_own(it, &mut []))?;
        Ok(by_owner)
    }

    fn change_queue(
        &self,
        actor: &Sender,
        new_owner: Option<&Address>,
        make: impl FnOnce(Queue<'_>) -> Result<Change, Error>,
    ) -> Result<Changed, Error> {
        new_owner.iter().try_for_each(|owner| self.check_reach(&owner.rig))?;
        let changed = self.store.transaction(|| {
            // Under the write lock, so that no item can go to a seat that is just being removed.
            let new_owner = new_owner.map(|owner| self.existing_seat(owner)).transpose()?;
            let Change { mut item, is_repeat, notices } = make(self.queue(actor))?;
            self.redact_unless_own(&mut item, &mut [])?;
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
    pub(crate) fn tell(
        &self,
        from: &Sender,
        notices: &[Notice],
        id: Option<&str>,
    ) -> Result<Vec<Told>, Error> {
        let mut told = Vec::new();
        let redactor = LazyCell::new(|| self.redactor_or_shapes_only(None));
        for Notice { to, text, is_to_owner } in notices {
            if self.store.seat(to)?.is_some_and(|seat| agent_of(&seat.runtime).is_some()) {
                let text = &if *is_to_owner { text.into() } else { redactor.redact_mail(text) };
                let posted = self.post(to, Letter { from, text, id, kind: MessageKind::Notice })?;
                told.push(Told { to: to.to_string(), message_id: posted.id });
            }
        }
        Ok(told)
    }
}
