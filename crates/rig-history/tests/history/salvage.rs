//! A damaged vault gives up every frame that is sound, and nothing that is not.

use std::fs;

use rig_history::Baseline;
use rig_model::{Explain, RepairKind};

use crate::desk::*;

const LATER: [&str; 3] = ["one", "two", "three"];

/// A frame of plain turns, then one for each of [`LATER`]. Gives where each frame ends.
fn in_frames(mut desk: Desk) -> (Desk, Vec<usize>) {
    let mut ends = Vec::new();
    for prompt in [None].into_iter().chain(LATER.map(Some)) {
        desk.lines.extend(prompt.map(|it| desk.prompt_after(desk.lines.len() - 1, it)));
        desk.write(desk.lines.concat());
        desk.record();
        ends.push(fs::read(desk.main_pack()).unwrap().len());
    }
    (desk, ends)
}

fn harm_pack(desk: &Desk, harm: impl FnOnce(&mut Vec<u8>)) {
    let mut pack = fs::read(desk.main_pack()).unwrap();
    harm(&mut pack);
    fs::write(desk.main_pack(), pack).unwrap();
}

/// Repairs and accepts the loss, and demands that both were foretold. Gives the later prompts left.
#[track_caller]
fn accept(desk: &mut Desk) -> Vec<String> {
    let finding = desk.check();
    let foretold = finding.messages_after_repair.unwrap();
    assert!(finding.is_repairable && !finding.is_restorable);
    assert_eq!(desk.conversation.repair(&mut desk.baseline).unwrap().len(), 1);
    assert_eq!(desk.loss().surviving_messages, foretold);
    assert_eq!(desk.conversation.repair(&mut desk.baseline).unwrap(), []);
    desk.conversation.accept_loss(&mut desk.baseline).unwrap();
    desk.assert_intact();
    let messages = desk.messages_on_disk();
    assert_eq!(messages.len(), foretold);
    assert!(prompts(&messages).contains(&"alpha"));
    prompts(&messages).into_iter().filter(|it| LATER.contains(it)).map(str::to_owned).collect()
}

#[test]
fn a_pack_that_lacks_its_last_byte_loses_only_its_last_frame() {
    for has_baseline in [true, false] {
        for (mut desk, _) in Desk::plain().map(in_frames) {
            harm_pack(&desk, |pack| pack.truncate(pack.len() - 1));
            desk.delete();
            if !has_baseline {
                desk.baseline = Baseline::default();
            }
            assert_eq!(accept(&mut desk), ["one", "two"]);
        }
    }
}

#[test]
fn the_frames_after_a_damaged_one_are_used() {
    for (mut desk, ends) in Desk::plain().map(in_frames) {
        harm_pack(&desk, |pack| pack[ends[1]..ends[1] + 40].fill(0));
        desk.delete();
        assert_eq!(accept(&mut desk), ["one", "three"]);
    }
}

#[test]
fn a_file_and_a_vault_that_are_damaged_in_different_places_make_a_whole() {
    for (mut desk, ends) in Desk::plain().map(in_frames) {
        harm_pack(&desk, |pack| pack[ends[0] / 2] ^= 1);
        desk.write(desk.lines[..desk.lines.len() - 2].concat());
        desk.restore();
        assert_eq!(desk.text(), desk.lines.concat());
    }
}

#[test]
fn fragments_never_replace_a_file_that_holds_more() {
    for (mut desk, ends) in Desk::plain().map(in_frames) {
        harm_pack(&desk, |pack| pack.truncate(ends[1] + 1));
        let left = desk.lines[..desk.lines.len() - 1].concat();
        desk.write(&left);
        assert_eq!(desk.conversation.repair(&mut desk.baseline).unwrap(), []);
        assert_eq!(desk.text(), left);
        desk.loss();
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
        let [desk, ..] = Desk::plain();
        let (mut desk, _) = in_frames(desk);
        let receipt = desk.check().fingerprints;
        harm_pack(&desk, damage);
        let error = desk.conversation.verify_vault(&desk.baseline).unwrap_err();
        assert_eq!(error.code(), "vault_damaged");
        assert!(!desk.conversation.vault_holds(&receipt).unwrap());

        desk.delete();
        assert!(!desk.check().is_restorable);
        desk.loss();

        desk.write(desk.lines.concat());
        assert_eq!(Vec::from_iter(desk.restore().iter().map(|it| it.kind)), [RepairKind::Recopied]);
        assert!(desk.conversation.vault_holds(&receipt).unwrap());
    }
}
