//! `up`, `start`, `restore` and `adopt`: each makes seats run, and gives the same report.

use std::path::PathBuf;
use std::time::Duration;

use rig_core::{DEFAULT_TIMEOUT, Folder, Intent, OnProgress, Plan, Report, Target, UpRequest};
use rig_model::{Env, RigName, SnapshotId, Status, Token, counted};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Context, Outcome, SeatArg, seconds};
use crate::failure::Failure;
use crate::output::{Cell, LiveProgress, Page, Show, Table, Tone, Toned};

/// Make a rig run: launch it, restore it, or heal only its dead seats. Safe to repeat
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig up                       Launch or restore the team of ./rig.yaml
  rig up shop --plan           Show what would happen
  rig up --restart dev.impl    Apply a changed spec, or a new runtime version, to one seat
  rig up --fresh dev.qa        Give a seat a new conversation")]
pub(crate) struct Up {
    /// A spec, or the name of a rig [default: ./rig.yaml]
    #[arg(value_name = "SPEC|NAME")]
    target: Option<String>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    plan: bool,
    /// Use this name in place of the spec's; remembered
    #[arg(long)]
    name: Option<RigName>,
    /// Run every seat in this folder; remembered
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Forget --cwd, and run each seat in the folder that the spec gives it
    #[arg(long, conflicts_with = "cwd")]
    no_cwd: bool,
    /// Set a variable in every seat; remembered, encrypted
    #[arg(long, value_name = "K=V", value_parser = variable)]
    env: Vec<(String, String)>,
    /// Forget a remembered variable. Your shell gives it again next time, if it has it
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
    /// Say yes to each runtime's folder-trust question; remembered
    #[arg(long)]
    trust: bool,
    /// Stop these running seats, and launch them again on their own conversations
    #[arg(long, value_name = "SEAT", num_args = 1..)]
    restart: Vec<String>,
    #[command(flatten)]
    choices: Choices,
}

#[derive(Debug, clap::Args)]
struct Choices {
    /// Start these seats on new conversations
    #[arg(long, value_name = "SEAT", num_args = 1..)]
    fresh: Vec<String>,
    /// Resume these seats with what survives of their history
    #[arg(long, value_name = "SEAT", num_args = 1..)]
    accept_loss: Vec<String>,
    /// Take these seats' transcripts as your own edits, and do not repair them
    #[arg(long, value_name = "SEAT", num_args = 1..)]
    as_is: Vec<String>,
    /// Resume this conversation in this seat
    #[arg(long, value_name = "SEAT=TOKEN", value_parser = seat_and_token)]
    resume: Vec<(String, Token)>,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(Debug, clap::Args)]
struct Timeout {
    /// How long each seat has to prove itself [default: 60]
    #[arg(long, value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Timeout {
    fn request(&self, target: Target, context: &Context) -> UpRequest {
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT);
        UpRequest { timeout, ..UpRequest::new(target, Some(context.env.clone())) }
    }
}

impl Choices {
    fn request(self, target: Target, context: &Context) -> UpRequest {
        let Self { fresh, accept_loss, as_is, resume, timeout } = self;
        UpRequest { fresh, accept_loss, as_is, resume, ..timeout.request(target, context) }
    }
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    if name.is_empty()
        || name.starts_with(|c: char| c.is_ascii_digit())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err(
            "a variable's name has letters, digits and `_`, and does not start with a digit",
        );
    }
    if ["RIG_HOME", "RIG_NAME", "RIG_SEAT"].contains(&name) {
        return Err("rig sets that variable itself");
    }
    Ok((name.to_owned(), value.to_owned()))
}

fn seat_and_token(text: &str) -> Result<(String, Token), String> {
    let (seat, token) = text.split_once('=').ok_or("write it as SEAT=TOKEN")?;
    Ok((seat.to_owned(), token.parse().map_err(|error: rig_model::NameError| error.to_string())?))
}

fn with_progress<T>(context: &Context, work: impl FnOnce(OnProgress<'_>) -> T) -> T {
    let display = LiveProgress::new(!context.json);
    work(&|seat, progress| display.update(seat, progress))
}

impl Up {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let unusable = |error| {
            Failure::new(
                "invalid_argument",
                format!("--cwd is not usable: {error}"),
                "Name a folder that exists.",
            )
        };
        let cwd = match self.cwd {
            Some(folder) => Folder::Given(folder.canonicalize().map_err(unusable)?),
            None if self.no_cwd => Folder::AsInSpec,
            None => Folder::AsBefore,
        };
        let target = Target::Typed { spec_or_name: self.target, name: self.name, cwd };
        let overrides = Env(self.env.into_iter().collect());
        let request = UpRequest {
            overrides,
            unset: self.unset,
            trust: self.trust,
            restart: self.restart,
            ..self.choices.request(target, context)
        };
        if self.plan {
            return context.reply(&context.rigs()?.plan(&request)?);
        }
        if !context.home()?.database().exists() {
            // So that a request which is refused leaves no trace.
            context.rigs()?.plan(&request)?;
        }
        let rigs = context.rigs_or_create()?;
        context.reply(&with_progress(context, |progress| rigs.up(&request, progress))?)
    }
}

/// Restore a stopped rig to the roster and occupants of a snapshot. No conversation is rewound
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig snapshot list shop\n  rig restore 12")]
pub(crate) struct Restore {
    /// The snapshot's number
    snapshot: SnapshotId,
    #[command(flatten)]
    choices: Choices,
}

