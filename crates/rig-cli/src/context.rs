//! What every command is given. Nothing is opened until a command asks for it.

use std::process::ExitCode;

use rig_core::{Orchestrator, Scope};
use rig_home::Home;
use rig_model::{Env, RigName};
use rig_store::SeatRecord;

use crate::failure::Failure;
use crate::output::{self, Page, Show};

/// How a command ended, if it was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Done {
    Well,
    NeedsAPerson,
}

impl From<Done> for ExitCode {
    fn from(done: Done) -> Self {
        Self::from(u8::from(done == Done::NeedsAPerson))
    }
}

pub(crate) type Outcome = Result<Done, Failure>;

pub(crate) struct Context {
    pub json: bool,
    /// This process's variables, but for any that are not UTF-8.
    pub env: Env,
}

/// A seat as it is named on the command line.
#[derive(Debug, clap::Args)]
pub(crate) struct SeatArg {
    /// The seat: pod-member@rig, pod.member@rig, or pod.member
    #[arg(value_name = "SEAT")]
    pub seat: String,
    /// The rig that a bare pod.member belongs to
    #[arg(long, value_name = "NAME")]
    pub rig: Option<String>,
}

impl Context {
    pub(crate) fn new(json: bool) -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self { json, env: Env(variables.collect()) }
    }

    pub(crate) fn home(&self) -> Result<Home, Failure> {
        Ok(Home::locate(&self.env)?)
    }

    /// For commands about rigs that exist. It does not create `RIG_HOME`.
    pub(crate) fn rigs(&self) -> Result<Orchestrator, Failure> {
        Ok(Orchestrator::open_or_empty(self.home()?)?.called_by(self.own_seat())?)
    }

    /// As [`Context::rigs`], for a command that reads once and changes nothing.
    pub(crate) fn rigs_to_read(&self) -> Result<Orchestrator, Failure> {
        Ok(Orchestrator::open_to_read(self.home()?)?.called_by(self.own_seat())?)
    }

    /// As [`Context::rigs`], for a command that a person needs when the disk is full.
    pub(crate) fn rigs_on_reserve(&self) -> Result<Orchestrator, Failure> {
        Ok(Orchestrator::open_on_reserve(self.home()?)?.called_by(self.own_seat())?)
    }

    /// As [`Context::rigs`], for a command that creates `RIG_HOME` if there is none.
    pub(crate) fn rigs_or_create(&self) -> Result<Orchestrator, Failure> {
        // A seat has its home already, and one that is refused must leave no new one behind.
        if self.own_seat().is_some() {
            return self.rigs();
        }
        Ok(Orchestrator::open(self.home()?)?)
    }

    /// Refuses a seat unless it reaches every rig. For the operator it opens nothing, since some
    /// commands are there to mend a database that cannot be opened.
    pub(crate) fn check_reach_of_home(&self) -> Result<(), Failure> {
        if self.own_seat().is_some() {
            self.rigs_to_read()?.check_reach_of_home()?;
        }
        Ok(())
    }

    /// The seat that this command runs in, as its launch wrote it.
    pub(crate) fn own_seat(&self) -> Option<&str> {
        self.env.get("RIG_SEAT")
    }

    pub(crate) fn scope<'a>(&'a self, chosen: Option<&'a str>) -> Scope<'a> {
        Scope { chosen, own: self.env.get("RIG_NAME") }
    }

    pub(crate) fn seat(&self, named: &SeatArg) -> Result<(Orchestrator, SeatRecord), Failure> {
        self.seat_in(self.rigs()?, named)
    }

    pub(crate) fn seat_to_read(
        &self,
        named: &SeatArg,
    ) -> Result<(Orchestrator, SeatRecord), Failure> {
        self.seat_in(self.rigs_to_read()?, named)
    }

    fn seat_in(
        &self,
        rigs: Orchestrator,
        named: &SeatArg,
    ) -> Result<(Orchestrator, SeatRecord), Failure> {
        let seat = rigs.find_seat(&named.seat, self.scope(named.rig.as_deref()))?;
        Ok((rigs, seat))
    }

    /// Prints a command's one result.
    pub(crate) fn reply(&self, result: &impl Show) -> Outcome {
        if self.json {
            output::print_json(result)?;
        } else {
            let mut page = Page::default();
            result.show(&mut page);
            page.print()?;
        }
        Ok(if result.needs_a_person() { Done::NeedsAPerson } else { Done::Well })
    }
}

/// The rig that `--rig` names, if it was given.
pub(crate) fn chosen_rig(
    rigs: &Orchestrator,
    typed: Option<&str>,
) -> Result<Option<RigName>, Failure> {
    Ok(typed.map(|name| rigs.find_rig(Some(name))).transpose()?.map(|rig| rig.name))
}

/// Parses free text, which may start with `-`. A lone word like `--stdin` is a mistyped flag.
pub(crate) fn prose(text: &str) -> Result<String, &'static str> {
    let name = text.strip_prefix("--").unwrap_or_default();
    let is_flag_like = name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace);
    if is_flag_like && std::env::args_os().take_while(|word| word != "--").any(|word| word == text)
    {
        return Err(
            "it looks like a flag. To mean it as text, put `--` before a message, or join a value to its flag with `=`",
        );
    }
    Ok(text.to_owned())
}

/// Parses a flag's value in seconds, of at most a day.
pub(crate) fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds
        .map(std::time::Duration::from_secs_f64)
        .ok_or("give a number of seconds from 0 to 86400")
}
