//! From parsed files to a team: follows references, applies the layers and embeds the files.

mod agents;
mod content;
mod edges;
mod paths;
mod permissions;
mod seat;
mod startup;
mod team;
mod uses;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rig_model::{Content, File, Guidance, Occasion, Resource};

use crate::files::{self, Unreadable};
use crate::format::{Name, Text};
use crate::problem::{Invalid, Place, Report};
use crate::yaml::{self, Node};
use crate::{Options, RuntimeInfo, limits};

const CLAUDE_CODE: &str = "claude-code";
const CODEX: &str = "codex";

pub(crate) struct Resolver<'a> {
    options: &'a Options<'a>,
    /// Canonical.
    spec_path: PathBuf,
    report: Report,
    /// Many seats share one agent. `None` for one that could not be read.
    agents: HashMap<PathBuf, Option<Rc<agents::Agent>>>,
    folders: HashMap<PathBuf, Option<Vec<File>>>,
    embedded_bytes: usize,
}

/// The file that declares something: where its paths start, and the source that it is known as.
#[derive(Clone)]
struct Origin {
    folder: PathBuf,
    source: String,
    version: Option<String>,
}

impl Origin {
    fn new(folder: &Path, name: &str, version: Option<&Text>) -> Self {
        Self {
            folder: folder.to_owned(),
            source: Name::from_text(name),
            version: version.map(Text::to_string),
        }
    }

    fn label(&self, item: &str) -> String {
        format!("{}:{item}", self.source)
    }

    fn resource(&self, name: &str, content: Content) -> Resource {
        let Self { source, version, .. } = self.clone();
        Resource {
            name: name.to_owned(),
            source,
            version,
            clashes: false,
            is_shadowed: false,
            content,
        }
    }

    fn guidance(&self, item: &str, text: String) -> Guidance {
        Guidance { source: self.label(item), text, applies_on: Occasion::ALL.to_vec() }
    }
}

impl<'a> Resolver<'a> {
    pub(crate) fn open(path: &Path, options: &'a Options) -> Result<(Self, Node), Invalid> {
        let mut report = Report::default();
        let start = Place::start_of(path);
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
        let (agents, folders) = Default::default();
        Ok((Self { options, spec_path, report, agents, folders, embedded_bytes: 0 }, root))
    }

    fn spec_folder(&self) -> &Path {
        self.spec_path.parent().unwrap_or(&self.spec_path)
    }

    fn runtime(&mut self, name: &Text) -> Option<RuntimeInfo<'a>> {
        let known = self.options.runtimes;
        let runtime = known.iter().find(|runtime| runtime.name == name.value).copied();
        if runtime.is_none() {
            self.report.unknown(name, "runtime", known.iter().map(|runtime| runtime.name));
        }
        runtime
    }

    /// Counts an item towards the size of the team, and gives nothing once that is over the limit.
    fn embed(&mut self, bytes: usize, place: &Place) -> Option<()> {
        self.room()?;
        self.embedded_bytes += bytes.max(limits::ITEM_BYTES);
        self.room().or_else(|| {
            let limit = limits::TEAM_BYTES / limits::MIB;
            self.report.refuse(
                place,
                format!("with this, what the seats are given is over the limit of {limit} MiB"),
            )
        })
    }

    /// Nothing once the spec is refused for its size or its problems, so that the work ends soon.
    fn room(&self) -> Option<()> {
        (self.embedded_bytes <= limits::TEAM_BYTES && !self.report.is_full()).then_some(())
    }

    fn embed_text(&mut self, path: &Path, place: &Place) -> Option<String> {
        self.room()?;
        let text = self.readable(files::read_text(path), path, place)?;
        self.embed(text.len(), place).map(|()| text)
    }

    fn embed_folder(&mut self, path: &Path, place: &Place) -> Option<Vec<File>> {
        self.room()?;
        if !self.folders.contains_key(path) {
            let files = self.readable(files::read_folder(path), path, place);
            self.folders.insert(path.to_owned(), files);
        }
        let files = self.folders.get(path)?.clone()?;
        self.embed(files.iter().map(|file| file.bytes.len().max(limits::ITEM_BYTES)).sum(), place)
            .map(|()| files)
    }

    fn readable<T>(
        &mut self,
        read: Result<T, Unreadable>,
        path: &Path,
        place: &Place,
    ) -> Option<T> {
        read.map_err(|cause| {
            self.report.error(place, format!("cannot read {}: {cause}", path.display()))
        })
        .ok()
    }
}

fn read_yaml(path: &Path, start: &Place, report: &mut Report) -> Option<Node> {
    match files::read_text(path) {
        Ok(text) => yaml::parse(&text, start, report),
        Err(Unreadable::NotText(cause)) => {
            report.refuse(&start.moved_to(cause.line, cause.column), cause)
        }
        Err(cause) => report.refuse(start, format!("cannot read this file: {cause}")),
    }
}
