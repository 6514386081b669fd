//! Takes a runtime's hook call. It only spools, so it never waits for the database or fails.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use rig_runtime::HookEvent;

use crate::RunDir;

/// Set in every seat to its run folder, so that a hook needs no lookup.
pub const RUN_DIR_VARIABLE: &str = "RIG_RUN_DIR";

/// Returns what the hook should print, if anything.
pub fn take_hook(mut input: impl Read) -> Option<String> {
    let mut payload = Vec::new();
    input.read_to_end(&mut payload).ok()?;
    let folder = RunDir::at(Path::new(&std::env::var_os(RUN_DIR_VARIABLE)?));
    let agent = rig_runtime::named(&folder.launch()?.record.runtime)?.agent()?;
    let event = agent.read_hook(&payload)?;
    spool(&folder, &event);

    let HookEvent::SessionStarted { .. } = event else { return None };
    let context = fs::read_to_string(folder.context()).ok()?;
    // Whoever removes it says it, so the model is told once.
    fs::remove_file(folder.context()).ok()?;
    Some(agent.hook_reply(&context))
}

/// One write to a file opened for appending, so that hooks at once do not interleave.
fn spool(folder: &RunDir, event: &HookEvent) -> Option<()> {
    let line = serde_json::to_string(event).ok()? + "\n";
    fs::File::options()
        .create(true)
        .append(true)
        .open(folder.hook_spool())
        .ok()?
        .write_all(line.as_bytes())
        .ok()
}

pub(crate) fn spooled_length(folder: &RunDir) -> u64 {
    folder.hook_spool().metadata().map_or(0, |spool| spool.len())
}

/// The events spooled after `offset`, which is moved past them.
pub(crate) fn spooled_since(folder: &RunDir, offset: &mut u64) -> Vec<HookEvent> {
    use std::io::{Seek, SeekFrom};

    let mut text = String::new();
    let read = fs::File::open(folder.hook_spool()).and_then(|mut file| {
        file.seek(SeekFrom::Start(*offset)).and_then(|_| file.read_to_string(&mut text))
    });
    let whole_lines = read.ok().and(text.rfind('\n')).map_or("", |end| &text[..=end]);
    *offset += whole_lines.len() as u64;
    whole_lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
