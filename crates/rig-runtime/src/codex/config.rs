//! The configuration that a launch passes by `-c`. Codex lays it over the user's files table by
//! table, but of two `-c` with one key only the last counts, so they are merged here first.

use std::path::Path;

use toml::{Table, Value};

use super::about::config_dir;
use super::spec::CONFIG_FRAGMENT;
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;

/// The keys under which we set something that a later `-c` must not replace.
const SHARED_KEYS: &[&str] = &[
    "approvals_reviewer",
    "model_reasoning_effort",
    "default_permissions",
    "permissions",
    "sandbox_mode",
    "sandbox_workspace_write",
    "developer_instructions",
    "features",
    "hooks",
    "mcp_servers",
    "projects",
    "tui",
];

#[derive(Default)]
pub(super) struct Config {
    /// What goes on the command line.
    passed: Table,
    /// The user's own files, which are read and never passed.
    saved: Table,
}

impl Config {
    /// The spec's fragments, then those `-c` and `--disable` in `args` that affect what `rig` sets.
    pub(super) fn of_user(builder: &mut LaunchBuilder<'_>) -> Result<Self, LaunchError> {
        let request = builder.request;
        let mut config = Self::default();
        if let Some(folder) = config_dir(request.env) {
            let profile = request
                .seat
                .permissions
                .config_profile
                .iter()
                .map(|name| format!("{name}.config.toml"));
            for file in std::iter::once("config.toml".to_owned()).chain(profile) {
                merge(&mut config.saved, read_toml(&folder.join(file)).unwrap_or_default());
            }
        }
        for (label, text) in builder.settings_fragments(CONFIG_FRAGMENT) {
            let fragment = text.parse().map_err(|error: toml::de::Error| {
                let problem = format!("{label} is not valid TOML: {}", error.message());
                LaunchError::refused(problem, "Correct it or remove it.")
            })?;
            merge(&mut config.passed, fragment);
        }
        let is_shared = |pair: &str| {
            pair.contains('=')
                && pair
                    .split(['.', '='])
                    .next()
                    .is_some_and(|key| SHARED_KEYS.contains(&key.trim()))
        };
        for pair in builder.args.take_if(&["-c", "--config"], is_shared) {
            if let Some((key, value)) = pair.split_once('=') {
                let value = value.trim();
                config.set(
                    &key.trim().split('.').collect::<Vec<_>>(),
                    value.parse().unwrap_or_else(|_| Value::from(value)),
                );
            }
        }
        if !builder.args.take_if(&["--disable"], |feature| feature == "hooks").is_empty() {
            config.set(&["features", "hooks"], false);
        }
        Ok(config)
    }

    /// The value that Codex will use, as far as its user-level files and our flags tell.
    pub(super) fn effective(&self, path: &[&str]) -> Option<&Value> {
        lookup(&self.passed, path).or_else(|| lookup(&self.saved, path))
    }

    pub(super) fn passed(&self, path: &[&str]) -> Option<&Value> {
        lookup(&self.passed, path)
    }

    pub(super) fn passes(&self, key: &str) -> bool {
        self.passed.contains_key(key)
    }

    /// Returns the value that it replaces.
    pub(super) fn set(&mut self, path: &[&str], value: impl Into<Value>) -> Option<Value> {
        let replaced = self.remove(path);
        let nested = path
            .iter()
            .rev()
            .fold(value.into(), |inner, key| Table::from_iter([((*key).to_owned(), inner)]).into());
        if let Value::Table(layer) = nested {
            merge(&mut self.passed, layer);
        }
        replaced
    }

    /// Sets a value, and warns if it replaces a different one that the user passes.
    pub(super) fn force(
        &mut self,
        builder: &mut LaunchBuilder<'_>,
        path: &[&str],
        value: impl Into<Value>,
        because: &str,
    ) {
        let value = value.into();
        if self.set(path, value.clone()).is_some_and(|theirs| theirs != value) {
            builder.leave_out(&format!("`{}`", path.join(".")), because);
        }
    }

    pub(super) fn remove(&mut self, path: &[&str]) -> Option<Value> {
        let (last, parents) = path.split_last()?;
        parents
            .iter()
            .try_fold(&mut self.passed, |table, key| table.get_mut(*key)?.as_table_mut())?
            .remove(*last)
    }

    /// The keys of a table that is to be passed.
    pub(super) fn keys(&self, table: &str) -> Vec<String> {
        self.passed
            .get(table)
            .and_then(Value::as_table)
            .map(|table| table.keys().cloned().collect())
            .unwrap_or_default()
    }

    pub(super) fn pass(self, builder: &mut LaunchBuilder<'_>) {
        for (key, value) in &self.passed {
            builder.push(["-c", &format!("{key}={}", inline(value))]);
        }
    }
}

pub(super) fn lookup<'a>(table: &'a Table, path: &[&str]) -> Option<&'a Value> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

fn merge(base: &mut Table, layer: Table) {
    for (key, value) in layer {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(layer)) => merge(base, layer),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// `value` as TOML on one line.
pub(super) fn inline(value: &Value) -> String {
    // A JSON string is valid TOML, except for DEL. TOML's own writer would break lines.
    let string =
        |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f");
    let key = |key: &str| {
        let is_bare = !key.is_empty()
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if is_bare { key.to_owned() } else { string(key) }
    };
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(","))
        }
        Value::Table(table) => {
            let pairs: Vec<_> = table
                .iter()
                .map(|(name, value)| format!("{}={}", key(name), inline(value)))
                .collect();
            format!("{{{}}}", pairs.join(","))
        }
        other => other.to_string(),
    }
}

pub(super) fn read_toml(file: &Path) -> Option<Table> {
    std::fs::read_to_string(file).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_survives_as_key_and_value(text in "(?s).*") {
            let value = Value::from(Table::from_iter([(text.clone(), Value::from(text))]));
            proptest::prop_assert_eq!(inline(&value).parse::<Value>().unwrap(), value);
        }
    }
}
