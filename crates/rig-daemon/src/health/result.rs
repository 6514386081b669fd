//! The result of one health check.

use rig_model::{Check, CheckResult};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    /// An open set of words.
    pub name: String,
    #[serde(flatten)]
    pub check: Check,
}

impl Health {
    pub(crate) fn new(name: &str, check: Check) -> Self {
        Self { name: name.to_owned(), check }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.check.result == CheckResult::Failed
    }
}
