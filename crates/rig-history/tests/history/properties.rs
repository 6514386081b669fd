//! Seeded random damage.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rig_history::HistoryCondition;

use crate::fixture::*;

#[derive(Debug, Clone)]
enum Harm {
    CutEnd(Index),
    CutStart(Index),
    Flip(Index, u8),
    Remove(Index, usize),
    Zero(Index, usize),
    RemoveLine(Index),
}

impl Harm {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let size = bytes.len();
        let span = |at: &Index, length: usize| at.index(size)..(at.index(size) + length).min(size);
        match self {
            _ if size == 0 => {}
            Self::CutEnd(at) => bytes.truncate(at.index(size)),
            Self::CutStart(at) => drop(bytes.drain(..=at.index(size))),
            Self::Flip(at, bit) => bytes[at.index(size)] ^= 1 << bit,
            Self::Remove(at, length) => drop(bytes.drain(span(at, *length))),
            Self::Zero(at, length) => bytes[span(at, *length)].fill(0),
            Self::RemoveLine(at) => {
                let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
                lines.remove(at.index(lines.len()));
                *bytes = lines.concat();
            }
        }
    }
}

fn harm() -> impl Strategy<Value = Harm> {
    let at = any::<Index>;
    prop_oneof![
        1 => at().prop_map(Harm::CutEnd),
        1 => at().prop_map(Harm::CutStart),
        4 => (at(), 0..8_u8).prop_map(|(at, bit)| Harm::Flip(at, bit)),
        1 => (at(), 1..900_usize).prop_map(|(at, length)| Harm::Remove(at, length)),
        1 => (at(), 1..900_usize).prop_map(|(at, length)| Harm::Zero(at, length)),
        1 => at().prop_map(Harm::RemoveLine),
    ]
}

fn sample() -> impl Strategy<Value = Sample> {
    select(&[CLAUDE, CLAUDE_FORK, CODEX, CODEX_FORK, PI])
}

fn harm_file(file: &std::path::Path, harms: &[Harm]) {
    let mut bytes = fs::read(file).unwrap();
    harms.iter().for_each(|harm| harm.apply(&mut bytes));
    fs::write(file, bytes).unwrap();
}

fn seeded() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed =
        if default.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { default.rng_seed };
    ProptestConfig { cases: default.cases / 4, rng_seed, failure_persistence: None, ..default }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn harm_passes_only_if_every_message_survives_and_repair_gives_all_back(
        sample in sample(),
        harms in prop::collection::vec(harm(), 1..3),
        is_seen_by_recorder: bool,
    ) {
        let mut fixture = Fixture::recorded(sample);
        let said = |fixture: &Fixture| Vec::from_iter(fixture.messages_on_disk().into_iter().map(|it| (it.role, it.text)));
        let messages = said(&fixture);
        harm_file(&fixture.file, &harms);
        if is_seen_by_recorder {
            fixture.record();
        }
        let report = fixture.check();
        if report.condition == HistoryCondition::Intact {
            prop_assert_eq!(&said(&fixture), &messages);
        }
        if report.condition != HistoryCondition::Intact || report.is_repairable {
            fixture.restore();
        }
        prop_assert_eq!(said(&fixture), messages);
    }

    #[test]
    fn beside_a_harmed_vault_a_harmed_file_passes_only_with_every_byte_back(sample in sample(), harms: (Index, Index), of_vault in harm()) {
        let mut fixture = Fixture::recorded(sample);
        let pack = fs::read(fixture.main_pack()).unwrap();
        harm_file(&fixture.main_pack(), &[of_vault]);
        prop_assume!(fs::read(fixture.main_pack()).unwrap() != pack);
        harm_file(&fixture.file, &[Harm::Remove(harms.0, 1 + harms.1.index(500))]);
        fixture.record();
        fixture.conversation.repair(&mut fixture.baseline).unwrap();
        prop_assert!(!fixture.check().check.is_passed() || fixture.text() == fixture.lines.concat());
    }

    #[test]
    fn no_line_makes_a_format_panic(sample in sample(), harms in prop::collection::vec(harm(), 1..3)) {
        let fixture = Fixture::new(sample);
        let format = fixture.conversation.format;
        for line in &fixture.lines {
            let mut bytes = line.clone().into_bytes();
            harms.iter().for_each(|harm| harm.apply(&mut bytes));
            let harmed = String::from_utf8_lossy(&bytes);
            let is_json = serde_json::from_str::<serde_json::Map<_, _>>(&harmed).is_ok();
            prop_assert_eq!(format.read(&harmed).is_some(), is_json);
            prop_assert!(is_json || format.relink(&harmed, line).or(format.point_at(&harmed)).is_none());
        }
    }
}
