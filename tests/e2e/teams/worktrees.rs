//! A worktree for each seat, which nothing removes while it holds work.

use std::path::PathBuf;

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
    std::fs::remove_dir_all(unmerged.parent().unwrap()).unwrap();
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
fn outside_a_repository_the_seat_fails_and_says_why() {
    let lab = crate::lab();
    lab.spec(&["id: sh, runtime: terminal, worktree: true, cwd: '~'"]);
    let failed = lab.json(&["up"]).exits(1).expect_seat("dev.sh", "failed/launch_error");
    assert!(failed["detail"].as_str().unwrap().contains("needs a git repository"), "{failed}");
}
