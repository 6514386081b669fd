//! tmux, and its server if one is running.

use rig_api::{DoctorFinding, DoctorResult};
use rig_home::Home;
use rig_host::{Tmux, TmuxError};
use rig_model::{Explain, counted};

use super::CheckName;
use crate::error::Result;

pub(super) const CHECK: CheckName = CheckName("tmux");
const TESTED: &str = "3.3a";
const OLDEST: (u32, u32) = (3, 2);

pub(super) fn check(home: &Home) -> DoctorFinding {
    examine(&Tmux::new(home)).unwrap_or_else(|error| match error {
        // Its own hint is to run this command.
        TmuxError::Failed(_) => CHECK.found(
            DoctorResult::Problem,
            error,
            "Check that `tmux -V` works. If tmux was upgraded while seats ran, its old server has \
             to end before `rig up` can start a new one.",
        ),
        _ => CHECK.failed(&error),
    })
}

fn examine(tmux: &Tmux) -> Result<DoctorFinding, TmuxError> {
    let version = tmux.version()?;
    if numbers(&version).is_some_and(|found| found < OLDEST) {
        let remedy = TmuxError::NotInstalled.hint();
        return Ok(CHECK.found(DoctorResult::Problem, format!("{version} is too old"), remedy));
    }
    let tested = if version == TESTED { "as tested" } else { &format!("tested with {TESTED}") };
    // Asking a server that has lost its socket would make it open a new one.
    let panes = if tmux.socket().exists() { tmux.panes()?.len() } else { 0 };
    Ok(CHECK.ok(match panes {
        0 => format!("{version}, {tested}"),
        _ => format!("{version}, {tested}; its server has {}", counted(panes, "pane")),
    }))
}

/// Of `3.3a` or `next-3.6`.
fn numbers(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse);
    Some((numbers.next()?, numbers.next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        let read = ["3.1c", "next-3.10", "master"].map(numbers);
        assert_eq!(read, [Some((3, 1)), Some((3, 10)), None]);
    }
}
