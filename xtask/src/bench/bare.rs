//! The floors, against which `rig` is measured: the same programs,
//! started by one tmux call on a new server, with no `rig`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rig_lab::{Invocation, Lab, Runtime, TIMEOUT};

use crate::timing::{program, timed, wait_closely};
use crate::transcript::LAST_WORD;

/// The size of a seat's pane.
const SIZE: &str = "-x160 -y48";

fn tmux(lab: &Lab, arguments: &[&str]) -> Invocation {
    let socket = lab.root().join("tmp/bare").display().to_string();
    program(lab, "tmux", &[&["-u", "-f", "/dev/null", "-S", &socket], arguments].concat())
}

/// A file, since tmux limits the length of its command line.
fn script(lab: &Lab, lines: impl Iterator<Item = String>) -> String {
    lab.write("../tmp/bare.tmux", lines.map(|it| it + "\n").collect::<String>())
        .display()
        .to_string()
}

/// The time that tmux takes to open the panes, without waiting for their commands.
pub(crate) fn terminals(lab: &Lab, command: &str, seats: usize) -> Duration {
    let script = script(lab, (0..seats).map(|_| format!("new-session -d {SIZE} '{command}'")));
    let (took, _) = timed(tmux(lab, &["start-server", ";", "source-file", &script]));
    assert_eq!(tmux(lab, &["list-panes", "-a"]).run().ok().stdout.lines().count(), seats);
    lab.crash();
    took
}

/// Until each agent has drawn its prompt, and the last word of the conversation that it resumes;
/// and then until `is_ready`.
/// tmux's control mode passes on what they draw, so nothing polls a pane.
pub(crate) fn agents(
    lab: &Lab,
    runtime: Runtime,
    commands: &[String],
    is_ready: impl Fn() -> bool,
) -> Duration {
    let window = |(number, command)| {
        let file = lab.write(format!("../tmp/bare-{number}.sh"), command);
        format!("new-window -d /bin/sh {}", file.display())
    };
    let windows = commands.iter().enumerate().map(window);
    let session = format!("new-session {SIZE} sleep 3600 ; source-file {}", script(lab, windows));
    let words: Vec<_> = ["-C"].into_iter().chain(session.split(' ')).collect();
    let mut command = tmux(lab, &words).into_command();

    let began = Instant::now();
    let mut client =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("tmux starts");
    let events = BufReader::new(client.stdout.take().expect("its output is a pipe"));
    let (ready, readiness) = mpsc::channel();
    let signs = [runtime.screen.ready, LAST_WORD];
    std::thread::spawn(move || {
        each_pane_showing(events, &signs, || ready.send(()).unwrap_or_default())
    });
    commands.iter().for_each(|_| readiness.recv_timeout(TIMEOUT).expect("a bare agent starts"));
    wait_closely("the bare agents are ready", Duration::from_millis(2), is_ready);
    let took = began.elapsed();
    lab.crash();
    client.wait().expect("the client was ours");
    took
}

/// Calls `found` once for each pane that has drawn all the signs.
fn each_pane_showing(events: impl BufRead, signs: &[&str], found: impl Fn()) {
    let mut drawn = BTreeMap::<Vec<u8>, Option<Vec<u8>>>::new();
    for event in events.split(b'\n').map_while(Result::ok) {
        let words: Vec<_> = event.splitn(3, |byte| *byte == b' ').collect();
        let [b"%output", pane, bytes] = words[..] else { continue };
        let shows_all = |drawn: &mut Vec<u8>| {
            drawn.extend(bytes);
            signs.iter().all(|sign| memchr::memmem::find(drawn, sign.as_bytes()).is_some())
        };
        if drawn.entry(pane.to_vec()).or_insert(Some(Vec::new())).take_if(shows_all).is_some() {
            found();
        }
    }
}
