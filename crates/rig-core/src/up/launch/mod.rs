//! Opens the panes, and probes each launch until it has an outcome. `schedule` runs this step for
//! all seats, and `watch` follows one.

mod logins;
mod order;
mod recheck;
mod schedule;
mod watch;

pub(super) use schedule::launch_and_watch;
