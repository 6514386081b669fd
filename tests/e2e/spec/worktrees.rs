//! A worktree for each seat, which nothing removes while it holds work.

use std::fs;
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
