//! Secrets: who is given one, and where none may appear.

mod redaction;
mod store;
