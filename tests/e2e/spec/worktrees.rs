//! A worktree for each seat, which nothing removes while it holds work.

use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::Lab;

use crate::support::SLEEPER;

/// Brings up a seat with a worktree for each id, and gives their folders.
fn up_in_worktrees<const N: usize>(lab: &Lab, ids: [&str; N]) -> [PathBuf; N] {
    lab.spec(&ids.map(|id| format!("id: {id}, {SLEEPER}, worktree: true")));
    lab.up();
    ids.map(|id| PathBuf::from(lab.seat(&format!("dev.{id}")).text("cwd")))
}

#[track_caller]
fn sh(lab: &Lab, folder: &Path, script: &str) -> String {
    lab.program("sh", &["-ec", script]).cwd(folder).run().ok().stdout
}

/// Gives the project the submodule `lib`, which has the submodule `inner`. Their origins are gone.
fn add_submodules(lab: &Lab) {
    let script = "
        add() { git -c protocol.file.allow=always submodule -q add \"$@\"; git commit -qm Add; }
        for name in inner lib; do
            git init -q origins/$name
            (cd origins/$name; echo $name >file; echo '*.log' >.gitignore; git add .; git commit -qm First)
        done
        (cd origins/lib; add $PWD/../inner)
        cd project; add $PWD/../origins/lib
        git -c protocol.file.allow=always submodule -q update --init --recursive
        mv ../origins ../gone";
    sh(lab, lab.root(), script);
}

#[test]
fn a_branch_in_the_way_gives_the_seats_branch_another_name() {
    for taken in ["rig", "rig/team", "rig/team/dev-a/old"] {
        let lab = crate::lab();
        lab.git(&["branch", taken]);
        let [folder] = up_in_worktrees(&lab, ["a"]);
        sh(&lab, &folder, "echo work >file; git add .; git commit -qm Work");

        lab.git(&["branch", "--delete", taken]);
        lab.down();
        fs::remove_dir_all(&folder).unwrap();
        lab.up();
        assert_eq!(lab.read(folder.join("file")), "work\n");
        lab.git(&["merge", "-q", "rig+team+dev-a"]);
        lab.json(&["down", "--delete"]).ok();
        assert_eq!(lab.git(&["branch"]), "* main\n");
    }
}

#[test]
fn submodules_are_filled_with_no_network_and_keep_a_worktree_only_while_they_hold_work() {
    let lab = crate::lab();
    add_submodules(&lab);
    let config = lab.read(".git/config");
    let cases = [
        ("clean", "true"),
        ("ignored", "touch lib/inner/only.log"),
        ("stashed", "cd lib; echo more >>file; git stash -q"),
        ("left", "cd lib/inner; git commit -q --allow-empty -m Work; git checkout -q HEAD~"),
        ("unfilled", "rm -r lib; mkdir lib; touch lib/notes"),
    ];
    let folders = up_in_worktrees(&lab, cases.map(|(id, _)| id));
    assert_eq!(lab.read(".git/config"), config);
    for (folder, (_, work)) in folders.iter().zip(cases) {
        assert_eq!(lab.read(folder.join("lib/inner/file")), "inner\n");
        sh(&lab, folder, work);
    }
    let origin = |folder: &Path| sh(&lab, folder, "git -C lib remote get-url origin");
    assert_eq!(origin(&folders[0]), origin(&lab.project()));

    lab.json(&["down", "--delete"]).ok();
    assert_eq!(folders.map(|folder| folder.exists()), [false, true, true, true, true]);
}

#[test]
fn a_commit_in_a_submodule_outlives_its_folder_and_the_merge_of_the_seats_branch() {
    let lab = crate::lab();
    add_submodules(&lab);
    let [folder] = up_in_worktrees(&lab, ["a"]);
    sh(&lab, &folder, "echo work >lib/file; git -C lib commit -qam Work; git commit -qam Work");
    lab.down();
    fs::remove_dir_all(&folder).unwrap();
    lab.up();
    assert_eq!(lab.read(folder.join("lib/file")), "work\n");
    assert_eq!(sh(&lab, &folder, "git status --porcelain"), "");

    lab.git(&["merge", "-q", "rig/team/dev-a"]);
    let deleted = lab.json(&["down", "--delete"]).ok();
    assert!(deleted.stdout.contains("not pushed") && folder.exists(), "{deleted}");

    lab.git(&[
        "-C",
        "lib",
        "pull",
        "-q",
        "--no-recurse-submodules",
        folder.join("lib").to_str().unwrap(),
    ]);
    up_in_worktrees(&lab, ["a"]);
    lab.json(&["down", "--delete"]).ok();
    assert!(!folder.exists());
}

#[test]
fn a_submodule_that_the_users_checkout_lacks_is_fetched_or_warned_of() {
    let lab = crate::lab();
    add_submodules(&lab);
    sh(
        &lab,
        &lab.project(),
        "git submodule -q deinit lib; git config --global protocol.file.allow always",
    );
    lab.spec(&[format!("id: a, {SLEEPER}, worktree: true")]);
    let up = lab.up();
    assert!(up.stdout.contains("its submodule lib is not filled"), "{up}");

    sh(&lab, lab.root(), "mv gone origins");
    let [_, folder] = up_in_worktrees(&lab, ["a", "b"]);
    assert_eq!(lab.read(folder.join("lib/inner/file")), "inner\n");
}

#[test]
fn doctor_lists_leftover_worktrees_and_its_remedies_clear_them() {
    let lab = crate::lab();
    lab.keep_only(&[]);
    let remedies = || -> Vec<String> {
        let checks = lab.json(&["doctor"]).json()["checks"].take();
        let leftovers = checks.as_array().unwrap().iter().filter(|it| it["check"] == "worktree");
        leftovers
            .map(|it| it["remedy"].as_str().unwrap().split('`').nth(1).unwrap().into())
            .collect()
    };
    let follow = |command: &String| sh(&lab, lab.root(), command);
    let [dirty, lost, unmerged] = up_in_worktrees(&lab, ["dirty", "lost", "unmerged"]);
    lab.write(dirty.join("notes"), "");
    lab.write(lost.join(".git"), "gitdir: /nowhere");
    sh(&lab, &unmerged, "echo work >file; git add .; git commit -qm Work");
    assert_eq!(remedies(), [""; 0]);

    lab.json(&["down", "--delete"]).ok();
    let printed: Vec<_> = remedies().iter().map(follow).collect();
    assert!(printed[0].contains("notes"), "{printed:?}");
    fs::remove_file(dirty.join("notes")).unwrap();
    assert_eq!(remedies().iter().map(follow).collect::<Vec<_>>().len(), 2);
    assert_eq!(remedies(), [""; 0]);
    assert_eq!(lab.read("file"), "work\n");
}

#[test]
fn doctors_remedy_drops_a_submodules_commit_that_was_replaced() {
    let lab = crate::lab();
    lab.keep_only(&[]);
    add_submodules(&lab);
    let [folder] = up_in_worktrees(&lab, ["a"]);
    sh(&lab, &folder, "cd lib; git commit -q --allow-empty -m Draft; git reset -q HEAD~");
    lab.json(&["down", "--delete"]).ok();
    let follow = |nth: usize| {
        let checks = lab.json(&["doctor"]).json()["checks"].take();
        let check = checks.as_array().unwrap().iter().find(|it| it["check"] == "worktree").unwrap();
        sh(&lab, lab.root(), check["remedy"].as_str().unwrap().split('`').nth(2 * nth + 1).unwrap())
    };
    assert!(follow(0).contains("Draft"));
    follow(1);
    follow(0);
    assert!(!folder.exists());
}

#[test]
fn only_what_is_still_there_is_said_to_be_kept() {
    let lab = crate::lab();
    let folders = up_in_worktrees(&lab, ["renamed", "dirty", "taken"]);
    sh(&lab, &folders[0], "git branch -m feature");
    sh(&lab, &folders[1], "git branch -m draft; touch notes");
    sh(&lab, &folders[2], "git checkout -q --detach");
    lab.git(&["checkout", "-q", "rig/team/dev-taken"]);
    let warnings = lab.json(&["down", "--delete"]).ok().json()["warnings"].to_string();
    assert!(!warnings.contains("renamed") && !warnings.contains("dev-dirty"), "{warnings}");
    assert!(warnings.contains("removed, and its branch rig/team/dev-taken is kept"), "{warnings}");
    assert_eq!(folders.map(|folder| folder.exists()), [false, true, false]);
}

#[test]
fn a_worktree_is_kept_across_restores_and_while_it_holds_work() {
    let lab = crate::lab();
    let ids = ["clean", "dirty", "unmerged"];
    lab.spec(&ids.map(|id| {
        format!("id: {id}, runtime: terminal, command: sleep 3600, worktree: true, cwd: app")
    }));
    lab.write("app/main.txt", "one");
    lab.git(&["add", "."]);
    lab.git(&["commit", "-qm", "App"]);
    lab.up();
    let folders = || ids.map(|id| PathBuf::from(lab.seat(&format!("dev.{id}")).text("cwd")));
    let [clean, dirty, unmerged] = folders();
    assert_eq!(lab.read(clean.join("main.txt")), "one");
    lab.write(dirty.join("notes.txt"), "not committed");
    lab.write(unmerged.join("main.txt"), "two");
    lab.git(&["-C", unmerged.to_str().unwrap(), "commit", "-qam", "Two"]);

    lab.crash();
    fs::remove_dir_all(unmerged.parent().unwrap()).unwrap();
    lab.up();
    assert_eq!(folders(), [&clean, &dirty, &unmerged].map(PathBuf::clone));
    assert_eq!(
        lab.read(unmerged.join("main.txt")),
        "two",
        "a deleted worktree comes back on its branch"
    );

    let warnings = lab.json(&["down", "--delete"]).ok().json()["warnings"].to_string();
    assert!(warnings.contains("not committed") && warnings.contains("not merged"), "{warnings}");
    assert_eq!([clean, dirty, unmerged].map(|folder| folder.exists()), [false, true, true]);
    assert_eq!(lab.git(&["branch", "--list", "rig/*"]).lines().count(), 2);
    assert_eq!(lab.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_worktree_that_cannot_serve_fails_its_seat_and_is_foreseen() {
    let lab = crate::lab();
    let assert_fails_in = |cwd: &str, words: &str| {
        lab.spec(&[format!("id: sh, runtime: terminal, worktree: true, cwd: {cwd}")]);
        let failed = lab.json(&["up"]).exits(1).expect_seat("dev.sh", "failed");
        assert!(failed["detail"].as_str().unwrap().contains(words), "{failed}");
        let forecast = lab.json(&["restore-check"]).exits(1).json();
        assert!(forecast.to_string().contains(words), "{forecast}");
    };
    for repository in ["one", "two"] {
        lab.git(&["init", "-q", repository]);
        lab.git(&["-C", repository, "commit", "-q", "--allow-empty", "-m", "First"]);
    }
    lab.write("one/new/main.txt", "not committed");
    assert_fails_in("one/new", "merge that into the branch rig/team/dev-sh");
    assert_fails_in("two", "belongs to");
    fs::rename(lab.project().join("one"), lab.project().join("moved")).unwrap();
    assert_fails_in("moved", "git worktree repair");

    lab.git(&["-C", "moved", "worktree", "repair"]);
    lab.up();
}

#[test]
fn a_codex_seat_commits_unasked_in_its_worktree_and_cannot_change_hooks_or_config() {
    let lab = crate::lab();
    let script = r#"own=$(git rev-parse --git-dir) shared=$(git rev-parse --git-common-dir)
        touch "$1" && git add "$1" && git commit --quiet --message "$1" && printf +commit
        touch "$shared/hooks/pre-commit" && printf +hook
        mv "$shared/hooks" "$shared/moved" && printf +hooks
        git config core.pager planted && printf +config
        touch "$own/config.worktree" && printf +own-config
        touch "$own/commondir" && printf +commondir
        git update-ref refs/heads/main HEAD && printf +main
        touch "$HOME/outside" && printf +outside; echo ."#;
    let project = lab.root().join("shop [1]");
    lab.write(project.join("reach.sh"), script);
    let git = |words: &[&str]| lab.program("git", words).cwd(&project).run().ok().stdout;
    git(&["init", "--initial-branch=main"]);
    git(&["add", "reach.sh"]);
    git(&["commit", "--message=Add a script"]);
    lab.trust(&[&project]);
    // The user's own default must not get in the way.
    let own = lab.home().join(".codex/config.toml");
    lab.write(&own, format!("sandbox_mode = 'danger-full-access'\n{}", lab.read(&own)));
    for (policy, reached) in
        [("standard", "+commit"), ("locked", ""), ("open", "+commit"), ("auto", "+commit")]
    {
        let keys =
            format!("runtime: codex, cwd: '../shop [1]', permission_policy: 'builtin:{policy}'");
        lab.spec(&[format!("id: plain, {keys}"), format!("id: apart, worktree: true, {keys}")]);
        lab.up();
        for (seat, reached) in [("dev.plain", ""), ("dev.apart", reached)] {
            let prompt = format!("RUN: printf as-%s {policy}; bash reach.sh {policy} 2>/dev/null");
            let answered = lab.say(seat, &prompt);
            let (_, printed) = answered.request.body.split_once(&format!("as-{policy}")).unwrap();
            assert_eq!(printed.split('.').next(), Some(reached), "{seat} under {policy}");
        }
        lab.down();
    }
    assert_eq!(git(&["log", "-3", "--format=%s", "rig/team/dev-apart"]), "auto\nopen\nstandard\n");
}
