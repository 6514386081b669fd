//! Where the runtimes that a person starts by hand keep their conversations.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rig_host::Signal;
use rig_host::process::{self, ProcessTable};
use rig_model::{Env, ProcessId};
use rig_runtime::{Agent, RunningPane};
use rig_store::ConfigLocation;

use crate::location::{config_location, location_of_process};

/// A wrapper that has not started its runtime by then is waiting for a person.
const WRAPPER_TIMEOUT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);

/// The folder that `env` names, and then the one that a wrapper script on its `PATH` chooses. The
/// script runs only if the second is asked for.
pub fn locations_by_hand<'a>(
    agent: &'a dyn Agent,
    env: &'a Env,
    cwd: &'a Path,
) -> impl Iterator<Item = ConfigLocation> + 'a {
    config_location(agent, env, cwd).into_iter().flat_map(move |usual| {
        let first = std::iter::once(usual.clone());
        let second = std::iter::once_with(move || {
            let chosen = chosen_by_wrapper(agent, env, cwd, &usual.config_dir)?;
            (chosen.config_dir != usual.config_dir).then(|| chosen.with_home_of(&usual))
        });
        first.chain(second.flatten())
    })
}

/// Asks the script for the runtime's version, and reads the variables of the runtime that it starts.
fn chosen_by_wrapper(
    agent: &dyn Agent,
    env: &Env,
    cwd: &Path,
    usual: &Path,
) -> Option<ConfigLocation> {
    let program = agent.about().locate(env, cwd).ok().filter(|it| is_wrapper(it))?;
    // With no room for its answer, the runtime stays until it has been looked at.
    let (_unread, output) = full_socket().ok()?;
    let mut command = Command::new(program);
    command.arg("--version").env_clear().envs(&env.0).current_dir(cwd);
    command.stdout(OwnedFd::from(output)).stderr(Stdio::null());
    let mut child = process::spawn_detached(command).ok()?;
    let found = process::identify(child.id()).and_then(|script| {
        let found = wait_for_runtime(agent, &script, usual)
            .and_then(|runtime| location_of_process(agent, &runtime, cwd));
        kill_with_descendants(script);
        found
    });
    let _ = child.wait();
    found
}

fn wait_for_runtime(agent: &dyn Agent, script: &ProcessId, usual: &Path) -> Option<ProcessId> {
    let pane =
        RunningPane { child: script, known: None, config_dir: usual, run_dir: usual, title: None };
    let deadline = Instant::now() + WRAPPER_TIMEOUT;
    while process::entry(script).is_ok() && Instant::now() < deadline {
        if let Some(runtime) = agent.observe(&pane).process {
            return Some(runtime);
        }
        std::thread::sleep(POLL);
    }
    None
}

fn kill_with_descendants(script: ProcessId) {
    let table = ProcessTable::scan().ok();
    let below = table.iter().flat_map(|table| table.descendants(&script));
    let mut all: Vec<_> = below.map(|entry| entry.id.clone()).collect();
    all.push(script);
    process::signal_all(&all, Signal::Kill);
}

/// npm's own launchers are scripts too, but Node's, and move no folder.
fn is_wrapper(program: &str) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
    let first_line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
    read.is_ok() && first_line.starts_with(b"#!") && !first_line.ends_with(b"node")
}

/// Returns the end to read from, and the end on which a write would block.
fn full_socket() -> std::io::Result<(UnixStream, UnixStream)> {
    let (reader, mut writer) = UnixStream::pair()?;
    writer.set_nonblocking(true)?;
    while writer.write(&[0; 4096]).is_ok() {}
    writer.set_nonblocking(false)?;
    Ok((reader, writer))
}
