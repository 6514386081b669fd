//! What every command is given.

use std::process::ExitCode;

use rig_api::{Call, Caller, Client, Failure, Monitor};
use rig_home::Home;
use rig_model::{Address, Env};

use crate::output;
use crate::output::{LiveProgress, Page, Show};

/// How a command ended, if it was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish {
    Success,
    NeedsAPerson,
}

impl From<Finish> for ExitCode {
    fn from(finish: Finish) -> Self {
        Self::from(u8::from(finish == Finish::NeedsAPerson))
    }
}

pub(crate) type CommandResult = Result<Finish, Failure>;

pub(crate) struct Context {
    pub json: bool,
    pub caller: Caller,
    pub client: Client,
}

impl Context {
    pub(crate) fn new(json: bool) -> Self {
        // Variables that are not UTF-8 are left out.
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let caller = Caller::from_env(Env(variables.collect()));
        let core = rig_core::Core::new(&caller.env);
        #[cfg(debug_assertions)]
        let core = crate::through_json::ThroughJson(core);
        Self { json, client: Client::new(core, caller.clone()), caller }
    }

    pub(crate) fn home(&self) -> Result<Home, Failure> {
        Ok(Home::locate(&self.caller.env)?)
    }

    pub(crate) fn call<C: Call>(&self, request: C) -> Result<C::Output, Failure> {
        self.client.call(request)
    }

    /// On a terminal, shows a live line for each seat meanwhile.
    pub(crate) fn call_with_progress<C: Call>(&self, request: C) -> Result<C::Output, Failure> {
        let display = LiveProgress::new(!self.json);
        let on_progress = &|seat: &Address, progress| display.update(seat, progress);
        self.client.call_with(request, Monitor { on_progress, ..Monitor::default() })
    }

    /// Prints a command's one result.
    pub(crate) fn reply(&self, result: &impl Show) -> CommandResult {
        if self.json {
            output::print_json(result)?;
        } else {
            let mut page = Page::new(&self.client);
            result.show(&mut page);
            page.print()?;
        }
        Ok(if result.needs_a_person() { Finish::NeedsAPerson } else { Finish::Success })
    }
}
