//! Reads the journal, as it is and as it grows.

use std::ops::ControlFlow;
use std::time::Duration;

use rig_home::Home;
use rig_model::RigName;
use rig_store::{Event, Store, StoreError};

const AT_ONCE: u32 = 1000;
const POLL: Duration = Duration::from_millis(200);

/// A place in the journal.
pub struct Reader {
    rig: Option<RigName>,
    after: i64,
}

impl Reader {
    /// After the event of this number.
    pub fn after(rig: Option<RigName>, after: i64) -> Self {
        Self { rig, after }
    }

    /// Before the newest `count` events.
    pub fn from_newest(
        store: &Store,
        rig: Option<RigName>,
        count: u32,
    ) -> Result<Self, StoreError> {
        Ok(Self { after: store.before_newest_events(rig.as_ref(), count)?, rig })
    }

    /// The next events, or none at the end.
    fn read(&mut self, store: &Store) -> Result<Vec<Event>, StoreError> {
        // A database that was recovered from a backup counts on from an earlier number.
        self.after = self.after.min(store.before_newest_events(None, 0)?);
        let events = store.events(self.rig.as_ref(), self.after, AT_ONCE)?;
        self.after = events.last().map_or(self.after, |event| event.id);
        Ok(events)
    }

    pub fn read_to_end(&mut self, store: &Store) -> Result<Vec<Event>, StoreError> {
        let mut all = Vec::new();
        while let events @ [_, ..] = &self.read(store)?[..] {
            all.extend_from_slice(events);
        }
        Ok(all)
    }

    /// Hands over each event as it comes, until `take` has had enough.
    pub fn follow<T>(
        mut self,
        home: &Home,
        mut take: impl FnMut(&Event) -> ControlFlow<T>,
    ) -> Result<T, StoreError> {
        loop {
            // Closed again before `take`, which may block for as long as its reader likes.
            let events = self.read(&Store::open_or_empty(home)?)?;
            if let ControlFlow::Break(end) = events.iter().try_for_each(&mut take) {
                return Ok(end);
            }
            if events.is_empty() {
                std::thread::sleep(POLL);
            }
        }
    }
}
