//! `tui`.

use rig_api::{Failure, ShowRights};

use crate::context::{CommandResult, Context, Finish};

/// Open the dashboard: every seat live, with those that need you first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig tui    Press ? for the keys, and q to quit")]
pub(crate) struct Tui {}

impl Tui {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        if context.json {
            let hint = "`rig ps --nodes --json` lists the same seats.";
            return Err(Failure::new("usage", "the dashboard has no JSON form", hint));
        }
        if context.caller.is_seat() {
            // A seat that is gone is refused, and not shown a dashboard of that refusal.
            context.call(ShowRights)?;
        }
        context.home()?;
        rig_tui::run(context.client.clone(), &context.caller.env)?;
        Ok(Finish::Success)
    }
}
