use rig_host::Screen;

use crate::bench::agent;

fn shows_only(input: &str, pasted: &str) -> bool {
    let sending = agent("claude-code").sending();
    let screen = format!("────────\n❯\u{a0}{input}\n────────\n  footer");
    sending.shows_only(&Screen::parse(&screen, None), pasted)
}

#[test]
fn one_key_beside_our_text_is_a_persons_draft() {
    let pasted = "[rig message m-1]\nhello\tthere\n[end of message 0123]";
    for ours in [
        "[rig message m-1]\n  hello    there\n  [end of message 0123]",
        "[Pasted text #1 +4 lines]",
    ] {
        assert!(shows_only(ours, pasted), "{ours}");
        for mixed in [format!("я{ours}"), format!("{ours}x"), format!("{ours}{ours}")] {
            assert!(!shows_only(&mixed, pasted), "{mixed}");
        }
    }
    assert!(!shows_only("", pasted));
}

#[test]
fn an_earlier_block_says_nothing_of_a_prompt_that_is_sent_again() {
    let sending = agent("codex").sending();
    let was_blocked =
        |screen: &str| sending.was_blocked(&Screen::parse(screen, None), "hi\n[End of 01.]");
    let blocked = "› hi\n  [End of\n  01.]\n\n• Blocked by hook\n";
    assert!(was_blocked(blocked));
    assert!(!was_blocked(&format!("{blocked}› hi\n  [End of 01.]\n")));
    assert!(!was_blocked(&blocked.replace("01", "02")));
}

#[test]
fn a_commands_hint_is_not_a_draft() {
    assert!(shows_only("/compact  <optional instructions>", "/compact "));
    assert!(!shows_only("/compact x", "/compact "));
}
