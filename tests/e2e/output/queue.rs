//! `rig queue`. The team is stopped, so that no message about an item is delivered meanwhile.

use super::session::Session;

fn stopped() -> Session {
    let session = Session::new();
    session.up();
    session.down();
    session
}

#[test]
fn an_items_life() {
    let session = stopped();
    session.run_in(
        "dev-a@team",
        &["rig queue create --to dev.b --body 'Mend the gate' --tags garden --priority urgent"],
    );
    session.run_in(
        "dev-b@team",
        &[
            "rig queue claim q-1",
            "rig queue unclaim q-1 --note 'After lunch'",
            "rig queue block q-1 --on 'a hinge'",
            "rig queue list --mine",
            "rig whoami",
            "rig queue handoff q-1 --to dev.a --note 'Half done'",
            "rig queue handoff q-1 --to dev.a --note 'Half done'",
        ],
    );
    session.run(&[
        "rig queue create --to dev.sh --body 'Paint it\nin green' --id paint",
        "rig queue create --to dev.sh --body 'Paint it\nin green' --id paint",
        "rig queue update q-2 --note 'Any news?'",
        "rig queue list --full",
        "rig queue done q-2",
        "rig queue list --all",
        "rig queue list --state done --destination dev.a --source dev.a",
        "rig queue list --all --limit 1",
        "rig queue list --tag kitchen",
        "rig queue show q-1",
        "rig inbox",
        "rig queue update q-2 --state pending",
        "rig queue update paint --state done --closure-reason escalation --closure-target dev.b",
    ]);
    session.assert_snapshot();
}

#[test]
fn refusals() {
    let session = stopped();
    session.run(&[
        "rig queue create --to dev.b --body 'Mend the gate' --id gate",
        "rig queue create --to dev.b --body Another --id gate",
        "rig queue create --to dev.b --body Another --id q-7",
        "rig queue create --to dev.b --body ' '",
        "rig queue create --to dev.b --body-file /dev/zero",
        "rig queue create --to dev.b --body-file missing.md",
        "rig queue create --to dev.nobody --body Another",
        "rig queue show q-9",
        "rig queue list --mine",
        "rig queue unclaim gate",
        "rig queue update gate",
        "rig queue update gate --state done --closure-reason escalation",
        "rig queue update gate --state failed",
        "rig queue update gate --state blocked",
    ]);
    session.run_in(
        "dev-a@team",
        &["rig queue claim gate", "rig queue create --to dev.a --body Another --source dev.b"],
    );
    session.assert_snapshot();
}
