//! Nothing that lies above a lab reaches the programs in it.

use std::fs;

use rig_lab::{Lab, Runtime, each_runtime, names_read_from_above};

each_runtime!(no_repository_or_instructions_are_found_above_a_lab);

fn no_repository_or_instructions_are_found_above_a_lab(runtime: Runtime) {
    let outer = Lab::new("/bin/sh");
    for file in ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "rig.yaml"] {
        outer.write(file, "A stray instruction");
    }
    let lab = Lab::in_one_of(&[outer.project(), outer.root().join("tmp")], "/bin/sh");

    lab.program("git", &["rev-parse"]).cwd(lab.home()).run().exits(128);
    let sent = lab.agent_by_hand(runtime).prompt("hello");
    assert!(!sent.request.body.contains("A stray instruction"));
}

#[test]
fn each_name_rules_out_the_folders_below_it() {
    let outer = Lab::new("/bin/sh");
    let (above, other) = (outer.root().join("above"), outer.root().join("tmp"));
    let parents = [above.join("below"), other.clone()];
    fs::create_dir_all(&parents[0]).unwrap();
    assert!(Lab::in_one_of(&parents, "/bin/sh").root().starts_with(&above));

    for name in names_read_from_above() {
        fs::create_dir(above.join(name)).unwrap();
        assert!(Lab::in_one_of(&parents, "/bin/sh").root().starts_with(&other), "{name}");
        fs::remove_dir(above.join(name)).unwrap();
    }
}

#[test]
#[should_panic(expected = "project/.git")]
fn with_no_place_left_the_file_in_the_way_is_named() {
    let outer = Lab::new("/bin/sh");
    Lab::in_one_of(&[outer.project()], "/bin/sh");
}
