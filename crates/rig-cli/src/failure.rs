//! A refusal as a person or a script sees it: a code, the cause and the next step.

use std::process::ExitCode;

use rig_model::Explain;
use schemars::JsonSchema;
use serde::Serialize;

use crate::output;

const REFUSED: u8 = 2;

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

    pub(crate) fn report(self, as_json: bool) -> ExitCode {
        if !as_json || output::print_json(&Refusal { error: self.clone() }).is_err() {
            output::complain(&self.message, &self.hint);
        }
        ExitCode::from(REFUSED)
    }
}

/// Prints help, the version, or what is wrong with the arguments.
pub(crate) fn report_usage(error: &clap::Error) -> ExitCode {
    let wants_json =
        std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if error.use_stderr() && wants_json {
        let text = error.to_string();
        let (cause, rest) =
            text.trim_start_matches("error: ").split_once("\n\n").unwrap_or((&text, ""));
        return Failure::new("usage", cause, rest.split_whitespace().collect::<Vec<_>>().join(" "))
            .report(true);
    }
    // A reader that has closed the pipe wants no more.
    let _ = error.print();
    if error.use_stderr() { ExitCode::from(REFUSED) } else { ExitCode::SUCCESS }
}
