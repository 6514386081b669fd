//! The daemon's figures, in Prometheus's text format. Every label is a word or a checked name, so
//! none needs escaping.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_core::RigFacts;
use rig_model::{RigName, SeatState, Status};
use rig_store::supervision::{Cause, Channel, Phase, Withheld};
use rig_store::{Event, EventKind, Store, StoreError};

use crate::alerts::is_given_up;
use crate::health::Health;
use crate::run::HEARTBEAT;

/// In seconds.
const RECOVERY_BUCKETS: [f64; 9] = [0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, f64::INFINITY];

#[derive(Default)]
pub(crate) struct Figures {
    pub health: Vec<Health>,
    pub gauges: Gauges,
    heartbeat: Option<(Timestamp, Instant)>,
    restarts: BTreeMap<Cause, u64>,
    outcomes: BTreeMap<Status, u64>,
    /// Cumulative, one for each bucket.
    recoveries: [u64; RECOVERY_BUCKETS.len()],
    recovery_time: Duration,
}

/// What the last survey found.
#[derive(Default)]
pub(crate) struct Gauges {
    rigs: Vec<RigGauges>,
    /// The channel of each alert that was given up on.
    failed_alerts: Vec<Channel>,
}

struct RigGauges {
    name: RigName,
    states: Vec<SeatState>,
    needing_attention: usize,
    given_up: usize,
    held_messages: usize,
}

impl Gauges {
    pub(crate) fn read(store: &Store, rigs: &[RigFacts]) -> Result<Self, StoreError> {
        let (streaks, waiting) = (store.streaks()?, store.waiting_counts(None)?);
        let of_rig = |rig: &RigFacts| {
            let seats = || rig.seats.iter().map(|seat| seat.address());
            let phases = seats().filter_map(|seat| Some(streaks.get(seat)?.phase));
            RigGauges {
                name: rig.status.rig_name.clone(),
                states: rig.seats.iter().map(|seat| seat.status.state).collect(),
                needing_attention: rig.status.attention_count,
                given_up: phases.filter(|phase| *phase == Phase::Left(Withheld::CrashLoop)).count(),
                held_messages: seats().filter_map(|seat| waiting.get(seat)).sum(),
            }
        };
        let failed = store.deliveries()?.into_iter().filter(is_given_up);
        Ok(Self {
            rigs: rigs.iter().map(of_rig).collect(),
            failed_alerts: failed.map(|delivery| delivery.channel).collect(),
        })
    }
}

impl Figures {
    pub(crate) fn beat(&mut self) {
        self.heartbeat = Some((Timestamp::now(), Instant::now()));
    }

    pub(crate) fn count(&mut self, event: &Event) {
        let reason = event.reason.as_deref().unwrap_or_default();
        match (event.kind.parse(), reason.parse(), reason.parse()) {
            (Ok(EventKind::RestartBegun), Ok(cause), _) => {
                *self.restarts.entry(cause).or_default() += 1
            }
            (Ok(EventKind::SeatSettled | EventKind::SeatReconciled), _, Ok(status)) => {
                *self.outcomes.entry(status).or_default() += 1
            }
            _ => {}
        }
    }

    pub(crate) fn count_recovery(&mut self, took: Duration) {
        self.recovery_time += took;
        for (count, bound) in self.recoveries.iter_mut().zip(RECOVERY_BUCKETS) {
            *count += u64::from(took.as_secs_f64() <= bound);
        }
    }

    /// The names of the checks that fail.
    pub(super) fn failures(&self) -> Vec<String> {
        let is_stuck = self.heartbeat.is_some_and(|(_, at)| at.elapsed() > HEARTBEAT * 3);
        let failed = self.health.iter().filter(|it| it.has_failed()).map(|it| it.name.clone());
        failed.chain(is_stuck.then(|| "heartbeat".to_owned())).collect()
    }

    pub(super) fn exposition(&self) -> String {
        let mut page = Page::default();
        page.family("rig_build_info", "gauge", "The version of the running daemon.");
        page.sample("", &[("version", &env!("CARGO_PKG_VERSION"))], 1);
        page.family(
            "rig_heartbeat_timestamp_seconds",
            "gauge",
            "When the supervisor last went round.",
        );
        self.heartbeat.iter().for_each(|(at, _)| page.sample("", &[], at.as_second()));
        page.family("rig_health_check_failed", "gauge", "Whether a health check fails.");
        for health in &self.health {
            page.sample("", &[("check", &health.name)], u8::from(health.has_failed()));
        }
        self.write_counters(&mut page);
        self.gauges.write(&mut page);
        page.text
    }

    fn write_counters(&self, page: &mut Page) {
        page.family("rig_restart_total", "counter", "Restarts of seats that the daemon has begun.");
        for cause in Cause::ALL {
            page.sample("", &[("type", cause)], self.restarts.get(cause).unwrap_or(&0));
        }
        page.family(
            "rig_outcome_total",
            "counter",
            "Outcomes of launches, restores and reconciliations.",
        );
        for status in Status::ALL {
            page.sample("", &[("outcome", status)], self.outcomes.get(status).unwrap_or(&0));
        }
        let help = "How long the daemon's restores took, until every seat had its outcome.";
        page.family("rig_state_recovery_duration_seconds", "histogram", help);
        for (count, bound) in self.recoveries.iter().zip(RECOVERY_BUCKETS) {
            page.sample("_bucket", &[("le", &bound.to_string().replace("inf", "+Inf"))], count);
        }
        page.sample("_sum", &[], self.recovery_time.as_secs_f64());
        page.sample("_count", &[], self.recoveries[RECOVERY_BUCKETS.len() - 1]);
    }
}

impl Gauges {
    fn write(&self, page: &mut Page) {
        page.family("rig_seats", "gauge", "Seats by state.");
        for rig in &self.rigs {
            for state in SeatState::ALL {
                let count = rig.states.iter().filter(|it| *it == state).count();
                page.sample("", &[("rig", &rig.name), ("state", state)], count);
            }
        }
        let mut by_rig = |name, help, value: fn(&RigGauges) -> usize| {
            page.family(name, "gauge", help);
            self.rigs.iter().for_each(|rig| page.sample("", &[("rig", &rig.name)], value(rig)));
        };
        by_rig("rig_seats_needing_attention", "Seats that need a person.", |it| {
            it.needing_attention
        });
        by_rig("rig_seats_given_up", "Seats left dead after a crash loop.", |it| it.given_up);
        by_rig("rig_held_messages", "Messages that have not arrived yet.", |it| it.held_messages);
        page.family("rig_failed_alerts", "gauge", "Alerts that could not be sent.");
        for channel in Channel::ALL {
            let count = self.failed_alerts.iter().filter(|it| *it == channel).count();
            page.sample("", &[("channel", channel)], count);
        }
    }
}

#[derive(Default)]
struct Page {
    text: String,
    family: &'static str,
}

impl Page {
    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        let _ = writeln!(self.text, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    fn sample(&mut self, suffix: &str, labels: &[(&str, &dyn Display)], value: impl Display) {
        let pairs: Vec<_> =
            labels.iter().map(|(name, value)| format!("{name}=\"{value}\"")).collect();
        let labels =
            if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
        let _ = writeln!(self.text, "{}{suffix}{labels} {value}", self.family);
    }
}
