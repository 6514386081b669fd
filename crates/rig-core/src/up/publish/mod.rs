//! The last step: receipts and packets go to disk, then the outcomes on record, and then the
//! report to the caller. `record` runs it.

mod receipts;
mod record;
mod report;

pub(super) use record::publish;
pub(super) use report::{repeat_last_result, warnings};
