//! Has one call answered by `rig mcp call`. That command may be of a later release than the
//! server, so its form is fixed: the arguments as JSON on stdin, the result or refusal on stdout.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rig_home::Home;
use rig_model::{Explain, shortened};
use serde_json::{Value, json};

use crate::McpError;

const MOST_QUOTED: usize = 500;

/// The result, or the refusal in the form that every command prints.
pub(crate) fn relay(home: &Home, tool: &str, arguments: &Value) -> Result<Value, Value> {
    let program = program(home);
    run(&program, tool, arguments)
        .unwrap_or_else(|source| Err(refusal(&McpError::NoAnswer { program, source })))
}

pub(crate) fn refusal(error: &impl Explain) -> Value {
    json!({"error": {"code": error.code(), "message": error.to_string(), "hint": error.hint()}})
}

/// The link that follows upgrades, unless it leads nowhere.
fn program(home: &Home) -> PathBuf {
    let candidates = [Some(home.program()), std::env::current_exe().ok()];
    candidates.into_iter().flatten().find(|path| path.exists()).unwrap_or_else(|| "rig".into())
}

/// Each tool keeps to deadlines of its own, as its command does.
fn run(program: &Path, tool: &str, arguments: &Value) -> io::Result<Result<Value, Value>> {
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
