//! The state that every step of resolving shares, and the reading of files within the limits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rig_model::File;
use rig_runtime::Runtime;

use super::agent::Agent;
use crate::files::{self, Unreadable};
use crate::format::Text;
use crate::limits;
use crate::options::Options;
use crate::problem::{Invalid, Location, Report};
use crate::yaml::{self, Node};

pub(crate) struct Resolver<'a> {
    pub(super) options: &'a Options<'a>,
    /// Canonical.
    pub(super) spec_path: PathBuf,
    pub(super) report: Report,
    /// Many seats share one agent. `None` for one that could not be read.
    pub(super) agents: HashMap<PathBuf, Option<Rc<Agent>>>,
    folders: HashMap<PathBuf, Option<Vec<File>>>,
    embedded_bytes: usize,
}

impl<'a> Resolver<'a> {
    pub(crate) fn open(path: &Path, options: &'a Options) -> Result<(Self, Node), Invalid> {
        let mut report = Report::default();
        let start = Location::start_of(path);
        let spec_path = match path.canonicalize().map_err(Unreadable::from) {
            Ok(canonical) if canonical.to_str().is_some() => Ok(canonical),
            Ok(_) => Err(Unreadable::Name),
            Err(Unreadable::Missing) if !path.exists() => return Err(Invalid::missing(path)),
            // A pipe that is reached through a link has no canonical path.
            Err(Unreadable::Missing) => Err(Unreadable::Special),
            Err(cause) => Err(cause),
        };
        let opened = match spec_path {
            Ok(spec_path) => {
                read_yaml(&spec_path, &start, &mut report).map(|root| (spec_path, root))
            }
            Err(cause) => report.refuse(&start, format!("cannot read this file: {cause}")),
        };
        let Some((spec_path, root)) = opened else { return Err(report.into_invalid()) };
        let resolver = Self {
            options,
            spec_path,
            report,
            agents: HashMap::new(),
            folders: HashMap::new(),
            embedded_bytes: 0,
        };
        Ok((resolver, root))
    }

    pub(super) fn spec_folder(&self) -> &Path {
        self.spec_path.parent().unwrap_or(&self.spec_path)
    }

    pub(super) fn runtime(&mut self, name: &Text) -> Option<&'static dyn Runtime> {
        let runtime = rig_runtime::named(name);
        if runtime.is_none() {
            self.report.unknown(name, "runtime", rig_runtime::all().iter().map(|it| it.name()));
        }
        runtime
    }

    /// Counts an item towards the size of the team, and returns `None` once that is over the limit.
    pub(super) fn count_size(&mut self, bytes: usize, location: &Location) -> Option<()> {
        self.within_limits()?;
        self.embedded_bytes += bytes.max(limits::ITEM_BYTES);
        self.within_limits().or_else(|| {
            let limit = limits::TEAM_BYTES / limits::MIB;
            self.report.refuse(
                location,
                format!("with this, what the seats are given is over the limit of {limit} MiB"),
            )
        })
    }

    /// `None` once the team is too big or has too many problems, so that the work ends soon.
    pub(super) fn within_limits(&self) -> Option<()> {
        if self.embedded_bytes > limits::TEAM_BYTES || self.report.is_full() {
            None
        } else {
            Some(())
        }
    }

    pub(super) fn embed_text(&mut self, path: &Path, location: &Location) -> Option<String> {
        self.within_limits()?;
        let text = self.readable(files::read_text(path), path, location)?;
        self.count_size(text.len(), location).map(|()| text)
    }

    pub(super) fn embed_folder(&mut self, path: &Path, location: &Location) -> Option<Vec<File>> {
        self.within_limits()?;
        if !self.folders.contains_key(path) {
            let files = self.readable(files::read_folder(path), path, location);
            self.folders.insert(path.to_owned(), files);
        }
        let files = self.folders.get(path)?.clone()?;
        self.count_size(
            files.iter().map(|file| file.bytes.len().max(limits::ITEM_BYTES)).sum(),
            location,
        )
        .map(|()| files)
    }

    /// The value of `read`. If there is none, reports that `path` cannot be read.
    pub(super) fn readable<T>(
        &mut self,
        read: Result<T, Unreadable>,
        path: &Path,
        location: &Location,
    ) -> Option<T> {
        read.map_err(|cause| {
            self.report.error(location, format!("cannot read {}: {cause}", path.display()))
        })
        .ok()
    }
}

pub(super) fn read_yaml(path: &Path, start: &Location, report: &mut Report) -> Option<Node> {
    match files::read_text(path) {
        Ok(text) => yaml::parse(&text, start, report),
        Err(Unreadable::NotText(cause)) => {
            report.refuse(&start.moved_to(cause.line, cause.column), cause)
        }
        Err(cause) => report.refuse(start, format!("cannot read this file: {cause}")),
    }
}
