//! The snapshot repository: all SQL.
