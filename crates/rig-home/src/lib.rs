//! The layout of RIG_HOME, durable file operations and sealing.
