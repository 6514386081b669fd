//! YAML text to a tree with positions.
//!
//! It is built from the parser's events. Deserializing would stop at the first mistake, and would
//! turn `0.10` and `010` into numbers.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_saphyr::granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError};

use crate::limits;
use crate::problem::{Located, Location, Report, is_invisible};

pub(crate) const SLASH_COMMENT: &str = "a comment starts with `#`, also in a spec written as JSON";

pub(crate) type Node = Rc<Located<Value>>;
pub(crate) type Entry = (Located<String>, Node);

#[derive(Debug)]
pub(crate) enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

impl Value {
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}

/// The one document in `text`. Nothing is returned when it is too broken to read on.
pub(crate) fn parse(text: &str, start: &Location, report: &mut Report) -> Option<Node> {
    let mut tree = Tree::default();
    for event in Parser::new_from_str(text) {
        let step = match event {
            Ok((event, span)) => tree.add_event(
                event,
                span.slice(text) == Some("~"),
                location_of(&span.start, start),
                report,
            ),
            Err(error) => Err(explain(&error, text, start)),
        };
        if let Err(problem) = step {
            return report.refuse(&problem.location, &problem.value);
        }
    }
    tree.root.or_else(|| report.refuse(start, "the file is empty"))
}

fn location_of(marker: &Marker, start: &Location) -> Location {
    start.moved_to(marker.line().max(1), marker.col() + 1)
}

/// How big a node is with its aliases written out. They are shared here, and copied when read.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

struct OpenCollection {
    location: Location,
    anchor: usize,
    is_map: bool,
    children: Vec<Node>,
    size: Size,
}

#[derive(Default)]
struct Tree {
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, (Node, Size)>,
    total: Size,
    root: Option<Node>,
}

impl Tree {
    /// `is_tilde` says that a `~` was really written: the parser also gives `~` for a blank value.
    fn add_event(
        &mut self,
        event: Event,
        is_tilde: bool,
        location: Location,
        report: &mut Report,
    ) -> Result<(), Located<String>> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = Size { values: 1, bytes: value.len(), depth: 0 };
                self.count(size, &location)?;
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                if let Some(tag) = tag.as_ref().filter(|tag| tag.is_custom()) {
                    let tag = tag.original();
                    report.error(&location, format!("`{tag}` reads as a YAML tag; put quotes around text that starts with `!`"));
                }
                let means_null = matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                let is_null =
                    is_plain && tag.is_none() && means_null && !(is_tilde && self.next_is_cwd());
                if is_plain && let Some(cause) = pasted_character(&value) {
                    return Err(location.attach_to(cause));
                }
                let value = if is_null { Value::Null } else { Value::Text(value.into_owned()) };
                self.attach(Rc::new(Located { value, location }), size, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).cloned();
                let (node, size) = anchored.ok_or_else(|| {
                    location.attach_to("an alias cannot be inside its own anchor".into())
                })?;
                self.count(size, &location)?;
                self.attach(node, size, 0)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(location, anchor_id, false),
            Event::MappingStart { anchor_id, .. } => self.begin(location, anchor_id, true),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(OpenCollection { location, anchor, is_map, children, size }) =
                    self.open.pop()
                else {
                    return Ok(());
                };
                let value = if is_map {
                    Value::Map(entries(&children, report))
                } else {
                    Value::List(children)
                };
                self.attach(Rc::new(Located { value, location }), size, anchor)
            }
            _ => Ok(()),
        }
    }

    /// Whether the next value is that of a `cwd`, where people write a bare `~` for their home.
    fn next_is_cwd(&self) -> bool {
        let key = self
            .open
            .last()
            .filter(|open| open.is_map)
            .and_then(|map| map.children.as_chunks::<2>().1.first());
        key.is_some_and(|key| matches!(&key.value, Value::Text(name) if name == "cwd"))
    }

    fn begin(
        &mut self,
        location: Location,
        anchor: usize,
        is_map: bool,
    ) -> Result<(), Located<String>> {
        let size = Size { values: 1, bytes: 0, depth: 1 };
        self.count(size, &location)?;
        self.open.push(OpenCollection { location, anchor, is_map, children: Vec::new(), size });
        Ok(())
    }

    fn count(&mut self, size: Size, location: &Location) -> Result<(), Located<String>> {
        self.total.values += size.values;
        self.total.bytes += size.bytes;
        let limit = if self.open.len() + size.depth > limits::NESTING {
            return Err(location.attach_to(too_deep()));
        } else if self.total.values > limits::VALUES {
            format!("{} values", limits::VALUES)
        } else if self.total.bytes > limits::TEAM_BYTES {
            format!("{} MiB", limits::TEAM_BYTES / limits::MIB)
        } else {
            return Ok(());
        };
        Err(location.attach_to(format!(
            "with its aliases written out, the file is over the limit of {limit}"
        )))
    }

    fn attach(&mut self, node: Node, size: Size, anchor: usize) -> Result<(), Located<String>> {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size.values += size.values;
            parent.size.bytes += size.bytes;
            parent.size.depth = parent.size.depth.max(size.depth + 1);
            parent.children.push(node);
        } else if !node.is_null() && self.root.replace(node.clone()).is_some() {
            return Err(node
                .location
                .attach_to("a second YAML document starts here; keep one in each file".into()));
        }
        Ok(())
    }
}

