//! A resume of a copy of a conversation, without a terminal, against a stub model.

use std::path::{Path, PathBuf};

use rig_model::{Env, File, Token};

use crate::builder::text;
use crate::{About, LaunchError};

pub(crate) const MADE_UP_KEY: &str = "rig-drill-made-up-key";

#[derive(Debug, Clone, Copy)]
pub struct RehearsalRequest<'a> {
    /// The seat's environment. Only its `PATH` is used.
    pub env: &'a Env,
    /// An empty scratch folder, to be `HOME`.
    pub home: &'a Path,
    /// An empty scratch folder to run in.
    pub cwd: &'a Path,
    pub token: &'a Token,
    /// The copy that the runtime must load, relative to the config folder that
    /// [`crate::Agent::config_dir`] gives for `home`. It must already be there.
    pub file: &'a Path,
    /// The stub's address, such as `http://127.0.0.1:8101`.
    pub model_url: &'a str,
    pub prompt: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rehearsal {
    /// To be run in the request's `cwd` with no stdin. It sends the prompt and exits.
    pub argv: Vec<String>,
    /// The whole environment.
    pub env: Env,

    pub config_dir: PathBuf,
    /// To be written under `config_dir`.
    pub files: Vec<File>,
}

impl Rehearsal {
    /// `usual` is the config folder's place under `HOME`.
    pub(crate) fn new(
        about: &About,
        request: &RehearsalRequest<'_>,
        usual: &str,
        args: &[&str],
    ) -> Result<Self, LaunchError> {
        let mut env = Env::default();
        env.set("PATH", request.env.get("PATH").unwrap_or_default());
        env.set("HOME", text(request.home));
        env.set("TMPDIR", text(request.cwd));
        let mut argv = vec![about.locate(request.env, request.cwd)?];
        argv.extend(args.iter().chain(&["--", request.prompt]).map(|word| (*word).to_owned()));
        Ok(Self { argv, env, config_dir: request.home.join(usual), files: Vec::new() })
    }
}
