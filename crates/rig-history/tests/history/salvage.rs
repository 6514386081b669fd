//! A damaged vault gives up every frame that is sound, and nothing that is not.

use std::fs;

use rig_history::HistoryBaseline;
use rig_model::{Explain, RepairKind};

use crate::fixture::*;

const LATER: [&str; 3] = ["one", "two", "three"];

/// A frame of plain turns, then one for each of [`LATER`]. Gives where each frame ends.
fn in_frames(mut fixture: Fixture) -> (Fixture, Vec<usize>) {
    let mut ends = Vec::new();
    for prompt in [None].into_iter().chain(LATER.map(Some)) {
        fixture.lines.extend(prompt.map(|it| fixture.prompt_after(fixture.lines.len() - 1, it)));
        fixture.write(fixture.lines.concat());
        fixture.record();
        ends.push(fs::read(fixture.main_pack()).unwrap().len());
    }
    (fixture, ends)
}

fn harm_pack(fixture: &Fixture, harm: impl FnOnce(&mut Vec<u8>)) {
    let mut pack = fs::read(fixture.main_pack()).unwrap();
    harm(&mut pack);
    fs::write(fixture.main_pack(), pack).unwrap();
}

/// Repairs and accepts the loss, and demands that both were foretold. Gives the later prompts left.
#[track_caller]
fn accept(fixture: &mut Fixture) -> Vec<String> {
    let report = fixture.check();
    let foretold = report.messages_after_repair.unwrap();
    assert!(report.is_repairable && !report.is_restorable);
    assert_eq!(fixture.conversation.repair(&mut fixture.baseline).unwrap().len(), 1);
    assert_eq!(fixture.loss().surviving_messages, foretold);
    assert_eq!(fixture.conversation.repair(&mut fixture.baseline).unwrap(), []);
    fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
    fixture.assert_intact();
    let messages = fixture.messages_on_disk();
    assert_eq!(messages.len(), foretold);
    assert!(prompts(&messages).contains(&"alpha"));
    prompts(&messages).into_iter().filter(|it| LATER.contains(it)).map(str::to_owned).collect()
}

#[test]
fn a_pack_that_lacks_its_last_byte_loses_only_its_last_frame() {
    for has_baseline in [true, false] {
        for (mut fixture, _) in Fixture::plain().map(in_frames) {
            harm_pack(&fixture, |pack| pack.truncate(pack.len() - 1));
            fixture.delete();
            if !has_baseline {
                fixture.baseline = HistoryBaseline::default();
            }
            assert_eq!(accept(&mut fixture), ["one", "two"]);
        }
    }
}

#[test]
fn the_frames_after_a_damaged_one_are_used() {
    for (mut fixture, ends) in Fixture::plain().map(in_frames) {
        harm_pack(&fixture, |pack| pack[ends[1]..ends[1] + 40].fill(0));
        fixture.delete();
        assert_eq!(accept(&mut fixture), ["one", "three"]);
    }
}

#[test]
fn a_file_and_a_vault_that_are_damaged_in_different_places_make_a_whole() {
    for (mut fixture, ends) in Fixture::plain().map(in_frames) {
        harm_pack(&fixture, |pack| pack[ends[0] / 2] ^= 1);
        fixture.write(fixture.lines[..fixture.lines.len() - 2].concat());
        fixture.restore();
        assert_eq!(fixture.text(), fixture.lines.concat());
    }
}

#[test]
fn fragments_never_replace_a_file_that_holds_more() {
    for (mut fixture, ends) in Fixture::plain().map(in_frames) {
        harm_pack(&fixture, |pack| pack.truncate(ends[1] + 1));
        let left = fixture.lines[..fixture.lines.len() - 1].concat();
        fixture.write(&left);
        assert_eq!(fixture.conversation.repair(&mut fixture.baseline).unwrap(), []);
        assert_eq!(fixture.text(), left);
        fixture.loss();
    }
}

#[test]
fn a_damaged_vault_never_passes_and_is_made_anew_from_an_intact_file() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |pack| pack[600] ^= 1,
        |pack| *pack.iter_mut().nth_back(60).unwrap() ^= 1,
        |pack| pack.truncate(pack.len() - 1),
        |pack| pack.clear(),
    ];
    for damage in damages {
        let [fixture, ..] = Fixture::plain();
        let (mut fixture, _) = in_frames(fixture);
        let receipt = fixture.check().fingerprints;
        harm_pack(&fixture, damage);
        let error = fixture.conversation.verify_vault(&fixture.baseline).unwrap_err();
        assert_eq!(error.code(), "vault_damaged");
        assert!(!fixture.conversation.vault_holds(&receipt).unwrap());

        fixture.delete();
        assert!(!fixture.check().is_restorable);
        fixture.loss();

        fixture.write(fixture.lines.concat());
        assert_eq!(
            Vec::from_iter(fixture.restore().iter().map(|it| it.kind)),
            [RepairKind::Recopied]
        );
        assert!(fixture.conversation.vault_holds(&receipt).unwrap());
    }
}
