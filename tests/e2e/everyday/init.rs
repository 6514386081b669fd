//! `rig init`.

use std::fs;

use serde_json::Value;

use crate::lab;

fn runtimes(created: &Value) -> Vec<&str> {
    created["nodes"].as_array().unwrap().iter().map(|it| it["runtime"].as_str().unwrap()).collect()
}

#[test]
fn every_template_is_a_valid_spec_for_the_runtimes_that_are_installed() {
    let lab = lab();
    lab.uninstall("claude");
    for (template, folder, name, expected) in [
        ("solo", "My Shop (2)", "My-Shop-2", &["codex"][..]),
        ("pair", "null", "null", &["codex", "pi"]),
        ("team", ".010", "010", &["codex", "codex", "pi", "pi"]),
    ] {
        let folder = lab.root().join(folder);
        fs::create_dir(&folder).unwrap();
        let rig = |arguments: &[&str]| lab.command(arguments).cwd(&folder).run().ok().json();
        assert_eq!(runtimes(&rig(&["init", "--template", template, "--json"])), expected);
        let checked = rig(&["spec", "validate", "--json"]);
        assert_eq!(checked["name"], name);
        assert_eq!(checked["warnings"], Value::Array(Vec::new()));
    }
    assert!(!lab.rig_home().exists());
}

#[test]
fn it_ends_with_the_next_command_and_never_overwrites() {
    let lab = lab();
    let spec = lab.project().join("rig.yaml");
    assert!(lab.rig(&["init"]).ok().stdout.ends_with("  rig up  # start it\n"));

    lab.write(&spec, "mine");
    lab.json(&["init"]).refused("spec_exists");
    assert_eq!(lab.read(&spec), "mine");
    fs::rename(&spec, lab.project().join("rig.yml")).unwrap();
    lab.json(&["init"]).refused("spec_exists");
    fs::remove_file(lab.project().join("rig.yml")).unwrap();
    std::os::unix::fs::symlink("elsewhere.yaml", &spec).unwrap();
    lab.json(&["init"]).refused("spec_exists");

    fs::remove_file(&spec).unwrap();
    lab.trust(&[]);
    assert!(lab.rig(&["init"]).ok().stdout.lines().last().unwrap().contains("rig up --trust"));
}

#[test]
fn with_no_runtime_it_says_what_to_install_and_writes_nothing() {
    let lab = lab();
    ["claude", "codex", "pi"].iter().for_each(|program| lab.uninstall(program));
    let run = lab.command(&["init", "--json"]).env("PATH", lab.root().join("bin")).run();
    let hint = run.refused("runtime_missing")["hint"].to_string();
    assert!(hint.contains("npm install -g @openai/codex"), "{hint}");
    assert!(!lab.project().join("rig.yaml").exists());
}
