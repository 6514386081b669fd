//! Commands for messages between seats.

mod inbox;
mod send;

use rig_core::mail::{MessageStatus, Reason};

use crate::context::{Context, Outcome};
use crate::output::{Page, Tone, Toned};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Send(send::Send),
    Broadcast(send::Broadcast),
    Inbox(inbox::Inbox),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Send(command) => command.run(context),
            Self::Broadcast(command) => command.run(context),
            Self::Inbox(command) => command.run(context),
        }
    }
}

impl Toned for MessageStatus {
    fn tone(&self) -> Tone {
        match self {
            Self::Delivered | Self::Typed => Tone::Good,
            Self::Queued => Tone::Notable,
            Self::Held => Tone::Warning,
            Self::Failed => Tone::Bad,
            Self::Canceled => Tone::Quiet,
        }
    }
}

/// The command that frees a message which is held for a person.
fn suggest(page: &mut Page, to: &str, reason: Option<Reason>) {
    let rig = to.split_once('@').map_or(to, |(_, rig)| rig);
    match reason {
        Some(Reason::Stopped | Reason::Exited) => {
            page.next(format!("rig up {rig}"), "bring the seat back; its mail then goes out");
        }
        Some(Reason::NeedsAttention) => {
            page.next(
                format!("rig reconcile {to}"),
                "check the seat again; its mail then goes out",
            );
        }
        Some(
            Reason::Dialog
            | Reason::Draft
            | Reason::Unsubmitted
            | Reason::LoggedOut
            | Reason::NotReady,
        ) => page.next(format!("rig attach {to}"), "clear the way"),
        _ => {}
    }
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    use rig_core::mail;

    use crate::schemas::of;
    vec![of::<mail::Sent>("send"), of::<mail::Broadcast>("broadcast"), of::<mail::Inbox>("inbox")]
}
