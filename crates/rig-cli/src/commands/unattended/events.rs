//! `events`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use jiff::tz::TimeZone;
use rig_daemon::events::Reader;
use rig_model::printable;
use rig_store::Event;

use crate::context::{Context, Done, Outcome, chosen_rig};
use crate::failure::Failure;
use crate::output::{Cell, Page, Show, Table, Tone, written};

/// Show what has happened to rigs and seats, oldest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig events\n  rig events --follow --json --last 0")]
pub(crate) struct Events {
    /// Keep printing events as they come; with --json, one line each
    #[arg(short, long)]
    follow: bool,
    /// Only this rig's events [default: in a seat, its own]
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Start with the newest N events
    #[arg(long, value_name = "N", default_value_t = 100)]
    last: u32,
    /// Start after the event that has this id
    #[arg(long, value_name = "ID", conflicts_with = "last")]
    after: Option<u32>,
}

impl Events {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let rig = chosen_rig(&rigs, self.rig.as_deref())?;
        let rig = rig.or_else(|| Some(rigs.caller()?.rig.clone()));
        let mut reader = match self.after {
            Some(id) => Reader::after(rig, id.into()),
            None => Reader::from_newest(&rigs.store, rig, self.last)?,
        };
        if !self.follow {
            let mut events = reader.read_to_end(&rigs.store)?;
            rigs.callers_redactor()?.redact_each(events.iter_mut().map(|it| &mut it.detail));
            return context.reply(&events);
        }
        drop(rigs);
        reader.follow(&context.home()?, |event| match for_caller(context, event) {
            Ok(event) => match print_line(&event, context.json) {
                Ok(()) => ControlFlow::Continue(()),
                failed => ControlFlow::Break(written(failed).map(|()| Done::Well)),
            },
            Err(refusal) => ControlFlow::Break(Err(refusal)),
        })?
    }
}

/// Checks a calling seat's reach for each event, since it can be taken back or the seat removed.
fn for_caller(context: &Context, event: &Event) -> Result<Event, Failure> {
    let mut event = event.clone();
    if context.own_seat().is_some() {
        let rigs = context.rigs()?;
        chosen_rig(&rigs, event.rig_name.as_ref().map(|rig| rig.as_str()))?;
        rigs.callers_redactor()?.redact_each([&mut event.detail]);
    }
    Ok(event)
}

fn print_line(event: &Event, as_json: bool) -> io::Result<()> {
    let line = if as_json { serde_json::to_string(event)? } else { columns(event).join("  ") };
    writeln!(io::stdout(), "{}", if as_json { line.as_str().into() } else { printable(&line) })
}

fn columns(event: &Event) -> [String; 4] {
    let time = event.at.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string();
    let reason = event.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let subject = event.subject().unwrap_or_else(|| "-".to_owned());
    [time, subject, format!("{}{reason}", event.kind), event.detail.replace('\n', " ")]
}

impl Show for Vec<Event> {
    fn show(&self, page: &mut Page) {
        if self.is_empty() {
            return page.line("No events.");
        }
        let mut table = Table::new(["TIME", "ABOUT", "EVENT", "DETAIL"]);
        for [time, subject, kind, detail] in self.iter().map(columns) {
            table.row([Cell::toned(time, Tone::Quiet), subject.into(), kind.into(), detail.into()]);
        }
        page.table(table);
    }
}
