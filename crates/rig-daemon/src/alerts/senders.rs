//! Takes alerts out of the store and to their channels, with a thread for each channel so that
//! one that hangs delays no other.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard, mpsc};
use std::time::Duration;

use rig_core::{AlertSettings, DaemonCore};
use rig_home::{Home, crash_point};
use rig_model::{Redactor, shortened};
use rig_store::Store;
use rig_store::supervision::{AlertChannel, AlertDelivery};

use super::channels::send;
use crate::clock::Clock;
use crate::error::Error;

/// The waits before the retries. Together they outlast a network that comes up late.
const RETRY_SECONDS: [u64; 5] = [1, 4, 16, 64, 256];
/// How many alerts that were given up on are kept for each channel.
const FAILURES_KEPT: usize = 20;
/// The wait after a try that could not be made, or not be recorded.
const RETRY_AFTER_ERROR: Duration = Duration::from_secs(300);
const LONGEST_PROBLEM: usize = 200;

pub(crate) fn is_given_up(delivery: &AlertDelivery) -> bool {
    delivery.tries as usize > RETRY_SECONDS.len()
}

pub(crate) struct AlertSenders {
    home: Home,
    wakers: BTreeMap<AlertChannel, SyncSender<()>>,
    /// Each thread holds this for reading from the start of a try until its result is stored.
    sending: Arc<RwLock<()>>,
}

impl AlertSenders {
    pub(crate) fn start(home: &Home, clock: Clock) -> Result<Self, Error> {
        let mut senders =
            Self { home: home.clone(), wakers: BTreeMap::new(), sending: Arc::default() };
        for &channel in AlertChannel::ALL {
            let (waker, wakeups) = mpsc::sync_channel(1);
            let (home, sending) = (home.clone(), Arc::clone(&senders.sending));
            let sender = ChannelSender { home, channel, clock, sending, due: BTreeMap::new() };
            let thread = std::thread::Builder::new().spawn(move || sender.serve(&wakeups));
            thread.map_err(Error::system("start a thread"))?;
            senders.wakers.insert(channel, waker);
        }
        Ok(senders)
    }

    /// Queues new alerts on every channel, and wakes the threads that have any to send. While the
    /// config file is broken, alerts wait.
    pub(crate) fn dispatch(&self, store: &Store) -> Result<(), Error> {
        let Ok(settings) = AlertSettings::read(&self.home) else { return Ok(()) };
        if store.unrouted_alerts()? > 0 {
            store.route_alerts(&settings.channels())?;
            crash_point("alert.routed");
        }
        for delivery in store.deliveries()?.iter().filter(|it| !is_given_up(it)) {
            // If this fails, a wakeup is already waiting for that thread.
            let _ = self.wakers[&delivery.channel].try_send(());
        }
        Ok(())
    }

    /// Waits for the tries under way, and lets no other begin.
    pub(crate) fn pause(&self) -> RwLockWriteGuard<'_, ()> {
        self.sending.write().unwrap_or_else(PoisonError::into_inner)
    }
}

struct ChannelSender {
    home: Home,
    channel: AlertChannel,
    clock: Clock,
    sending: Arc<RwLock<()>>,
    /// When each event may be tried again.
    due: BTreeMap<i64, Duration>,
}

impl ChannelSender {
    fn serve(mut self, wakeups: &Receiver<()>) {
        let mut timeout = Duration::MAX;
        while wakeups.recv_timeout(timeout) != Err(RecvTimeoutError::Disconnected) {
            let next = self.send_due().unwrap_or_else(|error| {
                // The next `dispatch` that can read the store wakes this thread again.
                tracing::warn!("{} alerts must wait: {error}", self.channel);
                None
            });
            timeout = next.map_or(Duration::MAX, |next| self.clock.until(next));
        }
    }

    /// Tries every alert that is due, and returns the time of the next retry.
    fn send_due(&mut self) -> Result<Option<Duration>, Error> {
        let mut pending = self.deliveries(&Store::open_existing(&self.home)?)?;
        pending.retain(|delivery| !is_given_up(delivery));
        self.due.retain(|event, _| pending.iter().any(|delivery| delivery.event.id == *event));
        for delivery in &pending {
            let event = delivery.event.id;
            if self.due.get(&event).is_some_and(|due| self.clock.now() < *due) {
                continue;
            }
            let wait = RETRY_SECONDS.get(delivery.tries as usize).or(RETRY_SECONDS.last());
            let wait = Duration::from_secs(wait.copied().unwrap_or_default());
            let tried = self.try_once(delivery);
            // Wait after an error too, or an alert that was sent but not recorded would be sent
            // over and over.
            self.due.insert(
                event,
                self.clock.now() + if tried.is_ok() { wait } else { RETRY_AFTER_ERROR },
            );
            if tried? {
                self.due.remove(&event);
            }
        }
        Ok(self.due.values().min().copied())
    }

    /// Returns whether it was sent.
    fn try_once(&self, delivery: &AlertDelivery) -> Result<bool, Error> {
        let _trying = self.sending.read().unwrap_or_else(PoisonError::into_inner);
        let mut settings = AlertSettings::read(&self.home)?;
        let filled = DaemonCore::open(&self.home)?
            .fill_secrets(&mut settings, self.channel)
            .map_err(Error::from);
        let sent = filled.map_err(|error| error.with_hint()).and_then(|values| {
            let sent = send(&settings.0, self.channel, &delivery.event);
            sent.map_err(|problem| Redactor::new(values).redact(&problem).into_owned())
        });
        crash_point("alert.sent");

        let core = DaemonCore::open(&self.home)?;
        let Err(problem) = sent else {
            core.store().delete_delivery(delivery)?;
            return Ok(true);
        };
        let problem = core.redact(delivery.event.rig_name.as_ref(), &problem);
        let problem =
            shortened(&problem.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_PROBLEM);
        let (id, tries) = (&delivery.event.replay_id, delivery.tries + 1);
        tracing::warn!("alert {id} was not sent by {} at try {tries}: {problem}", self.channel);
        core.store().fail_delivery(delivery, &problem)?;
        let deliveries = self.deliveries(core.store())?;
        for old in deliveries.iter().filter(|it| is_given_up(it)).rev().skip(FAILURES_KEPT) {
            core.store().delete_delivery(old)?;
        }
        Ok(false)
    }

    fn deliveries(&self, store: &Store) -> Result<Vec<AlertDelivery>, Error> {
        let mut all = store.deliveries()?;
        all.retain(|it| it.channel == self.channel);
        Ok(all)
    }
}
