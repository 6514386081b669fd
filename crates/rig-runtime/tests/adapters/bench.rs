//! A seat with a home, a folder and a stand-in program, ready to be asked for its launch.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rig_host::process;
use rig_model::{Address, Content, ConversationId, Env, File, Resource, Seat};
use rig_runtime::{
    Agent, Conversation, Launch, LaunchError, LaunchRequest, Observation, RunningPane,
};
use tempfile::TempDir;

pub(crate) const TOKEN: &str = "01a2acc4-e8d9-7492-bdb4-1b1d772d46ed";

pub(crate) fn token() -> ConversationId {
    TOKEN.parse().unwrap()
}

pub(crate) fn agent(runtime: &str) -> &'static dyn Agent {
    rig_runtime::named(runtime).unwrap().agent().unwrap()
}

pub(crate) struct Bench {
    folder: TempDir,
    pub(crate) seat: Seat,
    pub(crate) env: Env,
    pub(crate) role: String,
    pub(crate) note: Option<&'static str>,
    pub(crate) is_trusted: bool,
    /// The file to resume.
    pub(crate) resumes: Option<PathBuf>,
    pub(crate) was_given_mode: bool,
}

impl Bench {
    pub(crate) fn new(runtime: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for program in ["claude", "codex", "pi"] {
            symlink("/bin/sh", root.join(program)).unwrap();
        }
        let env =
            Env(["HOME", "PATH"].map(|name| (name.to_owned(), root.display().to_string())).into());
        let seat = Seat::new("dev.impl".parse().unwrap(), runtime, root);
        Self {
            folder,
            seat,
            env,
            role: "You review.".to_owned(),
            note: None,
            is_trusted: false,
            resumes: None,
            was_given_mode: false,
        }
    }

    pub(crate) fn with_args(mut self, args: &[&str]) -> Self {
        self.seat.args = args.iter().map(|arg| (*arg).to_owned()).collect();
        self
    }

    /// Writes a file under the home folder, which is also the seat's.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.seat.cwd.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn give(&mut self, source: &str, name: &str, content: Content) {
        let earlier = self.seat.resources.iter_mut().filter(|other| other.name == name);
        let clashes =
            earlier.map(|other| (other.clashes, other.is_shadowed) = (true, true)).count() > 0;
        let (name, source) = (name.to_owned(), source.to_owned());
        self.seat.resources.push(Resource {
            name,
            source,
            version: None,
            clashes,
            is_shadowed: false,
            content,
        });
    }

    pub(crate) fn try_launch(&self) -> Result<Launch, LaunchError> {
        let token = token();
        rig_runtime::named(&self.seat.runtime).unwrap().launch(&LaunchRequest {
            address: &Address::new(&"shop".parse().unwrap(), &self.seat.id),
            seat: &self.seat,
            cwd: &self.seat.cwd,
            env: &self.env,
            conversation: match &self.resumes {
                Some(file) => Conversation::Resume {
                    token: &token,
                    file,
                    was_given_mode: self.was_given_mode,
                },
                None => Conversation::New(Some(&token)),
            },
            role: &self.role,
            note: self.note,
            is_trusted: self.is_trusted,
            run_dir: &self.folder.path().join("run"),
            rig: Path::new("/opt/my rig/rig"),
            serves_mcp: true,
        })
    }

    /// Also writes the launch's files.
    pub(crate) fn launch(&self) -> Launch {
        let launch = self.try_launch().unwrap();
        for file in &launch.files {
            self.write(Path::new("run").join(&file.path), &file.bytes);
        }
        launch
    }

    pub(crate) fn refusal(&self) -> String {
        self.try_launch().unwrap_err().to_string()
    }

    pub(crate) fn config_dir(&self) -> PathBuf {
        agent(&self.seat.runtime).config_dir(&self.env).unwrap()
    }

    /// The test's own process stands in for the runtime.
    pub(crate) fn observe(&self, title: Option<&str>) -> Observation {
        agent(&self.seat.runtime).observe(&RunningPane {
            child: &process::current(),
            known: None,
            config_dir: &self.config_dir(),
            run_dir: &self.folder.path().join("run"),
            title,
        })
    }
}

pub(crate) fn values<'a>(launch: &'a Launch, flag: &str) -> Vec<&'a str> {
    launch.argv.windows(2).filter(|pair| pair[0] == flag).map(|pair| pair[1].as_str()).collect()
}

/// The content of the one file that `flag` names.
pub(crate) fn file_of(launch: &Launch, flag: &str) -> String {
    let [path] = values(launch, flag)[..] else { panic!("not one {flag} in {:?}", launch.argv) };
    fs::read_to_string(path).unwrap()
}

pub(crate) fn skill(description: &str) -> Content {
    let file = File { path: "SKILL.md".into(), bytes: description.into(), is_executable: false };
    Content::Skill { description: description.to_owned(), files: vec![file] }
}

pub(crate) fn settings(kind: &str, text: &str) -> Content {
    Content::Settings { kind: kind.to_owned(), text: text.to_owned() }
}
