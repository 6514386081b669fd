//! Former names, kept until their callers have moved.

use rig_model::Address;
pub use rig_model::queue::Update;
use rig_store::queue::ItemRecord;

use crate::{ItemChange, Notice, Queue, QueueError};

#[deprecated(note = "ItemOperation")]
pub type Move = crate::ItemOperation;
#[deprecated(note = "ItemChange")]
pub type Change = ItemChange;

#[deprecated(note = "headline")]
pub fn one_line(item: &ItemRecord) -> String {
    crate::headline(item)
}

#[deprecated(note = "fresh_start_notice")]
pub fn forgot(seat: &Address, items: &[ItemRecord], delegator: &Address) -> Notice {
    crate::fresh_start_notice(seat, items, delegator)
}

impl Queue<'_> {
    #[deprecated(note = "block_items_of_removed_seat")]
    pub fn orphan(&self, owner: &Address) -> Result<Vec<ItemChange>, QueueError> {
        self.block_items_of_removed_seat(owner)
    }
}
