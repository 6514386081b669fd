//! `mcp`.

use crate::context::{CommandResult, Context, Finish};
use crate::output;

/// The tools by which agents reach their team
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig mcp serve")]
pub(crate) enum Command {
    /// Serve MCP on stdin and stdout. Every agent seat is given this at launch
    #[command(after_help = "\
Examples:
  rig mcp serve    As a stdio server of an agent of your own, to reach the team from it")]
    Serve,
    /// Answer one call for the server, with its arguments as JSON on stdin
    #[command(hide = true)]
    Call { tool: String },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Serve => rig_mcp::serve(context.client.clone(), context.home()?.program())?,
            Self::Call { tool } => output::print_json(&rig_mcp::call(
                &context.client,
                &tool,
                std::io::stdin().lock(),
            )?)?,
        }
        Ok(Finish::Success)
    }
}
