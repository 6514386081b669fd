//! Notices that a wrapper script has given the runtime another config folder, for example to pick
//! an account.

use rig_model::ProcessId;
use rig_runtime::real_path;
use rig_seat::{LaunchFile, OtherLocation, location_of_process};
use rig_store::{ConfigLocation, LaunchPurpose};

/// `None` if `runtime` keeps its conversations where its launch expects them.
pub(crate) fn other_location(launch: &LaunchFile, runtime: &ProcessId) -> Option<OtherLocation> {
    let (agent, expected) = launch.agent().filter(|(agent, _)| !agent.is_told_where_to_save())?;
    let mut found = location_of_process(agent, runtime, &launch.record.cwd)?;
    if real_path(&found.config_dir) == real_path(&expected.config_dir) {
        return None;
    }
    if let LaunchPurpose::Resume { token } = &launch.record.purpose {
        // Accounts may share their conversations through a link.
        let files = |ConfigLocation { config_dir, .. }: &ConfigLocation| -> Vec<_> {
            let files = agent.transcripts().files(config_dir, token);
            files.iter().map(|file| real_path(&config_dir.join(file))).collect()
        };
        if files(&found) != files(expected) {
            return Some(OtherLocation::Conflicting(conflict(&found, expected)));
        }
    }
    // At the next launch the script must get the `HOME` that it got now, not the one that it made.
    found.variables.insert("HOME".to_owned(), expected.variables.get("HOME").cloned().flatten());
    Some(OtherLocation::Followed(found))
}

fn conflict(found: &ConfigLocation, expected: &ConfigLocation) -> String {
    let is_changed = |name: &&String| found.variables.get(*name) != expected.variables.get(*name);
    let changed: Vec<_> = found.variables.keys().filter(is_changed).map(String::as_str).collect();
    format!(
        "a wrapper script has changed {}, so that the runtime looks in {}; make it choose {}, \
         where the conversation is",
        changed.join(" and "),
        found.config_dir.display(),
        expected.config_dir.display()
    )
}
