//! Runs `rig mcp call` to answer one call. That command may be of a later release than the
//! server, so its form is fixed: the arguments as JSON on stdin, the result or refusal on stdout.

use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rig_api::{Failure, Refusal};
use rig_model::shortened;
use serde_json::{Value, json};

use crate::error::McpError;

/// How many characters of a failed command's stderr go into the error.
const MOST_QUOTED: usize = 500;

/// A tool's result, or its refusal. Both are passed on as they are, in whatever form a later
/// release gives them.
pub(crate) type Answer = Result<Value, Value>;

pub(crate) fn call_in_new_process(installed: &Path, tool: &str, arguments: &Value) -> Answer {
    let program = existing_program(installed);
    run(&program, tool, arguments)
        .unwrap_or_else(|source| Err(refusal(McpError::NoAnswer { program, source })))
}

/// In the form that every command prints.
pub(crate) fn refusal(error: McpError) -> Value {
    json!(Refusal { error: Failure::from(error) })
}

/// The link that follows upgrades, unless it leads nowhere.
fn existing_program(installed: &Path) -> PathBuf {
    let candidates = [Some(installed.to_owned()), std::env::current_exe().ok()];
    candidates.into_iter().flatten().find(|path| path.exists()).unwrap_or_else(|| "rig".into())
}

/// It sets no timeout, since each tool has its own.
fn run(program: &Path, tool: &str, arguments: &Value) -> io::Result<Answer> {
    let mut child = Command::new(program)
        .args(["mcp", "call", "--json", "--", tool])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command that refuses without reading its arguments says why on stdout.
        let _ = stdin.write_all(arguments.to_string().as_bytes());
    }
    let output = child.wait_with_output()?;
    match serde_json::from_slice(&output.stdout) {
        Ok(result) if output.status.success() => Ok(Ok(result)),
        Ok(refusal) => Ok(Err(refusal)),
        Err(_) => {
            let said = shortened(String::from_utf8_lossy(&output.stderr).trim(), MOST_QUOTED);
            Err(io::Error::other(format!("{} {said}", output.status).trim_end()))
        }
    }
}
