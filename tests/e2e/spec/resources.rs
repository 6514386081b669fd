//! What a spec gives a seat reaches its model, and nothing reaches the user's repository.

use rig_lab::{Lab, Runtime, each_runtime};
use serde_json::json;

use crate::support::{A, B};

each_runtime!(roles_and_skills_reach_each_seat_on_launch_and_on_resume);

fn skill(lab: &Lab, agent: &str, name: &str, description: &str, tools: &str) {
    let text = format!(
        "---\nname: {name}\ndescription: {description}\nallowed-tools: {tools}\n---\nDo it well.\n"
    );
    lab.write(format!("agents/{agent}/skills/{name}/SKILL.md"), text);
}

/// `dev.a` has a role, its own `review` skill, and one of that name from a shared agent.
fn write_team(lab: &Lab, runtime: Runtime) {
    let offer = "skills: [{id: review, path: skills/review}]";
    lab.write(
        "agents/shared/agent.yaml",
        format!("name: shared\nversion: '1.0'\nresources: {{{offer}}}\n"),
    );
    lab.write(
        "agents/lead/agent.yaml",
        format!(
            "name: lead\nversion: '2.0'\nimports: [{{ref: 'local:../shared'}}]\n\
             resources: {{{offer}, guidance: [{{id: role, path: role.md}}]}}\n\
             profiles: {{default: {{uses: {{guidance: [role], skills: ['shared:review', review]}}}}}}\n"
        ),
    );
    lab.write("agents/lead/role.md", "You keep the lighthouse.");
    skill(lab, "shared", "review", "Reviews as a walrus would", "Read");
    skill(lab, "lead", "review", "Reviews as a falcon would", "Read, Bash");
    lab.spec(&[
        format!("id: a, runtime: {runtime}, agent_ref: 'local:agents/lead'"),
        format!("id: b, runtime: {runtime}, instructions: You tend the orchard."),
    ]);
}

fn roles_and_skills_reach_each_seat_on_launch_and_on_resume(runtime: Runtime) {
    let lab = crate::lab();
    write_team(&lab, runtime);
    let commit =
        || [&["add", "."][..], &["commit", "-qm", "Team"]].map(|arguments| lab.git(arguments));
    commit();
    assert!(lab.up().json()["warnings"].to_string().contains("review"));

    let (lead, other) = (lab.say(A, "hello"), lab.say(B, "hello to you too"));
    for given in
        ["You keep the lighthouse.", "as a falcon would", "as a walrus would", "shared:review"]
    {
        assert!(
            lead.request.body.contains(given) && !other.request.body.contains(given),
            "{given}"
        );
    }
    assert!(
        other.request.context.contains("You tend the orchard.")
            && !lead.request.body.contains("orchard")
    );
    lab.down();

    lab.write("agents/lead/role.md", "You now ring the harbour bell.");
    commit();
    lab.up().expect_seat(A, "resumed");
    let resumed = lab.probe(A);
    assert!(resumed.request.context.contains("You now ring the harbour bell."));
    assert!(resumed.request.body.contains("as a falcon would"));
    assert_eq!(lab.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn inspect_says_what_comes_from_where_and_a_clash_can_gate_ci() {
    let lab = crate::lab();
    write_team(&lab, Runtime::CODEX);
    let given = lab.json(&["inspect"]).ok().node(A)["given"].clone();
    let skills: Vec<_> = given
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kind"] == "skill")
        .map(|it| &it["name"])
        .collect();
    assert_eq!(skills, ["shared:review", "review"]);

    let clash =
        lab.json(&["inspect", "rig.yaml", "--conflicts"]).exits(1).json()["conflicts"][0].clone();
    assert_eq!(
        clash["sources"],
        json!([{"source": "shared", "version": "1.0"}, {"source": "lead", "version": "2.0"}])
    );
    assert_eq!(
        (&clash["winner"], &clash["toolsDiffer"], &clash["argumentsDiffer"]),
        (&json!("lead"), &json!(true), &json!(false))
    );
    lab.team(Runtime::CODEX, &["a"]);
    lab.json(&["inspect", "--conflicts"]).ok();
}
