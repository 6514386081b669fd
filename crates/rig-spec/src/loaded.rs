//! What a valid spec gives.

use rig_model::Team;
use rig_model::spec::{Conflict, Problem};

#[derive(Debug)]
pub struct Loaded {
    pub team: Team,
    /// Includes one for each conflict.
    pub warnings: Vec<Problem>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug)]
pub enum Validated {
    Rig(Loaded),
    Agent { name: String, warnings: Vec<Problem> },
}
