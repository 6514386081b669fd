//! The agent CLIs that tests run. Each has one file here, which holds all that tests know of it.

mod description;
mod hooks;

mod claude_code;
mod codex;
mod pi;

pub use description::{
    Bench, CustomSettings, Dialog, Files, Hooks, Keys, Mail, PromptFilter, Quirks, Runtime, Screen,
    Step, Transcript, TrustDialog,
};

/// Hands the list of all runtimes to another macro: for each, its tests' name and its constant.
#[doc(hidden)]
#[macro_export]
macro_rules! with_all_runtimes {
    ($macro:ident $(, $test:ident)?) => {
        $crate::$macro! { $($test;)?
            claude_code: CLAUDE_CODE,
            codex: CODEX,
            pi: PI,
        }
    };
}

/// For each `fn name(runtime: Runtime)`, makes a test on every runtime, such as `name::codex`.
#[macro_export]
macro_rules! each_runtime {
    ($($test:ident),+ $(,)?) => {
        $($crate::with_all_runtimes!(test_on_runtimes, $test);)+
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! test_on_runtimes {
    ($test:ident; $($name:ident: $runtime:ident,)+) => {
        mod $test {
            $(#[test]
            fn $name() {
                super::$test($crate::Runtime::$runtime);
            })+
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! slice_of_runtimes {
    ($($name:ident: $runtime:ident,)+) => {
        &[$($crate::Runtime::$runtime),+]
    };
}

impl Runtime {
    pub fn all() -> impl Iterator<Item = Self> {
        const ALL: &[Runtime] = with_all_runtimes!(slice_of_runtimes);
        ALL.iter().copied()
    }

    /// The runtime that has this name in a spec.
    #[track_caller]
    pub fn named(name: &str) -> Self {
        match Self::all().find(|runtime| runtime.name == name) {
            Some(runtime) => runtime,
            None => panic!("{name} is not an agent runtime"),
        }
    }
}
