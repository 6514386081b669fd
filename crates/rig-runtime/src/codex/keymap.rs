//! `tui.keymap` in the user's configuration, in which the keys of an action replace Codex's own.

use toml::Value;

use super::config::lookup;
use super::default_mode::PROFILE_FLAGS;
use super::layers;
use crate::args::UserArgs;
use crate::submit_key::{KeymapSources, SubmitKey};

pub(super) fn submit_key(sources: &KeymapSources<'_>) -> Result<SubmitKey, String> {
    let mut args = UserArgs::new(sources.argv);
    let passed = args.take(&["-c", "--config"]).into_iter().rev().filter_map(|it| it.parse().ok());
    let profile = args.take(PROFILE_FLAGS).pop();
    let layers: Vec<_> = passed
        .chain(layers::of_project(sources.cwd))
        .chain(layers::of_user(Some(sources.config_dir), profile))
        .collect();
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
