//! Posts a message and waits to learn what became of it.

use std::time::{Duration, Instant};

use rig_home::crash_point;
use rig_host::Waiter;
use rig_model::{Address, RigName};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Letter, MailError, MessageStatus, Posted, Reason, Sender};
use crate::{Error, Orchestrator, agent_of};

const USUAL_WAIT: Duration = Duration::from_secs(5);
/// A launcher touches its folder when a message moves on. This catches one that is killed.
const RECHECK: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    pub message_id: String,
    /// The recipient's address.
    pub to: String,
    pub status: MessageStatus,
    /// Why it is held or failed. An open set of words.
    #[schemars(with = "Option<String>")]
    pub reason: Option<Reason>,
    /// The reason, as a sentence.
    pub detail: Option<&'static str>,
    /// Whether the seat already had a message with this id. The status is that message's.
    pub duplicate: bool,
    /// Whether a secret in a seat's text was replaced by `[REDACTED]`.
    pub redacted: bool,
}

impl Sent {
    pub fn needs_a_person(&self) -> bool {
        match self.status {
            MessageStatus::Failed | MessageStatus::Canceled => true,
            MessageStatus::Held => !self.reason.is_some_and(Reason::passes_by_itself),
            MessageStatus::Delivered | MessageStatus::Queued | MessageStatus::Typed => false,
        }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Broadcast {
    pub rig_name: RigName,
    pub results: Vec<Sent>,
    pub skipped: Vec<Skipped>,
}

/// A seat that a broadcast is not for.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Skipped {
    pub to: String,
    /// `sender` or `terminal`.
    pub reason: &'static str,
}

impl Orchestrator {
    /// Without `wait` it waits a few seconds, and not at all for what only a person can clear.
    pub fn send(
        &self,
        to: &Address,
        letter: Letter<'_>,
        wait: Option<Duration>,
    ) -> Result<Sent, Error> {
        Ok(self.send_all(std::slice::from_ref(to), letter, wait)?.swap_remove(0))
    }

    /// The rig that a broadcast is for: the one named, that of `./rig.yaml`, or the only one.
    pub fn audience(&self, typed: Option<&str>) -> Result<RigName, Error> {
        match self.find_rig(typed) {
            Err(Error::NoRigHere { known }) if known.len() == 1 => Ok(known[0].parse()?),
            found => Ok(found?.name),
        }
    }

    /// Sends to every agent seat of a rig or pod but the sender: to all of them, or to none.
    pub fn broadcast(
        &self,
        rig: &RigName,
        pod: Option<&str>,
        letter: Letter<'_>,
        wait: Option<Duration>,
    ) -> Result<Broadcast, Error> {
        let (mut recipients, mut skipped) = (Vec::new(), Vec::new());
        for seat in self.store.seats(Some(rig))? {
            let skip = |reason| Skipped { to: seat.address.to_string(), reason };
            if seat.is_dropped || pod.is_some_and(|pod| pod != seat.address.seat.pod()) {
                continue;
            } else if agent_of(&seat.runtime).is_none() {
                skipped.push(skip("terminal"));
            } else if matches!(letter.from, Sender::Seat(from) if *from == seat.address) {
                skipped.push(skip("sender"));
            } else {
                recipients.push(seat.address);
            }
        }
        if recipients.is_empty() {
            let pod = pod.map(|pod| format!("pod {pod:?} of ")).unwrap_or_default();
            return Err(MailError::NoRecipient(format!("{pod}rig {rig}")).into());
        }
        let results = self.send_all(&recipients, letter, wait)?;
        Ok(Broadcast { rig_name: rig.clone(), results, skipped })
    }

    fn send_all(
        &self,
        recipients: &[Address],
        letter: Letter<'_>,
        wait: Option<Duration>,
    ) -> Result<Vec<Sent>, Error> {
        let id = letter.id.map_or_else(rig_mail::new_id, str::to_owned);
        let post_all = || recipients.iter().map(|to| self.post(to, letter.with_id(&id))).collect();
        let posted: Vec<Posted> = self.store.transaction::<_, Error>(post_all)?;
        crash_point("mail.posted");

        let began = Instant::now();
        let mut waiter = Waiter::new();
        waiter.watch(&recipients.iter().map(|to| self.home.seat_run(to)).collect::<Vec<_>>());
        let is_final =
            |sent: &Sent| sent.status.is_settled() || (wait.is_none() && sent.needs_a_person());
        loop {
            let results = recipients.iter().zip(&posted).map(|(to, it)| self.fate(to, it));
            let results = results.collect::<Result<Vec<_>, _>>()?;
            let left = wait.unwrap_or(USUAL_WAIT).saturating_sub(began.elapsed());
            if results.iter().all(is_final)
                || left.is_zero()
                || waiter.wait(Some(left.min(RECHECK))).is_err()
            {
                return Ok(results);
            }
        }
    }

    fn fate(&self, to: &Address, posted: &Posted) -> Result<Sent, Error> {
        let message = self.store.message(to, &posted.id)?;
        let message = message.ok_or_else(|| MailError::NotFound { id: posted.id.clone() })?;
        let (status, reason) = self.whereabouts(&self.existing_seat(to)?)?.of(&message);
        Ok(Sent {
            message_id: message.id,
            to: to.to_string(),
            status,
            reason,
            detail: reason.map(Reason::meaning),
            duplicate: posted.is_duplicate,
            redacted: posted.is_redacted,
        })
    }
}
