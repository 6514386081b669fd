//! The ways in which a receipt or a packet breaks its schema.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Validation {
    /// Warnings alone leave a packet valid.
    pub valid: bool,
    pub errors: Vec<Violation>,
}

crate::words! {
    pub enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    /// A file's name, or keys joined by dots.
    pub field: String,
    /// What was found there; null if nothing was.
    pub value: Value,
    pub rule: String,
    pub severity: Severity,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field.escape_debug(), self.rule)
    }
}

impl Violation {
    pub fn error(field: &str, rule: impl ToString) -> Self {
        let (field, rule) = (field.to_owned(), rule.to_string());
        Self { field, value: Value::Null, rule, severity: Severity::Error }
    }
}
