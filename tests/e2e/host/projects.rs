//! Which rig a command means, from the folder that it is typed in.

use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Lab, Run, Runtime};
use serde_json::json;

use crate::support::{SLEEPER, SLEEPING_SH, column, words};

#[track_caller]
fn rig_at(lab: &Lab, folder: &Path, command: &str) -> Run {
    lab.command(&words(&format!("{command} --json"))).cwd(folder).run()
}

fn folder(path: PathBuf) -> PathBuf {
    fs::create_dir_all(&path).unwrap();
    path
}

#[test]
fn the_readmes_commands_work_in_each_of_two_projects() {
    let lab = crate::lab();
    lab.keep_only(&[Runtime::PI]);
    let readme = include_str!("../../../README.md");
    let lines = readme.split_once("cd your/repository\n").unwrap().1.lines();
    let lines = lines.take_while(|line| *line != "rig down");
    let lines: Vec<_> = lines.filter(|line| !line.starts_with("rig tui")).collect();
    let projects = ["shop", "blog"].map(|name| (name, folder(lab.root().join(name))));
    for (name, project) in &projects {
        let run = |line: &&str| lab.program("sh", &["-c", line]).cwd(project).run().ok().stdout;
        let printed: String = lines.iter().map(run).collect();
        assert!(printed.contains(&format!(" to dev.impl@{name}")), "{printed}");
    }
    for (name, project) in &projects {
        let (qa, below) = (json!(format!("dev-qa@{name}")), folder(project.join("src/deep")));
        let created = rig_at(&lab, &below, "queue create --to qa --body test").ok().json();
        assert_eq!(created["destinationSession"], qa);
        let items = rig_at(&lab, &below, "queue list").ok().json();
        assert_eq!(column(&items, "destinationSession"), json!([qa]));
        let mail = rig_at(&lab, &below, "inbox").ok().json();
        assert_eq!(column(&mail["messages"], "to"), json!([format!("dev-impl@{name}"), qa]));
    }
    rig_at(&lab, lab.root(), "capture qa").refused("ambiguous_name");
    rig_at(&lab, &projects[0].1, "down").ok();
    let is_stopped = |seat: &str| lab.seat(seat).state() == "stopped";
    assert!(is_stopped("dev.qa@shop") && !is_stopped("dev.qa@blog"));
}

#[test]
fn a_name_never_strays_into_another_project() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    lab.spec_at("../web/rig.yaml", "web", &[format!("id: web, {SLEEPER}")]);
    let web = lab.root().join("web");
    for command in ["down --seat dev.sh", "send sh --raw ls", "remove sh"] {
        let refusal = rig_at(&lab, &web, command).refused("seat_not_found");
        assert_eq!(refusal["hint"], "Start it with `rig up`.");
    }
    rig_at(&lab, &web, "broadcast hello").refused("rig_not_found");
    rig_at(&lab, &web, "up").ok();
    let refusal = rig_at(&lab, &web, "down --seat sh").refused("seat_not_found");
    assert_eq!(refusal["hint"], "Did you mean dev.sh@team?");
    rig_at(&lab, &web, "capture sh@team").ok();
    assert_eq!(rig_at(&lab, &web, "up --restart web").ok().node("dev.web")["action"], "launched");
    let team_view = rig_at(&lab, &web, "attach web").ok().stdout;
    assert!(team_view.contains("=web ["), "{team_view}");
}

#[test]
fn a_subfolder_and_a_seats_worktree_mean_the_rig_of_their_repository() {
    let lab = crate::lab();
    lab.spec(&[format!("{SLEEPING_SH}, worktree: true")]);
    let below = folder(lab.project().join("src/deep"));
    assert_eq!(rig_at(&lab, &below, "spec validate").ok().json()["name"], "team");
    assert_eq!(rig_at(&lab, &below, "up").ok().json()["rigName"], "team");
    let worktree = PathBuf::from(lab.seat("dev.sh").text("cwd"));
    let means_the_team = |place: &Path| {
        for command in ["up", "inspect", "snapshot", "drill"] {
            assert_eq!(rig_at(&lab, place, command).ok().json()["rigName"], "team", "{command}");
        }
        rig_at(&lab, place, "spec validate").ok();
    };
    folder(below.join(".git"));
    means_the_team(&below);
    means_the_team(&worktree);
    assert!(rig_at(&lab, &below, "doctor").stdout.contains("team, with 1 seat"));

    // As when the spec is committed.
    fs::copy(lab.project().join("rig.yaml"), worktree.join("rig.yaml")).unwrap();
    means_the_team(&folder(worktree.join("src")));
    let refusal = rig_at(&lab, &worktree, "up rig.yaml").refused("rig_name_taken");
    assert!(!refusal.to_string().contains("--delete"), "{refusal}");
    rig_at(&lab, &worktree, "down --delete").refused("invalid_argument");
    assert_eq!(rig_at(&lab, &worktree, "down").ok().json()["stopped"], json!(["dev.sh"]));
    rig_at(&lab, &below, "down --delete").refused("invalid_argument");
    assert_eq!(rig_at(&lab, &lab.project(), "down --delete").ok().json()["deleted"], true);
}

