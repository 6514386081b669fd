//! Sleeps until a launcher ends or says something new, without asking tmux or the database.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use rig_home::Home;
use rig_host::{Signal, Waiter, process};
use rig_model::{Address, Presence};
use rig_seat::{LiveStatus, RunDir};

/// Busy agents touch their folders all the time, and one look serves a whole burst.
const BURST: Duration = Duration::from_millis(100);

pub(crate) struct Lookout {
    waiter: Waiter,
    /// Each launcher's last word, and whether it still runs.
    seen: BTreeMap<Address, (LiveStatus, bool)>,
    watched: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct News {
    pub of_seats: bool,
    /// Another thread of the daemon has something to show.
    pub is_nudged: bool,
    pub must_stop: bool,
}

impl Lookout {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self { waiter: Waiter::with_signals()?, seen: BTreeMap::new(), watched: Vec::new() })
    }

    pub(crate) fn wait(&mut self, home: &Home, timeout: Duration) -> io::Result<News> {
        let wake = self.waiter.wait(Some(timeout))?;
        let is_stop = |signal: &Signal| !matches!(signal, Signal::Child | Signal::Nudge);
        if wake.changed {
            std::thread::sleep(BURST);
        }
        Ok(News {
            of_seats: wake.changed && self.glance(home),
            is_nudged: wake.signals.contains(&Signal::Nudge),
            must_stop: wake.signals.iter().any(is_stop),
        })
    }

    /// Watches what there is now. Returns whether any seat differs from the last glance.
    pub(crate) fn glance(&mut self, home: &Home) -> bool {
        let (mut folders, mut seats) = (vec![home.bin(), home.rig_runs()], Vec::new());
        for rig in names_in(&home.rig_runs()) {
            let folder = home.rig_run(&rig);
            seats.extend(names_in(&folder).iter().map(|seat| Address::new(&rig, seat)));
            folders.push(folder);
        }
        folders.extend(seats.iter().map(|seat| home.seat_run(seat)));
        self.waiter.watch(&folders);

        let statuses: Vec<_> = seats
            .into_iter()
            .filter_map(|seat| RunDir::of(home, &seat).status().map(|status| (seat, status)))
            .collect();
        let launchers: Vec<_> = statuses.iter().map(|(_, it)| it.launcher.clone()).collect();
        self.waiter.watch_exits(&launchers);
        let seen = statuses.into_iter().map(|(seat, status)| {
            let runs = process::presence(&status.launcher) != Presence::Gone;
            (seat, (status, runs))
        });
        let seen = seen.collect();
        let differs = seen != self.seen || folders != self.watched;
        (self.seen, self.watched) = (seen, folders);
        differs
    }
}

/// Wakes the daemon's main thread.
pub(crate) fn nudge() {
    // It wakes by itself at the next heartbeat.
    let _ = process::signal(&process::current(), Signal::Nudge);
}

fn names_in<T: FromStr + Ord>(folder: &Path) -> Vec<T> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    names.sort();
    names
}
