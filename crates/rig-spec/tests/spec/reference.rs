//! The reference page and the schemas, held to what the parser does.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::spellings::{AGENT, CLEAN};
use crate::{Project, rig_with};

const PAGE: &str = include_str!("../../../../docs/spec.md");

const RIG_OF_IGNORED: &str = "
name: shop
docs: [{path: a.md}]
managed_blocks: {claude-code: CLAUDE.md}
non_interruptive: true
services: {kind: compose, compose_file: c.yaml}
workspace: {workspace_root: /srv}
pods:
  - id: dev
    continuity_policy: {enabled: true}
    members:
      - &a {id: a, agent_ref: local:lead, advisor: x, compaction_strategy: handover, mechanic: a@b, role: x,
            plugin_channels: [x], session_source: {mode: fork}, starter_ref: {name: x}}
      - {<<: *a, id: b}
startup:
  files: [{kind: context_pack, name: x}, {path: lead/a.md, orientation: role}]
  actions: [{type: startup_proof, value: authenticated, idempotent: true}]
";
const AGENT_OF_IGNORED: &str = "
name: lead
defaults: {advisor: x, lifecycle: {compaction_strategy: handover, mechanic: a@b}}
resources:
  skills: [{id: a, path: a.md, on_restore: follow_source}]
  guidance: [{id: a, path: a.md, target: AGENTS.md, merge: append}]
  runtime_resources: [{id: a, path: a.md, runtime: claude-code, type: claude_activity_hooks}]
profiles: {default: {activity: {silence_window_seconds: 3}, uses: {runtime_resources: a}}}
";
const FLAT_OF_IGNORED: &str = "{name: shop, nodes: [{id: a, package_refs: [x], surface_hint: x}]}";

/// Every key in the two schemas, with whether it is ignored.
fn keys() -> BTreeSet<(String, bool)> {
    let (mut keys, mut schemas) =
        (BTreeSet::new(), vec![json!(rig_spec::rig_schema()), json!(rig_spec::agent_schema())]);
    while let Some(schema) = schemas.pop() {
        for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
            keys.insert((key.clone(), inner["deprecated"] == true));
            schemas.push(inner.clone());
        }
        schemas.extend(
            ["items", "additionalProperties"]
                .map(|key| schema[key].clone())
                .into_iter()
                .filter(Value::is_object),
        );
    }
    keys
}

#[test]
fn each_ignored_key_warns_once_and_is_listed() {
    let project = Project::new(&[("lead/agent.yaml", AGENT_OF_IGNORED), ("lead/a.md", "A")]);
    let warnings =
        [RIG_OF_IGNORED, FLAT_OF_IGNORED].map(|spec| project.load(spec).unwrap().warnings).concat();
    let mut warned: Vec<_> =
        warnings.iter().map(|warning| warning.message.split('`').nth(1).unwrap()).collect();
    let section =
        PAGE.split("\n## ").find(|section| section.starts_with("Keys with no effect")).unwrap();
    let first_cells = section.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next());
    let mut listed: Vec<_> =
        first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    warned.sort_unstable();
    listed.sort_unstable();
    assert_eq!(warned, listed);
    for (key, is_ignored) in keys() {
        assert_eq!(listed.contains(&key.as_str()), is_ignored, "{key}");
        assert!(PAGE.contains(&format!("`{key}`")), "docs/spec.md does not mention `{key}`");
    }
}

#[test]
fn the_example_in_the_reference_loads() {
    let example = PAGE.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let loaded = Project::new(&[]).load(example).unwrap();
    assert_eq!((loaded.team.seats.len(), loaded.warnings.len()), (3, 0));
}

#[test]
fn the_schemas_agree_with_the_parser() {
    let is_valid =
        |schema, text: &str| jsonschema::is_valid(schema, &serde_saphyr::from_str(text).unwrap());
    let (rig, agent) = (json!(rig_spec::rig_schema()), json!(rig_spec::agent_schema()));
    for spec in [
        CLEAN,
        RIG_OF_IGNORED,
        FLAT_OF_IGNORED,
        &rig_with("args: a, x-note: 1, restart: null, model: 4"),
    ] {
        assert!(is_valid(&rig, spec), "{spec}");
    }
    assert!(is_valid(&agent, AGENT) && is_valid(&agent, AGENT_OF_IGNORED));
    assert!(!is_valid(&agent, "version: 1"));
    for keys in
        ["modle: a", "restart: sometimes", "worktree: [a]", "startup: {actions: [{value: a}]}"]
    {
        assert!(
            !is_valid(&rig, &rig_with(keys)) && Project::new(&[]).load(rig_with(keys)).is_err(),
            "{keys}"
        );
    }
}
