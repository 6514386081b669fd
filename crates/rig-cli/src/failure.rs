//! Reports a refusal to a person or a script.

use std::process::ExitCode;

use rig_api::{Failure, Refusal};
use rig_model::ErrorCode;

use crate::output;

pub(crate) const REFUSED: u8 = 2;
const IN_A_SANDBOX: &str =
    "From an agent's sandbox, use the tools of the `rig` MCP server instead.";

pub(crate) fn report_failure(mut failure: Failure, as_json: bool) -> ExitCode {
    if failure.code == ErrorCode::DatabaseUnwritable.as_str()
        && std::env::var_os("RIG_SEAT").is_some()
    {
        failure.hint = format!("{IN_A_SANDBOX} {}", failure.hint);
    }
    if !as_json || output::print_json(&Refusal { error: failure.clone() }).is_err() {
        output::print_error(&failure.message, &failure.hint);
    }
    ExitCode::from(REFUSED)
}
