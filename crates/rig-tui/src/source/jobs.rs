//! What a person can ask for: one library call each, and its result in a sentence.

use rig_core::mail::Letter;
use rig_core::{RECONCILE_PATIENCE, Way};
use rig_model::{Address, Status, Tone};

use super::{Answer, Origin, Problem};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Job {
    Send(String),
    Reconcile,
    ListChoices,
    Take(Way),
}

impl Job {
    /// Goes before the seat's name while the job runs.
    pub(crate) fn doing(&self) -> &'static str {
        match self {
            Self::Send(_) => "Sending to",
            Self::Reconcile => "Checking",
            Self::ListChoices => "Finding the choices for",
            Self::Take(_) => "Bringing up",
        }
    }

    pub(super) fn run(&self, origin: &Origin, address: &Address) -> Result<Answer, Problem> {
        let (rigs, env) = (origin.rigs()?, &origin.env);
        let seat = &address.seat;
        match self {
            Self::Send(text) => {
                let sender = rigs.sender();
                let sent = rigs.send(address, Letter::new(&sender, text), None)?;
                let detail = sent.detail.map_or_else(String::new, |detail| format!(": {detail}"));
                let tone = if sent.needs_a_person() { Tone::Warning } else { Tone::Good };
                Ok(Answer::Said(tone, format!("The message to {seat} is {}{detail}", sent.status)))
            }
            Self::Reconcile => {
                let report = rigs.reconcile(address, RECONCILE_PATIENCE)?;
                let verb = if report.upgraded { "is now" } else { "is still" };
                let loss = report.loss.map(|loss| loss.to_string());
                Ok(outcome(&format!("{seat} {verb}"), report.status, report.reason, loss))
            }
            Self::ListChoices => Ok(Answer::Choices(rigs.choices(address, env)?)),
            Self::Take(way) => {
                let report = rigs.up(&way.request(address, env), &|_, _| {})?;
                let node = report.nodes.into_iter().find(|node| node.logical_id == *seat);
                let node = node.ok_or_else(|| rig_core::Error::NoPane(address.clone()))?;
                let notes = std::iter::once(node.detail).chain(report.warnings);
                Ok(outcome(&format!("{seat} is"), node.status, node.reason, notes))
            }
        }
    }
}

fn outcome(
    lead: &str,
    status: Status,
    reason: Option<String>,
    notes: impl IntoIterator<Item = String>,
) -> Answer {
    let reason = reason.map_or_else(String::new, |reason| format!(" ({reason})"));
    let parts: Vec<_> = std::iter::once(format!("{lead} {status}{reason}")).chain(notes).collect();
    Answer::Said(status.tone(), parts.join("; "))
}
