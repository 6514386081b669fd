//! Conversations that exist already, for a seat to adopt. It reads; it never touches their processes.

use std::collections::BTreeSet;

use rig_api::{Discover, DiscoveredConversation};
use rig_mail::without_envelope;
use rig_model::Answer;
use rig_runtime::Holder;
use rig_seat::locations_by_hand;

use crate::error::{Error, Result};
use crate::redaction::callers_redactor;
use crate::runtimes::agents;
use crate::session::Session;

/// The conversations that were begun in `folder` by runtimes with this environment, newest first.
pub(crate) fn discover(
    session: &Session,
    request: Discover,
) -> Result<Vec<DiscoveredConversation>, Error> {
    let (folder, env) = (&request.folder, &session.env);
    let (seats, redactor) = (session.seats(None)?, callers_redactor(session)?);
    let mut found = Vec::new();
    let places = agents().flat_map(|(runtime, agent)| {
        locations_by_hand(agent, env, folder).map(move |it| (runtime, agent, it.config_dir))
    });
    for (runtime, agent, config_dir) in places {
        found.extend(
            rig_history::discover(agent.transcripts(), &config_dir, folder).into_iter().map(|it| {
                DiscoveredConversation {
                    runtime: runtime.to_owned(),
                    open: match agent.holder(&config_dir, &it.token) {
                        Holder::Nobody => Answer::No,
                        Holder::Process(_) => Answer::Yes,
                        Holder::Unknown(_) => Answer::Unknown,
                    },
                    seat: seats
                        .iter()
                        .find(|seat| seat.occupant.as_ref() == Some(&it.token))
                        .map(|it| it.address.session_name()),
                    resume_token: it.token,
                    modified_at: it.modified,
                    first_prompt: it
                        .first_prompt
                        .map(|text| without_envelope(&text.redacted(redactor)).to_owned()),
                    transcript_path: it.file,
                }
            }),
        );
    }
    let out_of_reach = session.conversations_out_of_reach()?;
    // Two config folders may share their conversations through a link.
    found.sort_by_key(|it| it.open == Answer::No);
    let mut listed = BTreeSet::new();
    found.retain(|it| {
        !out_of_reach.contains(&it.resume_token) && listed.insert(it.resume_token.clone())
    });
    found.sort_by_key(|it| std::cmp::Reverse(it.modified_at));
    Ok(found)
}
