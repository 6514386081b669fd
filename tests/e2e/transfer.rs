//! `rig export` and `rig import`.

use std::fs;

use rig_lab::{Lab, Role, Runtime, each_runtime, files_under};
use serde_json::json;

use crate::support::A;
use crate::support::conversations::use_every_kind_of_turn;
use crate::support::state::file_contents;

each_runtime!(a_used_conversation_is_moved_and_moved_back);

const SECRET: &str = "sesame-4711";

fn a_used_conversation_is_moved_and_moved_back(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.json(&["up", "--env", &format!("DEPLOY_KEY={SECRET}")]).ok();
    use_every_kind_of_turn(&lab);
    let (conversation_id, archive) = (lab.seat(A).conversation_id(), lab.root().join("team.rig"));
    let file = archive.to_str().unwrap();
    lab.json(&["export", "team", file]).ok();
    assert!(!lab.read(&archive).contains(SECRET));
    lab.crash();
    fs::remove_dir_all(lab.project()).unwrap();

    let mut other = crate::lab();
    other.team(runtime, &["a"]);
    let map = format!("{}={}", lab.project().display(), other.project().display());
    let node = other.json(&["import", file, "--map", &map]).ok().node(A);
    assert_eq!(
        (&node["cwd"], &node["resumeToken"]),
        (&json!(other.project()), &json!(conversation_id))
    );
    assert!(other.processes().is_empty(), "the import launched something");
    assert!(other.seat(A).transcript().starts_with(other.home()));

    assert_eq!(other.up().expect_seat(A, "resumed")["resumeToken"], json!(conversation_id));
    let sent = other.say(A, "RUN: pwd");
    let remembered = sent.request.texts(Role::User).join("\n");
    for words in ["A stub summary.", "RUN: echo heron", "pasted line 40"] {
        assert!(remembered.contains(words), "no {words:?} in {remembered}");
    }
    let folder = sent.request.texts(Role::ToolResult).pop().unwrap();
    assert!(folder.contains(other.project().to_str().unwrap()), "{folder}");
    other.down();
    move_back(&other, &lab);

    // The conversation has grown here since the export. Both this RIG_HOME and a new one notice.
    let transcripts = file_contents(&other.home());
    other.json(&["import", file]).refused("rig_name_taken");
    other.json(&["import", file, "--name", "again"]).refused("conversation_differs");
    other.set_env("RIG_HOME", other.root().join("second"));
    other.json(&["import", file]).refused("conversation_differs");
    assert!(transcripts == file_contents(&other.home()) && !other.rig_home().exists());
}

fn move_back(away: &Lab, home: &Lab) {
    let file = away.root().join("back.rig").display().to_string();
    away.json(&["export", "team", &file]).ok();
    home.write("rig.yaml", away.read("rig.yaml"));
    home.json(&["down", "--delete"]).ok();
    let map = format!("{}={}", away.project().display(), home.project().display());
    home.json(&["import", &file, "--map", &map]).ok();
    home.up().expect_seat(A, "resumed");
    let remembered = home.probe(A).request.texts(Role::User).join("\n");
    assert!(
        remembered.contains("RUN: pwd") && remembered.contains("pasted line 40"),
        "{remembered}"
    );
}

#[test]
fn a_cut_or_altered_archive_is_refused_with_nothing_written() {
    let (lab, other) = (crate::lab(), crate::lab());
    lab.spec(&["id: sh, runtime: terminal, command: sleep 3600, env: {API_KEY: literal}"]);
    lab.up();
    let exported = lab.json(&["export", "team", "team.rig"]).ok().json();
    assert!(exported["warnings"][0].as_str().unwrap().contains("API_KEY"), "{exported}");
    let whole = fs::read(lab.project().join("team.rig")).unwrap();
    lab.json(&["export", "team", "team.rig"]).refused("file_exists");
    lab.json(&["export", "team", "team.rig", "--force"]).ok();

    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let cuts = [0, 600, whole.len() - 73, whole.len() - 1].map(|end| whole[..end].to_vec());
    let changes =
        [flipped(3), flipped(600), flipped(whole.len() - 200), [&whole, &b"\n"[..]].concat()];
    for bytes in cuts.into_iter().chain(changes) {
        other.write("team.rig", bytes);
        other.json(&["import", "team.rig"]).refused("archive_damaged");
    }
    other.write("team.rig", whole);
    other.json(&["import", "team.rig", "--map", "/no/such=."]).refused("invalid_argument");
    assert!(!other.rig_home().exists() && files_under(&other.root().join("tmp")).is_empty());
    other.json(&["import", "team.rig"]).ok();
}
