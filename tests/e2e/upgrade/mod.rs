//! A new release of `rig` takes over the seats and the state of an older one.

// The scripted agent reads /proc.
#![cfg(target_os = "linux")]

mod running_seats;
mod stored_homes;
