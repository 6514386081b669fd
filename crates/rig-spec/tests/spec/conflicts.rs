use serde_json::json;

use crate::{Project, resources_of, rig_with};

fn project(uses: &str) -> Project {
    let project = Project::new(&[
        ("old/review/SKILL.md", "---\nargument-hint: FILE\nallowed-tools: Read, Grep\n---\n"),
        ("new/review/SKILL.md", "---\nargument-hint: PR\nallowed-tools:\n- Grep\n- Read\n---\n"),
        ("old/scout.md", "---\ntools: Read\n---\n"),
        ("new/scout.md", "---\ntools: Read, Bash\n---\n"),
        ("old/mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#),
        ("new/mcp.json", r#"{"db": {"command": "db", "args": ["--write"]}}"#),
    ]);
    let resources = "{skills: [{id: review, path: review}], subagents: [{id: scout, path: scout.md}], \
        runtime_resources: [{id: mcp, path: mcp.json, runtime: claude-code, type: claude_mcp_fragment}]}";
    for (name, version) in [("old", "1.0"), ("new", "2.0")] {
        project.write(
            &format!("{name}/agent.yaml"),
            format!("{{name: {name}, version: {version}, resources: {resources}}}"),
        );
    }
    let imports = "[{ref: local:../old}, {ref: local:../new}]";
    project.write(
        "lead/agent.yaml",
        format!("{{name: lead, imports: {imports}, profiles: {{default: {{uses: {{{uses}}}}}}}}}"),
    );
    project
}

#[test]
fn the_later_source_wins_and_both_are_kept() {
    let project =
        project("skills: [new:review, old:review], subagents: scout, runtime_resources: mcp");
    let loaded = project.load(rig_with("agent_ref: local:lead")).unwrap();
    let seat = &loaded.team.seats[0];
    assert_eq!(
        resources_of(seat),
        ["new:review", "old:review", "old:scout", "new:scout", "old:db", "new:db"]
    );
    assert!(seat.resources.chunks(2).all(|pair| pair[0].is_shadowed && !pair[1].is_shadowed));
    assert!(seat.resources.iter().all(|resource| resource.clashes));
    assert_eq!(
        json!(loaded.conflicts[0]),
        json!({
            "seat": "dev.a", "kind": "skill", "name": "review", "winner": "old",
            "sources": [{"source": "new", "version": "2.0"}, {"source": "old", "version": "1.0"}],
            "argumentsDiffer": true, "toolsDiffer": false,
        })
    );
    let differences: Vec<_> =
        loaded.conflicts.iter().map(|clash| (clash.arguments_differ, clash.tools_differ)).collect();
    assert_eq!(differences, [(true, false), (false, true), (true, false)]);
    assert_eq!(loaded.warnings.len(), 3);

    let stored = serde_json::from_value(json!(loaded.team)).unwrap();
    assert_eq!(rig_spec::conflicts(&stored), loaded.conflicts);
}

#[test]
fn one_resource_named_twice_is_no_conflict() {
    let loaded = project("skills: [old:review, old:review]")
        .load(rig_with("agent_ref: local:lead"))
        .unwrap();
    assert_eq!(resources_of(&loaded.team.seats[0]), ["old:review"]);
    assert_eq!((loaded.conflicts, loaded.warnings), (vec![], vec![]));
}

#[test]
fn two_of_one_name_from_one_source_both_stay_reachable() {
    let project = Project::new(&[("a/lint/x", "1"), ("b/lint/x", "2")]);
    assert_eq!(
        resources_of(&project.seat("plugin_dirs: [a/lint, b/lint]")),
        ["rig:lint", "rig-2:lint"]
    );
}
