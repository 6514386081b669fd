//! Checks a seat again after a person has acted. It presses no key and starts nothing.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_history::Condition;
use rig_host::process::Table;
use rig_model::{Address, Check, Checks, Loss, Outcome, SeatId, Status};
use rig_probe::Reading;
use rig_receipt::Reconciliation;
use rig_seat::RunDir;
use rig_store::{EventKind, LaunchRecord, NewEvent, Purpose, SeatRecord, Settled};
use schemars::JsonSchema;
use serde::Serialize;

use crate::survey::Life;
use crate::up::{fresh_detail, loss_of, subject, was_withdrawn};
use crate::{Error, Orchestrator, agent_of};

/// A runtime whose dialog has just been answered needs a moment to come up.
pub const RECONCILE_PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReconcileReport {
    pub rig_name: rig_model::RigName,
    pub logical_id: SeatId,
    pub upgraded: bool,
    /// The seat's outcome now.
    pub status: Status,
    /// Why it was not upgraded, or else why it is `fresh`.
    pub reason: Option<String>,
    pub checks: Checks,
    pub loss: Option<Loss>,
}

impl Orchestrator {
    pub fn reconcile(
        &self,
        address: &Address,
        patience: Duration,
    ) -> Result<ReconcileReport, Error> {
        let _lock = self.lock(&address.rig)?;
        let seat = self.existing_seat(address)?;
        let settled = seat.settled.clone().ok_or_else(|| Error::NoAttempt(address.clone()))?;
        let status = settled.standing.status;
        if !matches!(status, Status::Failed | Status::AttentionRequired) {
            return Err(Error::NotUpgradable { address: address.clone(), status });
        }
        let reading = self.read_until_settled(&seat, patience)?;
        let (history, loss) = self.check_history_again(&seat)?;
        let checks = reading.checks(history);
        let launch = seat.launch.as_ref().filter(|_| obstacle(&reading).is_none());
        let upgraded = launch.and_then(|launch| upgrade(launch, loss, checks.clone()));

        let report = match &upgraded {
            Some(outcome) => {
                let rig_model::Standing { status, reason, loss, .. } = outcome.standing().clone();
                ReconcileReport {
                    rig_name: address.rig.clone(),
                    logical_id: address.seat.clone(),
                    upgraded: true,
                    status,
                    reason,
                    checks,
                    loss,
                }
            }
            None => {
                let reason = Some(obstacle(&reading).unwrap_or("history_unverified").to_owned());
                ReconcileReport {
                    rig_name: address.rig.clone(),
                    logical_id: address.seat.clone(),
                    upgraded: false,
                    status,
                    reason,
                    checks,
                    loss: None,
                }
            }
        };
        let ReconcileReport { upgraded: is_upgraded, status, reason, checks, loss, .. } =
            report.clone();
        let entry = Reconciliation {
            at: Timestamp::now(),
            upgraded: is_upgraded,
            status,
            reason,
            checks,
            loss,
        };
        rig_receipt::sweep(&self.home.attempt(&address.rig, settled.attempt))?;
        rig_receipt::append_reconciliation(
            &self.home.seat_attempt(address, settled.attempt),
            &entry,
            &self.redactor_or_shapes_only(Some(&address.rig)),
        )?;
        rig_home::crash_point("reconcile.appended");
        if let Some((outcome, launch)) = upgraded.zip(launch) {
            let (standing, token) =
                (outcome.standing().clone(), reading.token.or(settled.token.clone()));
            let settled = Settled { launch: Some(launch.id.clone()), standing, token, ..settled };
            self.store.transaction(|| {
                self.store.set_settled(address, &settled, outcome.checks())?;
                self.announce_outcome(address, &settled.standing)?;
                let (word, detail) = (Some(status.as_str()), &settled.standing.detail);
                Ok::<_, Error>(self.store.journal(NewEvent::of_seat(
                    EventKind::SeatReconciled,
                    address,
                    word,
                    detail,
                ))?)
            })?;
            RunDir::of(&self.home, address).nudge();
        }
        Ok(report)
    }

    /// Whether checks 2 to 5 hold at this moment. It records nothing.
    pub fn looks_reconcilable(&self, seat: &SeatRecord) -> Result<bool, Error> {
        Ok(obstacle(&self.read_until_settled(seat, Duration::ZERO)?).is_none())
    }

