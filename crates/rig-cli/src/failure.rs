//! A refusal as a person or a script sees it: a code, the cause and the next step.

use std::process::ExitCode;

use rig_model::Explain;
use schemars::JsonSchema;
use serde::Serialize;

use crate::output;

pub(crate) const REFUSED: u8 = 2;
const IN_A_SANDBOX: &str =
    "From an agent's sandbox, use the tools of the `rig` MCP server instead.";

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Failure {
    /// An open set of words.
    pub code: &'static str,
    pub message: String,
    pub hint: String,
}

/// What `--json` prints with exit status 2.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Refusal {
    error: Failure,
}

impl<E: Explain> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

impl Failure {
    pub(crate) fn new(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { code, message: message.into(), hint: hint.into() }
    }

    pub(crate) fn report(mut self, as_json: bool) -> ExitCode {
        if self.code == "database_unwritable" && std::env::var_os("RIG_SEAT").is_some() {
            self.hint = format!("{IN_A_SANDBOX} {}", self.hint);
        }
        if !as_json || output::print_json(&Refusal { error: self.clone() }).is_err() {
            output::complain(&self.message, &self.hint);
        }
        ExitCode::from(REFUSED)
    }
}
