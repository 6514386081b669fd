//! `rig init`.

use std::fs;

use rig_lab::Runtime;
use serde_json::Value;

fn runtimes(created: &Value) -> Vec<&str> {
    created["nodes"].as_array().unwrap().iter().map(|it| it["runtime"].as_str().unwrap()).collect()
}

#[test]
fn every_template_is_a_valid_spec_for_the_runtimes_that_are_installed() {
    let lab = crate::lab();
    lab.keep_only(&[Runtime::CODEX, Runtime::PI]);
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
fn it_never_overwrites() {
    let lab = crate::lab();
    let spec = lab.project().join("rig.yaml");

    lab.write(&spec, "mine");
    lab.json(&["init"]).refused("spec_exists");
    assert_eq!(lab.read(&spec), "mine");
    fs::rename(&spec, lab.project().join("rig.yml")).unwrap();
    lab.json(&["init"]).refused("spec_exists");
    fs::remove_file(lab.project().join("rig.yml")).unwrap();
    std::os::unix::fs::symlink("elsewhere.yaml", &spec).unwrap();
    lab.json(&["init"]).refused("spec_exists");
}
