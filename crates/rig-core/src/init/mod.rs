//! A first `rig.yaml`, for the runtimes that are installed.

use std::fs;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use rig_api::{CreatedSeat, CreatedSpec, Template};
use rig_home::{At, DiskError, Home};
use rig_model::{Env, Explain, MAX_NAME_LENGTH};
use rig_runtime::agent_of;
use rig_store::Store;

use crate::error::Result;
use crate::runtimes::{agents, how_to_install_any};
use crate::session::{DEFAULT_SPEC, spec_in};
use crate::spec::with_spec_options;

/// For a folder whose name has no letter or digit.
const FALLBACK_NAME: &str = "team";
/// Leaves room for a number that sets it apart from another rig.
const LONGEST_NAME: usize = MAX_NAME_LENGTH - 8;

#[derive(Debug, thiserror::Error)]
pub(crate) enum InitError {
    #[error("{} already exists, and was left as it is", .0.display())]
    Exists(PathBuf),
    #[error("no coding agent is on PATH, so nothing was written")]
    NoRuntime,
    #[error(transparent)]
    Invalid(#[from] rig_spec::Invalid),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl Explain for InitError {
    fn code(&self) -> &'static str {
        match self {
            Self::Exists(_) => "spec_exists",
            Self::NoRuntime => "runtime_missing",
            Self::Invalid(error) => error.code(),
            Self::Disk(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Exists(_) => {
                "Start that team with `rig up`, or move the file away and run `rig init` again."
                    .to_owned()
            }
            Self::NoRuntime => format!("{} Then run `rig init` again.", how_to_install_any()),
            Self::Invalid(error) => error.hint(),
            Self::Disk(error) => error.hint(),
        }
    }
}

/// Writes `rig.yaml` in `folder`, which is absolute. It never replaces a file.
pub(crate) fn init(folder: &Path, template: Template, env: &Env) -> Result<CreatedSpec, InitError> {
    if let Some(existing) = spec_in(folder) {
        return Err(InitError::Exists(existing));
    }
    let mut installed = agents()
        .filter(|(_, agent)| agent.about().locate(env, folder).is_ok())
        .map(|(runtime, _)| runtime);
    let first = installed.next().ok_or(InitError::NoRuntime)?;
    // Another maker's model is likelier to see what the writer's missed.
    let second = installed.next().unwrap_or(first);

    let path = folder.join(DEFAULT_SPEC);
    let name = name_for(folder, &names_of_other_rigs(&path, env));
    create(&path, &render(template, &name, first, second))?;

    let loaded = with_spec_options(env, None, None, |options| rig_spec::load(&path, options));
    let team = loaded.inspect_err(|_| drop(fs::remove_file(&path)))?.team;
    let mut agents = team.seats.iter().filter_map(|seat| agent_of(&seat.runtime));
    let needs_trust = agents.any(|agent| !agent.is_folder_trusted(env, folder));
    let seats = team.seats.into_iter();
    Ok(CreatedSpec {
        spec_path: path,
        rig_name: name,
        template,
        nodes: seats.map(|it| CreatedSeat { logical_id: it.id, runtime: it.runtime }).collect(),
        needs_trust,
    })
}

/// State that cannot be read is no reason to refuse: `up` will say what is wrong with it.
fn names_of_other_rigs(spec: &Path, env: &Env) -> Vec<String> {
    let read = || Store::open_read_only(&Home::locate(env).ok()?).ok()??.rigs().ok();
    let others = read().into_iter().flatten().filter(|rig| !rig.belongs_to(spec));
    others.map(|rig| rig.name.to_string()).collect()
}

fn name_for(folder: &Path, taken: &[String]) -> String {
    let folder = folder.file_name().unwrap_or_default().to_string_lossy();
    let words = folder.split(|c: char| !c.is_alphanumeric() && c != '_');
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let base = joined[..joined.floor_char_boundary(LONGEST_NAME)].trim_end_matches('-');
    let base = if base.is_empty() { FALLBACK_NAME } else { base };
    let numbered = (2..).map(|number: u32| format!("{base}-{number}"));
    let mut names = std::iter::once(base.to_owned()).chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

fn render(template: Template, name: &str, first: &str, second: &str) -> String {
    let members = match template {
        Template::Solo => include_str!("templates/solo.yaml"),
        Template::Pair => include_str!("templates/pair.yaml"),
        Template::Team => include_str!("templates/team.yaml"),
    };
    let is_text_in_yaml = name.starts_with(char::is_alphabetic)
        && !["null", "true", "false"].contains(&name.to_lowercase().as_str());
    let name = if is_text_in_yaml { name.to_owned() } else { format!("\"{name}\"") };
    include_str!("templates/head.yaml").replace("{name}", &name)
        + &members.replace("{first}", first).replace("{second}", second)
}

fn create(path: &Path, text: &str) -> Result<(), InitError> {
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            return Err(InitError::Exists(path.to_owned()));
        }
        created => created.at("create", path)?,
    };
    let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    if written.is_err() {
        // Half a spec would stand in the way of the next try.
        let _ = fs::remove_file(path);
    }
    Ok(written.at("write", path)?)
}

#[cfg(test)]
mod tests {
    use rig_model::RigName;

    use super::*;

    #[test]
    fn any_folder_gives_a_valid_name() {
        let long = "店".repeat(40);
        for (folder, expected) in [
            ("/src/shop", "shop"),
            ("/src/My Shop (old)", "My-Shop-old"),
            ("/home/.dotfiles", "dotfiles"),
            ("/src/--$(x); #{y}", "x-y"),
            ("/src/магазин_2", "магазин_2"),
            ("/src/+++", "team"),
            ("/", "team"),
            (&long, &long[..54]),
        ] {
            let name = name_for(Path::new(folder), &[]);
            assert_eq!(name.parse::<RigName>().unwrap().as_str(), expected);
        }
    }

    #[test]
    fn the_name_of_another_rig_is_not_taken() {
        assert_eq!(name_for(Path::new("/b/api"), &["api".into(), "api-2".into()]), "api-3");
    }
}
