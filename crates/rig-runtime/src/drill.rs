//! The launch for `rig drill`: it resumes a copy of a conversation against a stub model, with no
//! terminal.

use std::path::{Path, PathBuf};

use rig_model::{ConversationId, Env, File};

use crate::error::LaunchError;
use crate::program::About;
use crate::text::path_text;

pub(crate) const MADE_UP_KEY: &str = "rig-drill-made-up-key";

#[derive(Debug, Clone, Copy)]
pub struct DrillLaunchRequest<'a> {
    /// The seat's environment. Only its `PATH` is used.
    pub env: &'a Env,
    /// An empty scratch folder, to be `HOME`.
    pub home: &'a Path,
    /// An empty scratch folder to run in.
    pub cwd: &'a Path,
    pub token: &'a ConversationId,
    /// The copy that the runtime must load, relative to the config folder that
    /// `Agent::config_dir` gives for `home`. It must already be there.
    pub file: &'a Path,
    /// The stub's address, such as `http://127.0.0.1:8101`.
    pub model_url: &'a str,
    pub prompt: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DrillLaunch {
    /// To be run in the request's `cwd` with no stdin. It sends the prompt and exits.
    pub argv: Vec<String>,
    /// The whole environment.
    pub env: Env,
    pub config_dir: PathBuf,
    /// To be written under `config_dir`.
    pub files: Vec<File>,
}

impl DrillLaunch {
    /// `config_dir` is the config folder's place under `HOME`.
    pub(crate) fn new(
        about: &About,
        request: &DrillLaunchRequest<'_>,
        config_dir: &str,
        args: &[&str],
    ) -> Result<Self, LaunchError> {
        let mut env = Env::default();
        env.set("PATH", request.env.get("PATH").unwrap_or_default());
        env.set("HOME", path_text(request.home));
        env.set("TMPDIR", path_text(request.cwd));
        let mut argv = vec![about.locate(request.env, request.cwd)?];
        argv.extend(args.iter().chain(&["--", request.prompt]).map(|word| (*word).to_owned()));
        Ok(Self { argv, env, config_dir: request.home.join(config_dir), files: Vec::new() })
    }
}
