//! The clock. Nothing but starting a program and waiting for it is inside a measured time.

use std::ffi::OsStr;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rig_lab::{Invocation, Lab, TIMEOUT};
use serde_json::Value;

use crate::figure::Pair;

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns the signal into a panic at the next round, so that no lab is left running.
pub(crate) fn stop_at_ctrl_c() -> std::io::Result<()> {
    [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM].into_iter().try_for_each(|signal| {
        signal_hook::flag::register(signal, IS_INTERRUPTED.clone()).map(drop)
    })
}

pub(crate) fn stop_if_interrupted() {
    assert!(!IS_INTERRUPTED.load(Ordering::Relaxed), "interrupted");
}

/// The times of each of the things that a round measures, in rising order.
pub(crate) fn samples<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> [Duration; N],
) -> [Vec<Duration>; N] {
    let mut samples = std::array::from_fn(|_| Vec::new());
    for _ in 0..rounds {
        stop_if_interrupted();
        samples.iter_mut().zip(round()).for_each(|(times, time)| times.push(time));
    }
    samples.iter_mut().for_each(|times| times.sort());
    samples
}

pub(crate) fn percentile(rising: &[Duration], percent: usize) -> Duration {
    rising[(rising.len() * percent).div_ceil(100) - 1]
}

pub(crate) fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut() -> [Duration; N],
) -> [Duration; N] {
    samples(rounds, round).map(|times| percentile(&times, 50))
}

pub(crate) fn alternating(
    rounds: usize,
    mut work: impl FnMut() -> Duration,
    mut floor: impl FnMut() -> Duration,
) -> Pair {
    let [work, floor] = medians(rounds, || [work(), floor()]);
    Pair { work, floor }
}

/// By its full path: a search of the `PATH` would cost a fork, on both sides of a ratio.
pub(crate) fn program(lab: &Lab, name: &str, arguments: &[&str]) -> Invocation {
    lab.program(&lab.root().join("bin").join(name).to_string_lossy(), arguments)
}

/// Gives what the program printed. It must succeed.
pub(crate) fn timed(invocation: Invocation) -> (Duration, Vec<u8>) {
    let mut command = invocation.into_command();
    let began = Instant::now();
    let output = command.output().expect("the program starts");
    let took = began.elapsed();
    let said =
        || String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{:?} failed: {}", words(&command), said());
    (took, output.stdout)
}

fn words(command: &Command) -> Vec<&OsStr> {
    std::iter::once(command.get_program()).chain(command.get_args()).collect()
}

pub(crate) fn timed_rig(lab: &Lab, arguments: &[&str]) -> (Duration, Value) {
    let (took, printed) = timed(program(lab, "rig", &[arguments, &["--json"]].concat()));
    (took, serde_json::from_slice(&printed).expect("rig prints JSON"))
}

/// `rig up`, which must launch this many seats, each with this status, a receipt and a packet.
pub(crate) fn timed_restore(lab: &Lab, seats: usize, status: &str) -> Duration {
    let (took, report) = timed_rig(lab, &["up"]);
    let is_back = |node: &Value| {
        let exists = |key| node[key].as_str().is_some_and(|it| std::path::Path::new(it).exists());
        node["status"] == status
            && node["action"] == "launched"
            && exists("receiptPath")
            && exists("packetPath")
    };
    assert_all(&report["nodes"], seats, is_back);
    took
}

#[track_caller]
pub(crate) fn assert_all(list: &Value, length: usize, holds: impl Fn(&Value) -> bool) {
    let items = list.as_array().map_or(&[][..], Vec::as_slice);
    assert_eq!(items.len(), length, "{list:#}");
    items.iter().for_each(|item| assert!(holds(item), "{item:#}"));
}

/// Unlike the lab's own waits, it looks at a steady rate, so that its delay is small and known.
#[track_caller]
pub(crate) fn wait_closely(what: &str, pause: Duration, mut holds: impl FnMut() -> bool) {
    let asked = Instant::now();
    while !holds() {
        stop_if_interrupted();
        assert!(asked.elapsed() < TIMEOUT * 10, "gave up waiting until {what}");
        std::thread::sleep(pause);
    }
}
