//! What is wrong with a spec, and where.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;

use rig_model::spec::Problem;
use rig_model::{Explain, closest_name, counted};

use crate::limits;

/// A spec that cannot be used. It displays as a heading and one line for each problem.
#[derive(Debug, thiserror::Error)]
pub struct Invalid {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    is_missing: bool,
}

impl Invalid {
    pub(crate) fn missing(path: &Path) -> Self {
        let problem =
            Location::start_of(path).problem(format!("there is no spec at {}", path.display()));
        Self { problems: vec![problem], warnings: Vec::new(), is_missing: true }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (true, [problem]) = (self.is_missing, self.problems.as_slice()) {
            return f.write_str(&problem.message);
        }
        let or_more = if self.problems.len() == limits::PROBLEMS { " or more" } else { "" };
        write!(f, "the spec has {}{or_more}", counted(self.problems.len(), "problem"))?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}

impl Explain for Invalid {
    fn code(&self) -> &'static str {
        if self.is_missing { "spec_not_found" } else { "invalid_spec" }
    }

    fn hint(&self) -> String {
        if self.is_missing {
            "`rig init` writes a rig.yaml here. Or give the path of a spec, or of its folder."
                .to_owned()
        } else {
            "Nothing was changed. Fix the spec; `rig spec validate FILE` checks it.".to_owned()
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Location {
    pub file: Rc<Path>,
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub(crate) fn start_of(file: &Path) -> Self {
        Self { file: file.into(), line: 1, column: 1 }
    }

    pub(crate) fn moved_to(&self, line: usize, column: usize) -> Self {
        Self { file: self.file.clone(), line, column }
    }

    /// Marks `value` as written here.
    pub(crate) fn attach_to<T>(&self, value: T) -> Located<T> {
        Located { value, location: self.clone() }
    }

    fn problem(&self, message: impl fmt::Display) -> Problem {
        let file = one_line(&self.file.to_string_lossy());
        let message = one_line(&message.to_string());
        Problem { file, line: self.line, column: self.column, message }
    }
}

/// Messages quote the spec, and must stay one line of plain text on a terminal.
fn one_line(text: &str) -> String {
    const LONGEST: usize = 2_000;
    let mut line = String::new();
    for c in text.chars().take(LONGEST) {
        if c.is_control() || is_invisible(c) {
            line.extend(c.escape_default())
        } else {
            line.push(c)
        }
    }
    line
}

/// Characters that pass for a space, or for nothing, in text pasted from a page.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202a}'..='\u{202f}' | '\u{2060}' | '\u{3000}' | '\u{feff}')
}

/// A value and where it was written.
#[derive(Debug, Clone)]
pub(crate) struct Located<T> {
    pub value: T,
    pub location: Location,
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// Collects problems in file order. One that several seats run into is kept once.
#[derive(Default)]
pub(crate) struct Report {
    errors: BTreeSet<Problem>,
    warnings: BTreeSet<Problem>,
    ignored: BTreeSet<&'static str>,
}

impl Report {
    pub(crate) fn error(&mut self, location: &Location, message: impl fmt::Display) {
        if !self.is_full() {
            self.errors.insert(location.problem(message));
        }
    }

    /// Reports an error and returns `None`, for a caller that cannot go on.
    pub(crate) fn refuse<T>(
        &mut self,
        location: &Location,
        message: impl fmt::Display,
    ) -> Option<T> {
        self.error(location, message);
        None
    }

    /// Reports a name that is none of `known`, and returns the one that was probably meant.
    pub(crate) fn unknown<'a>(
        &mut self,
        typed: &Located<String>,
        noun: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        const MOST_LISTED: usize = 12;
        if self.is_full() {
            return None;
        }
        let known: Vec<&str> = known.into_iter().collect();
        let name: String = typed.chars().take(2 * rig_model::MAX_NAME_LENGTH + 1).collect();
        let meant = closest_name(&name, known.iter().copied());
        let help = match meant {
            Some(meant) => format!("; did you mean `{meant}`?"),
            None if (1..=MOST_LISTED).contains(&known.len()) => {
                format!("; expected one of: {}", known.join(", "))
            }
            None => String::new(),
        };
        self.error(&typed.location, format!("unknown {noun} `{name}`{help}"));
        meant
    }

    pub(crate) fn warn(&mut self, location: &Location, message: impl fmt::Display) {
        self.warnings.insert(location.problem(message));
    }

    /// Warns that a key has no effect, the first time that it is seen.
    pub(crate) fn ignore(&mut self, location: &Location, key: &'static str, why: &str) {
        if self.ignored.insert(key) {
            self.warn(location, format!("`{key}` has no effect: {why}"));
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.errors.len() >= limits::PROBLEMS
    }

    pub(crate) fn first_error(&self) -> Option<&Problem> {
        self.errors.first()
    }

    /// The value with the warnings, unless there was an error.
    pub(crate) fn finish<T>(self, value: Option<T>) -> Result<(T, Vec<Problem>), Invalid> {
        match value {
            Some(value) if self.errors.is_empty() => {
                Ok((value, self.warnings.into_iter().collect()))
            }
            _ => Err(self.into_invalid()),
        }
    }

    pub(crate) fn into_invalid(self) -> Invalid {
        Invalid {
            problems: self.errors.into_iter().collect(),
            warnings: self.warnings.into_iter().collect(),
            is_missing: false,
        }
    }
}
