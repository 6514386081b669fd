//! Environment variables: the `env` key, and `$NAME` in a path.

use rig_model::{Env, RESERVED_VARIABLES, is_variable_character, is_variable_name};

use super::resolver::Resolver;
use crate::format::{Map, Text};

impl Resolver<'_> {
    pub(super) fn env(&mut self, written: &Map<Text>) -> Env {
        let mut env = Env::default();
        for (name, value) in written {
            if !is_variable_name(name) {
                let rule = "use letters, digits and `_`, not starting with a digit";
                self.report.error(
                    &name.location,
                    format!("`{name}` is not a valid variable name; {rule}"),
                );
            } else if RESERVED_VARIABLES.contains(&name.as_str()) {
                self.report.error(
                    &name.location,
                    format!("`{name}` is set by rig for each seat; remove it"),
                );
            }
            env.set(name, value.as_str());
        }
        env
    }
}

/// Fills in `$NAME` and `${NAME}`, or gives the name that is not set. Any other `$` is text.
pub(super) fn expand_variables<'a>(text: &'a str, env: &Env) -> Result<String, &'a str> {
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
