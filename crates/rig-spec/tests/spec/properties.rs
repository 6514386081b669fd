use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::spellings::{AGENT, CLEAN, project};
use crate::{Project, rig_with, role_of};

const PIECES: &[&str] = &[
    "", "\n", " ", "\t", "\r", "\0", ": ", "- ", "? ", "[", "]", "{", "}", ",", "\"", "'", "\\",
    "|", ">", "#", "!", "&a ", "*a", "<<: ", "---\n", "...\n", "%", "~", "$", ".", "..", "/", "“",
    "é", "\u{feff}", "\u{85}", "null", "cwd: ", "env: ",
];

/// `text` with a few stretches replaced by YAML's punctuation.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), 0..6_usize, select(PIECES)), 0..4).prop_map(
        move |edits| {
            let mut characters: Vec<char> = text.chars().collect();
            for (at, length, piece) in edits {
                let start = at.index(characters.len());
                characters.splice(start..characters.len().min(start + length), piece.chars());
            }
            characters.into_iter().collect()
        },
    )
}

fn assert_loads_or_says_why(project: &Project, spec: &[u8]) {
    match project.load(spec) {
        Ok(loaded) => assert!(!loaded.team.seats.is_empty()),
        Err(invalid) => {
            assert!(!invalid.problems.is_empty());
            assert!(
                invalid
                    .problems
                    .iter()
                    .all(|problem| problem.line > 0 && !problem.message.contains('\n'))
            );
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_get_an_answer(bytes: Vec<u8>, pieces in prop::collection::vec(select(PIECES), 0..30)) {
        let project = Project::new(&[]);
        assert_loads_or_says_why(&project, &bytes);
        assert_loads_or_says_why(&project, pieces.concat().as_bytes());
    }

    #[test]
    fn damaged_files_get_an_answer(rig in damaged(CLEAN), agent in damaged(AGENT), matter in damaged("---\ndescription: [a, b]\ntools: c\n---\nText")) {
        let project = project();
        assert_loads_or_says_why(&project, rig.as_bytes());
        project.write("lead/agent.yaml", agent);
        project.write("shared/core/SKILL.md", matter);
        assert_loads_or_says_why(&project, CLEAN.as_bytes());
    }

    #[test]
    fn quoted_text_arrives_unchanged(text in "x[\\PC\n\t]{0,40}") {
        let spec = rig_with(&format!("instructions: {}", serde_json::json!(text)));
        let team = Project::new(&[]).load(spec).unwrap().team;
        prop_assert_eq!(role_of(&team.seats[0]), [text]);
    }
}
