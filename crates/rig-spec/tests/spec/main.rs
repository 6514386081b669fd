//! Specs written to a folder and loaded as `rig` loads them.
#![allow(clippy::unwrap_used)]

mod agents;
mod conflicts;
mod limits;
mod permissions;
mod problems;
mod properties;
mod reference;
mod runtime_keys;
mod seats;
mod spellings;

use std::fs;
use std::path::PathBuf;

use rig_model::{Env, Seat};
use rig_spec::{Invalid, Loaded, Options, Problem};

struct Project {
    root: PathBuf,
    home: PathBuf,
    env: Env,
    _folder: tempfile::TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let env = Env([("WORK".into(), "/srv/work".into())].into());
        let project = Self { home: root.join("home"), root, env, _folder: folder };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn options(&self) -> Options<'_> {
        Options { home: Some(&self.home), env: &self.env, name: None, cwd: None }
    }

    fn load(&self, spec: impl AsRef<[u8]>) -> Result<Loaded, Invalid> {
        self.write("rig.yaml", spec);
        rig_spec::load(&self.root, &self.options())
    }

    /// The seat of a member with these keys.
    fn seat(&self, keys: &str) -> Seat {
        self.load(rig_with(keys)).unwrap().team.seats.remove(0)
    }

    fn refusal(&self, spec: impl AsRef<[u8]>) -> String {
        self.shown(&self.load(spec).unwrap_err().problems)
    }

    #[track_caller]
    fn assert_refused(&self, spec: impl AsRef<[u8]>, cause: &str) {
        let refusal = self.refusal(spec);
        assert!(refusal.contains(cause), "expected {cause:?} in:\n{refusal}");
    }

    fn shown(&self, problems: &[Problem]) -> String {
        let lines: Vec<_> = problems.iter().map(Problem::to_string).collect();
        lines.join("\n").replace(&format!("{}/", self.root.display()), "")
    }
}

/// A rig whose one seat, `dev.a`, has these keys.
fn rig_with(keys: &str) -> String {
    format!("name: shop\npods:\n- id: dev\n  members:\n  - {{id: a, {keys}}}\n")
}

fn role_of(seat: &Seat) -> Vec<&str> {
    seat.guidance.iter().map(|guidance| guidance.text.as_str()).collect()
}

fn resources_of(seat: &Seat) -> Vec<String> {
    seat.resources.iter().map(|resource| format!("{}:{}", resource.source, resource.name)).collect()
}
