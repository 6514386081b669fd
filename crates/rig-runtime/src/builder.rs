//! The part of putting a launch together that every agent runtime shares.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rig_model::{Env, File};

use crate::args::UserArgs;
use crate::{About, Launch, LaunchError, LaunchRequest};

/// Linux refuses a single argument of 128 KiB.
pub(crate) const MAX_ARGUMENT: usize = 120 * 1024;

pub(crate) struct Builder<'a> {
    pub(crate) request: &'a LaunchRequest<'a>,
    pub(crate) args: UserArgs,
    pub(crate) launch: Launch,
    about: &'static About,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        about: &'static About,
        request: &'a LaunchRequest<'a>,
    ) -> Result<Self, LaunchError> {
        let unenforceable = &request.seat.permissions.unenforceable;
        if !unenforceable.is_empty() {
            let problem =
                format!("{} cannot enforce a restriction that the spec asks for", about.title);
            return Err(LaunchError::refused(problem, &unenforceable.join(" ")));
        }
        let launch =
            Launch { argv: vec![about.locate(request.env, request.cwd)?], ..Launch::default() };
        Ok(Self { request, args: UserArgs::new(&request.seat.args), launch, about })
    }

    pub(crate) fn push<const N: usize>(&mut self, words: [&str; N]) {
        self.launch.argv.extend(words.map(str::to_owned));
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.launch.warnings.push(warning);
    }

    /// Reports something that is left out, such as ``plugin `lint` ``.
    pub(crate) fn leave_out(&mut self, what: &str, because: &str) {
        self.warn(format!("{what} is not given to {}: {because}", self.about.title));
    }

    pub(crate) fn cannot_enforce(&self, what: &str, remedy: &str) -> LaunchError {
        LaunchError::refused(format!("{} cannot enforce {what}", self.about.title), remedy)
    }

    /// Adds a file, and returns the path that it will have.
    pub(crate) fn file(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> String {
        let file = plain_file(path, bytes);
        let placed = self.path(&file.path);
        self.launch.files.push(file);
        placed
    }

    /// Adds `files` under `folder`, and returns the path that it will have.
    pub(crate) fn folder(&mut self, folder: &Path, files: &[File]) -> String {
        self.launch.files.extend(
            files.iter().map(|file| File { path: folder.join(&file.path), ..file.clone() }),
        );
        self.path(folder)
    }

    pub(crate) fn path(&self, relative: &Path) -> String {
        text(&self.request.run_dir.join(relative))
    }

    /// Reads a file that `flag` names in the user's arguments.
    pub(crate) fn read_named_file(&self, flag: &str, file: &str) -> Result<String, LaunchError> {
        let path = self.request.cwd.join(file);
        let content = std::fs::read_to_string(&path).map_err(|error| {
            let problem = format!(
                "{}, which `{flag}` names in `args`, cannot be read: {error}",
                path.display()
            );
            LaunchError::refused(
                problem,
                "Correct the path; a relative one starts at the seat's folder.",
            )
        })?;
        Ok(content.trim_start_matches('\u{feff}').to_owned())
    }

    /// Passes the seat's `model`, by the first of the flag's `spellings`.
    pub(crate) fn model(&mut self, spellings: &[&str]) {
        if let Some(model) =
            self.unless_in_args("model", self.request.seat.model.as_deref(), spellings)
        {
            self.push([spellings[0], model]);
        }
    }

    /// The seat's `effort`, if it is one of the runtime's `levels`.
    pub(crate) fn effort(&mut self, levels: &[&str], spellings: &[&str]) -> Option<&'a str> {
        let effort =
            self.unless_in_args("effort", self.request.seat.effort.as_deref(), spellings)?;
        if !levels.contains(&effort) {
            self.leave_out(
                &format!("`effort: {effort}`"),
                &format!("it knows {}", levels.join(", ")),
            );
            return None;
        }
        Some(effort)
    }

    fn unless_in_args(
        &mut self,
        key: &str,
        value: Option<&'a str>,
        spellings: &[&str],
    ) -> Option<&'a str> {
        let value = value?;
        let Some(flag) = self.args.find(spellings) else { return Some(value) };
        self.leave_out(
            &format!("`{key}: {value}`"),
            &format!("`{flag}` in `args` takes its place"),
        );
        None
    }

    /// The user's arguments go last, where a prompt may stand.
    pub(crate) fn finish(mut self) -> Result<Launch, LaunchError> {
        self.launch.argv.extend(self.args.into_words());
        if let Some(word) = self.launch.argv.iter().find(|word| word.len() > MAX_ARGUMENT) {
            let start: String = word.chars().take(40).collect();
            let problem = format!(
                "The argument that starts {start:?} is over the limit of {} KiB",
                MAX_ARGUMENT / 1024
            );
            return Err(LaunchError::refused(
                problem,
                "Move that text to `instructions` or to a guidance file.",
            ));
        }
        Ok(self.launch)
    }
}

impl About {
    /// The absolute path of the runtime's program on the `PATH` of `env`.
    pub fn locate(&self, env: &Env, cwd: &Path) -> Result<String, LaunchError> {
        let remedy = format!(
            "Install {} with `npm install -g {}`, or add its folder to PATH.",
            self.title, self.npm_package
        );
        locate(self.program, env, cwd)
            .ok_or_else(|| LaunchError::ProgramMissing { program: self.program.into(), remedy })
    }
}

pub(crate) fn locate(program: &str, env: &Env, cwd: &Path) -> Option<String> {
    which::which_in(program, env.get("PATH"), cwd).ok().map(|found| text(&cwd.join(found)))
}

pub(crate) fn plain_file(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> File {
    File { path: path.into(), bytes: bytes.into(), is_executable: false }
}

pub(crate) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// `word` as one word of a shell command. No argument can hold a NUL, so those are dropped.
pub(crate) fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).map(Cow::into_owned).unwrap_or_default()
}

/// Joins the parts that are not blank.
pub(crate) fn paragraphs<'p>(parts: impl IntoIterator<Item = &'p str>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}
