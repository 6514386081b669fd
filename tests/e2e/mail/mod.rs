//! Messages, the queue and the MCP server.
