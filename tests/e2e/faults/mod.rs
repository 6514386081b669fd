//! `rig` itself is killed, runs out of disk, or runs many times at once, and must lose nothing.

// The scripted agent reads /proc.
#![cfg(target_os = "linux")]

mod concurrency;
mod crash_points;
mod disk;
mod kills;
mod outages;
mod trap;

/// A number that a variable can change, for a longer or different run.
fn number_from_env(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().unwrap())
}

fn seeded_rng() -> fastrand::Rng {
    let seed = number_from_env("RIG_TEST_SEED", 7);
    println!("RIG_TEST_SEED={seed}");
    fastrand::Rng::with_seed(seed)
}
