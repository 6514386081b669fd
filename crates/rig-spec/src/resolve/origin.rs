//! Where a piece of a seat comes from.

use std::path::{Path, PathBuf};

use rig_model::{Content, Guidance, Occasion, Resource};

use crate::format::{Name, Text};

/// The file that declares something. Its relative paths start at `folder`, and its resources are
/// named `source:name`.
#[derive(Clone)]
pub(super) struct Origin {
    pub folder: PathBuf,
    pub source: String,
    pub version: Option<String>,
}

impl Origin {
    pub(super) fn new(folder: &Path, name: &str, version: Option<&Text>) -> Self {
        Self {
            folder: folder.to_owned(),
            source: Name::from_text(name),
            version: version.map(Text::to_string),
        }
    }

    pub(super) fn label(&self, item: &str) -> String {
        format!("{}:{item}", self.source)
    }

    pub(super) fn resource(&self, name: &str, content: Content) -> Resource {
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

    pub(super) fn guidance(&self, item: &str, text: String) -> Guidance {
        Guidance { source: self.label(item), text, applies_on: Occasion::ALL.to_vec() }
    }
}
