//! Collects the arguments, files and warnings of a launch. Every agent runtime uses it.

use std::io;
use std::path::{Path, PathBuf};

use rig_model::{File, decode_text};

use crate::args::UserArgs;
use crate::error::LaunchError;
use crate::files::plain_file;
use crate::launch::{Launch, LaunchRequest};
use crate::program::About;
use crate::text::path_text;

/// Linux refuses a single argument of 128 KiB.
pub(crate) const MAX_ARGUMENT: usize = 120 * 1024;

pub(crate) struct LaunchBuilder<'a> {
    pub(crate) request: &'a LaunchRequest<'a>,
    pub(crate) args: UserArgs,
    pub(crate) launch: Launch,
    about: &'static About,
}

impl<'a> LaunchBuilder<'a> {
    pub(crate) fn new(
        about: &'static About,
        request: &'a LaunchRequest<'a>,
    ) -> Result<Self, LaunchError> {
        request.refuse_unenforceable(about.title)?;
        let launch =
            Launch { argv: vec![about.locate(request.env, request.cwd)?], ..Launch::default() };
        Ok(Self { request, args: UserArgs::new(&request.seat.args), launch, about })
    }

    pub(crate) fn push<const N: usize>(&mut self, words: [&str; N]) {
        self.launch.argv.extend(words.map(str::to_owned));
    }

    /// Warns that the runtime is not given something, such as ``plugin `lint` ``.
    pub(crate) fn leave_out(&mut self, what: &str, because: &str) {
        self.launch
            .warnings
            .push(format!("{what} is not given to {}: {because}", self.about.title));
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
        path_text(&self.request.run_dir.join(relative))
    }

    /// Reads a file that `flag` names in the user's arguments.
    pub(crate) fn read_named_file(&self, flag: &str, file: &str) -> Result<String, LaunchError> {
        let path = self.request.cwd.join(file);
        let read =
            std::fs::read(&path).and_then(|bytes| decode_text(&bytes).map_err(io::Error::other));
        read.map_err(|error| {
            let problem = format!(
                "{}, which `{flag}` names in `args`, cannot be read: {error}",
                path.display()
            );
            LaunchError::refused(
                problem,
                "Correct the path; a relative one starts at the seat's folder.",
            )
        })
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

    /// The value of a spec's `key`, unless a flag in `args` takes its place.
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

    /// Adds the user's arguments. They go last, since they may end in a prompt.
    pub(crate) fn finish(mut self) -> Result<Launch, LaunchError> {
        self.launch.argv.extend(self.args.into_words());
        self.launch.argv.splice(..0, self.request.wrapper()?);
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
