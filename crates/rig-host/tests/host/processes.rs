use std::fs::File;
use std::io::ErrorKind;
use std::process::{Child, Stdio};
use std::time::Duration;

use rig_host::process::{self, ProcessTable};
use rig_host::{Signal, Waiter};
use rig_model::{Exit, Presence, ProcessId};

use crate::support::{Server, TIMEOUT, eventually, is_in_pane, sh, until};

/// Ends when it is dropped, since its input closes.
fn reader(mut command: std::process::Command) -> (Child, ProcessId) {
    let child = command.stdin(Stdio::piped()).spawn().unwrap();
    let id = process::identify(child.id()).unwrap();
    (child, id)
}

#[test]
fn a_reused_pid_is_neither_counted_nor_signalled_and_a_zombie_is_gone() {
    let (mut child, id) = reader(sh("exec cat"));
    let earlier = ProcessId { started: id.started - 1, ..id.clone() };
    let other_boot = ProcessId { boot: "another".into(), ..id.clone() };
    for stranger in [earlier, other_boot] {
        assert_eq!(process::presence(&stranger), Presence::Gone);
        assert!(!process::signal(&stranger, Signal::Kill).unwrap());
        assert!(process::command_line(&stranger).is_err());
    }
    let only = std::slice::from_ref(&id);
    assert_eq!(process::wait_until_gone(only, Duration::from_millis(20)), only);

    assert!(process::signal(&id, Signal::Terminate).unwrap());
    assert_eq!(process::wait_until_gone(only, TIMEOUT), []);
    assert_eq!(process::identify(id.pid), None);
    assert!(!child.wait().unwrap().success());
}

#[test]
fn a_family_is_traced_both_ways_and_found_by_its_environment() {
    let mark = std::process::id().to_string();
    let mut command = sh("(cat; true); true");
    command.env("FAMILY", &mark);
    let (_child, shell) = reader(command);
    let cat = eventually(|| {
        let table = ProcessTable::scan().unwrap();
        table.descendants(&shell).into_iter().find(|it| it.name == "cat" && it.is_asleep).cloned()
    })
    .id;
    assert_eq!(process::command_line(&cat).unwrap(), ["cat"]);
    assert!(process::executable(&cat).unwrap().is_file());
    assert_eq!(process::working_directory(&cat).unwrap(), std::env::current_dir().unwrap());
    assert_eq!(process::parent(&shell), Some(process::current()));
    assert_eq!(process::lineage(&cat)[2].id, shell);
    assert!(process::descends_from(&cat, &shell) && !process::descends_from(&shell, &cat));
    assert!(process::with_variable("FAMILY", &mark).unwrap().contains(&cat));
    assert_eq!(process::with_variable("AMILY", &mark).unwrap(), []);
}

#[test]
fn a_lock_is_traced_to_whoever_holds_it_now() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("a (deleted)");
    assert_eq!(process::lock_holders(&path).unwrap(), []);
    let file = File::create(&path).unwrap();
    assert_eq!(process::lock_holders(&path).unwrap(), []);
    file.lock().unwrap();
    assert!(process::lock_holders(&path).unwrap().contains(&process::current()));

    let mut command = sh("exec cat");
    command.stdout(file);
    let (_child, heir) = reader(command);
    until(|| process::lock_holders(&path).unwrap() == [heir.clone()]);

    let open = || process::open_files(&heir).unwrap().into_iter().find(|it| it.path == path);
    assert!(!open().unwrap().is_deleted);
    std::fs::remove_file(&path).unwrap();
    assert!(open().unwrap().is_deleted);
    assert_eq!(process::open_files_where(&heir, |open| open == path).unwrap(), [open().unwrap()]);
    assert_eq!(process::open_files_where(&heir, |_| false).unwrap(), []);
}

#[test]
fn a_program_gets_all_its_input_and_is_not_waited_for_beyond_its_end_or_deadline() {
    let input = vec![b'x'; 3 << 20];
    let output =
        process::run_with_deadline(sh("cat; echo e >&2; exit 3"), &input, TIMEOUT).unwrap();
    assert!(output.stdout == input);
    assert_eq!((output.stderr.as_slice(), output.status.code()), (&b"e\n"[..], Some(3)));

    let output = process::run_with_deadline(sh("sleep 100 & echo $!"), &input, TIMEOUT).unwrap();
    let left = process::identify(String::from_utf8(output.stdout).unwrap().trim().parse().unwrap());
    assert!(process::signal(&left.unwrap(), Signal::Kill).unwrap());

    let (mut hangs, mark) = (sh("sleep 100; true"), std::process::id().to_string());
    hangs.env("HANGS", &mark);
    let late = process::run_with_deadline(hangs, &[], Duration::from_millis(100)).unwrap_err();
    assert_eq!(late.kind(), ErrorKind::TimedOut);
    until(|| process::with_variable("HANGS", &mark).unwrap().is_empty());
}

#[test]
fn a_detached_program_leads_its_own_session() {
    let mut child = process::spawn_detached(sh("exec sleep 100")).unwrap();
    let entry = process::entry(&process::identify(child.id()).unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(entry.unwrap().leads_session);
}

#[test]
fn a_launcher_gives_away_its_terminal_and_collects_what_is_left() {
    if !is_in_pane() {
        return Server::new().run_test(
            "processes::a_launcher_gives_away_its_terminal_and_collects_what_is_left",
            &[],
        );
    }
    let mut waiter = Waiter::with_signals().unwrap();
    process::keep_track_of_orphans().unwrap();
    process::signal(&process::current(), Signal::Wake).unwrap();
    assert_eq!(waiter.wait(Some(TIMEOUT)).unwrap().signals, [Signal::Wake]);

    let pid = process::spawn_foreground(sh("sleep 100 & kill -STOP $$; exit 7")).unwrap();
    assert!(process::is_foreground(&process::identify(pid).unwrap()).unwrap());
    assert!(!process::is_foreground(&process::current()).unwrap());
    let mut next_exit = || loop {
        assert_eq!(waiter.wait(Some(TIMEOUT)).unwrap().signals, [Signal::Child]);
        let reaped = process::reap();
        if let [(_, exit)] = reaped.exits[..] {
            break (exit, reaped.has_children);
        }
    };
    let can_adopt = cfg!(target_os = "linux");
    assert_eq!(next_exit(), (Exit::Code(7), can_adopt));
    for orphan in ProcessTable::scan().unwrap().children(&process::current()) {
        process::signal(&orphan.id, Signal::Kill).unwrap();
        assert_eq!(next_exit(), (Exit::Signal(9), false));
    }
}
