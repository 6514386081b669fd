//! What is sent arrives whole, once, and only when the way is clear.

use std::fs;

use rig_lab::{Runtime, each_runtime, eventually};
use serde_json::json;

use super::{
    assert_once_in_order, interfere, send, send_without_waiting, sent_to_model, status_of,
    wait_for_status, watch_typing,
};
use crate::support::conversations::running_agent;
use crate::support::{A, TULIP};

each_runtime!(
    any_text_arrives_whole_and_nothing_runs,
    a_text_that_scrolls_in_a_small_window_arrives,
    a_seat_that_is_not_free_gets_it_later
);

fn any_text_arrives_whole_and_nothing_runs(runtime: Runtime) {
    let lab = running_agent(runtime);
    let of_length = |letter: &str, bytes: usize| format!("<{}>", letter.repeat(bytes - 2));
    let lines: Vec<_> = (0..60).map(|number| format!("line {number}")).collect();
    let texts = [
        "§".to_owned(),
        "Q".to_owned(),
        of_length("k", 4096),
        of_length("w", 64 << 10),
        lines.join("\n"),
        "привет, 世界, مرحبا 🌷".to_owned(),
        "!touch ran".to_owned(),
        "/clear".to_owned(),
        "--help".to_owned(),
        "ends in \\".to_owned(),
        "ends in ;".to_owned(),
        "ends in @rig".to_owned(),
        "ends in $x".to_owned(),
    ];
    let conversation_id = lab.seat(A).conversation_id();
    for (number, text) in texts.iter().enumerate() {
        assert_eq!(status_of(&send(&lab, &format!("m{number}"), text).ok().json()), "delivered");
    }
    lab.write("saved.txt", "\u{feff}saved\r\n\x1b[201~\r\n!touch ran\x03\u{202e}\u{200f}\r\n");
    let from_seat = lab.command(&["send", A, "--file", "saved.txt", "--wait", "90"]);
    from_seat.in_seat("dev-a@team").run().ok();
    send(&lab, "m1", "another text").refused("message_id_taken");
    send(&lab, "separators", "first\u{2028}second\u{2029}third").ok();
    let again = send(&lab, "m1", &texts[1]).ok().json();
    assert_eq!((status_of(&again), &again["duplicate"]), ("delivered".into(), &json!(true)));

    let heard = sent_to_model(&lab);
    let mut expected: Vec<_> = texts.iter().map(|text| format!("]\n{text}\n[")).collect();
    expected.push("]\nsaved\n\\x1b[201~\n!touch ran\\x03\\u{202e}\\u{200f}\n[".to_owned());
    expected.push("MCP tool `send`, or run `rig send dev-a@team TEXT`".to_owned());
    expected.push("]\nfirst\nsecond\nthird\n[".to_owned());
    assert_once_in_order(&heard, &expected);
    assert_once_in_order(&heard, &["message m1 from operator", " from dev-a@team, stamp"]);
    assert!(!lab.project().join("ran").exists());
    assert_eq!(lab.seat(A).conversation_id(), conversation_id);
}

fn a_text_that_scrolls_in_a_small_window_arrives(runtime: Runtime) {
    let lab = running_agent(runtime);
    let texts = [(80, 23), (150, 14)].map(|(columns, rows)| {
        lab.wait_state(A, "idle");
        lab.pane(A).resize(columns, rows);
        let text: String = (0..70).map(|number| format!("{rows}word{number} ")).collect();
        assert_eq!(status_of(&send(&lab, &rows.to_string(), &text).ok().json()), "delivered");
        text
    });
    assert_once_in_order(&sent_to_model(&lab), &texts);
}

#[test]
fn mail_waits_while_claude_code_shows_a_subagent() {
    let lab = running_agent(Runtime::CLAUDE_CODE);
    lab.say(A, TULIP);
    let pane = lab.pane(A);
    pane.submit("/fork HOLD: errand");
    for (shown, key) in [("● main", "Down"), ("❯ ● main", "Down"), ("enter to view", "Enter")]
    {
        pane.wait_for(shown);
        pane.press(&[key]);
    }
    pane.wait_for("◯ main");
    send_without_waiting(&lab, "early", "sent past a subagent");
    wait_for_status(&lab, "early", "held/dialog");
    for (key, shown) in [("Up", "❯ ◯ main"), ("Enter", "❯ ● main")] {
        pane.press(&[key]);
        pane.wait_for(shown);
    }
    pane.press(&["Up"]);
    wait_for_status(&lab, "early", "delivered");
}

