//! tmux, and its server if one is running.

use rig_api::{DoctorFinding, DoctorResult};
use rig_home::Home;
use rig_host::{Tmux, TmuxError};
use rig_model::{Env, Explain, counted};

use super::CheckName;
use crate::error::Result;

pub(super) const CHECK: CheckName = CheckName("tmux");
const KEYCHAIN: CheckName = CheckName("keychain");
const TESTED: [&str; 4] = ["3.2a", "3.3a", "3.5a", "3.6a"];
const OLDEST: (u32, u32) = (3, 2);

/// What `rig` cannot work round in these versions, and the remedy.
const FAULTS: [(&[&str], &str, &str); 3] = [
    (
        &["3.2"],
        "cannot pass Shift+Enter to every agent",
        "Press Ctrl-j for a new line, or install tmux 3.2a or newer.",
    ),
    (
        &["3.5", "3.5a"],
        "garbles pastes if it passes Shift+Enter on, so that key is switched off",
        "Press Ctrl-j for a new line, or install tmux 3.6 or newer.",
    ),
    (
        &["3.7"],
        "crashes on `break-pane` (Ctrl-b !), which ends every seat",
        "Install tmux 3.7a or newer.",
    ),
];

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
    let is_tested = TESTED.contains(&version.as_str());
    let tested =
        if is_tested { "as tested" } else { &format!("tested with {}", TESTED.join(", ")) };
    // Asking a server that has lost its socket would make it open a new one.
    let panes = if tmux.socket().exists() { tmux.panes()?.len() } else { 0 };
    if let Some((_, fault, remedy)) = FAULTS.iter().find(|(of, ..)| of.contains(&&*version)) {
        return Ok(CHECK.found(DoctorResult::Note, format!("{version} {fault}"), remedy));
    }
    Ok(CHECK.ok(match panes {
        0 => format!("{version}, {tested}"),
        _ => format!("{version}, {tested}; its server has {}", counted(panes, "pane")),
    }))
}

/// `system` is the name of this operating system.
pub(super) fn keychain(system: &str, env: &Env) -> Option<DoctorFinding> {
    (system == "macos" && env.get("SSH_CONNECTION").is_some()).then(|| {
        KEYCHAIN.found(
            DoctorResult::Note,
            "seats in a tmux server that is started over SSH cannot read logins from the Keychain",
            "Run the first `rig up` at the Mac itself, or run `security unlock-keychain` before it.",
        )
    })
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
    fn the_keychain_is_named_only_on_a_mac_that_is_reached_over_ssh() {
        let over_ssh = Env([("SSH_CONNECTION".into(), "a b".into())].into());
        let cases = [("macos", &over_ssh), ("macos", &Env::default()), ("linux", &over_ssh)];
        assert_eq!(
            cases.map(|(system, env)| keychain(system, env).is_some()),
            [true, false, false]
        );
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let read = ["3.1c", "next-3.10", "master"].map(numbers);
        assert_eq!(read, [Some((3, 1)), Some((3, 10)), None]);
    }
}