impl Restore {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let (rigs, request) =
            (context.rigs()?, self.choices.request(Target::Snapshot(self.snapshot), context));
        context.reply(&with_progress(context, |progress| rigs.up(&request, progress))?)
    }
}

/// Make an existing conversation a seat's occupant, proven like any resume
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig discover\n  rig adopt dev.impl 0b0e6a1c-52c8-4b0e-9d43-7c1f5a0e2f11"
)]
pub(crate) struct Adopt {
    #[command(flatten)]
    seat: SeatArg,
    /// The conversation, as `rig discover` lists it
    token: Token,
}

impl Adopt {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let (rigs, seat) = context.seat(&self.seat)?;
        context.reply(&with_progress(context, |progress| {
            rigs.adopt(&seat.address, &self.token, context.env.clone(), progress)
        })?)
    }
}

/// Restore every rig that was running and was not stopped on purpose
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig start    After a reboot")]
pub(crate) struct Start {
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Started {
    rigs: Vec<Report>,
    /// The rigs whose restore was refused. One does not hold back the others.
    refused: Vec<RefusedRig>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RefusedRig {
    rig_name: RigName,
    error: Failure,
}

impl Start {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let mut started = Started { rigs: Vec::new(), refused: Vec::new() };
        for rig_name in rigs.rigs_to_start()? {
            let request = self.timeout.request(Target::Stored(rig_name.clone()), context);
            match with_progress(context, |progress| rigs.up(&request, progress)) {
                Ok(report) => started.rigs.push(report),
                Err(error) => started.refused.push(RefusedRig { rig_name, error: error.into() }),
            }
        }
        match started.refused.first() {
            Some(refused) if started.rigs.is_empty() => Err(refused.error.clone()),
            _ => context.reply(&started),
        }
    }
}

impl Show for Started {
    fn show(&self, page: &mut Page) {
        if self.rigs.is_empty() {
            page.line("No rig was left running, so there is nothing to restore.");
        }
        for report in &self.rigs {
            page.gap();
            report.show(page);
        }
        for RefusedRig { rig_name, error } in &self.refused {
            page.gap();
            page.cells([
                format!("{rig_name}: ").into(),
                Cell::toned("not restored", Tone::Bad),
                format!(": {}. {}", error.message, error.hint).into(),
            ]);
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.refused.is_empty() || self.rigs.iter().any(Report::needs_a_person)
    }
}

/// News that several seats have, such as a new commit in their repository, is shown once.
fn shared_changes(report: &Report) -> Vec<&String> {
    let mut changes: Vec<_> = report.nodes.iter().flat_map(|node| &node.changes).collect();
    changes.sort();
    changes.chunk_by(PartialEq::eq).filter_map(|same| same.get(1).copied()).collect()
}

impl Show for Report {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let shared = shared_changes(self);
        let mut table = Table::new(["SEAT", "RUNTIME", "OUTCOME", "DETAIL"]);
        for node in &self.nodes {
            let reason = node
                .reason
                .as_ref()
                .filter(|_| node.status != Status::Fresh)
                .map(|reason| format!("{reason}: "));
            let kept = (node.action == rig_receipt::Action::Kept).then_some(" (already running)");
            let mut detail = format!(
                "{}{}{}",
                reason.unwrap_or_default(),
                node.detail,
                kept.unwrap_or_default()
            );
            detail.extend(
                node.changes
                    .iter()
                    .filter(|it| !shared.contains(it))
                    .map(|change| format!("\n! {change}")),
            );
            table.row([
                Cell::plain(&node.logical_id),
                Cell::plain(&node.runtime),
                Cell::word(node.status),
                detail.into(),
            ]);
            node.choices.iter().for_each(|choice| page.next(&choice.command, &choice.effect));
        }
        page.table(table);
        for change in shared {
            let seats = self.nodes.iter().filter(|node| node.changes.contains(change)).count();
            page.cells([
                Cell::toned(format!("! {}: ", counted(seats, "seat")), Tone::Warning),
                Cell::plain(change),
            ]);
        }
        page.gap();
        let waiting = self.nodes.iter().filter(|node| node.status.needs_a_person()).count();
        let result =
            self.rig_result.map_or_else(|| Cell::toned("launched", Tone::Notable), Cell::word);
        let attention =
            if waiting == 0 { String::new() } else { format!(", {waiting} waiting for you") };
        page.cells([
            Cell::toned(&self.rig_name, Tone::Strong),
            ": ".into(),
            result,
            format!(" ({}{attention})", counted(self.nodes.len(), "seat")).into(),
        ]);
        if waiting == 0 {
            page.next(format!("rig attach {}", self.rig_name), "look in");
        }
    }

    fn needs_a_person(&self) -> bool {
        Self::needs_a_person(self)
    }
}

impl Toned for Intent {
    fn tone(&self) -> Tone {
        match self {
            Self::Keep => Tone::Quiet,
            Self::Resume => Tone::Good,
            Self::Fresh => Tone::Notable,
            Self::Ask | Self::Leave => Tone::Warning,
            Self::Fail => Tone::Bad,
        }
    }
}

impl Show for Plan {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let mut table = Table::new(["SEAT", "RUNTIME", "SPEC", "PLAN", "DETAIL"]);
        for node in &self.nodes {
            let change = Cell::maybe(node.change.map(Cell::plain));
            table.row([
                Cell::plain(&node.logical_id),
                Cell::plain(&node.runtime),
                change,
                Cell::word(node.intent),
                Cell::plain(&node.detail),
            ]);
        }
        page.table(table);
        page.gap();
        page.line("Nothing was changed. Run the same command without --plan to do it.");
    }
}
