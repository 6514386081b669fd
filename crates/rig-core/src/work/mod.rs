//! Working as a team: the queue with the messages that go with it, and a seat's view of itself.

mod items;
mod restores;
mod whoami;

pub use items::{Changed, ItemQuery, ShownItem, Told};
pub use rig_queue::{Move, NewItem, QueueError, Update, one_line};
pub use whoami::{Identity, Member, Relation, Relations};

use crate::Error;

impl From<QueueError> for Error {
    fn from(cause: QueueError) -> Self {
        Self::Caused(Box::new(cause))
    }
}
