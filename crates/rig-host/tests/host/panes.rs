use std::fs;

use rig_host::{NewPane, TmuxError};
use rig_model::Exit;

use crate::support::{Server, eventually, seat, until};

const AWKWARD: [&str; 12] = [
    ";",
    "a;",
    "",
    "--help",
    "~",
    "$HOME",
    "#{pid} #(echo ran) #[x]",
    "'\"\\",
    "{ }",
    "%if",
    "a\n#b",
    "é店",
];

#[test]
fn arguments_arrive_as_they_are() {
    let server = Server::new();
    let file = server.folder.path().join("a #(b); $c");
    let argv = [&["sh", "-c", "printf '%s|' \"$@\" >\"$0\"", file.to_str().unwrap()], &AWKWARD[..]];
    let mut new = seat("dev.a@web", &argv.concat());
    for launch in ["first", "respawned"] {
        new.launch = launch.parse().unwrap();
        let pane = server.tmux.open(std::slice::from_ref(&new)).remove(0).unwrap();
        assert_eq!(server.exit_of(&pane), Exit::Code(0));
        assert_eq!(fs::read_to_string(&file).unwrap(), AWKWARD.join("|") + "|");
        fs::remove_file(&file).unwrap();
    }
    assert_eq!(server.exit_of(&server.open("dev.b@web", &["exit 0"])), Exit::Code(127));
}

#[test]
fn many_seats_with_like_names_each_get_their_own_pane() {
    let server = Server::new();
    let alike =
        ["web.2", "web_2", "web", "web2", "w@b", "\u{1e4d0}"].map(|rig| format!("dev.a@{rig}"));
    let names = alike.into_iter().chain((0..130).map(|n| format!("dev.a{n}@many")));
    let wanted: Vec<_> = names.map(|name| seat(&name, &["cat", "-"])).collect();
    let panes: Vec<_> = server.tmux.open(&wanted).into_iter().map(Result::unwrap).collect();
    for (new, pane) in wanted.iter().zip(&panes) {
        assert_eq!(pane.seat, new.address.session_name());
    }
    assert_eq!(server.tmux.panes().unwrap().len(), wanted.len());
    server.tmux.close(&panes[1..]).unwrap();
    server.tmux.close(&panes[1..3]).unwrap();
    assert_eq!(server.tmux.panes().unwrap(), panes[..1]);
}

#[test]
fn a_dead_pane_keeps_its_screen_takes_no_paste_and_is_replaced_without_a_trace() {
    let server = Server::new();
    let script = r"printf '\033]2;a title\007last \033[2mwords'; read -r line; exit 3";
    let dead = server.open("dev.a@web", &["sh", "-c", script]);
    server.shows(&dead, "last");
    let screen = server.tmux.screen(&dead).unwrap();
    let cursor = rig_host::Cursor { column: 10, row: 0, is_shown: true };
    assert_eq!((screen.cursor, screen.lines.len()), (Some(cursor), 48));
    server.tmux.send_keys(&dead, &["Enter"]).unwrap();
    assert_eq!(server.exit_of(&dead), Exit::Code(3));
    let screen = server.tmux.screen(&dead).unwrap();
    assert_eq!((screen.is_dead, screen.title.as_str()), (true, "a title"));
    assert_eq!(screen.lines[0].undimmed, "last");
    assert_eq!(server.tmux.paste(&dead, "hello", true), Err(TmuxError::PaneDead));

    let replacing = |name| NewPane { replaces: Some(dead.id), ..seat(name, &["cat"]) };
    let opened = server.tmux.open(&["dev.b@web", "dev.a@web", "dev.a@web"].map(replacing));
    let [Ok(other), Ok(new), Err(TmuxError::SeatIsRunning(_))] = &opened[..] else {
        panic!("{opened:?}")
    };
    assert!(other.id != dead.id && new.id == dead.id);
    assert_eq!((new.title.as_str(), new.exit), ("", None));
    assert_eq!(server.tmux.capture(new, 100).unwrap().unredacted(), "");
    assert_eq!(server.tmux.screen(&dead), Err(TmuxError::PaneGone));
}

#[test]
fn a_paste_is_bracketed_text_even_in_copy_mode() {
    let server = Server::new();
    let file = server.folder.path().join("typed");
    let script = r#"stty raw -echo; printf '\033[?2004hready'; exec cat >"$0""#;
    let pane = server.open("dev.a@web", &["sh", "-c", script, file.to_str().unwrap()]);
    server.shows(&pane, "ready");
    server.by_hand(&["copy-mode", "-t", &pane.id.to_string()]);
    let text = AWKWARD.join("\t").repeat(1000);
    server.tmux.paste(&pane, &format!("{text}\x1b[201~\r\n\x03\0"), true).unwrap();
    server.tmux.send_keys(&pane, &["-", ";", "C-a"]).unwrap();
    let typed = eventually(|| fs::read_to_string(&file).ok().filter(|it| it.ends_with('\x01')));
    assert!(typed == format!("\x1b[200~{text}[201~\n\x1b[201~\n-;\x01").replace('\n', "\r"));
    assert_eq!(server.by_hand(&["list-buffers"]), "");

    server.by_hand(&["select-pane", "-d", "-t", &pane.id.to_string()]);
    assert_eq!(server.tmux.paste(&pane, "lost", false), Err(TmuxError::InputOff));
}

#[test]
fn a_capture_reaches_into_the_scrollback() {
    let server = Server::new();
    let pane = server.open("dev.a@web", &["sh", "-c", "seq 300; exec cat"]);
    server.shows(&pane, "300");
    assert_eq!(server.tmux.capture(&pane, 2).unwrap().unredacted(), "299\n300");
    assert_eq!(server.tmux.capture(&pane, usize::MAX).unwrap().unredacted().lines().count(), 300);
}

#[test]
fn panes_split_off_by_hand_are_no_seats_and_block_none() {
    let server = Server::new();
    let pane = server.open("dev.a@web", &["cat"]);
    let count = || server.by_hand(&["list-panes", "-a"]).lines().count();
    for command in ["cat", "true"] {
        server.by_hand(&["split-window", "-t", &pane.id.to_string(), command]);
    }
    until(|| count() == 2);
    assert_eq!(server.tmux.panes().unwrap(), std::slice::from_ref(&pane));
    server.tmux.close([&pane]).unwrap();
    server.open("dev.a@web", &["cat"]);
    assert_eq!(count(), 2);
}
