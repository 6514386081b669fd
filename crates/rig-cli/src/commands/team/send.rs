//! `send` and `broadcast`.

use std::path::PathBuf;
use std::time::Duration;

use rig_core::mail::{self, Letter, MailError, MessageKind, Sent, read_text};

use super::suggest;
use crate::context::{Context, Outcome, SeatArg, prose, seconds};
use crate::output::{Cell, Page, Show, Table, Tone};

const STDIN: &str = "-";

#[derive(Debug, clap::Args)]
struct Message {
    /// The message, or `-` to read it from standard input
    #[arg(value_name = "TEXT", allow_hyphen_values = true, value_parser = prose, required_unless_present = "file")]
    text: Option<String>,
    /// Read the message from a file
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// Name the message. A seat takes each id once, so the command is then safe to repeat
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    /// Wait this long for it to be delivered [default: 5, or 0 if it needs a person]
    #[arg(long, value_name = "S", value_parser = seconds)]
    wait: Option<Duration>,
}

impl Message {
    fn text(&self) -> Result<String, MailError> {
        match (&self.text, &self.file) {
            (Some(text), _) if text != STDIN => Ok(text.clone()),
            (_, Some(path)) if path.as_os_str() != STDIN => {
                let origin = path.display().to_string();
                match std::fs::File::open(path) {
                    Ok(file) => read_text(file, &origin),
                    Err(source) => Err(MailError::Unreadable { origin, source }),
                }
            }
            _ => read_text(std::io::stdin().lock(), "standard input"),
        }
    }
}

/// Send a message to a seat, and learn whether it arrived
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig send dev.qa 'Please test the branch fix-login'
  git diff | rig send dev.qa - --id review-7 --wait 120
  rig send dev.web --raw 'npm test'")]
pub(crate) struct Send {
    #[command(flatten)]
    seat: SeatArg,
    #[command(flatten)]
    message: Message,
    /// Type the text into a terminal seat, and press Enter
    #[arg(long)]
    raw: bool,
}

impl Send {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let (rigs, seat) = context.seat(&self.seat)?;
        let (from, text) = (&rigs.sender(), &self.message.text()?);
        let kind = if self.raw { MessageKind::Raw } else { MessageKind::Message };
        let letter = Letter { from, text, id: self.message.id.as_deref(), kind };
        context.reply(&rigs.send(&seat.address, letter, self.message.wait)?)
    }
}

impl Show for Sent {
    fn show(&self, page: &mut Page) {
        let again = if self.duplicate { " (sent before; no second copy)" } else { "" };
        let why = self.detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        page.cells([
            Cell::word(self.status),
            format!("  {} to {}{again}{why}", self.message_id, self.to).into(),
        ]);
        follow_up(self, page);
    }

    fn needs_a_person(&self) -> bool {
        Sent::needs_a_person(self)
    }
}

fn follow_up(sent: &Sent, page: &mut Page) {
    if sent.redacted {
        page.warnings(&[format!(
            "a secret in the text for {} was replaced by [REDACTED]",
            sent.to
        )]);
    }
    if !sent.status.is_settled() {
        suggest(page, &sent.to, sent.reason);
        page.next(format!("rig inbox {}", sent.to), "follow it; it needs no second sending");
    }
}

/// Send a message to every agent seat of a rig or pod
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig broadcast 'main has moved; rebase before you push'
  rig broadcast --rig shop --pod dev --file plan.md")]
pub(crate) struct Broadcast {
    #[command(flatten)]
    message: Message,
    /// The rig [default: the sending seat's, that of ./rig.yaml, or the only one]
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Only the seats of this pod
    #[arg(long, value_name = "POD")]
    pod: Option<String>,
}

impl Broadcast {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let own = rigs.caller().map(|seat| seat.rig.as_str()).or(context.env.get("RIG_NAME"));
        let rig = rigs.audience(self.rig.as_deref().or(own))?;
        let (from, text) = (&rigs.sender(), &self.message.text()?);
        let letter = Letter { id: self.message.id.as_deref(), ..Letter::new(from, text) };
        context.reply(&rigs.broadcast(&rig, self.pod.as_deref(), letter, self.message.wait)?)
    }
}

impl Show for mail::Broadcast {
    fn show(&self, page: &mut Page) {
        let mut table = Table::new(["SEAT", "STATUS", "DETAIL"]);
        for sent in &self.results {
            let detail = sent.detail.unwrap_or_default();
            table.row([Cell::plain(&sent.to), Cell::word(sent.status), detail.into()]);
            follow_up(sent, page);
        }
        for seat in &self.skipped {
            let skipped = Cell::toned("skipped", Tone::Quiet);
            table.row([Cell::plain(&seat.to), skipped, seat.reason.into()]);
        }
        page.table(table);
    }

    fn needs_a_person(&self) -> bool {
        self.results.iter().any(Sent::needs_a_person)
    }
}
