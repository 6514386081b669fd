//! Why a call was refused before it became a request, or the server could not run.

use std::io;
use std::path::PathBuf;

use rig_model::Explain;

#[derive(Debug, thiserror::Error)]
pub(crate) enum McpError {
    #[error("there is no tool {0:?}")]
    UnknownTool(String),
    #[error("the arguments of {tool} are not usable: {source}")]
    Arguments { tool: &'static str, source: serde_json::Error },
    #[error("cannot write the result as JSON: {0}")]
    Unwritable(serde_json::Error),
    #[error("{} gave no answer: {source}", program.display())]
    NoAnswer { program: PathBuf, source: io::Error },
    #[error("the MCP session failed: {0}")]
    Session(Box<dyn std::error::Error + Send + Sync>),
}

impl Explain for McpError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnknownTool(_) => "tool_not_found",
            Self::Arguments { .. } => "invalid_argument",
            Self::Unwritable(_) => "output_failed",
            Self::NoAnswer { .. } => "tool_failed",
            Self::Session(_) => "mcp_session_failed",
        }
    }

    fn hint(&self) -> String {
        let hint = match self {
            Self::UnknownTool(_) => "Use one of the tools that the server lists.",
            Self::Arguments { .. } => "Call it again as its input schema says.",
            Self::Unwritable(_) => "Use paths that are UTF-8.",
            Self::NoAnswer { .. } => {
                "The call may have taken effect. Look before you repeat it, or repeat it with the same id."
            }
            Self::Session(_) => {
                "`rig mcp serve` is for an MCP client to start. Every agent seat has it already."
            }
        };
        hint.to_owned()
    }
}
