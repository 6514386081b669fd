//! The queue commands, with no agent running.

use serde_json::json;

use crate::support::absent_team::{
    DONE, absent_members, absent_team, item_history, mail_of, queue_in,
};
use crate::support::{address, column};

const CREATE: [&str; 5] = ["create", "--to", "dev.b", "--body", "Mend the gate"];

#[test]
fn an_item_passes_from_seat_to_seat_and_its_source_hears_when_work_stops() {
    let lab = absent_team();
    let created = queue_in(&lab, "a", &CREATE).ok().json();
    assert_eq!(
        (&created["qitemId"], &created["sourceSession"]),
        (&json!("q-1"), &json!(address("a")))
    );
    queue_in(&lab, "c", &["claim", "q-1"]).refused("not_item_owner");
    queue_in(&lab, "b", &["claim", "q-1"]).ok();
    queue_in(&lab, "b", &["unclaim", "q-1"]).ok();
    queue_in(&lab, "b", &["block", "q-1", "--on", "a hinge"]).ok();
    for is_repeat in [false, true] {
        let next = queue_in(&lab, "b", &["handoff", "q-1", "--to", "dev.c", "--note", "Half done"]);
        let next = next.ok().json();
        assert_eq!((&next["qitemId"], &next["duplicate"]), (&json!("q-2"), &json!(is_repeat)));
    }
    queue_in(&lab, "b", &["claim", "q-1"]).refused("invalid_transition");

    queue_in(&lab, "b", &["create", "--to", "dev.b", "--body", "Paint it"]).ok();
    queue_in(&lab, "b", &["block", "q-3", "--on", "q-1"]).ok();
    queue_in(&lab, "c", &["update", "q-2", "--state", "failed"]).refused("missing_closure_reason");
    queue_in(&lab, "c", &[&["update", "q-2", "--note", "It shuts"], &DONE[..]].concat()).ok();

    assert_eq!(
        column(&item_history(&lab, "q-1"), "state"),
        json!(["pending", "in-progress", "pending", "blocked", "handed-off"])
    );
    assert_eq!(column(&item_history(&lab, "q-2"), "actor"), json!([address("b"), address("c")]));
    assert_eq!(
        mail_of(&lab, "a"),
        [
            "Work item q-1 is now blocked on a hinge: Mend the gate",
            "Work item q-1 is now handed off to dev.c@team as q-2: Mend the gate\n\nNote: Half done",
            "Work item q-2 is now done, no-follow-on: Mend the gate\n\nNote: It shuts",
        ]
    );
    assert!(matches!(&mail_of(&lab, "b")[..], [first, second]
        if first.contains("q-1 (routine) is yours") && second.contains("q-3 was waiting for q-2")));
    assert!(matches!(&mail_of(&lab, "c")[..], [only] if only.contains("Half done")));

    let listed = |flags: &[&str]| {
        column(&queue_in(&lab, "c", &[&["list"], flags].concat()).ok().json(), "qitemId")
    };
    assert_eq!(listed(&[]), json!(["q-3"]));
    assert_eq!(listed(&["--all"]), json!(["q-3", "q-2", "q-1"]));
    assert_eq!(listed(&["--all", "--mine"]), json!(["q-2"]));
    assert_eq!(listed(&["--state", "handed-off", "--source", "dev.a"]), json!(["q-1"]));
}

#[test]
fn of_rivals_for_one_move_exactly_one_wins() {
    let lab = absent_team();
    let winners = |moves: &[&[&str]]| {
        let start =
            |step: &&[&str]| lab.command(&[&["queue"], *step, &["--json"]].concat()).spawn();
        let rivals: Vec<_> = moves.iter().map(start).collect();
        let runs = rivals.into_iter().map(|rival| rival.wait());
        runs.filter(|run| run.code == 0 && run.json()["duplicate"] == false).count()
    };
    assert_eq!(winners(&[&[&CREATE[..], &["--id", "gate"]].concat()[..]; 8]), 1);
    assert_eq!(winners(&[&["claim", "gate"][..]; 8]), 1);
    let to = |seat| ["handoff", "gate", "--to", seat];
    assert_eq!(winners(&[&to("dev.a")[..], &to("dev.c")[..]].repeat(4)), 1);
    assert_eq!(
        column(&item_history(&lab, "gate"), "state"),
        json!(["pending", "in-progress", "handed-off"])
    );
    assert_eq!(mail_of(&lab, "a").len() + mail_of(&lab, "c").len(), 1);
}

