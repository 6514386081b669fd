//! The recorder and the vault: cheap, safe against a kill, and never trusted when damaged.

use std::fs;
use std::path::Path;

use rig_history::{Baseline, Conversation, Recorder};
use rig_model::Explain;

use crate::desk::*;

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    files_in(folder).iter().map(|file| fs::read(file).unwrap()).collect()
}

#[test]
fn nothing_is_written_when_nothing_changed_and_a_turn_only_appends() {
    let mut desk = Desk::recorded(CLAUDE);
    let (before, pack) = (contents(desk.root.path()), fs::read(desk.main_pack()).unwrap());
    assert!(pack.len() < desk.text().len() / 4);
    assert!(!desk.record());
    desk.check();
    assert_eq!(contents(desk.root.path()), before);

    desk.append(&desk.prompt_after(desk.lines.len() - 1, "next"));
    assert!(desk.record());
    let grown = fs::read(desk.main_pack()).unwrap();
    assert!(grown.starts_with(&pack) && grown.len() < pack.len() + 1500);
}

#[test]
fn one_recorder_finds_the_first_file_a_new_segment_and_touched_files() {
    for (sample, touched) in [(CLAUDE, "n.txt"), (CODEX, "p.txt"), (PI, "q.txt")] {
        let mut desk = Desk::new(sample);
        let (config, later) =
            (desk.conversation.config_dir.clone(), desk.root.path().join("later"));
        fs::rename(&config, &later).unwrap();
        let mut recorder = Recorder::new(desk.conversation.clone());
        assert!(!recorder.record(&mut desk.baseline).unwrap());
        assert!(recorder.folders().contains(&desk.root.path().to_owned()));

        fs::rename(&later, &config).unwrap();
        desk.delete();
        recorder.record(&mut desk.baseline).unwrap();
        desk.write(desk.lines.concat());
        assert!(recorder.record(&mut desk.baseline).unwrap());
        assert_eq!(config.join(desk.baseline.main_file().unwrap()), desk.file);
        assert!(recorder.folders().contains(&desk.file.parent().unwrap().to_owned()));
        assert_eq!(recorder.take_touched(), [Path::new("/srv/shop").join(touched)]);
        assert!(recorder.take_touched().is_empty());
    }
}

#[test]
fn a_recorder_at_rest_notices_a_new_segment_growth_and_a_lost_vault() {
    let mut desk = Desk::new(CODEX);
    desk.delete();
    let mut recorder = Recorder::new(desk.conversation.clone());
    // Only a folder that has been still for a moment is trusted not to need listing.
    let mut rest = |desk: &mut Desk| {
        let folder = fs::metadata(desk.file.parent().unwrap()).unwrap();
        let is_changed = recorder.record(&mut desk.baseline).unwrap();
        while folder.modified().unwrap().elapsed().unwrap_or_default().as_millis() < 100 {
            assert!(!recorder.record(&mut desk.baseline).unwrap());
        }
        assert!(!recorder.record(&mut desk.baseline).unwrap());
        is_changed
    };
    assert!(rest(&mut desk));
    for lines in desk.lines.clone().chunks(20) {
        desk.append(&lines.concat());
        assert!(rest(&mut desk));
    }
    fs::remove_dir_all(&desk.conversation.vault).unwrap();
    assert!(rest(&mut desk));
    desk.delete();
    desk.restore();
    assert_eq!(desk.text(), desk.lines.concat());
}

#[test]
fn a_kill_at_any_byte_of_a_copy_loses_nothing_and_the_next_copy_finishes_it() {
    let [.., mut desk] = Desk::plain();
    desk.record();
    let (stored, start) = (desk.baseline.clone(), fs::read(desk.main_pack()).unwrap().len());
    desk.append(&desk.prompt_after(desk.lines.len() - 1, "next"));
    desk.record();
    let (finished, pack) = (desk.baseline.clone(), fs::read(desk.main_pack()).unwrap());
    for end in start..=pack.len() {
        fs::write(desk.main_pack(), &pack[..end]).unwrap();
        desk.baseline = stored.clone();
        desk.conversation.verify_vault(&stored).unwrap();
        if end % 16 == 0 || end == pack.len() {
            desk.record();
            assert_eq!(
                (&desk.baseline, fs::read(desk.main_pack()).unwrap()),
                (&finished, pack.clone())
            );
        }
    }
}

#[test]
fn a_repair_whose_baseline_was_never_stored_still_counts() {
    for mut desk in Desk::plain() {
        desk.record();
        let cut = desk.line_of("bravo");
        desk.write(desk.lines[..cut].concat() + &desk.prompt_after(cut - 1, "late"));
        desk.record();
        let (stored, spare) = (desk.baseline.clone(), desk.root.path().join("spare"));
        copy_tree(&desk.conversation.vault, &spare);
        desk.restore();
        let messages = desk.messages_on_disk();
        desk.baseline = stored;
        desk.assert_intact();

        // Killed earlier still: the file was replaced, and the vault not yet told.
        desk.conversation.vault = spare;
        assert_eq!(desk.assert_intact().digest.latest, messages);
    }
}

