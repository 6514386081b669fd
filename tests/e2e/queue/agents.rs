//! Real agents at work, with their tool calls scripted through the stub model.

use rig_lab::{Lab, Role, eventually};
use serde_json::json;

use crate::support::absent_team::{item_history, mail_of, queue_in};
use crate::support::{address, column, tool_call, tool_results};

/// Waits until the seat has answered a prompt that holds `text`, and has that on record.
#[track_caller]
fn hears(lab: &Lab, seat: &str, text: &str) {
    lab.exchange(&format!("with {text:?}"), |it| {
        it.request.prompt().contains(text) && it.reply.is_some()
    });
    eventually(&format!("{seat} has answered {text:?}"), || {
        let mut read = lab.json(&["transcript", seat]).json();
        let messages = read["messages"].take();
        let has_heard = messages.to_string().contains(text);
        has_heard
            && messages
                .as_array()
                .and_then(|it| it.last())
                .is_some_and(|it| it["role"] == "assistant")
    });
    lab.wait_state(seat, "idle");
}

/// How often the model is sent `text` as a prompt on the seat's next turn.
#[track_caller]
fn times_heard<const N: usize>(lab: &Lab, seat: &str, texts: [&str; N]) -> [usize; N] {
    let prompts = lab.probe(seat).request.texts(Role::User).join("\n");
    texts.map(|text| prompts.matches(text).count())
}

#[test]
fn claude_code_hands_codex_work_that_is_finished_after_a_crash() {
    let lab = crate::lab();
    lab.spec(&["id: lead, runtime: claude-code", "id: impl, runtime: codex"]);
    lab.up();

    // The body is what makes Codex's model claim the item when it is told of it.
    let body = format!("Mend the gate\n{}", tool_call("queue_claim", json!({"id": "gate"})));
    let item = json!({"to": "dev.impl", "id": "gate", "body": body});
    let create = tool_call("queue_create", item);
    lab.say("dev.lead", &create);
    hears(&lab, "dev.impl", "Work item gate");
    assert_eq!(column(&item_history(&lab, "gate"), "state"), json!(["pending", "in-progress"]));

    lab.crash();
    assert_eq!(lab.up().json()["rigResult"], "fully_restored");
    let repeated = tool_results(&lab.say("dev.lead", &format!("To be sure: {create}")));
    assert!(repeated.contains(r#""duplicate":true"#), "{repeated}");
    let close = json!({"id": "gate", "state": "done", "closureReason": "no-follow-on"});
    let reply = json!({"to": "dev.lead", "text": "The gate shuts again"});
    lab.say(
        "dev.impl",
        &format!("{} THEN: {}", tool_call("queue_update", close), tool_call("send", reply)),
    );
    hears(&lab, "dev.lead", "The gate shuts again");

    let history = item_history(&lab, "gate");
    assert_eq!(column(&history, "state"), json!(["pending", "in-progress", "done"]));
    assert_eq!(column(&history, "actor"), json!(["lead", "impl", "impl"].map(address)));
    assert_eq!(column(&lab.json(&["queue", "list", "--all"]).json(), "qitemId"), json!(["gate"]));
    assert_eq!(times_heard(&lab, "dev.lead", ["gate is now done", "The gate shuts again"]), [1, 1]);
    assert_eq!(times_heard(&lab, "dev.impl", ["Work item gate"]), [1]);

    // The tools were needed: Codex's sandbox keeps the plain command from the database.
    let plain = tool_results(&lab.say("dev.impl", "RUN: $RIG_HOME/bin/rig queue claim gate"));
    assert!(plain.contains("use the tools of the `rig` MCP server"), "{plain}");
}

#[test]
fn a_pi_seat_that_starts_fresh_finds_its_work_and_its_delegators_are_told_once() {
    let lab = crate::lab();
    lab.stand_in("claude", "exit 1");
    let absent = ["a", "b", "c"].map(|id| format!("{{id: {id}, runtime: claude-code}}")).join(", ");
    let edges = "[{kind: delegates_to, from: a, to: pi}, {kind: can_observe, from: c, to: pi}]";
    let pod = format!("{{id: dev, members: [{{id: pi, runtime: pi}}, {absent}], edges: {edges}}}");
    lab.write("rig.yaml", format!("name: team\npods: [{pod}]\n"));

    let told = || ["a", "b", "c"].map(|member| mail_of(&lab, member));
    lab.json(&["up"]).exits(1).expect_seat("dev.pi", "fresh/first_launch");

    let body = format!("Mend the gate\n{}", tool_call("queue_claim", json!({"id": "q-1"})));
    queue_in(&lab, "b", &["create", "--to", "dev.pi", "--body", &body]).ok();
    hears(&lab, "dev.pi", "Work item q-1");
    assert_eq!(told().map(|mail| mail.len()), [0, 0, 0]);

    let node = lab
        .json(&["up", "--restart", "dev.pi", "--fresh", "dev.pi"])
        .exits(1)
        .expect_seat("dev.pi", "fresh/requested");
    let packet = format!("{}/restore-instructions.md", node["packetPath"].as_str().unwrap());
    assert!(lab.read(packet).contains("q-1 (in-progress): Mend the gate"));
    lab.json(&["up"]).exits(1);
    let [by_edge, by_item, onlooker] = told();
    assert!(matches!(&by_edge[..], [only] if only.contains("no longer remembers")), "{by_edge:?}");
    assert!(matches!(&by_item[..], [only] if only.contains("q-1")), "{by_item:?}");
    assert_eq!(onlooker, [""; 0]);
}
