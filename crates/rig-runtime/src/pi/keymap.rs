//! The user's `keybindings.json`, in which the keys of an action replace Pi's own.

use serde_json::Value;

use crate::files::read_json;
use crate::submit_key::{KeymapSources, SubmitKey};

const SUBMIT: &str = "tui.input.submit";

pub(super) fn submit_key(sources: &KeymapSources<'_>) -> Result<SubmitKey, String> {
    let file = sources.config_dir.join("keybindings.json");
    let bindings = match read_json(&file).unwrap_or_default()[SUBMIT].clone() {
        Value::Null => return Ok(SubmitKey::Enter),
        Value::Array(bindings) => bindings,
        binding => vec![binding],
    };
    let bound = bindings.iter().filter_map(|binding| SubmitKey::named(binding.as_str()?));
    SubmitKey::best_of(bound, SUBMIT, &file.to_string_lossy())
}
