//! The kinds of value that a key can hold.

use std::path::{Component, Path};

use rig_model::{Explain, RigName};
use serde_json::json;

use crate::problem::{Located, Report};
use crate::yaml::{Entry, Node, Value};

pub(crate) type Text = Located<String>;

pub(crate) trait Parse: Sized {
    /// Whether it is written as one piece of text, which may then stand for a list of one.
    const IS_SCALAR: bool = false;

    /// Reads the value of `key`, and reports why when it cannot.
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self>;

    fn schema() -> serde_json::Value;
}

fn mismatch<T>(node: &Node, key: &str, expected: &str, report: &mut Report) -> Option<T> {
    let found = match &node.value {
        Value::Null => "nothing".to_owned(),
        Value::Text(text) => format!("`{}`", text.chars().take(60).collect::<String>()),
        Value::List(_) => "a list".to_owned(),
        Value::Map(_) => "a map".to_owned(),
    };
    report.refuse(&node.location, format!("`{key}` takes {expected}, not {found}"))
}

pub(super) fn entries_of<'a>(
    node: &'a Node,
    key: &str,
    report: &mut Report,
) -> Option<&'a [Entry]> {
    match &node.value {
        Value::Map(entries) => Some(entries),
        Value::Null => Some(&[]),
        _ => mismatch(node, key, "`key: value` pairs", report),
    }
}

impl Parse for String {
    const IS_SCALAR: bool = true;

    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        match &node.value {
            Value::Text(text) if text.contains('\0') => report.refuse(
                &node.location,
                format!("`{key}` holds a NUL character, which no program can be given"),
            ),
            Value::Text(text) => Some(text.clone()),
            _ => mismatch(
                node,
                key,
                "text (in quotes, if it is empty or holds YAML's punctuation)",
                report,
            ),
        }
    }

    fn schema() -> serde_json::Value {
        // An editor reads `0.2` and `true` as a number and a boolean; here they stay text.
        json!({"type": ["string", "number", "boolean"]})
    }
}

impl Parse for bool {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        let word =
            if let Value::Text(text) = &node.value { text.to_lowercase() } else { String::new() };
        match word.as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => mismatch(node, key, "`true` or `false`", report),
        }
    }

    fn schema() -> serde_json::Value {
        json!({"type": ["boolean"]})
    }
}

impl<T: Parse> Parse for Located<T> {
    const IS_SCALAR: bool = T::IS_SCALAR;

    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        T::parse(node, key, report).map(|value| node.location.attach_to(value))
    }

    fn schema() -> serde_json::Value {
        T::schema()
    }
}

impl<T: Parse> Parse for Option<T> {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        T::parse(node, key, report).map(Some)
    }

    fn schema() -> serde_json::Value {
        T::schema()
    }
}

impl<T: Parse> Parse for Vec<T> {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        match &node.value {
            Value::List(items) => {
                Some(items.iter().filter_map(|item| T::parse(item, key, report)).collect())
            }
            Value::Text(_) if T::IS_SCALAR => Some(vec![T::parse(node, key, report)?]),
            _ => mismatch(node, key, "a list (each entry starts with `- `)", report),
        }
    }

    fn schema() -> serde_json::Value {
        let types: &[&str] = if T::IS_SCALAR { &["array", "string"] } else { &["array"] };
        json!({"type": types, "items": T::schema()})
    }
}

/// A map whose keys are the user's own, in the order written.
pub(crate) type Map<T> = Box<[(Text, T)]>;

impl<T: Parse> Parse for Map<T> {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        let entries = entries_of(node, key, report)?.iter();
        Some(
            entries
                .filter_map(|(key, node)| Some((key.clone(), T::parse(node, key, report)?)))
                .collect(),
        )
    }

    fn schema() -> serde_json::Value {
        json!({"type": ["object"], "additionalProperties": T::schema()})
    }
}

/// A value of any shape, of which only the presence matters.
#[derive(Debug)]
pub(crate) struct Anything;

impl Parse for Anything {
    fn parse(_: &Node, _: &str, _: &mut Report) -> Option<Self> {
        Some(Self)
    }

    fn schema() -> serde_json::Value {
        json!({})
    }
}

/// Text that is safe as a file name, by the rule for a rig's name.
#[derive(Debug, Clone)]
pub(crate) struct Name(pub RigName);

impl Name {
    pub(crate) fn check(text: &Text, noun: &str, report: &mut Report) -> Option<Self> {
        match text.parse() {
            Ok(name) => Some(Self(name)),
            Err(error) => report.refuse(
                &text.location,
                format!("`{text}` is not a valid {noun}. {}", error.hint()),
            ),
        }
    }

    /// The closest safe name to free text.
    pub(crate) fn from_text(text: &str) -> String {
        let safe = |c: char| if c.is_alphanumeric() || "_.".contains(c) { c } else { '-' };
        let name: String = text.chars().map(safe).collect();
        let name = name.trim_matches(['-', '.']);
        let name = &name[..name.floor_char_boundary(rig_model::MAX_NAME_LENGTH)];
        if name.is_empty() { "unnamed" } else { name }.to_owned()
    }
}

impl Parse for Name {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        Self::check(&Text::parse(node, key, report)?, key, report)
    }

    fn schema() -> serde_json::Value {
        String::schema()
    }
}

/// A relative path with no `..` in it.
#[derive(Debug)]
pub(crate) struct SafePath(pub String);

impl SafePath {
    pub(crate) fn check(text: &Text, report: &mut Report) -> Option<Self> {
        let stays_inside = Path::new(&text.value)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside && !text.is_empty() {
            Some(Self(text.value.clone()))
        } else {
            report.refuse(
                &text.location,
                format!(
                    "`{text}` must be a path inside this file's folder: relative, without `..`"
                ),
            )
        }
    }
}

impl Parse for SafePath {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        Self::check(&Text::parse(node, key, report)?, report)
    }

    fn schema() -> serde_json::Value {
        json!({"type": ["string"], "minLength": 1})
    }
}

/// Reads a value that must be one of `words`, and returns its index.
pub(super) fn one_of(words: &[&str], node: &Node, key: &str, report: &mut Report) -> Option<usize> {
    let text = Text::parse(node, key, report)?;
    let index = words.iter().position(|word| *word == text.value);
    if index.is_none() {
        report.unknown(&text, &format!("`{key}` value"), words.iter().copied());
    }
    index
}

/// Lets a key hold one word of a set declared with `rig_model::words!`.
macro_rules! choices {
    ($($name:ty),+) => {$(
        impl $crate::format::values::Parse for $name {
            const IS_SCALAR: bool = true;

            fn parse(node: &$crate::yaml::Node, key: &str, report: &mut $crate::problem::Report) -> Option<Self> {
                let words: Vec<_> = Self::ALL.iter().map(|word| word.as_str()).collect();
                $crate::format::values::one_of(&words, node, key, report).map(|index| Self::ALL[index])
            }

            fn schema() -> serde_json::Value {
                serde_json::json!({"enum": Self::ALL})
            }
        }
    )+};
}

pub(super) use choices;

choices!(rig_model::EdgeKind, rig_model::Occasion, rig_model::Restart, rig_model::RestorePolicy);
