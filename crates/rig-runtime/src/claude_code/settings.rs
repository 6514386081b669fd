//! The one `--settings` file. Claude Code reads only the last that it is given, so the spec's
//! fragments, the user's own and ours are merged.

use std::fmt;

use rig_model::Content;
use serde_json::{Map, Value, json};

use super::config_dir;
use crate::LaunchError;
use crate::builder::Builder;
use crate::files::read_json;
use crate::resources::label;

const FRAGMENT: &str = "claude_settings_fragment";

pub(super) struct Settings(Value);

impl Settings {
    /// The spec's fragments, then each `--settings` in `args`.
    pub(super) fn of_user(builder: &mut Builder<'_>) -> Result<Self, LaunchError> {
        let mut settings = Self(json!({}));
        for resource in &builder.request.seat.resources {
            match &resource.content {
                Content::Settings { kind, text } if kind == FRAGMENT => {
                    settings.merge(parse(text, &label(resource))?)
                }
                Content::Settings { .. } => {
                    builder.leave_out(&label(resource), &format!("it reads only `{FRAGMENT}`"))
                }
                _ => {}
            }
        }
        for value in builder.args.take(&["--settings"]) {
            let is_inline = value.trim_start().starts_with('{');
            let text =
                if is_inline { value } else { builder.read_named_file("--settings", &value)? };
            settings.merge(parse(&text, "`--settings` in `args`")?);
        }
        Ok(settings)
    }

    pub(super) fn merge(&mut self, layer: Value) {
        merge(&mut self.0, layer);
    }

    /// False where we can see that the user has switched hooks off, which we never undo.
    pub(super) fn allow_hooks(&self, builder: &Builder<'_>) -> bool {
        let request = builder.request;
        let is_set =
            |name| request.env.get(name).is_some_and(|value| !["0", "false"].contains(&value));
        if is_set("CLAUDE_CODE_SIMPLE")
            || is_set("CLAUDE_CODE_SAFE_MODE")
            || builder.args.find(&["--bare", "--safe-mode"]).is_some()
        {
            return false;
        }
        let project = request.cwd.join(".claude");
        let user = config_dir(request.env).map(|folder| folder.join("settings.json"));
        let files = [project.join("settings.local.json"), project.join("settings.json")]
            .into_iter()
            .chain(user);
        let mut layers =
            std::iter::once(self.0.clone()).chain(files.filter_map(|file| read_json(&file)));
        layers.find_map(|layer| layer["disableAllHooks"].as_bool()) != Some(true)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#}", self.0)
    }
}

fn parse(text: &str, origin: &str) -> Result<Value, LaunchError> {
    // Settings can restrict, so a launch without them could be looser than asked.
    serde_json::from_str::<Map<_, _>>(text.trim_start_matches('\u{feff}'))
        .map(Value::Object)
        .map_err(|error| {
            LaunchError::refused(
                format!("{origin} is not a JSON object: {error}"),
                "Correct it or remove it.",
            )
        })
}

/// As Claude Code merges its own layers: maps by key, lists by joining, and else the later wins.
fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            layer
                .into_iter()
                .for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(mut layer)) => {
            layer.retain(|item| !base.contains(item));
            base.append(&mut layer);
        }
        (base, layer) => *base = layer,
    }
}
