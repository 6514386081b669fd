//! A project that moves, and the folders and copies that it leaves behind.

use std::fs;

use rig_lab::{Runtime, each_runtime};

use crate::support::{A, SLEEPING_SH, TULIP};

each_runtime!(a_rig_follows_its_project_when_asked);

fn a_rig_follows_its_project_when_asked(runtime: Runtime) {
    let lab = crate::lab();
    let (old, new) = (lab.root().join("old"), lab.root().join("new"));
    lab.spec_at("../old/rig.yaml", "team", &[format!("id: a, runtime: {runtime}")]);
    let rig = |folder, arguments: &[&str]| {
        lab.command(&[arguments, &["--json"]].concat()).cwd(folder).run()
    };
    rig(&old, &["up", "--trust"]).ok();
    lab.say(A, TULIP);
    rig(&old, &["down"]).ok();
    fs::rename(&old, &new).unwrap();

    let refusal = rig(&new, &["up"]).refused("rig_name_taken");
    assert!(refusal["hint"].as_str().unwrap().contains("`rig up --name team`"), "{refusal}");
    let moved = rig(&new, &["up", "--name", "team", "--trust"]).ok().expect_seat(A, "resumed");
    let notice = runtime.quirks.moved_project_notice;
    assert!(moved.to_string().contains(notice), "{moved}");
    assert_eq!(lab.remembered_prompts(A), [TULIP]);
    fs::write(new.join("here.txt"), "in the new place").unwrap();
    assert!(lab.say(A, "RUN: cat here.txt").request.body.contains("in the new place"));
    rig(&new, &["down"]).ok();
    let settled = rig(&new, &["up"]).ok().expect_seat(A, "resumed");
    assert!(!settled.to_string().contains(notice), "{settled}");
}

#[test]
fn a_link_to_the_new_place_or_a_file_of_the_rigs_name_changes_nothing() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal"]);
    lab.up();
    let new = lab.root().join("new");
    fs::rename(lab.project(), &new).unwrap();
    std::os::unix::fs::symlink(&new, lab.project()).unwrap();
    lab.down();
    lab.write("team", "");
    lab.json(&["up", "team"]).ok();
    assert_eq!(lab.seat(A).text("cwd"), new.to_str().unwrap());
}

#[test]
fn a_remembered_folder_is_named_when_it_is_gone_and_can_be_forgotten() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal"]);
    let folder = lab.project().join("elsewhere");
    fs::create_dir(&folder).unwrap();
    lab.json(&["up", "--cwd", "elsewhere"]).ok();
    lab.down();
    fs::remove_dir(folder).unwrap();
    let run = lab.json(&["up"]).exits(1);
    assert!(run.json()["warnings"].to_string().contains("rig up team --no-cwd"), "{run}");
    lab.json(&["up", "--no-cwd"]).ok();
    lab.down();
    lab.up();
    assert_eq!(lab.seat(A).text("cwd"), lab.project().to_str().unwrap());
}

#[test]
fn a_copy_that_has_gone_further_and_a_mistyped_token_are_pointed_out() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, TULIP);
    let transcript = lab.seat(A).transcript();
    lab.down();
    let mistyped = format!("{A}=00000000-0000-4000-8000-000000000000");
    let told = lab.rig(&["up", "--resume", &mistyped]).exits(1).stdout;
    assert!(told.contains("resume its own conversation instead"), "{told}");

    let folder = transcript.parent().unwrap().with_file_name("-elsewhere");
    let text = lab.read(&transcript);
    let copy = lab.write(folder.join(transcript.file_name().unwrap()), text.repeat(2));
    let run = lab.up();
    assert!(run.json()["warnings"].to_string().contains(copy.to_str().unwrap()), "{run}");
}

#[test]
fn name_and_folder_flags_are_remembered() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    let folder = lab.write("elsewhere/file", "").parent().unwrap().to_owned();
    lab.json(&["up", "--name", "second", "--cwd", "elsewhere"]).ok();
    lab.down();
    assert_eq!(lab.up().json()["rigName"], "second");
    assert_eq!(lab.seat("dev.sh").text("cwd"), folder.to_str().unwrap());
}
