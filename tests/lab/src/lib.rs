//! A scratch world for end-to-end tests and benchmarks.
//!
//! A [`Lab`] has its own home, state folder, git repository and stub model, and runs the real
//! `rig`, tmux and agent CLIs inside them. It knows `rig` only as a user does. Its helpers panic
//! when they cannot do their job, and a failing test prints what every pane showed.
//!
//! ```no_run
//! # use rig_lab::{Lab, Runtime};
//! let lab = Lab::new("target/debug/rig");
//! lab.team(Runtime::Codex, &["a"]);
//! lab.up().expect_seat("dev.a", "fresh");
//! lab.say("dev.a", "remember the tulip");
//! lab.crash();
//! lab.up().expect_seat("dev.a", "resumed");
//! assert_eq!(lab.truth("dev.a"), ["remember the tulip"]);
//! ```

mod command;
mod damage;
mod pane;
mod pause;
mod process;
mod runtime;
mod schema;
mod seat;
mod wait;
mod world;

pub use command::{Invocation, Run, Started};
pub use damage::Damage;
pub use pane::Pane;
pub use pause::Pause;
pub use process::{Process, Signal, is_alive, signal};
pub use rig_stub_model::{Exchange, Request, Role, StubModel};
pub use runtime::Runtime;
pub use seat::Seat;
pub use wait::{PATIENCE, eventually, eventually_some};
pub use world::{Lab, checkout, files_under};
