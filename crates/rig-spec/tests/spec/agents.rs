use std::fs;
use std::os::unix::fs::PermissionsExt;

use rig_model::{Content, Occasion, RestorePolicy};
use rig_spec::Validated;

use crate::{Project, resources_of, rig_with, role_of};

const LEAD: &str = "agent_ref: local:lead";

#[test]
fn start_up_material_follows_its_layers() {
    let layer = |name: &str| {
        format!(
            "startup: {{files: [{{path: {name}.md}}, {{path: {name}.txt}}], actions: [\
            {{type: send_text, value: {name} late, phase: after_ready}}, {{type: slash_command, value: /{name}}}]}}"
        )
    };
    let project = Project::new(&[("culture.md", "culture"), ("lead/role.md", "role")]);
    for file in ["lead/agent", "lead/profile", "rig", "pod", "member"] {
        for extension in ["md", "txt"] {
            project.write(&format!("{file}.{extension}"), file.trim_start_matches("lead/"));
        }
    }
    let [agent, profile, rig, pod, member] =
        ["agent", "profile", "rig", "pod", "member"].map(layer);
    let resources =
        "resources: {guidance: [{id: role, path: role.md}, {id: unused, path: unused.md}]}";
    project.write("lead/agent.yaml", format!("{{name: lead, {agent}, {resources}, profiles: {{p: {{uses: {{guidance: role}}, {profile}}}}}}}"));
    let spec = rig_with(&format!("{LEAD}, instructions: own, {member}"))
        + &format!("  {pod}\n{rig}\nculture_file: culture.md");
    let seat = project.load(spec).unwrap().team.seats.remove(0);

    assert_eq!(
        role_of(&seat),
        ["role", "agent", "profile", "culture", "rig", "pod", "member", "own"]
    );
    let sent: Vec<_> = seat.startup.iter().map(|step| step.text.as_str()).collect();
    assert_eq!(
        sent.join(", "),
        "agent, profile, rig, pod, member, /agent, /profile, /rig, /pod, /member, \
        agent late, profile late, rig late, pod late, member late"
    );
    assert!(seat.startup.iter().all(|step| step.is_slash_command == step.text.starts_with('/')));
}

#[test]
fn hints_and_occasions_decide_the_delivery() {
    let project = Project::new(&[
        ("review/SKILL.md", "Review."),
        ("lint.md", "# SKILL lint"),
        ("a.md", "a"),
        ("b.txt", "b"),
    ]);
    let files = "[{path: review/SKILL.md}, {path: lint.md}, {path: a.md, delivery_hint: send_text, applies_on: restore}, \
        {path: b.txt, delivery_hint: guidance_merge, applies_on: [fresh_start]}, {path: gone.md, required: false}]";
    let loaded = project.load(rig_with(&format!("startup: {{files: {files}}}"))).unwrap();
    let seat = &loaded.team.seats[0];
    assert_eq!(resources_of(seat), ["rig:review", "rig:lint"]);
    assert_eq!(
        (seat.startup[0].text.as_str(), &*seat.startup[0].applies_on),
        ("a", &[Occasion::Restore][..])
    );
    assert_eq!(
        (role_of(seat), &*seat.guidance[0].applies_on),
        (vec!["b"], &[Occasion::FreshStart][..])
    );
    assert!(project.shown(&loaded.warnings).ends_with("the optional file gone.md does not exist"));
    project.assert_refused(
        rig_with("startup: {actions: [{type: send_text, value: x, idempotent: false}]}"),
        "not idempotent",
    );
    project.assert_refused(
        rig_with("startup: {actions: [{type: shell, value: x}]}"),
        "unknown `type` value `shell`",
    );
}

#[test]
fn a_member_wins_over_its_profile_and_that_over_the_defaults() {
    let agent = "name: lead
defaults: {runtime: codex, model: small, effort: low, lifecycle: {restore_policy: relaunch_fresh}}
profiles:
  default: {lifecycle: {}}
  deep: {preferences: {model: large}, lifecycle: {restore_policy: checkpoint_only}}";
    let project = Project::new(&[("lead/agent.yaml", agent)]);
    let chosen = |keys: &str| {
        let seat = project.seat(&format!("{LEAD}, {keys}"));
        (
            format!("{} {} {}", seat.runtime, seat.model.unwrap(), seat.effort.unwrap()),
            seat.restore_policy,
        )
    };
    assert_eq!(chosen(""), ("codex small low".into(), RestorePolicy::RelaunchFresh));
    assert_eq!(chosen("profile: deep"), ("codex large low".into(), RestorePolicy::CheckpointOnly));
    assert_eq!(chosen("profile: deep, runtime: pi, model: own").0, "pi own low");
    project.assert_refused(
        rig_with(&format!("{LEAD}, restore_policy: resume_if_possible")),
        "may only narrow",
    );
    project.assert_refused(rig_with(&format!("{LEAD}, profile: depe")), "did you mean `deep`?");
}

