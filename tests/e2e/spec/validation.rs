//! A spec that is not valid.

#[test]
fn a_bad_spec_gives_every_problem_and_leaves_no_trace() {
    let lab = crate::lab();
    lab.spec(&[
        "id: a, runtime: claud",
        "id: b, runtime: terminal, comand: ls",
        "id: b, runtime: terminal",
    ]);
    insta::assert_snapshot!(lab.rig(&["up"]), @r"
    $ rig up
    [stderr]
    error: the spec has 3 problems
    rig.yaml:5:26: unknown runtime `claud`; did you mean `claude-code`?
    rig.yaml:6:36: unknown member key `comand`; did you mean `command`?
    rig.yaml:7:14: there is already a seat `dev.b`
    hint: Nothing was changed. Fix the spec; `rig spec validate FILE` checks it.
    [exit 2]
    ");
    lab.json(&["up"]).refused("invalid_spec");
    lab.json(&["spec", "validate", "rig.yaml"]).refused("invalid_spec");
    assert!(!lab.rig_home().exists());
}
