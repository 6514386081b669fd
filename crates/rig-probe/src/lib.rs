//! The pane probe: looks at a launched pane, and turns what it sees into checks 2 to 5. It sends no
//! prompt and presses no key.

mod judge;
mod probe;
mod renamed;
mod result;

pub use probe::{ProbeTarget, probe_agent, probe_pane_only, probe_terminal};
#[allow(deprecated)]
pub use renamed::*;
pub use result::{LiveCheck, ProbeResult};