#[test]
fn a_seat_gets_the_resources_of_its_runtime() {
    let agent = "name: lead
resources:
  skills: [{id: ship, path: ship}]
  subagents: [{id: scout, path: scout.md}]
  plugins: [{id: lint, source: {kind: local, path: ~/lint}, plugin_type: claude}]
  runtime_resources:
    - {id: mcp, path: mcp.json, runtime: claude-code, type: claude_mcp_fragment}
    - {id: config, path: config.toml, runtime: codex, type: codex_config_fragment}";
    let project = Project::new(&[
        ("lead/agent.yaml", agent),
        (
            "lead/ship/SKILL.md",
            "---\nargument-hint: [a] [b]\ndescription: Use when: shipping\n---\n",
        ),
        ("lead/ship/bin/run", "#!/bin/sh"),
        ("lead/ship/.git/HEAD", ""),
        ("lead/scout.md", "---\ndescription: >\n  Looks\n  around.\n---\n"),
        (
            "lead/mcp.json",
            r#"{"mcpServers": {"db": {"command": "db"}, "docs": {"url": "http://127.0.0.1:1"}}}"#,
        ),
        ("lead/config.toml", "a = 1"),
        ("home/lint/plugin.json", "{}"),
    ]);
    fs::set_permissions(project.root.join("lead/ship/bin/run"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let seat = project.seat(LEAD);
    assert_eq!(
        resources_of(&seat),
        ["lead:ship", "lead:scout", "lead:lint", "lead:db", "lead:docs"]
    );
    let Content::Skill { description, files } = &seat.resources[0].content else {
        panic!("not a skill")
    };
    assert_eq!(description, "Use when: shipping");
    let files: Vec<_> =
        files.iter().map(|file| (file.path.to_str().unwrap(), file.is_executable)).collect();
    assert_eq!(files, [("SKILL.md", false), ("bin/run", true)]);
    assert!(
        matches!(&seat.resources[1].content, Content::Subagent { description, .. } if description == "Looks around.")
    );

    let codex = format!("{LEAD}, runtime: codex");
    assert_eq!(resources_of(&project.seat(&codex)), ["lead:ship", "lead:scout", "lead:config"]);
    project.write("lead/config.toml", "\na = ");
    project.assert_refused(rig_with(&codex), "config.toml is not a valid codex_config_fragment");
    project.write("lead/mcp.json", r#"{"mcpServers": {"rig": {"command": "x"}}}"#);
    project.assert_refused(rig_with(LEAD), "rig's own server");
}

#[test]
fn a_skill_that_no_agent_declares_is_sought_in_the_usual_folders() {
    let project = Project::new(&[
        ("lead/agent.yaml", "{name: lead, profiles: {default: {uses: {skills: [a, b, c]}}}}"),
        ("web/.agents/skills/a/SKILL.md", ""),
        ("skills/a/SKILL.md", ""),
        ("skills/b/SKILL.md", ""),
        ("home/.claude/skills/c/SKILL.md", ""),
    ]);
    assert_eq!(
        resources_of(&project.seat(&format!("{LEAD}, cwd: web"))),
        ["project:a", "rig:b", "user:c"]
    );
}

#[test]
fn an_agent_is_checked_on_its_own() {
    let project = Project::new(&[
        (
            "shared/agent.yaml",
            "{name: shared, version: 1.10, resources: {skills: [{id: review, path: gone}]}}",
        ),
        ("deep/agent.yaml", "{name: deep, imports: [{ref: local:../shared}]}"),
        (
            "imports/agent.yaml",
            "name: a\nimports:\n- ref: local:../nowhere\n- ref: local:../deep\n- ref: local:.",
        ),
        (
            "uses/agent.yaml",
            "name: b
imports: [{ref: local:../shared, version: 1.1}]
resources:
  guidance: [{id: x, path: /etc/motd}, {id: x, path: x.md}]
profiles:
  default:
    uses: {skills: [reveiw, sharde:review, shared:review], hooks: []}",
        ),
    ]);
    let validate = |folder| rig_spec::validate(&project.root.join(folder), &project.options());
    assert!(matches!(validate("deep"), Ok(Validated::Agent { name, .. }) if name == "deep"));
    let problems =
        ["imports", "uses"].map(|folder| validate(folder).unwrap_err().problems).concat();
    insta::assert_snapshot!(project.shown(&problems));
    let as_rig =
        rig_spec::load(&project.root.join("deep/agent.yaml"), &project.options()).unwrap_err();
    assert!(as_rig.to_string().contains("an agent, not a rig"));
}

#[test]
fn an_agent_alone_may_use_skills_that_its_rig_or_openrig_has() {
    let project = Project::new(&[
        (
            "agents/qa/agent.yaml",
            "{name: qa, profiles: {default: {uses: {skills: [review, ship]}}}}",
        ),
        ("skills/review/SKILL.md", "Review."),
    ]);
    let alone = rig_spec::validate(&project.root.join("agents/qa"), &project.options());
    let Ok(rig_spec::Validated::Agent { warnings, .. }) = alone else { panic!("{alone:?}") };
    assert_eq!(project.shown(&warnings).matches("`skills` beside the rig's spec").count(), 2);

    let keys = "agent_ref: local:agents/qa";
    project.assert_refused(rig_with(keys), "cannot find the skill `ship`");
    project.write("home/.openrig/skills/ship/SKILL.md", "Ship.");
    assert_eq!(resources_of(&project.seat(keys)), ["rig:review", "user:ship"]);
}

#[test]
fn a_fragment_for_a_runtime_that_rig_lacks_is_left_out_and_a_misspelt_one_is_an_error() {
    let project = Project::new(&[("qa/a.json", "{}")]);
    let load = |runtime: &str| {
        let fragment =
            format!("{{id: a, path: a.json, runtime: {runtime}, type: claude_settings_fragment}}");
        project.write(
            "qa/agent.yaml",
            format!("{{name: qa, resources: {{runtime_resources: [{fragment}]}}}}"),
        );
        project.load(rig_with("agent_ref: local:qa"))
    };
    let loaded = load("omp").unwrap();
    assert!(loaded.team.seats[0].resources.is_empty());
    assert!(project.shown(&loaded.warnings).contains("no runtime `omp`"));
    assert!(load("claude").is_err() && load("claude_code").is_err());
}
