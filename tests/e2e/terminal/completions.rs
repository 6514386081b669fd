//! Tab completion.

use rig_lab::Lab;

use crate::support::SLEEPER;

/// What fish is offered for the last word of `line`.
fn offered(lab: &Lab, line: &str) -> Vec<String> {
    let words: Vec<_> = ["--"].into_iter().chain(line.split(' ')).collect();
    let run = lab.command(&words).env("RIG_COMPLETE", "fish").run().ok();
    let names = run.stdout.lines().map(|line| line.split('\t').next().unwrap().to_owned());
    names.filter(|name| !name.starts_with('-')).collect()
}

#[test]
fn tab_knows_the_rigs_and_seats() {
    let lab = crate::lab();
    assert!(offered(&lab, "rig down ").is_empty() && !lab.rig_home().exists());
    lab.spec(&[format!("id: impl, {SLEEPER}"), format!("id: qa, {SLEEPER}")]);
    lab.spec_at("shop.yaml", "shop", &[format!("id: impl, {SLEEPER}")]);
    lab.up();
    lab.rig(&["up", "shop.yaml"]).ok();

    assert_eq!(offered(&lab, "rig down "), ["shop", "team"]);
    assert_eq!(offered(&lab, "rig capture "), ["dev.impl@shop", "dev.impl", "dev.qa"]);
    assert_eq!(offered(&lab, "rig capture i"), ["impl"]);
    assert_eq!(offered(&lab, "rig receipt show dev-q"), ["dev-qa@team"]);
    assert_eq!(offered(&lab, "rig up sh"), ["shop", "shop.yaml"]);
    assert_eq!(offered(&lab, "rig attach t"), ["team"]);
    assert!(offered(&lab, "rig up --name ").is_empty());

    lab.write("bashrc", "PS1='bash> '\neval \"$(rig completions bash)\"\n");
    let bash = lab.by_hand("bash --rcfile bashrc");
    bash.wait_for("bash> ");
    bash.press(&["rig capt", "Tab", "dev.impl@s", "Tab"]);
    bash.wait_for("rig capture dev.impl@shop");
}