#[test]
fn a_handoff_that_is_killed_leaves_the_item_and_its_message_or_neither() {
    let lab = absent_team();
    queue_in(&lab, "a", &CREATE).ok();
    let handoff = ["queue", "handoff", "q-1", "--to", "dev.c"];
    let owners = || column(&lab.json(&["queue", "list"]).ok().json(), "destinationSession");
    for (point, owner, messages) in
        [("queue.changed", "b", 0), ("queue.posted", "b", 0), ("queue.committed", "c", 1)]
    {
        lab.command(&handoff).env("RIG_CRASH_AT", point).run().exits(137);
        assert_eq!((owners(), mail_of(&lab, "c").len()), (json!([address(owner)]), messages));
    }
    lab.json(&handoff).ok();
    assert_eq!((owners(), mail_of(&lab, "c").len()), (json!([address("c")]), 1));
}

#[test]
fn text_stays_text_and_bad_input_creates_nothing() {
    let lab = absent_team();
    let create =
        |flags: &[&str]| lab.json(&[&["queue", "create", "--to", "dev.sh"], flags].concat());
    lab.write("plan.md", "\u{feff}-x'); DROP TABLE items; \x1b[2J\r\nпривет\r\n");
    let created = create(&["--body-file", "plan.md", "--id", "plan", "--tags", "x,y"]).ok().json();
    assert_eq!(created["body"], "-x'); DROP TABLE items; \x1b[2J\nпривет");
    assert!(
        created["told"] == json!([]) && created["warnings"][0].to_string().contains("terminal")
    );
    for shown in
        [&["queue", "show", "plan"][..], &["queue", "list"], &["whoami", "--session", "dev.sh"]]
    {
        let text = lab.rig(shown).ok().stdout;
        assert!(text.contains("DROP TABLE") && !text.contains('\x1b'), "{text}");
    }

    create(&["--body", &"x".repeat(64 * 1024 + 1)]).refused("item_too_large");
    create(&["--body-file", "/dev/zero"]).refused("item_too_large");
    create(&["--body", " \n"]).refused("invalid_argument");
    create(&["--body", "Another", "--id", "plan"]).refused("item_id_taken");
    create(&["--body", "Another", "--id", "q-2"]).refused("invalid_name");
    queue_in(&lab, "a", &[&CREATE[..], &["--source", "dev.c"]].concat())
        .refused("invalid_argument");
    lab.json(&["queue", "handoff", "plan", "--to", "dev.nobody"]).refused("seat_not_found");
    lab.json(&["queue", "show", "q-9"]).refused("item_not_found");
    lab.json(&["whoami"]).refused("not_in_seat");
    create(&["--body", &"x".repeat(64 * 1024), "--priority", "critical"]).ok();

    let listed =
        |flags: &[&str]| column(&lab.json(&[&["queue", "list"], flags].concat()).json(), "qitemId");
    assert_eq!(
        (listed(&["--all"]), listed(&["--tag", "y"])),
        (json!(["q-2", "plan"]), json!(["plan"]))
    );
}

#[test]
fn work_outlives_its_seat_but_not_its_rig() {
    let lab = absent_team();
    queue_in(&lab, "a", &["create", "--to", "dev.c", "--body", "Mend the gate"]).ok();
    lab.spec(&absent_members(true)[..3]);
    let removed = lab.json(&["remove", "dev.c"]).ok().json();
    assert!(removed["warnings"][0].to_string().contains("rig queue handoff q-1"), "{removed}");
    assert!(mail_of(&lab, "a")[0].contains("dev.c@team was removed"));
    let next = queue_in(&lab, "a", &["handoff", "q-1", "--to", "dev.b"]).ok().json();
    assert_eq!(next["body"], "Mend the gate");

    lab.json(&["down", "--delete"]).ok();
    assert_eq!(lab.json(&["queue", "list", "--all"]).ok().json(), json!([]));
}
