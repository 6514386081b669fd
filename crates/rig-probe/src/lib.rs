//! The pane probe: looks at a launched pane, and turns what it sees into checks 2 to 5. It sends no
//! prompt and presses no key.

mod judge;
mod probe;
mod result;

pub use probe::{ProbeTarget, probe_agent, probe_pane_only, probe_terminal};
pub use result::{LiveCheck, ProbeResult};
