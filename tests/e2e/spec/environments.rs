//! Which shell has a say in a rig's variables, and what a reboot does to them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rig_lab::{Lab, Run, Runtime, eventually_some};

use crate::support::{A, TULIP};

/// A rig in `shop`, launched with a flavour and an agent's socket. Its seat works in `site`.
fn shop() -> Lab {
    let lab = crate::lab();
    let command = "echo $FLAVOUR/$EXTRA/$SSH_AUTH_SOCK > ../given; exec sleep 3600";
    lab.write("site/src/index", "");
    lab.write("wrong/index", "");
    let seat = format!("id: a, runtime: terminal, cwd: '../$SITE', command: '{command}'");
    lab.spec_at("shop/rig.yaml", "shop", &[seat]);
    let up = lab.command(&["up", "shop/rig.yaml"]).env("SITE", "site").env("FLAVOUR", "quince");
    up.env("SSH_AUTH_SOCK", "first-login").run().ok();
    assert_eq!(given(&lab), "quince//first-login");
    lab
}

/// What the seat was launched with. It is then crashed, to be launched again.
#[track_caller]
fn given(lab: &Lab) -> String {
    let file = lab.project().join("given");
    let read = || fs::read_to_string(&file).ok().filter(|text| text.ends_with('\n'));
    let text = eventually_some("the seat tells its variables", read);
    lab.crash();
    fs::remove_file(file).unwrap();
    text.trim_end().to_owned()
}

/// Runs `rig` in a shell of a later login, which has variables of its own.
#[track_caller]
fn in_later_shell(lab: &Lab, folder: &str, arguments: &[&str]) -> Run {
    let command = lab.command(&[arguments, &["--json"]].concat()).cwd(lab.project().join(folder));
    command
        .env("FLAVOUR", "turnip")
        .env("EXTRA", "salt")
        .env("SSH_AUTH_SOCK", "later-login")
        .run()
        .ok()
}

#[test]
fn a_shell_outside_the_project_gives_only_its_login() {
    let lab = shop();
    for (folder, arguments) in [
        ("wrong", &["start"][..]),
        ("shop", &["start"]),
        ("wrong", &["up", "shop"]),
        ("wrong", &["up", "../shop/rig.yaml"]),
        ("shop", &["daemon", "start"]),
    ] {
        assert!(!in_later_shell(&lab, folder, arguments).stdout.contains("FLAVOUR"));
        assert_eq!(given(&lab), "quince//later-login", "{arguments:?} in {folder}");
        lab.command(&["up", "shop/rig.yaml"]).env("SITE", "wrong").run().ok();
        assert!(lab.seat(A).text("cwd").ends_with("site"));
        assert_eq!(given(&lab), "quince//");
    }
}

#[test]
fn a_shell_in_the_project_changes_what_is_stored_and_the_names_are_told() {
    for folder in ["shop", "site/src"] {
        let lab = shop();
        let up = in_later_shell(&lab, folder, &["up", "shop"]);
        let warnings = up.json()["warnings"].take();
        assert!(warnings[0].as_str().unwrap().ends_with(": EXTRA, FLAVOUR"), "{up}");
        assert!(!up.stdout.contains("turnip"), "{up}");
        let again = in_later_shell(&lab, folder, &["up", "shop"]);
        assert_eq!(again.json()["warnings"], serde_json::json!([]));
        assert_eq!(given(&lab), "turnip/salt/later-login");
        lab.json(&["start"]).ok();
        assert_eq!(given(&lab), "turnip/salt/");
    }
}

/// Pi is a script, which needs `node` to be found again too. `make` lays out the shell's own
/// folder, given the one in which both are installed.
fn pi_comes_back_after_losing(make: fn(&Path, &Path)) {
    let lab = crate::lab();
    let (installed, of_shell) = (lab.root().join("installed/bin"), lab.root().join("shell-1"));
    fs::create_dir_all(&installed).unwrap();
    for program in ["pi", "node"] {
        fs::rename(lab.root().join("bin").join(program), installed.join(program)).unwrap();
    }
    // A later folder has a `node` too, which is not the one that the seat was launched with.
    lab.stand_in("node", "exit 1");
    make(&installed, &of_shell);
    lab.team(Runtime::PI, &["a"]);
    let path = format!("{}/bin:{}", of_shell.display(), lab.variables()["PATH"].display());
    lab.command(&["up"]).env("PATH", path).run().ok();
    lab.say(A, TULIP);

    lab.crash();
    fs::remove_dir_all(&of_shell).unwrap();
    lab.json(&["restore-check"]).ok();
    lab.json(&["daemon", "start"]).ok();
    lab.seat_when(A, "is resumed", |seat| seat["restoreOutcome"] == "resumed");
    lab.crash();
    assert_eq!(lab.json(&["start"]).ok().json()["rigs"][0]["rigResult"], "fully_restored");
    assert_eq!(lab.remembered_prompts(A), [TULIP]);
}

#[test]
fn a_program_is_found_again_without_the_link_to_its_folder() {
    pi_comes_back_after_losing(|installed, of_shell| {
        symlink(installed.parent().unwrap(), of_shell).unwrap();
    });
}

#[test]
fn a_program_is_found_again_without_the_folder_of_links() {
    pi_comes_back_after_losing(|installed, of_shell| {
        fs::create_dir_all(of_shell.join("bin")).unwrap();
        for program in ["pi", "node"] {
            symlink(installed.join(program), of_shell.join("bin").join(program)).unwrap();
        }
    });
}

#[test]
fn a_program_that_has_moved_is_taken_from_the_shell_whose_path_is_not_stored() {
    let lab = crate::lab();
    let old = lab.root().join("old");
    lab.program("cp", &["-a", "../bin", "../old"]).run().ok();
    // A wrapper script, unlike a link, does not tell rig where the real program is.
    fs::remove_file(old.join("codex")).unwrap();
    let wrapper = format!("#!/bin/sh\nexec {}/bin/codex \"$@\"", lab.root().display());
    lab.write_program(&old.join("codex"), &wrapper);
    lab.team(Runtime::CODEX, &["a"]);
    lab.command(&["up"]).env("PATH", &old).run().ok();
    lab.say(A, TULIP);
    lab.crash();
    fs::remove_dir_all(old).unwrap();

    let started = lab.json(&["start"]).ok().json()["rigs"][0].take();
    assert_eq!(started["rigResult"], "fully_restored");
    assert!(started["warnings"].to_string().contains("from this shell's"), "{started}");
    assert!(lab.json(&["restore-check"]).exits(1).stdout.contains("not on the seat's PATH"));
}
