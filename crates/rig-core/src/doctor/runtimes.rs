//! The agent CLIs: whether they run, whether they are logged in, and whether they keep transcripts.

use std::path::Path;
use std::time::Instant;

use rig_api::{DoctorFinding, DoctorResult};
use rig_model::{Env, Seat, Team};
use rig_runtime::{Agent, KeymapSources, Login};

use super::CheckName;
use super::background::Background;
use crate::runtimes::{agents, how_to_install_any, install_command};

const TRANSCRIPTS: CheckName = CheckName("transcripts");
const NO_ANSWER: &str = "it did not answer";

enum Program {
    Missing,
    Broken(String),
    Version(String),
}

pub(super) struct RuntimeFacts {
    runtime: &'static str,
    agent: &'static dyn Agent,
    program: Program,
    login: Login,
    /// What is wrong with the user's key bindings.
    keymap_fault: Option<String>,
}

pub(super) struct RuntimeQueries(Vec<RuntimeQuery>);

struct RuntimeQuery {
    program: Background<Program>,
    login: Background<Login>,
    keymap_fault: Background<Option<String>>,
}

pub(super) fn ask(env: &Env, folder: &Path, deadline: Instant) -> RuntimeQueries {
    let ask = |(_, agent): (_, &'static dyn Agent)| {
        let (config_dir, cwd) = (agent.config_dir(env), folder.to_owned());
        let keymap_fault = move || {
            let config_dir = &cwd.join(config_dir?);
            agent.submit_key(&KeymapSources { config_dir, cwd: &cwd, argv: &[] }).err()
        };
        let (env, env_for_login, folder) = (env.clone(), env.clone(), folder.to_owned());
        let program = move || match agent.about().locate(&env, &folder) {
            Ok(_) => {
                agent.about().installed_version(&env).map_or_else(Program::Broken, Program::Version)
            }
            Err(_) => Program::Missing,
        };
        let login = move || agent.login(&env_for_login);
        RuntimeQuery {
            program: Background::start(deadline, program),
            login: Background::start(deadline, login),
            keymap_fault: Background::start(deadline, keymap_fault),
        }
    };
    RuntimeQueries(agents().map(ask).collect())
}

impl RuntimeQueries {
    pub(super) fn wait(self) -> Vec<RuntimeFacts> {
        let facts = agents().zip(self.0).map(|((runtime, agent), query)| RuntimeFacts {
            runtime,
            agent,
            program: query.program.wait().unwrap_or_else(|| Program::Broken(NO_ANSWER.into())),
            login: query.login.wait().unwrap_or_else(|| Login::Unknown(NO_ANSWER.into())),
            keymap_fault: query.keymap_fault.wait().flatten(),
        });
        facts.collect()
    }
}

/// What the user is about to run, which decides how much a fault matters.
pub(super) struct Needs<'a> {
    pub team: Option<&'a Team>,
    /// Whether the team has been launched, and so has variables stored.
    pub has_run: bool,
    pub env: &'a Env,
}

impl Needs<'_> {
    fn seats(&self, runtime: &str) -> impl Iterator<Item = &Seat> {
        self.team.iter().flat_map(|team| &team.seats).filter(move |seat| seat.runtime == runtime)
    }
}

pub(super) fn findings(facts: &[RuntimeFacts], needs: &Needs<'_>) -> Vec<DoctorFinding> {
    if needs.team.is_none() && facts.iter().all(|it| matches!(it.program, Program::Missing)) {
        let detail = "no coding agent is on PATH";
        return vec![CheckName("runtimes").found(
            DoctorResult::Problem,
            detail,
            how_to_install_any(),
        )];
    }
    let has_one_to_start_with = facts.iter().any(RuntimeFacts::may_work);
    let mut findings = Vec::new();
    for facts in facts {
        let is_needed = match needs.team {
            Some(_) => needs.seats(facts.runtime).next().is_some(),
            None => !has_one_to_start_with && !matches!(facts.program, Program::Missing),
        };
        let fault = if is_needed { DoctorResult::Problem } else { DoctorResult::Note };
        findings.push(facts.program(fault));
        if matches!(facts.program, Program::Version(_)) {
            findings.push(facts.login(fault, needs));
            findings.extend(facts.keymap(fault));
        }
    }
    findings.extend(transcripts(needs));
    findings
}

impl RuntimeFacts {
    fn may_work(&self) -> bool {
        matches!(self.program, Program::Version(_)) && !matches!(self.login, Login::Missing { .. })
    }

    fn program(&self, fault: DoctorResult) -> DoctorFinding {
        let (check, about) = (CheckName(self.runtime), self.agent.about());
        let (tested, install) = (about.tested_version, install_command(self.agent));
        match &self.program {
            Program::Version(found) if found == tested => check.ok(format!("{found}, as tested")),
            Program::Version(found) => check.found(
                DoctorResult::Note,
                format!("{found}; rig was tested with {tested}"),
                "Once a team has talked, `rig drill` shows whether this version resumes it whole.",
            ),
            Program::Broken(why) => check.found(fault, why, format!("Reinstall it: `{install}`.")),
            Program::Missing if fault == DoctorResult::Problem => check.found(
                fault,
                format!("the spec needs `{}`, which is not on PATH", about.program),
                format!("Run `{install}`, or add its folder to PATH."),
            ),
            Program::Missing => check.ok("not installed, and not needed"),
        }
    }

    fn keymap(&self, fault: DoctorResult) -> Option<DoctorFinding> {
        let remedy = "Bind it to Enter, a letter or a function key too, with any modifier.";
        let check = CheckName(&format!("{}.keys", self.runtime));
        Some(check.found(fault, self.keymap_fault.as_ref()?, remedy))
    }

    fn login(&self, fault: DoctorResult, needs: &Needs<'_>) -> DoctorFinding {
        let check = CheckName(&format!("{}.login", self.runtime));
        let has_other_variables = fault == DoctorResult::Problem
            && needs.team.is_some()
            && (needs.has_run || needs.seats(self.runtime).all(|seat| !seat.env.0.is_empty()));
        match &self.login {
            Login::Present => check.ok("it has credentials"),
            Login::Missing { command } if has_other_variables => check.found(
                DoctorResult::Unknown,
                "not logged in from this shell, but its seats have other variables too",
                format!("Unless those hold a key, run `{command}`."),
            ),
            Login::Missing { command } => {
                check.found(fault, "not logged in", format!("Run `{command}`."))
            }
            Login::Unknown(why) => {
                let remedy = format!("Start `{}` by hand to see.", self.agent.about().program);
                check.found(DoctorResult::Unknown, why, remedy)
            }
        }
    }
}

fn transcripts(needs: &Needs<'_>) -> Vec<DoctorFinding> {
    let mut findings = Vec::new();
    for (runtime, agent) in agents() {
        let title = agent.about().title;
        for switch in agent.about().transcript_switches {
            if let Some(seat) = needs.seats(runtime).find(|seat| seat.env.get(switch).is_some()) {
                findings.push(TRANSCRIPTS.found(
                    DoctorResult::Problem,
                    format!("the spec sets {switch}, so {} could never be resumed", seat.id),
                    "Take it out of `env`.",
                ));
            } else if needs.env.get(switch).is_some() {
                findings.push(TRANSCRIPTS.found(
                    DoctorResult::Note,
                    format!("{switch} is set, so a {title} that you start by hand saves nothing"),
                    format!("Seats do not inherit it. To `rig adopt` such runs, `unset {switch}`."),
                ));
            }
        }
    }
    if findings.is_empty() {
        findings.push(TRANSCRIPTS.ok("no variable turns them off"));
    }
    findings
}