fn a_seat_that_is_not_free_gets_it_later(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    let gate = lab.root().join("gate");
    let wait = format!("until [ -e {} ]; do sleep 0.05; done", gate.display());
    lab.stand_in(
        runtime.program,
        &format!("case \"$*\" in *--version*) ;; *) {wait} ;; esac\nexec \"$real\" \"$@\""),
    );
    let up = lab.command(&["up", "--json"]).spawn();
    eventually("the seat is starting", || lab.seats().iter().any(|it| it.state() == "starting"));
    assert_eq!(
        status_of(&send_without_waiting(&lab, "early", "sent while starting").ok().json()),
        "held/starting"
    );
    lab.write(&gate, "");
    up.wait().ok();
    wait_for_status(&lab, "early", "delivered");

    lab.prompt(A, "HOLD: turn");
    lab.wait_state(A, "busy");
    send_without_waiting(&lab, "busy", "sent while busy").ok();
    wait_for_status(&lab, "busy", runtime.mail.status_while_busy);
    lab.model().release("turn");
    wait_for_status(&lab, "busy", "delivered");

    let (row, pane) = (lab.wait_state(A, "idle"), lab.pane(A));
    let scroll_back = ["copy-mode", "-t", row.text("paneId")];
    lab.tmux(row.text("tmuxSocket").as_ref(), &scroll_back).run().ok();
    assert_eq!(status_of(&send(&lab, "scrolled", "sent while scrolled").ok().json()), "delivered");

    // A runtime that is sent no keys stays scrolled back.
    lab.tmux(row.text("tmuxSocket").as_ref(), &[&scroll_back[..], &["-q"]].concat()).run().ok();
    lab.wait_state(A, "idle");
    pane.paste("zebra");
    pane.wait_for("zebra");
    send_without_waiting(&lab, "draft", "sent over a draft");
    wait_for_status(&lab, "draft", "held/draft");
    send_without_waiting(&lab, "draft", "sent over a draft").exits(1);
    send_without_waiting(&lab, "regret", "taken back");
    assert_eq!(
        status_of(&lab.json(&["inbox", A, "--cancel", "regret"]).ok().json()["messages"][0]),
        "canceled"
    );
    let screen = pane.screen();
    assert!(screen.contains("zebra") && !screen.contains("over a draft"), "{screen}");
    pane.press(&["BSpace"; 5]);
    wait_for_status(&lab, "draft", "delivered");
    lab.json(&["inbox", "--cancel", "draft"]).refused("message_not_held");

    lab.wait_state(A, "idle");
    pane.submit(runtime.keys.dialog.opened_by);
    let question = runtime.keys.dialog.shows;
    pane.wait_for(question);
    send_without_waiting(&lab, "dialog", "sent over a dialog");
    wait_for_status(&lab, "dialog", "held/dialog");
    pane.wait_for(question);
    pane.press(&["Escape"]);
    wait_for_status(&lab, "dialog", "delivered");

    let heard = sent_to_model(&lab);
    let texts = ["while starting", "while busy", "while scrolled", "over a draft", "over a dialog"];
    assert_once_in_order(&heard, &texts.map(|text| format!("sent {text}")));
    assert!(!heard.contains("zebra") && !heard.contains("taken back"), "{heard}");
    assert!(!lab.project().join("approved").exists());
}

#[test]
fn a_key_pressed_just_before_the_paste_is_never_submitted() {
    for runtime in Runtime::all().filter(|runtime| runtime.mail.is_pasted) {
        let lab = crate::lab();
        watch_typing(&lab);
        lab.team(runtime, &["a"]);
        lab.up();
        interfere(&lab, "before-paste", r#""$real" -S "$socket" send-keys '!'"#);
        send_without_waiting(&lab, "raced", "; touch ran #");
        wait_for_status(&lab, "raced", "held/unsubmitted");
        lab.pane(A).press(&["BSpace"; 150]);
        wait_for_status(&lab, "raced", "delivered");
        assert_once_in_order(&sent_to_model(&lab), &["; touch ran #"]);
        assert!(!lab.project().join("ran").exists());
    }
}

#[test]
fn an_approval_that_opens_under_the_enter_is_not_answered() {
    let lab = crate::lab();
    watch_typing(&lab);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.prompt(A, "HOLD: turn ASK: touch approved");
    lab.wait_state(A, "busy");
    // tmux reports the launcher's Enter as sent, but delivers it only once the dialog is open.
    let late = r#"(until "$real" -S "$socket" capture-pane -p | grep -q 'Do you want to'
do sleep 0.05; done
printf '%s\n' "$script" | "$real" "$@"; touch "${socket}.entered") >/dev/null 2>&1 &
echo found; exit"#;
    interfere(&lab, "before-enter", late);
    send_without_waiting(&lab, "raced", "sent under a dialog");
    eventually("Enter is due", || lab.root().join("before-enter.done").exists());
    lab.model().release("turn");
    let entered = format!("{}.entered", lab.seat(A).text("tmuxSocket"));
    eventually("Enter is pressed", || fs::remove_file(&entered).is_ok());

    lab.pane(A).wait_for("Do you want to");
    lab.pane(A).press(&["Escape"]);
    wait_for_status(&lab, "raced", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["sent under a dialog"]);
    assert!(!lab.project().join("approved").exists());
}

#[test]
fn mail_goes_out_once_a_person_has_answered_the_dialog_of_a_launch() {
    let lab = crate::lab();
    lab.trust(&[]);
    lab.team(Runtime::CODEX, &["a"]);
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required/trust_dialog");
    assert_eq!(
        status_of(&send_without_waiting(&lab, "early", "sent over a dialog").exits(1).json()),
        "held/dialog"
    );
    lab.give_trust(A, &lab.pane(A));
    wait_for_status(&lab, "early", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["sent over a dialog"]);
}
