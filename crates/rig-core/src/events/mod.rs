//! Reads the journal.

use rig_api::{EventPage, EventsStart, ListEvents, MoreEvents};
use rig_model::{Event, RigName};
use rig_store::{Store, StoreError};

use crate::error::{Error, Result};
use crate::redaction::callers_redactor;
use crate::session::Session;

const EVENTS_PER_QUERY: u32 = 1000;

pub(crate) fn list_events(session: &Session, request: ListEvents) -> Result<EventPage, Error> {
    let own = session.caller().map(|caller| caller.rig.clone());
    let rig = session.chosen_rig(request.rig.as_deref())?.or(own);
    let after = match request.start {
        EventsStart::After(id) => id.into(),
        EventsStart::Newest(count) => session.store.before_newest_events(rig.as_ref(), count)?,
    };
    more_events(session, MoreEvents { rig, after })
}

pub(crate) fn more_events(session: &Session, mut request: MoreEvents) -> Result<EventPage, Error> {
    // Asked for each page, since a seat's reach can be taken back while it follows the journal.
    match &request.rig {
        Some(rig) => session.check_reach(rig)?,
        None => session.check_reach_of_home()?,
    }
    let mut events = read_events(&session.store, request.rig.as_ref(), &mut request.after)?;
    if !events.is_empty() {
        callers_redactor(session)?.redact_each(events.iter_mut().map(|event| &mut event.detail));
    }
    Ok(EventPage { events, more: request })
}

/// Every event after the one numbered `after`, which is then that of the last.
pub fn read_events(
    store: &Store,
    rig: Option<&RigName>,
    after: &mut i64,
) -> Result<Vec<Event>, StoreError> {
    // A database that was recovered from a backup counts on from an earlier number.
    *after = store.before_newest_events(None, 0)?.min(*after);
    let mut events = Vec::new();
    loop {
        let page = store.events(rig, *after, EVENTS_PER_QUERY)?;
        let Some(last) = page.last() else { return Ok(events) };
        *after = last.id;
        events.extend(page);
    }
}
