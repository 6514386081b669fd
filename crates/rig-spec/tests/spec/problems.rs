use rig_model::Explain;

use crate::{Project, rig_with};

#[test]
fn one_pass_reports_every_problem() {
    let spec = r#"name: my shop
x-notes: {anything: goes}
culture_file: ../culture.md
env: {1A: x, RIG_SEAT: me, B: "a\0b"}
pods:
  - id: a-b
    members:
      - {id: c, runtime: claude}
      - {id: c, modle: opus, worktree: maybe}
      - {id: d, command: make, args: {a: b}, restart: on_failure}
      - {id: e.f, agent_ref: agents/x}
      - {runtime: terminal, instructions: Hello}
    edges:
      - {kind: delegates_to, from: c, to: d}
      - {kind: spawned_by, from: c, to: d}
      - {kind: can_observe, from: c, to: zebra}
  - id: a
    members: [{id: b-c, agent_ref: local:nowhere}]
  - id: a
    members: {id: g}
edges:
  - {kind: delegates, from: a-b.dd, to: b-c}
"#;
    insta::assert_snapshot!(Project::new(&[]).refusal(spec));
}

#[test]
fn a_missing_spec_has_its_own_code() {
    let project = Project::new(&[]);
    let missing = rig_spec::load(&project.root, &project.options()).unwrap_err();
    assert_eq!(missing.code(), "spec_not_found");
    assert_eq!(
        missing.to_string(),
        format!("there is no spec at {}/rig.yaml", project.root.display())
    );
    let empty = project.load("name: shop").unwrap_err();
    assert_eq!(empty.code(), "invalid_spec");
    assert!(empty.to_string().contains("rig.yaml:1:1: the rig has no seats"), "{empty}");
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    Project::new(&[])
        .assert_refused(rig_with(r#"runtime: "\e[2J\n""#), r"unknown runtime `\u{1b}[2J\n`");
}

#[test]
fn edges_that_meet_again_are_no_cycle() {
    let edges = [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d"), ("c", "d")]
        .map(|(from, to)| format!("{{kind: delegates_to, from: {from}, to: {to}}}"))
        .join(", ");
    let members = "[{id: a}, {id: b}, {id: c}, {id: d}]";
    let spec = format!(
        "{{name: x, pods: [{{id: p, members: {members}, edges: [{edges}, {{kind: escalates_to, from: d, to: a}}]}}]}}"
    );
    let project = Project::new(&[]);
    assert_eq!(project.load(&spec).unwrap().team.edges.len(), 5);
    project
        .assert_refused(spec.replace("escalates_to", "delegates_to"), "p.a -> p.b -> p.d -> p.a");
}