#[test]
fn a_nearer_spec_that_was_started_comes_before_the_repositorys() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    let exp = folder(lab.project().join("exp"));
    let start = |name: &str| {
        lab.spec_at(&format!("exp/{name}.yaml"), name, &[SLEEPING_SH]);
        rig_at(&lab, &exp, &format!("up {name}.yaml")).ok();
    };
    start("one");
    let refusal = rig_at(&lab, &exp, "down --delete").refused("invalid_argument");
    assert!(refusal.to_string().contains("rig down one --delete"), "{refusal}");
    assert_eq!(rig_at(&lab, &exp, "down").ok().json()["rigName"], "one");
    start("two");
    rig_at(&lab, &exp, "down").refused("ambiguous_name");
    assert_eq!(lab.seat("dev.sh@team").state(), "idle");
}

#[test]
fn lists_cover_each_rig_of_a_project_and_no_other() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.spec_at("../web/rig.yaml", "web", &[SLEEPING_SH]);
    for (up, rig) in [("up", "team"), ("up --name team-2", "team-2"), ("up ../web/rig.yaml", "web")]
    {
        lab.json(&words(up)).ok();
        lab.json(&words(&format!("queue create --to sh@{rig} --body test"))).ok();
        lab.json(&words(&format!("send sh@{rig} --raw ls"))).ok();
    }
    let both = json!(["dev-sh@team", "dev-sh@team-2"]);
    assert_eq!(column(&lab.json(&["queue", "list"]).ok().json(), "destinationSession"), both);
    assert_eq!(column(&lab.json(&["inbox"]).ok().json()["messages"], "to"), both);
}

#[test]
fn a_committed_spec_that_was_never_started_does_not_hide_a_worktrees_rig() {
    let lab = crate::lab();
    lab.spec_at("rig.yaml", "unused", &[SLEEPING_SH]);
    lab.spec_at("sample/rig.yaml", "sample", &[SLEEPING_SH]);
    lab.spec_at("team.yaml", "team", &[format!("{SLEEPING_SH}, worktree: true")]);
    lab.git(&["add", "."]);
    lab.git(&["commit", "-qm", "Specs"]);
    lab.json(&["up", "team.yaml"]).ok();
    let worktree = PathBuf::from(lab.seat("dev.sh").text("cwd"));
    assert_eq!(rig_at(&lab, &worktree, "inspect").ok().json()["rigName"], "team");
    assert_eq!(
        rig_at(&lab, &worktree.join("sample"), "spec validate").ok().json()["name"],
        "sample"
    );
}

#[test]
fn a_rig_further_up_is_not_taken_for_that_of_another_repository() {
    let lab = crate::lab();
    let [api, other, notes] =
        ["api", "other", "notes"].map(|it| folder(lab.root().join("all").join(it)));
    for repository in [&api, &other] {
        lab.git(&["init", "-q", repository.to_str().unwrap()]);
    }
    lab.spec_at("../all/rig.yml", "all", &[format!("{SLEEPING_SH}, cwd: api")]);
    rig_at(&lab, &notes, "up").ok();
    rig_at(&lab, &other, "down").refused("rig_not_found");
    for place in [&api, &notes] {
        rig_at(&lab, place, "snapshot").ok();
        rig_at(&lab, place, "down --delete").refused("invalid_argument");
    }
    assert_eq!(lab.seat("dev.sh").state(), "idle");
}

#[test]
fn an_imports_mapping_holds_while_the_spec_names_the_old_folder() {
    let lab = crate::lab();
    let [old, new, newer] = ["old", "old/new", "newer"].map(|it| folder(lab.root().join(it)));
    let keys = format!("cwd: {0}, env: {{DATA: {0}/data}}", old.display());
    lab.spec(&[format!(r#"id: sh, runtime: terminal, {keys}, command: 'echo "in $PWD with $DATA"; exec sleep 3600'"#)]);
    let move_rig = |from: &Path, to: &Path| {
        lab.json(&["export", "team", "team.rig", "--force"]).ok();
        lab.json(&["down", "--delete"]).ok();
        let map = format!("{}={}", from.display(), to.display());
        lab.json(&["import", "team.rig", "--map", &map]).ok();
    };
    let runs_in = |up: &str, folder: &Path| {
        lab.json(&words(up)).ok();
        lab.pane("dev.sh").wait_for(&format!("in {0} with {0}/data", folder.display()));
        lab.down();
    };
    runs_in("up", &old);
    move_rig(&old, &new);
    runs_in("up", &new);
    runs_in("up team", &new);
    move_rig(&new, &newer);
    runs_in("up", &newer);
    runs_in("up --no-cwd", &old);
}
