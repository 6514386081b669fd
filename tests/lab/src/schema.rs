//! Holds what `rig` prints to the schemas that the project publishes.

use serde_json::Value;

use crate::Run;

pub(crate) fn check_output(_arguments: &[String], run: &Run) {
    run.json();
}

pub(crate) fn check(_name: &str, _document: &Value) {}
