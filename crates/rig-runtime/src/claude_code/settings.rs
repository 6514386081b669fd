//! The one `--settings` file. Claude Code reads only the last that it is given, so the spec's
//! fragments, the user's own and ours are merged.

use std::fmt;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::about::{CONFIG_VARIABLE, user_settings};
use super::spec::SETTINGS_FRAGMENT;
use crate::args::UserArgs;
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;
use crate::files::read_json;

/// An administrator's settings, on Linux and on macOS.
const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// Who controls a layer of settings.
#[derive(Clone, Copy)]
enum Source {
    User,
    Project,
}

pub(super) struct Settings(Value);

impl Settings {
    /// The spec's fragments, then each `--settings` in `args`.
    pub(super) fn of_user(builder: &mut LaunchBuilder<'_>) -> Result<Self, LaunchError> {
        let mut settings = Self(json!({}));
        for (label, text) in builder.settings_fragments(SETTINGS_FRAGMENT) {
            settings.merge(parse(&text, &label)?);
        }
        for value in builder.args.take(&["--settings"]) {
            let is_inline = value.trim_start().starts_with('{');
            let text =
                if is_inline { value } else { builder.read_named_file("--settings", &value)? };
            settings.merge(parse(&text, "`--settings` in `args`")?);
        }
        if settings.0["env"][CONFIG_VARIABLE].is_string() {
            return Err(LaunchError::refused(
                format!("{CONFIG_VARIABLE} in its settings would hide its conversations from rig"),
                "Set it in the seat's `env` instead.",
            ));
        }
        Ok(settings)
    }

    pub(super) fn merge(&mut self, layer: Value) {
        merge(&mut self.0, layer);
    }

    /// False where we can see that the user has switched hooks off, which we never undo.
    pub(super) fn allow_hooks(&self, builder: &LaunchBuilder<'_>) -> bool {
        let request = builder.request;
        let is_set =
            |name| request.env.get(name).is_some_and(|value| !["0", "false"].contains(&value));
        if is_set("CLAUDE_CODE_SIMPLE")
            || is_set("CLAUDE_CODE_SAFE_MODE")
            || builder.args.find(&["--bare", "--safe-mode"]).is_some()
        {
            return false;
        }
        self.layers(builder).find_map(|(_, layer)| layer["disableAllHooks"].as_bool()) != Some(true)
    }

    /// The permission mode that a new conversation would start in. Where `auto` is unavailable,
    /// Claude Code takes `manual` in its place, whether it was asked for by flag or not.
    pub(super) fn default_mode(&self, builder: &LaunchBuilder<'_>) -> String {
        let managed = MANAGED.iter().filter_map(|file| read_json(Path::new(file)));
        let mut layers = managed.map(|layer| (Source::User, layer)).chain(self.layers(builder));
        let chosen = layers.find_map(|(source, layer)| {
            Some(match (source, layer["permissions"]["defaultMode"].as_str()?) {
                // Claude Code lets no repository choose these, and a flag must not do it for one.
                (Source::Project, "auto" | "bypassPermissions") | (_, "default") => "manual".into(),
                (_, mode) => mode.to_owned(),
            })
        });
        chosen.unwrap_or_else(|| "auto".to_owned())
    }

    /// These settings and the files that Claude Code will read. The one that wins comes first.
    fn layers(&self, builder: &LaunchBuilder<'_>) -> impl Iterator<Item = (Source, Value)> {
        let request = builder.request;
        let project = request.cwd.join(".claude");
        let files = [
            ("local", Source::Project, Some(project.join("settings.local.json"))),
            ("project", Source::Project, Some(project.join("settings.json"))),
            ("user", Source::User, user_settings(request.env)),
        ];
        let chosen = UserArgs::new(&request.seat.args).take(&["--setting-sources"]).pop();
        let read = files.into_iter().filter_map(move |(name, source, file)| {
            if chosen.as_ref().is_some_and(|names| !names.contains(name)) {
                return None;
            }
            Some((source, read_json(&file?)?))
        });
        std::iter::once((Source::User, self.0.clone())).chain(read)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#}", self.0)
    }
}

fn parse(text: &str, origin: &str) -> Result<Value, LaunchError> {
    // Settings can restrict, so skipping them could give the seat more permissions than asked.
    serde_json::from_str::<Map<_, _>>(text.trim_start_matches('\u{feff}'))
        .map(Value::Object)
        .map_err(|error| {
            LaunchError::refused(
                format!("{origin} is not a JSON object: {error}"),
                "Correct it or remove it.",
            )
        })
}

/// As Claude Code merges its own layers: maps by key, lists by joining. Otherwise the later wins.
fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(mut layer)) => {
            layer.retain(|item| !base.contains(item));
            base.append(&mut layer);
        }
        (base, layer) => *base = layer,
    }
}
