//! `rig secret`.

use super::session::Session;
use crate::support::SLEEPER;

#[test]
fn set_and_forget() {
    let session = Session::new();
    session.spec(&[format!("id: a, {SLEEPER}, env: {{DB: '${{secret:DB}}'}}")]);
    session.run(&[
        "echo hunter2 | rig secret set DB",
        "echo hunter3 | rig secret set DB",
        "echo hunter4 | rig secret set SPARE",
        "echo | rig secret set EMPTY",
        "rig secret set DB=hunter2",
    ]);
    session.up();
    session.run(&[
        "rig secret list",
        "rig secret rm SPARE",
        "rig secret rm SPARE",
        "rig secret reset",
    ]);
    session.down();
    session.run(&[
        "rm ~/.config/rig/key",
        "rig up",
        "rig secret reset",
        "rig secret list",
        "echo hunter5 | rig secret set DB",
        "rig secret reset --force",
    ]);
    session.assert_snapshot();
}
