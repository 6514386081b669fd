//! The tmux client that has the terminal while the person is attached to a seat.

use std::fmt::Display;
use std::io::{self, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use rig_api::Failure;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use crate::event::Event;

/// How long tmux has to put the terminal right, once asked to go.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it ends the client, if that still runs.
pub(crate) struct TmuxClient {
    /// Reaped only on drop, so that its pid cannot pass to another process before the signal.
    child: Child,
    /// Disconnects when the client has exited.
    exited: Receiver<()>,
}

impl TmuxClient {
    /// [`Event::Detached`] follows if it did start.
    pub(crate) fn start(mut command: Command, events: Sender<Event>) -> Result<Self, Failure> {
        // tmux draws on its stdin. On stdout it would only leave a note under the dashboard.
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_attach)?;
        let (pid, stderr) = (Pid::from_child(&child), child.stderr.take());
        let (running, exited) = mpsc::channel();
        thread::spawn(move || {
            let result = match wait_without_reaping(pid, stderr) {
                Ok(complaint) if complaint.is_empty() => Ok(()),
                Ok(complaint) => Err(cannot_attach(String::from_utf8_lossy(&complaint).trim())),
                Err(error) => Err(cannot_attach(error)),
            };
            drop(running);
            let _ = events.send(Event::Detached(result));
        });
        Ok(Self { child, exited })
    }
}

impl Drop for TmuxClient {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
            let _ = self.exited.recv_timeout(EXIT_TIMEOUT);
        }
    }
}

/// Returns what the process wrote on stderr.
fn wait_without_reaping(pid: Pid, stderr: Option<ChildStderr>) -> io::Result<Vec<u8>> {
    let mut written = Vec::new();
    if let Some(mut stderr) = stderr {
        stderr.read_to_end(&mut written)?;
    }
    retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT))?;
    Ok(written)
}

fn cannot_attach(cause: impl Display) -> Failure {
    Failure::new("attach_failed", format!("cannot attach: {cause}"), "Run `rig doctor`.")
}
