//! What a seat is given, gathered layer by layer.

use rig_model::{Guidance, Resource, StartupStep};

#[derive(Default)]
pub(super) struct SeatContent {
    pub guidance: Vec<Guidance>,
    pub resources: Vec<Resource>,
    /// This and the next two are sent to the seat, in this order.
    pub typed_files: Vec<StartupStep>,
    pub after_files: Vec<StartupStep>,
    pub after_ready: Vec<StartupStep>,
}
