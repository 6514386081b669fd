//! The `---` block at the top of a skill or an agent's Markdown file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::problem::{Location, Report};
use crate::yaml::{self, Value};

pub(crate) struct FrontMatter<'a> {
    /// The lines of each key. Each is parsed alone, since runtimes accept a block that is not valid YAML.
    entries: BTreeMap<&'a str, String>,
    /// A key that is written more than once.
    pub repeated_key: Option<&'a str>,
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let opened =
            text.trim_start().split_once('\n').filter(|(first, _)| first.trim_end() == "---");
        let Some((block, rest)) = opened.and_then(|(_, rest)| rest.split_once("\n---")) else {
            return Self { entries: BTreeMap::new(), repeated_key: None, body: text };
        };
        let mut entries = BTreeMap::<_, String>::new();
        let (mut key, mut repeated_key) = ("", None);
        for line in block.split_inclusive('\n') {
            if !line.starts_with([' ', '\t', '-', '#'])
                && let Some((name, _)) = line.split_once(':')
            {
                key = name.trim_matches([' ', '"', '\'']);
                repeated_key = repeated_key.or(entries.contains_key(key).then_some(key));
            }
            entries.entry(key).or_default().push_str(line);
        }
        Self { entries, repeated_key, body: rest.trim_start_matches(['-', ' ', '\n']) }
    }

    pub(crate) fn get(&self, key: &str) -> Option<String> {
        let lines = self.entries.get(key)?;
        let parsed = yaml::parse(lines, &Location::start_of(Path::new("")), &mut Report::default());
        let text = parsed.and_then(|root| flatten(root.get(key)?));
        Some(text.as_deref().or_else(|| Some(lines.split_once(':')?.1))?.trim().to_owned())
    }

    /// The items under any of `keys`, whether written as a list or with commas.
    pub(crate) fn items(&self, keys: &[&'static str]) -> BTreeSet<(&'static str, String)> {
        let mut items = BTreeSet::new();
        for key in keys {
            if let Some(text) = self.get(key) {
                items.extend(text.split(',').map(|item| (*key, item.trim().to_owned())));
            }
        }
        items
    }

    /// The declared description, else the first line of the text.
    pub(crate) fn description(&self) -> String {
        let first_line = || {
            self.body
                .lines()
                .map(|line| line.trim_matches(['#', ' ']))
                .find(|line| !line.is_empty())
        };
        self.get("description").or_else(|| first_line().map(str::to_owned)).unwrap_or_default()
    }
}

fn flatten(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::List(items) => {
            Some(items.iter().map(|item| flatten(item)).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Null | Value::Map(_) => None,
    }
}
