//! Reads a secret's value, which never comes as an argument.

use std::io;
use std::io::{BufRead, IsTerminal, Read, Write};

use rig_api::{Failure, SecretValue};
use rustix::termios;
use rustix::termios::{LocalModes, OptionalActions};

pub(crate) fn read_secret(name: &str) -> Result<SecretValue, Failure> {
    read_stdin(name).map(SecretValue).map_err(|error| {
        Failure::new(
            "system_error",
            format!("cannot read the value: {error}"),
            "Check this user's limits on memory, processes and files, then try again.",
        )
    })
}

/// All of a pipe, or one line of a terminal, which does not echo it.
fn read_stdin(name: &str) -> io::Result<Vec<u8>> {
    // Room for a byte order mark and a line ending, and one byte to tell that it is too long.
    let (stdin, mut bytes) = (io::stdin(), Vec::new());
    let mut input = stdin.lock().take(SecretValue::MAX_BYTES as u64 + 6);
    if !stdin.is_terminal() {
        input.read_to_end(&mut bytes)?;
        return Ok(bytes);
    }
    let before = termios::tcgetattr(&stdin)?;
    let mut quiet = before.clone();
    // Ctrl-C ends the line instead of the process, so that the terminal is always put back.
    let interrupt = before.special_codes[termios::SpecialCodeIndex::VINTR];
    quiet.special_codes[termios::SpecialCodeIndex::VEOL] = interrupt;
    quiet.local_modes.remove(LocalModes::ECHO | LocalModes::ISIG);
    termios::tcsetattr(&stdin, OptionalActions::Flush, &quiet)?;
    let _ = write!(io::stderr(), "Value of {name} (not shown): ");
    let line = input.fill_buf().map(<[u8]>::to_vec);
    // What was pasted after the first line must not reach the shell.
    termios::tcsetattr(&stdin, OptionalActions::Flush, &before)?;
    let _ = writeln!(io::stderr());
    Ok(Some(line?).filter(|line| line.last() != Some(&interrupt)).unwrap_or_default())
}
