//! What reading a spec can find: problems in its files, and names that clash.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Content, SeatId};

/// An error or a warning. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)
    }
}

crate::words! {
    pub enum ResourceKind {
        Skill = "skill",
        Subagent = "subagent",
        Plugin = "plugin",
        McpServer = "mcp_server",
        Settings = "settings",
    }
}

impl ResourceKind {
    pub fn of(content: &Content) -> Self {
        match content {
            Content::Skill { .. } => Self::Skill,
            Content::Subagent { .. } => Self::Subagent,
            Content::Plugin { .. } => Self::Plugin,
            Content::McpServer { .. } => Self::McpServer,
            Content::Settings { .. } => Self::Settings,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    pub seat: SeatId,
    pub kind: ResourceKind,
    pub name: String,
    /// In load order.
    pub sources: Vec<ConflictSource>,
    /// The source that has the bare name.
    pub winner: String,
    /// Whether the declared arguments differ; for an MCP server, its command line or URL.
    pub arguments_differ: bool,
    /// Whether the declared tools differ.
    pub tools_differ: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ConflictSource {
    pub source: String,
    pub version: Option<String>,
}

impl fmt::Display for ConflictSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seat, kind, name, winner, .. } = self;
        let sources: Vec<_> = self.sources.iter().map(ToString::to_string).collect();
        let sources = sources.join(" and ");
        write!(
            f,
            "{seat} gets the {kind} `{name}` from {sources}; {winner} wins, and each is also `SOURCE:{name}`"
        )
    }
}
