//! `tui.keymap` in the user's configuration, in which the keys of an action replace Codex's own.

use std::path::Path;

use toml::Value;

use super::about::ABOUT;
use super::config::lookup;
use super::default_mode::PROFILE_FLAGS;
use super::layers;
use crate::args::UserArgs;
use crate::submit_key::{KeymapSources, SubmitKey};

pub(super) fn submit_key(sources: &KeymapSources<'_>) -> Result<SubmitKey, String> {
    // The seat's `launch_wrapper` comes first, and may have a `--` of its own.
    let is_codex = |word: &String| Path::new(word).ends_with(ABOUT.program);
    let mut args =
        UserArgs::new(&sources.argv[sources.argv.iter().position(is_codex).unwrap_or(0)..]);
    let passed = args.take(&["-c", "--config"]).into_iter().rev().filter_map(|it| it.parse().ok());
    let mut layers: Vec<_> = passed.collect();
    let below_passed = layers.len();
    layers.extend(layers::of_user(Some(sources.config_dir), args.take(PROFILE_FLAGS).pop()));
    let project = layers::of_trusted_project(sources.cwd, false, &layers);
    layers.splice(below_passed..below_passed, project);
    for context in ["composer", "global"] {
        let setting = ["tui", "keymap", context, "submit"];
        let bindings = match layers.iter().find_map(|layer| lookup(layer, &setting)) {
            None => continue,
            Some(Value::Array(bindings)) => &bindings[..],
            Some(binding) => std::slice::from_ref(binding),
        };
        let bound = bindings.iter().filter_map(|binding| SubmitKey::named(binding.as_str()?));
        return SubmitKey::best_of(bound, &setting.join("."), "Codex's configuration");
    }
    Ok(SubmitKey::Enter)
}
