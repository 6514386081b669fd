//! Runs tmux: all escaping, spawning and deadlines are here.
//!
//! Whatever changes something goes to the server as a script on stdin. That has no size limit,
//! shows nothing in `ps`, and is not run late by a stopped server after we have given up on it.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use tmux_interface::{DisplayMessage, IfShell, SetOption, TmuxCommand};

use super::error::TmuxError;
use super::pane::PaneId;
use super::socket::Socket;
use crate::process::{raise_open_files_limit, run_with_deadline};

const TIMEOUT: Duration = Duration::from_secs(3);
/// Each line of a script may have a process to start or end.
const TIMEOUT_PER_LINE: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_millis(5);
const SOURCE_STDIN: [&str; 2] = ["source-file", "-"];

/// One tmux command.
pub(super) type Step = TmuxCommand<'static>;

/// Steps that stop at the first failure. A script goes on with its next chain.
pub(super) type Chain = Vec<Step>;

/// Appends arguments that can never be read as flags.
pub(super) fn with_params(
    mut step: Step,
    params: impl IntoIterator<Item = impl Into<String>>,
) -> Step {
    step.push_flag("--");
    for param in params {
        step.push_param(param.into());
    }
    step
}

pub(super) fn print(target: Option<String>, format: impl Into<Cow<'static, str>>) -> Step {
    DisplayMessage { target_pane: target.map(Cow::Owned), ..DisplayMessage::new() }
        .print()
        .message(format)
        .build()
}

pub(super) fn set_pane_option(target: String, name: &str, value: String) -> Step {
    with_params(SetOption::new().pane().target_pane(target).build(), [name.to_owned(), value])
}

/// Runs `then` if the format is true and `otherwise` if not. Nothing else happens in the server
/// between the test and the steps.
pub(super) fn when(pane: PaneId, format: String, then: &[Step], otherwise: &[Step]) -> Step {
    let test = IfShell::new().not_execute().target_pane(pane.to_string()).build();
    with_params(test, [format, line(then), line(otherwise)])
}

fn line(chain: &[Step]) -> String {
    let words = |step: &Step| step.to_vec().iter().map(|word| quoted(word)).collect::<Vec<_>>();
    chain.iter().map(|step| words(step).join(" ")).collect::<Vec<_>>().join(" ; ")
}

/// One word of a script. Octal escapes are the only quoting that keeps every text whole.
fn quoted(word: &str) -> String {
    let mut quoted = String::from('"');
    for byte in word.bytes() {
        match byte {
            // tmux would end the word there.
            0 => {}
            b'"' | b'\\' | b'$' | b'~' | b'#' | ..b' ' | 0x7f.. => {
                let _ = write!(quoted, "\\{byte:03o}");
            }
            _ => quoted.push(char::from(byte)),
        }
    }
    quoted + "\""
}

fn script(chains: &[Chain]) -> String {
    chains.iter().map(|chain| line(chain) + "\n").collect()
}

fn timeout_for(chains: &[Chain]) -> Duration {
    TIMEOUT + TIMEOUT_PER_LINE * u32::try_from(chains.len().saturating_sub(1)).unwrap_or(u32::MAX)
}

fn program() -> Result<PathBuf, TmuxError> {
    which::which("tmux").map_err(|_| TmuxError::NotInstalled)
}

/// A client in the caller's own environment. Without `-u`, tmux mangles text unless `LANG` says UTF-8.
pub(super) fn command(socket: &Socket) -> Result<Command, TmuxError> {
    let mut command = Command::new(program()?);
    command.args(["-u", "-f", "/dev/null", "-S"]).arg(socket.path());
    Ok(command)
}

/// A client that passes nothing of the caller on to the server or its panes. Given the way to
/// systemd's user bus, tmux 3.7 would make each pane a part of the daemon's unit, to end with it.
fn clean_command(socket: &Socket) -> Result<Command, TmuxError> {
    let mut command = command(socket)?;
    // Launchers must find the same tmux.
    let folder = std::path::Path::new(command.get_program()).parent();
    let mut path = folder.map(OsString::from).unwrap_or_default();
    path.push(":/usr/local/bin:/usr/bin:/bin");
    command.env_clear().env("PATH", path).current_dir("/");
    Ok(command)
}

pub(super) fn version() -> Result<String, TmuxError> {
    let mut command = Command::new(program()?);
    command.arg("-V");
    let output = run_with_deadline(command, &[], TIMEOUT);
    let output = output.map_err(|error| TmuxError::Failed(error.to_string()))?;
    Ok(Reply::from(output).printed()?.trim().trim_start_matches("tmux ").to_owned())
}

/// Runs one step that only reads.
pub(super) fn query(socket: &Socket, step: TmuxCommand<'_>) -> Result<String, TmuxError> {
    let words = step.to_vec();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let reply = call(socket, &words, "", TIMEOUT)?;
    // A server between its start and its first session, or its last session and its exit.
    if reply.stderr == "no current target" { Err(TmuxError::NoServer) } else { reply.printed() }
}

/// Runs a script of which every step must succeed.
pub(super) fn run(socket: &Socket, chains: &[Chain]) -> Result<String, TmuxError> {
    call(socket, &SOURCE_STDIN, &script(chains), timeout_for(chains))?.printed()
}

/// Runs a script, on a new server if there is none.
pub(super) fn start_and_run(socket: &Socket, chains: &[Chain]) -> Result<Reply, TmuxError> {
    socket.create_folder()?;
    let arguments = [["start-server", ";"], SOURCE_STDIN].concat();
    call(socket, &arguments, &script(chains), timeout_for(chains))
}

pub(super) struct Reply {
    succeeded: bool,
    pub(super) text: String,
    pub(super) stderr: String,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        let mut stderr = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        if stderr.is_empty() && !output.status.success() {
            stderr = output.status.to_string();
        }
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        Self { succeeded: output.status.success(), text, stderr }
    }
}

impl Reply {
    fn printed(self) -> Result<String, TmuxError> {
        if self.succeeded { Ok(self.text) } else { Err(TmuxError::Failed(self.stderr)) }
    }

    /// Whether the server or its socket went away under the call.
    fn lost_the_server(&self) -> bool {
        let messages =
            ["server exited", "server exited unexpectedly", "(No such file or directory)"];
        self.text.is_empty() && messages.iter().any(|message| self.stderr.ends_with(message))
    }
}

fn call(
    socket: &Socket,
    arguments: &[&str],
    stdin: &str,
    timeout: Duration,
) -> Result<Reply, TmuxError> {
    let started_at = Instant::now();
    let left = || timeout.saturating_sub(started_at.elapsed());
    loop {
        let mut command = clean_command(socket)?;
        let may_start_server = arguments.first() == Some(&"start-server");
        if !socket.recover(timeout)? && !may_start_server {
            return Err(TmuxError::NoServer);
        }
        if may_start_server {
            command.envs(raise_open_files_limit().variables());
        }
        command.args(arguments);
        let reply = match run_with_deadline(command, stdin.as_bytes(), left()) {
            Ok(output) => Reply::from(output),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                let socket = socket.path().to_owned();
                return Err(TmuxError::NoAnswer { socket, waited: timeout });
            }
            Err(error) => return Err(TmuxError::Failed(error.to_string())),
        };
        tracing::trace!(call = arguments.first(), took = ?started_at.elapsed(), reply.stderr, "tmux");
        if reply.stderr.starts_with("no server running") {
            return Err(TmuxError::NoServer);
        }
        if !reply.lost_the_server() || left().is_zero() {
            return Ok(reply);
        }
        std::thread::sleep(RETRY_PAUSE);
    }
}
