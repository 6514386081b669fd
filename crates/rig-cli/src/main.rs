//! The `rig` binary: arguments in, tables or JSON out. It makes no decisions.

mod args;
mod commands;
mod completion;
mod context;
mod failure;
mod manual;
mod output;
mod pane;
#[cfg(test)]
mod schemas;
#[cfg(debug_assertions)]
mod through_json;
mod usage;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::commands::Cli;
use crate::context::Context;
use crate::failure::report_failure;

fn main() -> ExitCode {
    if let Some(code) = pane::run_if_called().or_else(completion::run_if_called) {
        return code;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return usage::report(error),
    };
    start_tracing(cli.verbose);
    let context = Context::new(cli.json);
    cli.command
        .run(&context)
        .map_or_else(|failure| report_failure(failure, cli.json), ExitCode::from)
}

fn start_tracing(verbosity: u8) {
    let filter = match (std::env::var("RIG_LOG").ok().filter(|it| !it.is_empty()), verbosity) {
        (None, 0) => return,
        (None, 1) => Targets::new().with_default(LevelFilter::DEBUG),
        (None, _) => Targets::new().with_default(LevelFilter::TRACE),
        (Some(wanted), _) => wanted.parse().unwrap_or_else(|error| {
            output::warn(&format!("RIG_LOG is not understood ({error}); try `debug`"));
            Targets::new()
        }),
    };
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(|| output::TraceWriter))
        .with(filter)
        .init();
}
