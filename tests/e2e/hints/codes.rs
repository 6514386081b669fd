//! Holds the cases to the error codes that the source has.

use std::collections::BTreeSet;
use std::fs;

use rig_lab::{checkout, files_under};
use rig_model::ErrorCode;

use super::refusals::WITH_A_CASE;

/// The codes that have no case, by the reason for that.
const WITHOUT_A_CASE: &[(&str, &[&str])] = &[
    (
        "the way out is a release that does not exist yet",
        &["archive_newer", "database_newer", "newer_format", "vault_newer"],
    ),
    ("the hint says that nothing is to be done", &["archive_unsafe", "interrupted"]),
    ("it comes after a wait of minutes, and the hint is to wait on", &["rig_busy", "vault_busy"]),
    (
        "it needs a fault of the kernel, or a bug in rig",
        &[
            "attach_failed",
            "database_error",
            "not_serializable",
            "stop_failed",
            "tool_failed",
            "wrong_reply",
        ],
    ),
    (
        "it needs a mount namespace, and `faults::disk` frees the disk and goes on",
        &["database_unwritable", "disk_full"],
    ),
    (
        "only an MCP client meets it, and the hint holds no command",
        &["mcp_session_failed", "tool_not_found"],
    ),
    (
        "commands report it as an outcome, a finding or held mail, and not as a refusal",
        &["history_damaged", "pane_not_usable", "vault_damaged"],
    ),
];

fn literals(code: &str) -> impl Iterator<Item = &str> {
    code.split('"').skip(1).step_by(2)
}

/// Those of each `Explain::code`, and those that are given to `Failure::new`.
fn codes_in(source: &str) -> impl Iterator<Item = &str> {
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let bodies = product.split("fn code(&self) -> &'static str {").skip(1);
    let explained = bodies.flat_map(|rest| literals(rest.split("\n    }").next().unwrap()));
    let calls =
        product.split("Failure::new(").skip(1).filter(|it| it.trim_start().starts_with('"'));
    explained.chain(calls.filter_map(|call| literals(call).next()))
}

#[test]
fn each_error_code_has_a_case_or_a_reason_to_have_none() {
    let mut in_source: BTreeSet<_> = ErrorCode::ALL.iter().map(ToString::to_string).collect();
    for folder in fs::read_dir(checkout().join("crates")).unwrap() {
        for file in files_under(&folder.unwrap().path().join("src")) {
            if file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs") {
                in_source.extend(codes_in(&fs::read_to_string(file).unwrap()).map(str::to_owned));
            }
        }
    }
    let excused = WITHOUT_A_CASE.iter().flat_map(|(_, codes)| *codes);
    let listed: BTreeSet<_> = WITH_A_CASE.iter().chain(excused).map(ToString::to_string).collect();
    let differing: Vec<_> = in_source.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "in the source or in the cases, but not in both: {differing:?}");
}
