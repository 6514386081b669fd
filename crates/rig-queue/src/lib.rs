//! Work items with one owner and a history. It sends nothing: each change says who is to be told,
//! and its caller posts that in the same transaction.

mod error;
mod limits;
mod moves;
mod notices;
mod queue;

pub use error::QueueError;
pub use moves::Move;
pub use notices::{Notice, forgot, one_line};
pub use queue::{Change, NewItem, Queue};
pub use rig_model::queue::Update;
