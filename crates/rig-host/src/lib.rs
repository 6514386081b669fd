//! tmux and processes. The only crate that knows either.

mod screen;

pub use screen::{Line, Screen};
