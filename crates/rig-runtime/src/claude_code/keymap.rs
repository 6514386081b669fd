//! The user's `keybindings.json`, which Claude Code lays over its own bindings key by key.

use std::collections::BTreeMap;

use crate::files::read_json;
use crate::submit_key::{KeymapSources, SubmitKey};

const SUBMIT: &str = "chat:submit";
/// Submits too, but during a turn it waits for the turn's end.
const QUEUE: &str = "chat:queueSubmit";
const DEFAULTS: [(&str, Option<&str>); 2] =
    [("enter", Some(SUBMIT)), ("ctrl+x enter", Some(QUEUE))];

pub(super) fn submit_key(sources: &KeymapSources<'_>) -> Result<SubmitKey, String> {
    let file = sources.config_dir.join("keybindings.json");
    let saved = read_json(&file).unwrap_or_default();
    let blocks = saved["bindings"].as_array().into_iter().flatten();
    let own = blocks
        .filter(|block| block["context"] == "Chat")
        .filter_map(|block| block["bindings"].as_object())
        .flatten()
        .map(|(binding, action)| (binding.as_str(), action.as_str()));
    let actions: BTreeMap<_, _> = DEFAULTS
        .into_iter()
        .chain(own)
        .filter_map(|(binding, action)| Some((SubmitKey::named(binding)?, action)))
        .collect();
    let bound = actions.into_iter().filter(|(_, action)| matches!(*action, Some(SUBMIT | QUEUE)));
    SubmitKey::best_of(bound.map(|(key, _)| key), SUBMIT, &file.to_string_lossy())
}
