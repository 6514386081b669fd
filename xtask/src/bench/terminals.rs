//! Rows on terminal seats, where all that is not tmux is `rig`.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rig_home::Home;
use rig_lab::Lab;
use rig_store::{Store, StoreError};

use crate::bare;
use crate::figure::{Figure, Pair, Unit, milliseconds};
use crate::timing::{
    alternating, assert_all, medians, percentile, program, samples, timed, timed_restore,
    timed_rig, wait_closely,
};

const COMMAND: &str = "sleep 3600";
const SEATS: usize = 50;
const PAST_ATTEMPTS: usize = 10_000;

pub(crate) fn running(rig: &Path, seats: usize) -> Lab {
    let lab = Lab::new(rig);
    let member = |number| format!("id: t{number}, runtime: terminal, command: {COMMAND}");
    lab.spec(&(0..seats).map(member).collect::<Vec<_>>());
    lab.up();
    lab
}

/// The floor and a restore, each after a SIGKILL of everything. The rig is left running.
fn floor_and_restore(lab: &Lab, seats: usize) -> [Duration; 2] {
    lab.crash();
    [bare::terminals(lab, COMMAND, seats), timed_restore(lab, seats, "fresh")]
}

pub(crate) fn restore_and_down(rig: &Path) -> Vec<Figure> {
    let lab = running(rig, SEATS);
    let [floor, restore, down] = medians(15, || {
        let [floor, restore] = floor_and_restore(&lab, SEATS);
        let (down, report) = timed_rig(&lab, &["down"]);
        assert_all(&report["stopped"], SEATS, |_| true);
        assert!(lab.processes().iter().all(|it| it.is_tmux()), "`down` left a seat running");
        lab.up();
        [floor, restore, down]
    });
    vec![
        Figure::ratio("Restore 50 terminal seats", Pair { work: restore, floor }).at_most(3.0),
        Figure::ratio("`down`, 50 terminal seats", Pair { work: down, floor }).at_most(2.0),
    ]
}

pub(crate) fn growth(rig: &Path) -> Vec<Figure> {
    let [small, large] = [(SEATS, 7), (SEATS * 10, 3)].map(|(seats, rounds)| {
        let lab = running(rig, seats);
        let [floor, work] = medians(rounds, || floor_and_restore(&lab, seats));
        Pair { work, floor }
    });
    vec![Figure::growth("Restore 500 terminal seats, against 50", small, large).at_most(1.3)]
}

pub(crate) fn ps(rig: &Path) -> Vec<Figure> {
    let lab = running(rig, SEATS);
    let socket = lab.seat("dev.t0").text("tmuxSocket").to_owned();
    let work = || {
        let (took, rows) = timed_rig(&lab, &["ps", "--nodes"]);
        assert_all(&rows, SEATS, |row| row["state"] == "idle");
        took
    };
    let floor = || timed(program(&lab, "tmux", &["-S", &socket, "list-panes", "-a"])).0;
    vec![Figure::ratio("`ps --nodes --json`, 50 seats", alternating(101, work, floor)).at_most(2.5)]
}

pub(crate) fn plan(rig: &Path) -> Vec<Figure> {
    let lab = running(rig, SEATS);
    lab.crash();
    let home = Home::new(lab.rig_home(), lab.home());
    repeat_last_attempt(&home).expect("the lab's database is writable");
    let [times] = samples(100, || {
        kill_a_restore(&lab, &home);
        let (took, plan) = timed_rig(&lab, &["up", "--plan"]);
        assert_all(&plan["nodes"], SEATS, |node| node["intent"] == "fresh");
        [took]
    });
    let p99 = milliseconds(percentile(&times, 99));
    let work = "Reopen after SIGKILL and plan 50 seats, 10,000 attempts on record, p99";
    vec![Figure::plain(work, p99, Unit::Milliseconds).at_most(200.0)]
}

fn repeat_last_attempt(home: &Home) -> Result<(), StoreError> {
    let store = Store::open(home)?;
    let rig = store.rigs()?.remove(0).name;
    let last = store.attempts(&rig, 1)?.remove(0);
    let receipts = store.receipts(last.id)?;
    store.transaction(|| {
        (0..PAST_ATTEMPTS).try_for_each(|_| {
            let id = store.begin_attempt(&rig, &last.process, last.snapshot)?;
            store.finish_attempt(id, last.result, &receipts)
        })
    })
}

/// Leaves a write-ahead log for the next command to recover.
fn kill_a_restore(lab: &Lab, home: &Home) {
    let log = home.database().with_extension("db-wal");
    let written =
        || log.metadata().ok().filter(|it| it.len() > 0).and_then(|it| it.modified().ok());
    let before = written();
    let mut up = lab.command(&["up"]).into_command();
    let mut up = up.stdout(Stdio::null()).spawn().expect("rig starts");
    wait_closely("`up` writes", Duration::from_millis(1), || {
        written() > before || !matches!(up.try_wait(), Ok(None))
    });
    up.kill().and_then(|()| up.wait()).expect("the command was ours");
    lab.crash();
}