#[test]
fn the_vault_alone_gives_the_baseline_back() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let desk = Desk::recorded(sample);
        assert_eq!(desk.conversation.rebuild().unwrap(), desk.baseline);
    }
}

#[test]
fn the_vault_alone_knows_of_an_unwritten_turn_until_its_loss_is_accepted() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let mut desk = Desk::recorded(sample);
        desk.baseline.note_unwritten(1);
        desk.record();
        let loss = desk.loss();
        desk.baseline = desk.conversation.rebuild().unwrap();
        assert_eq!(desk.loss(), loss);
        desk.conversation.rebind(&mut desk.baseline, Path::new("/srv/new")).unwrap();
        desk.baseline = Baseline::default();
        assert_eq!(desk.loss(), loss);
        assert_eq!(desk.text().contains("/srv/new"), sample.runtime == "pi");

        desk.conversation.accept_loss(&mut desk.baseline).unwrap();
        desk.baseline = desk.conversation.rebuild().unwrap();
        desk.assert_intact();
    }
}

#[test]
fn an_old_fingerprint_holds_after_growth_and_a_forged_one_does_not() {
    let mut desk = Desk::recorded(PI);
    let mut receipt = desk.baseline.fingerprints();
    desk.append(&desk.prompt_after(desk.lines.len() - 1, "next"));
    desk.record();
    assert!(desk.conversation.vault_holds(&receipt).unwrap());
    receipt[0].length = desk.text().len() as u64;
    assert!(!desk.conversation.vault_holds(&receipt).unwrap());
}

#[test]
fn lines_larger_than_a_frame_come_back() {
    let [mut desk, ..] = Desk::plain();
    for name in ["one", "two"] {
        let line = desk.prompt_after(desk.lines.len() - 1, name);
        let long = format!("\"content\":\"{}\"", "é".repeat(700_000));
        desk.lines.push(line.replace(&format!("\"content\":\"{name}\""), &long));
    }
    desk.write(desk.lines.concat());
    desk.record();
    assert!(serde_json::to_string(&desk.baseline).unwrap().len() < 1000);
    assert!(desk.check().digest.latest.pop().unwrap().text.unredacted().ends_with("more bytes]"));
    desk.delete();
    desk.restore();
    assert!(desk.text() == desk.lines.concat());
}

#[test]
fn a_vault_moved_to_another_machine_gives_the_conversation_there() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let mut desk = Desk::recorded(sample);
        let messages = desk.messages_on_disk();
        desk.conversation.config_dir = desk.root.path().join("elsewhere");
        desk.baseline = desk.conversation.rebuild().unwrap();
        desk.restore();
        desk.conversation.rebind(&mut desk.baseline, Path::new("/srv/new")).unwrap();
        desk.file = desk.assert_intact().file.unwrap();
        assert_eq!(desk.messages_on_disk(), messages);
        assert_eq!(desk.text().contains("\"cwd\":\"/srv/new\""), sample.runtime == "pi");
    }
}

#[test]
fn a_copy_for_a_drill_is_whole_even_if_the_files_are_gone() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let desk = Desk::recorded(sample);
        let (messages, config_dir) = (desk.messages_on_disk(), desk.root.path().join("drill"));
        desk.delete();
        let file =
            desk.conversation.copy_to(&desk.baseline, &config_dir, Path::new("/srv/new")).unwrap();
        let copy =
            Conversation { config_dir, vault: desk.root.path().join("none"), ..desk.conversation };
        let finding = copy.check(&Baseline::default()).unwrap();
        assert!(finding.check.is_passed() && !desk.file.exists());
        assert_eq!((finding.file, finding.digest.latest), (Some(file), messages));
    }
}

/// Changes a pack of one frame as its own writer would, checksum included.
fn forge(pack: &Path, change: impl Fn(&mut Vec<u8>)) {
    let mut frame = fs::read(pack).unwrap();
    let length = frame.split_off(frame.len() - 40).split_off(32);
    change(&mut frame);
    fs::write(pack, [&frame[..], blake3::hash(&frame).as_bytes(), &length].concat()).unwrap();
}

#[test]
fn a_vault_cannot_name_a_file_that_is_no_transcript() {
    for (old, new) in [
        ("projects/-srv-shop/", "projects/../../../x"),
        ("projects/", "/rojects/"),
        ("projects/", "commands/"),
    ] {
        let desk = Desk::recorded(CLAUDE);
        forge(&desk.main_pack(), |frame| {
            let at = memchr::memmem::find(frame, old.as_bytes()).unwrap();
            frame[at..at + old.len()].copy_from_slice(new.as_bytes());
        });
        assert_eq!(desk.conversation.rebuild().unwrap_err().code(), "vault_damaged");
    }
}

#[test]
fn a_vault_of_a_newer_version_is_refused() {
    let desk = Desk::recorded(PI);
    forge(&desk.main_pack(), |frame| frame[4] += 1);
    assert_eq!(desk.conversation.check(&desk.baseline).unwrap_err().code(), "vault_newer");
}
