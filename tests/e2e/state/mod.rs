//! What `rig` stores, and `rig state`.

mod recovery;
mod retention;
mod vault;

use rig_lab::Lab;
use serde_json::{Value, json};

use crate::support::column;

/// The codes of the findings of `rig state COMMAND`.
fn findings(lab: &Lab, command: &str) -> Value {
    let run = lab.json(&["state", command]);
    let codes = column(&run.json()["findings"], "code");
    run.exits(i32::from(codes != json!([])));
    codes
}
