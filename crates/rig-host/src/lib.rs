//! tmux and processes. The only crate that knows either.

pub mod process;
mod screen;
mod tmux;

pub use process::{Signal, Waiter, Wake};
pub use screen::{Cursor, Line, Screen};
pub use tmux::{NewPane, Pane, PaneId, PaneRef, Tmux, TmuxError};
