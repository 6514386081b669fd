//! `rig` itself is killed, starved, crowded and upgraded, and must lose nothing.

// The stand-in for the agent reads /proc.
#![cfg(target_os = "linux")]

mod crowd;
mod disk;
mod invariants;
mod kills;
mod operations;
mod outages;
mod stored;
mod sweep;
mod team;
mod teamwork;
mod upgrade;
mod upkeep;

use rig_lab::checkout;

const A: &str = "dev.a";
const B: &str = "dev.b";
const AGENTS: [&str; 2] = [A, B];
const TERMINAL: &str = "dev.sh";

/// A number that a variable can change, for a longer or different run.
fn setting(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().unwrap())
}

fn seeded() -> fastrand::Rng {
    let seed = setting("RIG_TEST_SEED", 7);
    println!("RIG_TEST_SEED={seed}");
    fastrand::Rng::with_seed(seed)
}
