//! `events`.

use std::io;
use std::io::Write;
use std::time::Duration;

use jiff::tz::TimeZone;
use rig_api::{EventsStart, ListEvents};
use rig_model::{Event, printable};

use crate::context::{CommandResult, Context, Finish};
use crate::output::{Cell, Page, Show, Table, Tone, check_write};

const POLL: Duration = Duration::from_millis(200);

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
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let start = self.after.map_or(EventsStart::Newest(self.last), EventsStart::After);
        let mut page = context.call(ListEvents { rig: self.rig, start })?;
        if !self.follow {
            return context.reply(&page.events);
        }
        loop {
            let printed = page.events.iter().try_for_each(|event| print_line(event, context.json));
            if printed.is_err() {
                return check_write(printed).map(|()| Finish::Success);
            }
            if page.events.is_empty() {
                std::thread::sleep(POLL);
            }
            page = context.call(page.more)?;
        }
    }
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
