//! Wall-clock time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A moment by the wall clock, in milliseconds since 1970, as the runtimes stamp their records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnixMillis(pub i64);

impl UnixMillis {
    pub fn now() -> Self {
        Timestamp::now().into()
    }
}

impl From<Timestamp> for UnixMillis {
    fn from(time: Timestamp) -> Self {
        Self(time.as_millisecond())
    }
}