    fn read_until_settled(&self, seat: &SeatRecord, patience: Duration) -> Result<Reading, Error> {
        let (asked, run_dir) = (Instant::now(), RunDir::of(&self.home, &seat.address));
        loop {
            let seen = self.survey_one(seat)?;
            let live = seat
                .launch
                .as_ref()
                .zip(seen.status.as_ref())
                .filter(|(launch, status)| launch.id == status.launch);
            let subject = live.zip(seen.live_pane()).and_then(|((launch, status), pane)| {
                subject(launch, status, &run_dir, pane.into())
            });
            let (Some(subject), Life::Alive) = (subject, seen.life()) else {
                return Ok(Reading::blank(Check::failed("the seat has no live pane")));
            };
            let Some(agent) = live.and_then(|(launch, _)| agent_of(&launch.runtime)) else {
                if live.is_some_and(|(launch, _)| launch.is_shell) {
                    let process =
                        Check::failed("the pane holds a repair shell, and not the seat's command");
                    return Ok(Reading {
                        process,
                        ..Reading::blank(Check::passed("its pane is alive"))
                    });
                }
                let unreadable =
                    |error: std::io::Error| Reading::blank(Check::unknown(error.to_string()));
                return Ok(Table::scan().map_or_else(unreadable, |table| {
                    rig_probe::look_at_terminal(&table, &subject)
                }));
            };
            let reading = rig_probe::look_at_agent(&self.tmux, agent, &subject);
            // Waiting cannot help a bare shell, or a runtime that has shown another conversation.
            let is_hopeless = !reading.process.is_passed()
                || (reading.token.is_some() && !reading.identity.is_passed());
            let allowed =
                if is_hopeless || reading.dialog.is_some() { patience / 10 } else { patience };
            if obstacle(&reading).is_none() || asked.elapsed() >= allowed {
                return Ok(reading);
            }
            std::thread::sleep(POLL);
        }
    }

    fn check_history_again(&self, seat: &SeatRecord) -> Result<(Check, Option<Loss>), Error> {
        let Some(LaunchRecord {
            purpose: Purpose::Resume { token },
            place: Some(place),
            runtime,
            ..
        }) = &seat.launch
        else {
            return Ok((Check::not_applicable("no conversation is resumed"), None));
        };
        let Some(agent) = agent_of(runtime) else {
            return Ok((Check::unknown("its runtime is not known"), None));
        };
        let finding = rig_seat::conversation(&self.home, agent, token, &place.config_dir)
            .check(&self.store.baseline(token)?)?;
        let notes = self.store.launch_notes(&seat.address)?;
        if let Some(notes) = notes.as_ref().filter(|notes| was_withdrawn(notes))
            && finding.check.is_passed()
        {
            return Ok((notes.history.clone(), None));
        }
        let blank = || Loss {
            surviving_messages: 0,
            recorded_messages: None,
            detail: "the conversation holds no prompt".to_owned(),
        };
        // Loss that was accepted at the launch has joined the baseline, and is still loss.
        let accepted = notes.and_then(|notes| notes.accepted_loss);
        let loss = loss_of(&finding)
            .cloned()
            .or(accepted)
            .or_else(|| matches!(finding.condition, Condition::NeverUsed).then(blank));
        Ok((finding.check, loss))
    }
}

/// The first thing that stands in the way, in OpenRig's words.
fn obstacle(reading: &Reading) -> Option<&'static str> {
    let is_terminal = reading.identity.result == rig_model::CheckResult::NotApplicable;
    match reading.awaited()? {
        "pane" => Some("tmux_session_missing"),
        "process" => Some("fg_process_not_runtime"),
        "identity" if reading.dialog.is_none() || reading.token.is_some() => {
            Some("resume_token_not_used")
        }
        _ if is_terminal => None,
        _ => Some("pane_not_usable"),
    }
}

fn upgrade(launch: &LaunchRecord, loss: Option<Loss>, checks: Checks) -> Option<Outcome> {
    match (&launch.purpose, loss) {
        (Purpose::Fresh { because, .. }, _) => {
            Some(Outcome::fresh(*because, fresh_detail(*because), checks))
        }
        (Purpose::Resume { .. }, None) => {
            Outcome::operator_recovered("a person acted, and all five checks hold", None, checks)
        }
        (Purpose::Resume { .. }, Some(loss)) => {
            Outcome::operator_recovered(format!("a person acted; {loss}"), Some(loss), checks)
        }
    }
}
