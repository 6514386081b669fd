//! Bringing in a conversation that was begun by hand.

use rig_lab::{Runtime, Signal, each_runtime, eventually, eventually_some, is_alive, signal};

use crate::support::A;

each_runtime!(a_conversation_is_adopted_once_its_own_process_has_gone);

fn a_conversation_is_adopted_once_its_own_process_has_gone(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.up();
    let by_hand = lab.agent_by_hand(runtime);
    let reply = by_hand.prompt("begun by hand").reply.clone().unwrap();
    let listed = || {
        lab.json(&["discover"])
            .ok()
            .json()
            .as_array()?
            .iter()
            .find(|it| it["firstPrompt"] == "begun by hand")
            .cloned()
    };
    let found = eventually_some("it is listed", listed);
    eventually("its reply is saved", || {
        lab.read(found["transcriptPath"].as_str().unwrap()).contains(&reply)
    });
    assert_eq!(found["runtime"], runtime.name);
    assert_eq!(
        found["open"],
        if runtime.quirks.shows_open_conversation { "yes" } else { "unknown" }
    );
    let (conversation_id, seat_pid) = (found["resumeToken"].as_str().unwrap(), lab.seat(A).pid());

    lab.json(&["adopt", A, conversation_id]).refused("invalid_argument");
    assert!(is_alive(by_hand.pid()) && is_alive(seat_pid));

    signal(by_hand.pid(), Signal::TERM);
    eventually("it is closed", || listed().unwrap()["open"] == "no");
    let adopted = lab.json(&["adopt", A, conversation_id]).ok();
    assert_eq!(adopted.expect_seat(A, "resumed")["resumeToken"], conversation_id);
    assert_eq!(adopted.receipt(A)["baseline"], "none");
    assert_eq!(lab.remembered_prompts(A), ["begun by hand"]);
    assert_eq!(listed().unwrap()["seat"], "dev-a@team");
}
