//! Takes alerts out of the store and to their channels, with a thread for each channel so that
//! one that hangs delays no other.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard, mpsc};
use std::time::Duration;

use rig_home::{Home, crash_point};
use rig_model::{Redactor, shortened};
use rig_store::Store;
use rig_store::supervision::{Channel, Delivery};

use super::send::send;
use crate::clock::Clock;
use crate::error::Error;
use rig_core::AlertSettings;

/// The waits before the retries, which outlast a network that comes up late.
const RETRY_SECONDS: [u64; 5] = [1, 4, 16, 64, 256];
/// How many alerts that were given up on are kept for each channel.
const FAILURES_KEPT: usize = 20;
const AFTER_ERROR: Duration = Duration::from_secs(300);
const LONGEST_PROBLEM: usize = 200;

pub(crate) fn is_given_up(delivery: &Delivery) -> bool {
    delivery.tries as usize > RETRY_SECONDS.len()
}

pub(crate) struct Couriers {
    home: Home,
    bells: BTreeMap<Channel, SyncSender<()>>,
    /// Held for reading from the start of a try until it is on record.
    gate: Arc<RwLock<()>>,
}

impl Couriers {
    pub(crate) fn start(home: &Home, clock: Clock) -> Result<Self, Error> {
        let mut couriers =
            Self { home: home.clone(), bells: BTreeMap::new(), gate: Arc::default() };
        for &channel in Channel::ALL {
            let (bell, rung) = mpsc::sync_channel(1);
            let (home, gate) = (home.clone(), Arc::clone(&couriers.gate));
            let courier = Courier { home, channel, clock, gate, due: BTreeMap::new() };
            let thread = std::thread::Builder::new().spawn(move || courier.serve(&rung));
            thread.map_err(Error::system("start a thread"))?;
            couriers.bells.insert(channel, bell);
        }
        Ok(couriers)
    }

    /// Routes new alerts, and wakes whoever has some. While the config is broken, they wait.
    pub(crate) fn dispatch(&self, store: &Store) -> Result<(), Error> {
        let Ok(settings) = AlertSettings::read(&self.home) else { return Ok(()) };
        if store.unrouted_alerts()? > 0 {
            store.route_alerts(&settings.channels())?;
            crash_point("alert.routed");
        }
        for delivery in store.deliveries()?.iter().filter(|it| !is_given_up(it)) {
            // A bell that is full has been rung already.
            let _ = self.bells[&delivery.channel].try_send(());
        }
        Ok(())
    }

    /// Waits for the tries under way, and lets no other begin.
    pub(crate) fn pause(&self) -> RwLockWriteGuard<'_, ()> {
        self.gate.write().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Courier {
    home: Home,
    channel: Channel,
    clock: Clock,
    gate: Arc<RwLock<()>>,
    /// When each event may be tried again.
    due: BTreeMap<i64, Duration>,
}

impl Courier {
    fn serve(mut self, bell: &Receiver<()>) {
        let mut patience = Duration::MAX;
        while bell.recv_timeout(patience) != Err(RecvTimeoutError::Disconnected) {
            let next = self.round().unwrap_or_else(|error| {
                // The next survey that can read the store rings again.
                tracing::warn!("{} alerts must wait: {error}", self.channel);
                None
            });
            patience = next.map_or(Duration::MAX, |next| self.clock.until(next));
        }
    }

    /// Tries all that is due, and gives the time of the next retry.
    fn round(&mut self) -> Result<Option<Duration>, Error> {
        let open: Vec<_> = self.deliveries(&Store::open_existing(&self.home)?, false)?;
        self.due.retain(|event, _| open.iter().any(|delivery| delivery.event.id == *event));
        for delivery in &open {
            let event = delivery.event.id;
            if self.due.get(&event).is_some_and(|due| self.clock.now() < *due) {
                continue;
            }
            let wait = RETRY_SECONDS.get(delivery.tries as usize).or(RETRY_SECONDS.last());
            let wait = Duration::from_secs(wait.copied().unwrap_or_default());
            let tried = self.try_once(delivery);
            // Even on an error: an alert that went out and is not on record as sent must not flood.
            self.due
                .insert(event, self.clock.now() + if tried.is_ok() { wait } else { AFTER_ERROR });
            if tried? {
                self.due.remove(&event);
            }
        }
        Ok(self.due.values().min().copied())
    }

    /// Returns whether it was sent.
    fn try_once(&self, delivery: &Delivery) -> Result<bool, Error> {
        let _trying = self.gate.read().unwrap_or_else(PoisonError::into_inner);
        let mut settings = AlertSettings::read(&self.home)?;
        let unsealed =
            crate::open(&self.home)?.unseal(&mut settings, self.channel).map_err(Error::from);
        let sent = unsealed.map_err(|error| error.explained()).and_then(|values| {
            let sent = send(&settings.0, self.channel, &delivery.event);
            sent.map_err(|problem| Redactor::new(values).redact(&problem).into_owned())
        });
        crash_point("alert.sent");

        let rigs = crate::open(&self.home)?;
        let Err(problem) = sent else {
            rigs.store().delete_delivery(delivery)?;
            return Ok(true);
        };
        let problem = rigs.redact(delivery.event.rig_name.as_ref(), &problem);
        let problem =
            shortened(&problem.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_PROBLEM);
        let (id, tries) = (&delivery.event.replay_id, delivery.tries + 1);
        tracing::warn!("alert {id} was not sent by {} at try {tries}: {problem}", self.channel);
        rigs.store().fail_delivery(delivery, &problem)?;
        for old in self.deliveries(rigs.store(), true)?.iter().rev().skip(FAILURES_KEPT) {
            rigs.store().delete_delivery(old)?;
        }
        Ok(false)
    }

    fn deliveries(&self, store: &Store, are_given_up: bool) -> Result<Vec<Delivery>, Error> {
        let mut all = store.deliveries()?;
        all.retain(|it| it.channel == self.channel && is_given_up(it) == are_given_up);
        Ok(all)
    }
}
