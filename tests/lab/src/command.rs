//! Running `rig`, or any program, inside a lab.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use serde_json::Value;

use crate::{Lab, Signal, TIMEOUT, files, schema, signal};

impl Lab {
    /// Runs `rig` in the project.
    #[track_caller]
    pub fn rig(&self, arguments: &[&str]) -> Run {
        self.command(arguments).run()
    }

    /// Runs `rig` with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Run {
        self.rig(&[arguments, &["--json"]].concat())
    }

    /// `rig up --json`, which must succeed with no seat waiting for a person.
    #[track_caller]
    pub fn up(&self) -> Run {
        self.json(&["up"]).ok()
    }

    /// `rig down --json`, which must succeed.
    #[track_caller]
    pub fn down(&self) -> Run {
        self.json(&["down"]).ok()
    }

    #[track_caller]
    pub fn set_secret(&self, name: &str, value: &str) {
        self.command(&["secret", "set", name]).stdin(value).run().ok();
    }

    /// A run of `rig` that can be adjusted before it starts.
    pub fn command(&self, arguments: &[&str]) -> Invocation {
        self.program("rig", arguments)
    }

    /// A run of any program on the lab's `PATH`.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Invocation {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(self.variables()).current_dir(self.project());
        command.stdin(Stdio::null());
        let words = [&[program], arguments].concat().into_iter().map(str::to_owned).collect();
        Invocation { command, words }
    }
}

#[must_use = "nothing runs until `run` or `spawn`"]
pub struct Invocation {
    command: Command,
    words: Vec<String>,
}

impl Invocation {
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// As if it were typed in the seat at this address, such as `dev-a@team`.
    #[track_caller]
    pub fn in_seat(self, address: &str) -> Self {
        let (_, rig) = address.split_once('@').expect("an address names its rig");
        self.env("RIG_SEAT", address).env("RIG_NAME", rig)
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let mut file = scratch_file();
        file.write_all(bytes.as_ref()).and_then(|()| file.rewind()).expect("stdin can be stored");
        self.command.stdin(file);
        self
    }

    /// For a caller that needs pipes, or its own clock.
    pub fn into_command(self) -> Command {
        self.command
    }

    #[track_caller]
    pub fn run(self) -> Run {
        self.spawn().wait()
    }

    #[track_caller]
    pub fn spawn(mut self) -> Started {
        // Files, since a pipe stays open for as long as any process that inherited it.
        let output = [scratch_file(), scratch_file()];
        let [stdout, stderr] = output.each_ref().map(|file| file.try_clone().expect("a spare fd"));
        match self.command.stdout(stdout).stderr(stderr).spawn() {
            Ok(child) => Started { child, output, words: self.words },
            Err(error) => panic!("cannot run {:?}: {error}", self.words),
        }
    }
}

fn scratch_file() -> File {
    tempfile::tempfile().expect("a temporary file can be made")
}

/// A program that is still running. The lab kills it at the end, if nothing waits for it.
pub struct Started {
    child: Child,
    output: [File; 2],
    words: Vec<String>,
}

impl Started {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What `rig … --json` prints is checked against its schema here.
    #[track_caller]
    pub fn wait(self) -> Run {
        let Self { mut child, output, words } = self;
        let pid = child.id();
        let (done, ended) = mpsc::channel();
        std::thread::spawn(move || done.send(child.wait()));
        let status = ended.recv_timeout(TIMEOUT * 2).inspect_err(|_| signal(pid, Signal::KILL));
        let [stdout, stderr] = output.map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("output is readable");
            String::from_utf8_lossy(&bytes).into_owned()
        });
        let Ok(Ok(status)) = status else {
            panic!("{words:?} did not end\n{stdout}{stderr}");
        };
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
        let run = Run { code, stdout, stderr, words };
        if run.words[0] == "rig" && run.words.iter().any(|word| word == "--json") && code <= 2 {
            schema::check_output(&run.words[1..], code == 2, &run.json());
        }
        run
    }
}

#[derive(Debug, Clone)]
pub struct Run {
    /// The exit code, or 128 plus the signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    words: Vec<String>,
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit code {code}\n{self}");
        self
    }

    /// Asserts exit code 2 and this `error.code`, and returns the `error` object.
    #[track_caller]
    pub fn refused(self, code: &str) -> Value {
        let run = self.exits(2);
        let error = run.json()["error"].take();
        assert!(error["code"] == code, "expected the error {code}\n{run}");
        error
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => document,
            Err(error) => panic!("stdout is not one JSON document: {error}\n{self}"),
        }
    }

    /// The entry of `nodes` for this seat id.
    #[track_caller]
    pub fn node(&self, seat: &str) -> Value {
        let document = self.json();
        let mut nodes = document["nodes"].as_array().into_iter().flatten();
        match nodes.find(|node| node["logicalId"] == seat) {
            Some(node) => node.clone(),
            None => panic!("no node is {seat}\n{self}"),
        }
    }

    /// Asserts a seat's `status`, or with `status/reason` both, and returns its node.
    #[track_caller]
    pub fn expect_seat(&self, seat: &str, outcome: &str) -> Value {
        let node = self.node(seat);
        let holds = match outcome.split_once('/') {
            Some((status, reason)) => node["status"] == status && node["reason"] == reason,
            None => node["status"] == outcome,
        };
        assert!(holds, "expected {seat} to be {outcome}\n{self}");
        node
    }

    /// The seat's `receipt.json`, checked against its schema.
    #[track_caller]
    pub fn receipt(&self, seat: &str) -> Value {
        let node = self.node(seat);
        let Some(path) = node["receiptPath"].as_str() else {
            panic!("{seat} has no receipt\n{self}");
        };
        let receipt = serde_json::from_str(&files::read(Path::new(path))).expect("it is JSON");
        schema::check("receipt", &receipt);
        receipt
    }
}

/// The command, both streams and the exit status.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$ {}\n{}", self.words.join(" "), self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        write!(f, "[exit {}]", self.code)
    }
}
