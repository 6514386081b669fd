//! The two kinds of policy file: lists of tool rules, and OpenRig's Markdown with front matter.

use std::path::Path;

use rig_model::{Builtin, Policy, Rules};

use crate::files;
use crate::format::{Parse, ToolRules};
use crate::front_matter::FrontMatter;
use crate::problem::{Location, Report};
use crate::yaml::{self, Node, Value};

/// The lists of a Markdown policy that restrict something.
const RESTRICTING_LISTS: [&str; 3] = ["deny", "ask", "destructive_class"];

pub(super) struct PolicyFile {
    pub policy: Policy,
    /// How the policy differs from what the file says.
    pub note: Option<String>,
}

/// Fails with the cause.
pub(super) fn read(path: &Path) -> Result<PolicyFile, String> {
    let text = files::read_text(path).map_err(|cause| cause.to_string())?;
    let matter = FrontMatter::of(&text);
    let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    if matter.get("surface").is_some() {
        return of_front_matter(&matter);
    }
    match rules(&text, path) {
        Ok(rules) => Ok(PolicyFile { policy: Policy::Rules(rules), note: None }),
        Err(_) if is_markdown => {
            Err("it must start with front matter between two `---` lines, with a `surface`"
                .to_owned())
        }
        Err(cause) => Err(cause),
    }
}

fn of_front_matter(matter: &FrontMatter<'_>) -> Result<PolicyFile, String> {
    if let Some(key) = matter.repeated_key {
        return Err(format!("it has `{key}` twice"));
    }
    if let Some(version) = matter.get("policy_schema_version").filter(|version| version != "1") {
        return Err(format!("its `policy_schema_version` is `{version}`, and only 1 is known"));
    }
    let of_flag = one_of(matter, "surface", &[("flag", true), ("config", false)])?;
    if of_flag { launch_posture(matter) } else { default_posture(matter) }
}

fn launch_posture(matter: &FrontMatter<'_>) -> Result<PolicyFile, String> {
    let lists = matter.items(&RESTRICTING_LISTS);
    let list = lists.iter().find(|(_, item)| !item.is_empty()).map(|(list, _)| *list);
    if let Some(key) = list.or(matter.get("default_posture").map(|_| "default_posture")) {
        return Err(format!("`{key}` needs `surface: config`"));
    }
    let postures = [
        ("floor", Policy::Floor),
        ("auto", Policy::Builtin(Builtin::Auto)),
        ("full_bypass", Policy::Builtin(Builtin::Yolo)),
    ];
    Ok(PolicyFile { policy: one_of(matter, "launch_posture", &postures)?, note: None })
}

/// Its lists name kinds of action, such as `force_push`, that no runtime can tell from a tool call.
/// So a person judges each call, or none is let through.
fn default_posture(matter: &FrontMatter<'_>) -> Result<PolicyFile, String> {
    let asks =
        (Policy::Ask, "asks before every edit, and every command that could change something");
    let locked = (Policy::Builtin(Builtin::Locked), "runs as `builtin:locked`");
    let postures = [("allow", asks.clone()), ("ask", asks), ("deny", locked)];
    let (policy, effect) = one_of(matter, "default_posture", &postures)?;
    let note =
        format!("no runtime can enforce kinds of action, so a seat with this policy {effect}");
    Ok(PolicyFile { policy, note: Some(note) })
}

fn one_of<T: Clone>(
    matter: &FrontMatter<'_>,
    key: &str,
    meanings: &[(&str, T)],
) -> Result<T, String> {
    let written = matter.get(key).unwrap_or_default();
    let meaning = meanings.iter().find(|(word, _)| *word == written);
    meaning.map(|(_, meaning)| meaning.clone()).ok_or_else(|| {
        let words = meanings.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        let found = if written.is_empty() { "missing".to_owned() } else { format!("`{written}`") };
        format!("its `{key}` is {found}, and must be one of: {words}")
    })
}

fn rules(text: &str, path: &Path) -> Result<Rules, String> {
    let mut report = Report::default();
    let parsed = yaml::parse(text, &Location::start_of(path), &mut report)
        .and_then(|root| ToolRules::parse(rules_in(&root), "permission_policy", &mut report));
    match (report.first_error(), parsed.map(Rules::from)) {
        (Some(problem), _) => Err(format!("line {}: {}", problem.line, problem.message)),
        (None, Some(rules)) if rules != Rules::default() => Ok(rules),
        (None, _) => Err("it has no `allow`, `ask` or `deny` rules".to_owned()),
    }
}

/// A file of rules has its lists at the top. Or it is a runtime's settings file, which has them under
/// `permissions` and holds nothing else.
fn rules_in(root: &Node) -> &Node {
    let Value::Map(entries) = &root.value else { return root };
    let keys = entries.iter().filter(|(key, _)| key.value != "$schema").count();
    match root.get("permissions") {
        Some(rules) if keys == 1 => rules,
        _ => root,
    }
}
