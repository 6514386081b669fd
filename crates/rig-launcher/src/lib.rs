//! What runs in a pane: it starts and records one seat, and delivers its mail.

pub use rig_seat::{run_launcher, take_hook};
