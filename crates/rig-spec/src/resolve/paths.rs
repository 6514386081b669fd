//! Paths that may leave the spec's folder: `cwd`, agent references and plugins.

use std::path::{Path, PathBuf};

use rig_model::Env;

use super::Resolver;
use crate::files::tidy;
use crate::format::Text;

impl Resolver<'_> {
    /// An absolute path for one that is absolute, under `~`, or relative to `base`.
    pub(super) fn locate(&mut self, written: &Text, base: &Path) -> Option<PathBuf> {
        let literal = base.join(&written.value);
        let Some(rest) =
            written.strip_prefix('~').filter(|_| written.value == "~" || !literal.exists())
        else {
            return Some(tidy(&literal));
        };
        match self.options.home {
            _ if !rest.is_empty() && !rest.starts_with('/') => self.report.refuse(
                &written.place,
                format!("`{written}`: only your own home can be written with `~`"),
            ),
            Some(home) => Some(tidy(&home.join(rest.trim_start_matches('/')))),
            None => self.report.refuse(
                &written.place,
                "`~` needs HOME to be set; set it, or write the whole path",
            ),
        }
    }

    pub(super) fn seat_folder(&mut self, written: Option<&Text>) -> Option<PathBuf> {
        let base = self.spec_folder().to_owned();
        match (self.options.cwd, written) {
            (Some(cwd), _) => Some(tidy(cwd)),
            (None, None) => Some(base),
            (None, Some(written)) if base.join(&written.value).exists() => {
                self.locate(written, &base)
            }
            (None, Some(written)) => match expand_variables(written, self.options.env) {
                Ok(expanded) => self.locate(&written.place.holding(expanded), &base),
                Err(name) => self
                    .report
                    .refuse(&written.place, format!("`cwd` uses ${name}, which is not set")),
            },
        }
    }

    /// The folder that an `agent_ref` or an import's `ref` names.
    pub(super) fn referenced_folder(&mut self, reference: &Text, base: &Path) -> Option<PathBuf> {
        match reference.split_once(':') {
            Some(("local" | "path", path)) => self.locate(&reference.place.holding(path.trim().to_owned()), base),
            _ => self.report.refuse(
                &reference.place,
                format!("`{reference}` must be `local:` and a relative folder, or `path:` and an absolute one"),
            ),
        }
    }
}

pub(super) fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_variable_character)
}

fn is_variable_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Fills in `$NAME` and `${NAME}`, or gives the name that is not set. Any other `$` is text.
fn expand_variables<'a>(text: &'a str, env: &Env) -> Result<String, &'a str> {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let braced = piece.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let bare =
            || piece.split_at(piece.find(|c| !is_variable_character(c)).unwrap_or(piece.len()));
        match braced.unwrap_or_else(bare) {
            (name, rest) if is_variable_name(name) => {
                expanded.extend([env.get(name).ok_or(name)?, rest])
            }
            _ => expanded.extend(["$", piece]),
        }
    }
    Ok(expanded)
}
