//! The spec of the current folder, and the folders that its seats work in.

use std::collections::BTreeSet;
use std::path::Path;

use rig_api::{DoctorFinding, DoctorResult};
use rig_model::{Env, Team, counted};
use rig_runtime::agent_of;
use rig_store::RigRecord;

use super::CheckName;
use super::state::StoredState;
use crate::environment::secrets_in;
use crate::error::Error;
use crate::runtimes::agents;
use crate::session::{DEFAULT_SPEC, spec_in};
use crate::spec::with_spec_options;

const SPEC: CheckName = CheckName("spec");
const TRUST: CheckName = CheckName("trust");

pub(super) struct SpecFacts {
    pub team: Option<Team>,
    finding: DoctorFinding,
    /// Each runtime and folder for which a person would be asked. `None` if that is not known.
    untrusted: Option<BTreeSet<String>>,
}

pub(super) fn read(env: &Env, folder: &Path) -> SpecFacts {
    if spec_in(folder).is_none() {
        let detail = format!("there is no {DEFAULT_SPEC} in this folder");
        let finding = SPEC.found(DoctorResult::Note, detail, "`rig init` writes one.");
        let installed = agents().filter(|(_, agent)| agent.about().locate(env, folder).is_ok());
        let folders: BTreeSet<_> = installed.map(|(runtime, _)| (runtime, folder)).collect();
        let untrusted = (!folders.is_empty()).then(|| untrusted(env, folders));
        return SpecFacts { team: None, finding, untrusted };
    }
    let loaded = match with_spec_options(env, None, None, |it| rig_spec::load(folder, it)) {
        Ok(loaded) => loaded,
        Err(error) => {
            return SpecFacts { team: None, finding: SPEC.failed(&error), untrusted: None };
        }
    };
    let team = loaded.team;
    let summary = format!("{}, with {}", team.name, counted(team.seats.len(), "seat"));
    let finding = match (team.seats.iter().find(|seat| !seat.cwd.is_dir()), loaded.warnings.len()) {
        (Some(seat), _) => SPEC.found(
            DoctorResult::Problem,
            format!("the folder of {}, {}, does not exist", seat.id, seat.cwd.display()),
            "Create it, or change that seat's `cwd`.",
        ),
        (None, 0) => SPEC.ok(summary),
        (None, warnings) => SPEC.found(
            DoctorResult::Note,
            format!("{summary} and {}", counted(warnings, "warning")),
            "Read them with `rig spec validate`.",
        ),
    };
    let folders = team.seats.iter().map(|seat| (seat.runtime.as_str(), seat.cwd.as_path()));
    SpecFacts { untrusted: Some(untrusted(env, folders.collect())), team: Some(team), finding }
}

fn untrusted(env: &Env, folders: BTreeSet<(&str, &Path)>) -> BTreeSet<String> {
    let question = |(runtime, folder): (&str, &Path)| {
        let agent = agent_of(runtime).filter(|agent| !agent.is_folder_trusted(env, folder))?;
        Some(format!("{} will ask whether to trust {}", agent.about().title, folder.display()))
    };
    folders.into_iter().filter_map(question).collect()
}

impl SpecFacts {
    pub(super) fn timed_out() -> Self {
        Self { team: None, finding: SPEC.timed_out(), untrusted: None }
    }

    /// `has_consent`: the rig was brought up with `--trust` before.
    pub(super) fn findings(&self, stored: &StoredState, has_consent: bool) -> Vec<DoctorFinding> {
        let trust = self.untrusted.as_ref().map(|questions| match questions.is_empty() {
            true => TRUST.ok("no runtime will ask about its folder"),
            false if has_consent => TRUST.ok("`--trust` is remembered for this rig"),
            false => TRUST.found(
                DoctorResult::Note,
                Vec::from_iter(questions.iter().map(String::as_str)).join("\n"),
                "If you trust the code there, say so with `rig up --trust`.",
            ),
        });
        let problem = self.name_clash(&stored.rigs).or_else(|| self.missing_secret(stored));
        let spec = problem.unwrap_or_else(|| self.finding.clone());
        [spec].into_iter().chain(trust).collect()
    }

    fn missing_secret(&self, stored: &StoredState) -> Option<DoctorFinding> {
        let values = self.team.as_ref()?.seats.iter().flat_map(|seat| seat.env.0.values());
        stored.missing_secret(SPEC, values.flat_map(|it| secrets_in(it)))
    }

    fn name_clash(&self, rigs: &[RigRecord]) -> Option<DoctorFinding> {
        let team = self.team.as_ref()?;
        let is_new = rigs.iter().all(|rig| !rig.belongs_to(&team.spec_path));
        let other = rigs.iter().find(|rig| is_new && rig.name == team.name)?;
        Some(SPEC.failed(&Error::NameTaken {
            name: other.name.clone(),
            path: other.spec_path.clone(),
            typed: None,
        }))
    }

    pub(super) fn next_command(&self, has_consent: bool) -> &'static str {
        let will_ask = self.untrusted.as_ref().is_some_and(|it| !it.is_empty()) && !has_consent;
        match self.team {
            None if self.finding.result == DoctorResult::Problem => "rig spec validate",
            None => "rig init",
            Some(_) if will_ask => "rig up --trust",
            Some(_) => "rig up",
        }
    }
}
