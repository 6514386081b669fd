//! A seat's state now, as opposed to the outcome of its last restore.

crate::words! {
    pub enum SeatState {
        Starting = "starting",
        Idle = "idle",
        Busy = "busy",
        NeedsInput = "needs_input",
        Exited = "exited",
        Stopped = "stopped",
        Unknown = "unknown",
    }
}

impl SeatState {
    pub fn is_running(self) -> bool {
        matches!(self, Self::Starting | Self::Idle | Self::Busy | Self::NeedsInput)
    }
}
