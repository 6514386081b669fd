//! A turn that a person took back stays so, or the outcome says that it is back.

use rig_lab::{Role, each_runtime, eventually};

use super::*;

each_runtime!(
    a_rewind_and_a_compaction_resume_plainly,
    a_rewind_with_no_later_prompt_holds_or_is_named
);

const IS_BACK: &str = "the rewound turns are back";

fn a_rewind_and_a_compaction_resume_plainly(runtime: Runtime) {
    let (lab, token) = lab_after(runtime, &TURNS[..2]);
    rewind_one_turn(&lab, runtime);
    let instead = lab.pane(A).prompt(TURNS[2]);
    assert_eq!(instead.request.texts(Role::User), [TURNS[0], TURNS[2]]);
    wait_until_saved(&lab, instead.reply.as_deref().unwrap());
    crash_and_restore(&lab, &token);
    assert_eq!(lab.truth(A), [TURNS[0], TURNS[2]]);

    lab.pane(A).submit("/compact");
    wait_until_saved(&lab, "A stub summary.");
    crash_and_restore(&lab, &token);
    lab.say(A, "after the summary");
    crash_and_restore(&lab, &token);
    let sent = lab.probe(A);
    let truth = sent.request.texts(Role::User);
    let [.., summary, last, _probe] = truth[..] else { panic!("{truth:#?}") };
    assert!(summary.contains("A stub summary.") && last == "after the summary", "{truth:#?}");
}

fn a_rewind_with_no_later_prompt_holds_or_is_named(runtime: Runtime) {
    let (lab, token) = lab_after(runtime, &TURNS[..2]);
    rewind_one_turn(&lab, runtime);
    lab.wait_state(A, "idle");
    lab.crash();
    let run = lab.up();
    assert_resumed(&run, A, &token);
    // Claude Code writes nothing of a rewind until the next prompt.
    let is_back = runtime == Runtime::ClaudeCode;
    assert_eq!(run.stdout.contains(IS_BACK), is_back, "{run}");
    assert_eq!(lab.truth(A), TURNS[..1 + usize::from(is_back)]);
    assert!(!crash_and_restore(&lab, &token).stdout.contains(IS_BACK));
}

#[test]
fn a_rewind_that_was_called_off_is_not_named() {
    let (lab, token) = lab_after(Runtime::ClaudeCode, &TURNS[..2]);
    let pane = lab.pane(A);
    pane.submit("/rewind");
    pane.wait_for("❯ (current)");
    pane.press(&["Escape"]);
    eventually("the dialog has closed", || !pane.screen().contains("(current)"));
    lab.wait_state(A, "idle");
    lab.down();
    assert!(!lab.up().stdout.contains(IS_BACK));
    assert_eq!(
        (lab.seat(A).token(), lab.truth(A)),
        (token, TURNS[..2].iter().map(|it| it.to_string()).collect())
    );
}

#[test]
fn a_prompt_that_esc_took_back_before_any_reply_is_named_too() {
    let (lab, token) = lab_after(Runtime::ClaudeCode, &TURNS[..1]);
    let silent_model = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("ANTHROPIC_BASE_URL=http://{}", silent_model.local_addr().unwrap());
    lab.json(&["up", "--restart", A, "--env", &address]).ok();
    let pane = lab.pane(A);
    pane.submit(TURNS[1]);
    lab.seat_when(A, "has the prompt on record", |row| row.recorded_messages() == 3);
    pane.press(&["Escape"]);
    lab.wait_state(A, "idle");
    lab.down();
    let run = lab.up();
    assert_resumed(&run, A, &token);
    assert_says(&run, IS_BACK);
}

/// Takes back the second turn, and empties the input area, where its prompt reappears.
fn rewind_one_turn(lab: &Lab, runtime: Runtime) {
    let pane = lab.pane(A);
    let step = |keys: &[&str], shown: &str| {
        pane.press(keys);
        pane.wait_for(shown);
    };
    match runtime {
        Runtime::ClaudeCode => {
            pane.submit("/rewind");
            pane.wait_for("❯ (current)");
            step(&["Up"], "  (current)");
            step(&["Enter"], "1. Restore conversation");
        }
        Runtime::Codex => {
            step(&["Escape"], "esc again");
            step(&["Escape"], "↵ rewind");
        }
        Runtime::Pi => {
            pane.submit("/tree");
            pane.wait_for("› • assistant");
            step(&["Up"], "› • user");
            step(&["Enter"], "No summary");
        }
    }
    step(&["Enter"], runtime.pick([&format!("❯\u{a0}{}", TURNS[1]), "reverted", "Navigated"]));
    eventually("the input area is empty", || {
        pane.press(&["C-u"]);
        !pane.screen().contains(TURNS[1])
    });
}
