//! What a person can ask for about a seat: one request each, and its reply in a sentence.

use rig_api::{
    ChoiceReport, Choices, Client, Failure, ListChoices, Outgoing, Reconcile, SeatRef, SendMessage,
    TakeChoice, UpChoice,
};
use rig_model::{Address, OutcomeKind, Tone};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Job {
    Send(String),
    Reconcile,
    ListChoices,
    TakeChoice(UpChoice),
}

pub(crate) enum JobOutput {
    Notice(Tone, String),
    Choices(Choices),
}

impl Job {
    /// Goes before the seat's name while the job runs.
    pub(crate) fn progress_label(&self) -> &'static str {
        match self {
            Self::Send(_) => "Sending to",
            Self::Reconcile => "Checking",
            Self::ListChoices => "Finding the choices for",
            Self::TakeChoice(_) => "Bringing up",
        }
    }

    pub(crate) fn run(&self, client: &Client, address: &Address) -> Result<JobOutput, Failure> {
        let name = &address.seat;
        match self {
            Self::Send(text) => {
                let to = SeatRef::Exact(address.clone());
                let message = Outgoing { text: text.clone(), ..Outgoing::default() };
                let sent = client.call(SendMessage { to, message, raw: false })?;
                let tone = if sent.needs_a_person() { Tone::Warning } else { Tone::Good };
                let detail = sent.detail.map_or_else(String::new, |detail| format!(": {detail}"));
                let text = format!("The message to {name} is {}{detail}", sent.status);
                Ok(JobOutput::Notice(tone, text))
            }
            Self::Reconcile => {
                let report = client.call(Reconcile { seat: SeatRef::Exact(address.clone()) })?;
                let verb = if report.upgraded { "is now" } else { "is still" };
                let loss = report.loss.map(|loss| loss.to_string());
                Ok(outcome_notice(&format!("{name} {verb}"), report.status, report.reason, loss))
            }
            Self::ListChoices => {
                client.call(ListChoices { seat: address.clone() }).map(JobOutput::Choices)
            }
            Self::TakeChoice(choice) => {
                let request = TakeChoice { seat: address.clone(), choice: choice.clone() };
                let ChoiceReport { seat, warnings } = client.call(request)?;
                let notes = std::iter::once(seat.detail).chain(warnings);
                Ok(outcome_notice(&format!("{name} is"), seat.status, seat.reason, notes))
            }
        }
    }
}

fn outcome_notice(
    lead: &str,
    status: OutcomeKind,
    reason: Option<impl std::fmt::Display>,
    notes: impl IntoIterator<Item = String>,
) -> JobOutput {
    let reason = reason.map_or_else(String::new, |reason| format!(" ({reason})"));
    let parts: Vec<_> = std::iter::once(format!("{lead} {status}{reason}")).chain(notes).collect();
    JobOutput::Notice(status.tone(), parts.join("; "))
}