/// Pairs up a map's children. Its own keys win over merged ones, and an earlier merge over a later.
fn entries(children: &[Node], report: &mut Report) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut merged = Vec::new();
    let mut seen = HashSet::new();
    for [key, node] in children.as_chunks().0 {
        match &key.value {
            Value::Text(name) if name == "<<" => match &node.value {
                Value::List(maps) => merged.extend(maps),
                _ => merged.push(node),
            },
            Value::Text(name) if seen.insert(name) => {
                entries.push((key.location.attach_to(name.clone()), node.clone()))
            }
            Value::Text(name) => {
                report.error(&key.location, format!("`{name}` is given twice; keep one"))
            }
            _ => report.error(
                &key.location,
                "a key must be text; put quotes around text that starts with `{` or `[`",
            ),
        }
    }
    for map in merged {
        match &map.value {
            Value::Map(more) => {
                entries.extend(more.iter().filter(|(key, _)| seen.insert(&key.value)).cloned())
            }
            _ => report
                .error(&map.location, "`<<` merges a map or a list of maps, as in `<<: *defaults`"),
        }
    }
    entries
}

fn too_deep() -> String {
    format!("the nesting is over the limit of {} levels", limits::NESTING)
}

/// Describes an odd space or a smart quote that a word processor left at the edge of unquoted text.
fn pasted_character(text: &str) -> Option<String> {
    let is_curly = |c: char| matches!(c, '“' | '”' | '„' | '‘' | '’');
    let mut ends =
        text.trim_start_matches('-').chars().next().into_iter().chain(text.chars().next_back());
    if let Some(space) = ends.find(|c| is_invisible(*c)) {
        let code = u32::from(space);
        return Some(format!(
            "there is a non-breaking or invisible space (U+{code:04X}) here; use plain spaces"
        ));
    }
    // Prose may begin with a quotation, which then closes before the text ends.
    let rest = text.strip_prefix(is_curly)?;
    if rest.contains(is_curly) && !rest.ends_with(is_curly) {
        return None;
    }
    Some("YAML does not read smart quotes (“ ” ‘ ’) as quotes; use straight ones (\" or ')".into())
}

/// Names the likely cause of a syntax error. The parser may notice one late, so this looks at the
/// lines around its position, and at the first line of the file.
fn explain(error: &ScanError, text: &str, start: &Location) -> Located<String> {
    let location = location_of(error.marker(), start);
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return location.attach_to(too_deep());
    }
    let near = text.lines().zip(1..).take(location.line + 1).skip(location.line.saturating_sub(2));
    for (line, number) in text.lines().zip(1..=1).chain(near) {
        let content = line.trim_start_matches(' ');
        let here = start.moved_to(number, line.len() - content.len() + 1);
        if content.starts_with('\t') && !content.trim().is_empty() {
            return here.attach_to("this line is indented with a tab; YAML needs spaces".into());
        }
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            return here.attach_to("this is a merge conflict marker; finish the merge".into());
        }
        if line.starts_with("```") {
            return here.attach_to("this is a Markdown code fence; remove it".into());
        }
        if content.starts_with("//") || content.starts_with("/*") {
            return here.attach_to(SLASH_COMMENT.into());
        }
        let value = content.split_once(':').map_or("", |(_, value)| value.trim_start_matches(' '));
        if let Some(cause) = pasted_character(content).or_else(|| pasted_character(value)) {
            return here.attach_to(cause);
        }
    }
    let line = text.lines().nth(location.line - 1).unwrap_or_default();
    let needs_quotes = line.contains("${") || line.matches(": ").count() > 1;
    let help =
        if needs_quotes { "; text that holds `: ` or brackets needs quotes around it" } else { "" };
    location.attach_to(format!("this is not valid YAML: {}{help}", error.info()))
}
