//! Conversations that exist already, for a seat to adopt. It reads; it never touches their processes.

use std::path::Path;

use jiff::Timestamp;
use rig_model::{Answer, Env, Token};
use rig_runtime::Holder;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Orchestrator};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    pub runtime: String,
    pub resume_token: Token,
    #[schemars(with = "String")]
    pub modified_at: Timestamp,
    pub first_prompt: Option<String>,
    /// Whether a process has it open now.
    pub open: Answer,
    /// The address of the seat whose occupant it is.
    pub seat: Option<String>,
    pub transcript_path: std::path::PathBuf,
}

impl Orchestrator {
    /// The conversations that were begun in `folder` by runtimes with this environment, newest first.
    pub fn discover(&self, folder: &Path, env: &Env) -> Result<Vec<Found>, Error> {
        let (seats, redactor) = (self.seats(None)?, self.callers_redactor()?);
        let mut found = Vec::new();
        for runtime in rig_runtime::all() {
            let Some((agent, config_dir)) =
                runtime.agent().and_then(|it| Some((it, it.config_dir(env)?)))
            else {
                continue;
            };
            found.extend(
                rig_history::discover(agent.transcripts(), &config_dir, folder).into_iter().map(
                    |it| Found {
                        runtime: runtime.name().to_owned(),
                        open: match agent.holder(&config_dir, &it.token) {
                            Holder::Nobody => Answer::No,
                            Holder::Process(_) => Answer::Yes,
                            Holder::Unknown(_) => Answer::Unknown,
                        },
                        seat: seats
                            .iter()
                            .find(|seat| seat.occupant.as_ref() == Some(&it.token))
                            .map(|it| it.address.to_string()),
                        resume_token: it.token,
                        modified_at: it.modified,
                        first_prompt: it.first_prompt.map(|text| text.redacted(redactor)),
                        transcript_path: it.file,
                    },
                ),
            );
        }
        let out_of_reach = self.conversations_out_of_reach()?;
        found.retain(|it| !out_of_reach.contains(&it.resume_token));
        found.sort_by_key(|it| std::cmp::Reverse(it.modified_at));
        Ok(found)
    }
}
