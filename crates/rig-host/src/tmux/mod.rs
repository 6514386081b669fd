//! The tmux server of one `RIG_HOME`, with one session for each seat.

mod attach;
mod capacity;
mod capture;
mod client;
mod error;
mod input;
mod open;
mod pane;
mod server;
mod settings;
mod socket;

pub use error::TmuxError;
pub use open::NewPane;
pub use pane::{Pane, PaneId, PaneRef};
pub use server::Tmux;
