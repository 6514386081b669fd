//! Checks whether this machine can run a team. It only reads: nothing of `rig`'s is
//! created, migrated or repaired, and no token is spent.

mod background;
mod runtimes;
mod spec;
mod state;
mod tmux;
mod worktrees;

use std::path::Path;
use std::time::{Duration, Instant};

use rig_api::{Diagnosis, DoctorFinding, DoctorResult};
use rig_home::Home;
use rig_model::{Env, Explain};

use self::background::Background;

/// A little longer than a runtime is given to answer, so that one which hangs is ended first.
const TIMEOUT: Duration = Duration::from_secs(25);

/// The name of a check, which makes its findings.
#[derive(Clone, Copy)]
struct CheckName<'a>(&'a str);

impl CheckName<'_> {
    fn ok(self, detail: impl ToString) -> DoctorFinding {
        DoctorFinding { remedy: None, ..self.found(DoctorResult::Ok, detail, "") }
    }

    fn found(
        self,
        result: DoctorResult,
        detail: impl ToString,
        remedy: impl ToString,
    ) -> DoctorFinding {
        let (detail, remedy) = (detail.to_string(), Some(remedy.to_string()));
        DoctorFinding { check: self.0.to_owned(), result, detail, remedy }
    }

    fn failed(self, error: &impl Explain) -> DoctorFinding {
        self.found(DoctorResult::Problem, error, error.hint())
    }

    fn timed_out(self) -> DoctorFinding {
        self.found(
            DoctorResult::Problem,
            format!("no answer within {TIMEOUT:?}"),
            "Look for a stalled disk or network mount, then run `rig doctor` again.",
        )
    }
}

fn in_background<T: Send + 'static>(
    home: &Home,
    deadline: Instant,
    examine: fn(&Home) -> T,
) -> Background<T> {
    let home = home.clone();
    Background::start(deadline, move || examine(&home))
}

/// Runs every check at once. `folder` is where `rig up` would be typed.
pub(crate) fn diagnose(home: &Home, env: &Env, folder: &Path) -> Diagnosis {
    let deadline = Instant::now() + TIMEOUT;
    let tmux = in_background(home, deadline, tmux::check);
    let config = in_background(home, deadline, state::config);
    let disk = in_background(home, deadline, state::disk);
    let stored = in_background(home, deadline, state::stored);
    let leftovers = in_background(home, deadline, worktrees::check);
    let queries = runtimes::ask(env, folder, deadline);
    let spec = {
        let (env, folder) = (env.clone(), folder.to_owned());
        Background::start(deadline, move || spec::read(&env, &folder))
    };

    let tmux = tmux.wait().unwrap_or_else(|| tmux::CHECK.timed_out());
    let disk = disk.wait().unwrap_or_else(|| state::DISK.timed_out());
    let stored = stored.wait().unwrap_or_else(state::StoredState::timed_out);
    let (config, secrets) =
        config.wait().unwrap_or_else(|| (state::CONFIG.timed_out(), Vec::new()));
    let config =
        stored.missing_secret(state::CONFIG, secrets.iter().map(String::as_str)).unwrap_or(config);
    let spec = spec.wait().unwrap_or_else(spec::SpecFacts::timed_out);
    let rig = spec.team.as_ref().and_then(|team| stored.rig_of(team));
    let has_consent = rig.is_some_and(|rig| rig.options.is_trusted);
    let needs = runtimes::Needs { team: spec.team.as_ref(), has_run: rig.is_some(), env };

    let mut checks = vec![tmux];
    checks.extend(tmux::keychain(std::env::consts::OS, env));
    checks.extend(runtimes::findings(&queries.wait(), &needs));
    checks.extend(spec.findings(&stored, has_consent));
    checks.extend(stored.findings);
    checks.extend([config, disk]);
    checks.extend(leftovers.wait().unwrap_or_else(|| vec![worktrees::CHECK.timed_out()]));
    Diagnosis {
        healthy: checks.iter().all(|finding| finding.result != DoctorResult::Problem),
        checks,
        next_command: spec.next_command(has_consent).to_owned(),
    }
}
