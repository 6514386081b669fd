//! The folders, programs and variables of a lab.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rig_stub_model::StubModel;
use tempfile::TempDir;

use crate::Runtime;

/// With the agent CLIs, all that a lab takes from outside `/usr/bin` and `/bin`.
const TOOLS: [&str; 3] = ["git", "node", "tmux"];

/// Dropping it kills its processes and removes its folder.
pub struct Lab {
    root: PathBuf,
    rig: PathBuf,
    model: StubModel,
    variables: BTreeMap<String, OsString>,
    /// The tmux sockets that `rig` has named, for the report of a failed test.
    pub(crate) sockets: Mutex<BTreeSet<PathBuf>>,
    _folder: TempDir,
}

impl Lab {
    /// `rig` is the binary under test.
    pub fn new(rig: impl AsRef<Path>) -> Self {
        // Not the user's TMPDIR, which can be too long for a socket's path.
        let folder = tempfile::Builder::new().prefix("rig-lab-").tempdir_in("/tmp");
        let folder = folder.expect("a folder can be made in /tmp");
        let mut lab = Self {
            root: fs::canonicalize(folder.path()).expect("the new folder exists"),
            rig: fs::canonicalize(rig).expect("the rig binary is built"),
            model: StubModel::scripted().expect("a loopback port is free"),
            variables: BTreeMap::new(),
            sockets: Mutex::default(),
            _folder: folder,
        };
        for name in ["bin", "home", "project", "tmp"] {
            fs::create_dir(lab.root.join(name)).expect("the lab's folder is writable");
        }
        for program in Runtime::ALL.map(Runtime::program).iter().chain(&TOOLS).chain(&["rig"]) {
            lab.reinstall(program);
        }
        lab.set_variables();
        lab.trust(&[&lab.project()]);
        lab.write("../home/.gitconfig", "[user]\nname = Lab\nemail = lab@example.invalid\n");
        lab.git(&["init", "--quiet", "--initial-branch=main"]);
        lab.git(&["commit", "--quiet", "--allow-empty", "--message=Start"]);
        lab
    }

    fn set_variables(&mut self) {
        self.set_env("PATH", format!("{}:/usr/bin:/bin", self.root.join("bin").display()));
        self.set_env("HOME", self.home());
        self.set_env("RIG_HOME", self.root.join("state"));
        // Codex withholds its helper programs from a home inside the temporary folder.
        self.set_env("TMPDIR", self.root.join("tmp"));
        self.set_env("TMUX_TMPDIR", self.root.join("tmp"));
        self.set_env("SHELL", "/bin/bash");
        self.set_env("TERM", "xterm-256color");
        self.set_env("LANG", "C.UTF-8");
        for (name, value) in self.model.variables() {
            self.set_env(name, value);
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn rig_home(&self) -> PathBuf {
        PathBuf::from(&self.variables["RIG_HOME"])
    }

    /// A git repository that every runtime trusts. Commands run here.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    pub fn model(&self) -> &StubModel {
        &self.model
    }

    /// The whole environment of what the lab runs.
    pub fn variables(&self) -> &BTreeMap<String, OsString> {
        &self.variables
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Writes the runtimes' settings anew, so that they trust exactly these folders.
    pub fn trust(&self, folders: &[&Path]) {
        self.model.prepare_home(&self.home(), folders).expect("the lab's home is writable");
    }

    /// As a user does it, from the runtime's next start until [`Lab::trust`]. Pi has no such switch.
    pub fn switch_hooks_off(&self, runtime: Runtime) {
        let config = self.home().join(runtime.config_folder());
        let (file, old, new) = match runtime {
            Runtime::ClaudeCode => ("settings.json", "{", r#"{"disableAllHooks": true,"#),
            Runtime::Codex => ("config.toml", "features = {", "features = { hooks = false,"),
            Runtime::Pi => return,
        };
        let settings = self.read(config.join(file));
        assert!(settings.contains(old), "{file} has no {old:?}");
        self.write(config.join(file), settings.replacen(old, new, 1));
    }

    /// Writes a file and its folders. A relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, contents));
        written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }

    /// Reads a file. A relative path starts at the project.
    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.project().join(path);
        match fs::read(&path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => panic!("cannot read {}: {error}", path.display()),
        }
    }

    /// Writes `rig.yaml` for the rig `team`, with one pod `dev`. Each member is the inside of a
    /// YAML flow map, such as `id: web, runtime: terminal, command: sleep 600`.
    pub fn spec(&self, members: &[impl AsRef<str>]) -> PathBuf {
        self.spec_at("rig.yaml", "team", members)
    }

    /// As [`Lab::spec`], for another file or name.
    pub fn spec_at(&self, path: &str, name: &str, members: &[impl AsRef<str>]) -> PathBuf {
        let members: String =
            members.iter().map(|member| format!("      - {{{}}}\n", member.as_ref())).collect();
        self.write(path, format!("name: {name}\npods:\n  - id: dev\n    members:\n{members}"))
    }

    /// As [`Lab::spec`], with a plain seat `dev.ID` of this runtime for each id.
    pub fn team(&self, runtime: Runtime, ids: &[&str]) -> PathBuf {
        self.spec(&ids.iter().map(|id| format!("id: {id}, runtime: {runtime}")).collect::<Vec<_>>())
    }

    /// Runs git in the project, and returns what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        self.program("git", arguments).run().ok().stdout
    }

    /// Puts a shell script on the `PATH` in place of a program. In it, `$real` is that program.
    pub fn stand_in(&self, program: &str, script: &str) {
        self.uninstall(program);
        let real = self.locate(program).unwrap_or_default();
        let text = format!("#!/bin/sh\nreal='{}'\n{script}\n", real.display());
        self.write_program(&self.program_path(program), &text);
    }

    /// Writes a script that can be run at once. Another process does it: a file that is open here
    /// stays open in whatever another test is just starting, and cannot be run for that long.
    pub fn write_program(&self, path: &Path, script: &str) {
        let write = ["-c", r#"cat > "$0" && chmod 755 "$0""#, &path.to_string_lossy()];
        self.program("sh", &write).stdin(script).run().ok();
    }

    /// Takes a program, or its stand-in, out of the lab's own folder on the `PATH`.
    pub fn uninstall(&self, program: &str) {
        let _ = fs::remove_file(self.program_path(program));
    }

    /// Puts the real program back.
    pub fn reinstall(&self, program: &str) {
        let Some(real) = self.locate(program) else {
            panic!("`{program}` is not installed. Run `cargo xtask setup`.");
        };
        self.uninstall(program);
        symlink(real, self.program_path(program)).expect("the lab's folder is writable");
    }

    fn program_path(&self, program: &str) -> PathBuf {
        self.root.join("bin").join(program)
    }

    /// An agent CLI is always the pinned one, never the user's.
    fn locate(&self, program: &str) -> Option<PathBuf> {
        if program == "rig" {
            return Some(self.rig.clone());
        }
        let is_agent = Runtime::ALL.iter().any(|runtime| runtime.program() == program);
        let cached = fs::canonicalize(checkout().join(".cache/bin").join(program)).ok();
        cached.or_else(|| which::which(program).ok().filter(|_| !is_agent))
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.report());
        }
        self.crash();
    }
}

/// The root of the source tree.
pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every file below a folder, in order of name.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}
