//! The MCP server that every agent seat is given.
