//! Paths that may leave the spec's folder: `cwd`, agent references and plugins.

use std::path::{Path, PathBuf};

use super::env::expand_variables;
use super::resolver::Resolver;
use crate::files::normalize;
use crate::format::Text;

impl Resolver<'_> {
    /// An absolute path for one that is absolute, under `~`, or relative to `base`.
    pub(super) fn locate(&mut self, written: &Text, base: &Path) -> Option<PathBuf> {
        let literal = base.join(&written.value);
        let rest = match written.strip_prefix('~') {
            // A file whose name really starts with `~` wins over the home folder.
            Some(rest) if rest.is_empty() || !literal.exists() => rest,
            _ => return Some(normalize(&literal)),
        };
        match self.options.home {
            _ if !rest.is_empty() && !rest.starts_with('/') => self.report.refuse(
                &written.location,
                format!("`{written}`: only your own home can be written with `~`"),
            ),
            Some(home) => Some(normalize(&home.join(rest.trim_start_matches('/')))),
            None => self.report.refuse(
                &written.location,
                "`~` needs HOME to be set; set it, or write the whole path",
            ),
        }
    }

    pub(super) fn seat_folder(&mut self, written: Option<&Text>) -> Option<PathBuf> {
        let base = self.spec_folder().to_owned();
        match (self.options.cwd, written) {
            (Some(cwd), _) => Some(normalize(cwd)),
            (None, None) => Some(base),
            (None, Some(written)) if base.join(&written.value).exists() => {
                self.locate(written, &base)
            }
            (None, Some(written)) => match expand_variables(written, self.options.env) {
                Ok(expanded) => self.locate(&written.location.attach_to(expanded), &base),
                Err(name) => self
                    .report
                    .refuse(&written.location, format!("`cwd` uses ${name}, which is not set")),
            },
        }
    }

    /// The folder that an `agent_ref` or an import's `ref` names.
    pub(super) fn referenced_folder(&mut self, reference: &Text, base: &Path) -> Option<PathBuf> {
        match reference.split_once(':') {
            Some(("local" | "path", path)) => self.locate(&reference.location.attach_to(path.trim().to_owned()), base),
            _ => self.report.refuse(
                &reference.location,
                format!("`{reference}` must be `local:` and a relative folder, or `path:` and an absolute one"),
            ),
        }
    }
}
