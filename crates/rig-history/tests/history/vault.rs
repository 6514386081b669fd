//! The recorder and the vault: cheap, safe against a kill, and never trusted when damaged.

use std::fs;
use std::path::Path;

use rig_history::{Conversation, HistoryBaseline, Recorder};
use rig_model::Explain;

use crate::fixture::*;

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    files_in(folder).iter().map(|file| fs::read(file).unwrap()).collect()
}

#[test]
fn nothing_is_written_when_nothing_changed_and_a_turn_only_appends() {
    let mut fixture = Fixture::recorded(CLAUDE);
    let (before, pack) = (contents(fixture.root.path()), fs::read(fixture.main_pack()).unwrap());
    assert!(pack.len() < fixture.text().len() / 4);
    assert!(!fixture.record());
    fixture.check();
    assert_eq!(contents(fixture.root.path()), before);

    fixture.append(&fixture.prompt_after(fixture.lines.len() - 1, "next"));
    assert!(fixture.record());
    let grown = fs::read(fixture.main_pack()).unwrap();
    assert!(grown.starts_with(&pack) && grown.len() < pack.len() + 1500);
}

#[test]
fn one_recorder_finds_the_first_file_a_new_segment_and_touched_files() {
    for (sample, touched) in [(CLAUDE, "n.txt"), (CODEX, "p.txt"), (PI, "q.txt")] {
        let mut fixture = Fixture::new(sample);
        let (config, later) =
            (fixture.conversation.config_dir.clone(), fixture.root.path().join("later"));
        fs::rename(&config, &later).unwrap();
        let mut recorder = Recorder::new(fixture.conversation.clone());
        assert!(!recorder.record(&mut fixture.baseline).unwrap());
        assert!(recorder.folders().contains(&fixture.root.path().to_owned()));

        fs::rename(&later, &config).unwrap();
        fixture.delete();
        recorder.record(&mut fixture.baseline).unwrap();
        fixture.write(fixture.lines.concat());
        assert!(recorder.record(&mut fixture.baseline).unwrap());
        assert_eq!(config.join(fixture.baseline.main_file().unwrap()), fixture.file);
        assert!(recorder.folders().contains(&fixture.file.parent().unwrap().to_owned()));
        assert_eq!(recorder.take_touched(), [Path::new("/srv/shop").join(touched)]);
        assert!(recorder.take_touched().is_empty());
    }
}

#[test]
fn a_recorder_at_rest_notices_a_new_segment_growth_and_a_lost_vault() {
    let mut fixture = Fixture::new(CODEX);
    fixture.delete();
    let mut recorder = Recorder::new(fixture.conversation.clone());
    // Only a folder that has been still for a moment is trusted not to need listing.
    let mut rest = |fixture: &mut Fixture| {
        let folder = fs::metadata(fixture.file.parent().unwrap()).unwrap();
        let is_changed = recorder.record(&mut fixture.baseline).unwrap();
        while folder.modified().unwrap().elapsed().unwrap_or_default().as_millis() < 100 {
            assert!(!recorder.record(&mut fixture.baseline).unwrap());
        }
        assert!(!recorder.record(&mut fixture.baseline).unwrap());
        is_changed
    };
    assert!(rest(&mut fixture));
    for lines in fixture.lines.clone().chunks(20) {
        fixture.append(&lines.concat());
        assert!(rest(&mut fixture));
    }
    fs::remove_dir_all(&fixture.conversation.vault).unwrap();
    assert!(rest(&mut fixture));
    fixture.delete();
    fixture.restore();
    assert_eq!(fixture.text(), fixture.lines.concat());
}

#[test]
fn a_kill_at_any_byte_of_a_copy_loses_nothing_and_the_next_copy_finishes_it() {
    let [.., mut fixture] = Fixture::plain();
    fixture.record();
    let (stored, start) = (fixture.baseline.clone(), fs::read(fixture.main_pack()).unwrap().len());
    fixture.append(&fixture.prompt_after(fixture.lines.len() - 1, "next"));
    fixture.record();
    let (finished, pack) = (fixture.baseline.clone(), fs::read(fixture.main_pack()).unwrap());
    for end in start..=pack.len() {
        fs::write(fixture.main_pack(), &pack[..end]).unwrap();
        fixture.baseline = stored.clone();
        fixture.conversation.verify_vault(&stored).unwrap();
        if end % 16 == 0 || end == pack.len() {
            fixture.record();
            assert_eq!(
                (&fixture.baseline, fs::read(fixture.main_pack()).unwrap()),
                (&finished, pack.clone())
            );
        }
    }
}

#[test]
fn a_repair_whose_baseline_was_never_stored_still_counts() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        let cut = fixture.line_of("bravo");
        fixture.write(fixture.lines[..cut].concat() + &fixture.prompt_after(cut - 1, "late"));
        fixture.record();
        let (stored, spare) = (fixture.baseline.clone(), fixture.root.path().join("spare"));
        copy_tree(&fixture.conversation.vault, &spare);
        fixture.restore();
        let messages = fixture.messages_on_disk();
        fixture.baseline = stored;
        fixture.assert_intact();

        // Killed earlier still: the file was replaced, and the vault not yet told.
        fixture.conversation.vault = spare;
        assert_eq!(fixture.assert_intact().digest.latest, messages);
    }
}

#[test]
fn the_vault_alone_gives_the_baseline_back() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let fixture = Fixture::recorded(sample);
        assert_eq!(fixture.conversation.rebuild_baseline().unwrap(), fixture.baseline);
    }
}

#[test]
fn the_vault_alone_knows_of_an_unwritten_turn_until_its_loss_is_accepted() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let mut fixture = Fixture::recorded(sample);
        fixture.baseline.note_unwritten(1);
        fixture.record();
        let loss = fixture.loss();
        fixture.baseline = fixture.conversation.rebuild_baseline().unwrap();
        assert_eq!(fixture.loss(), loss);
        fixture.conversation.change_folder(&mut fixture.baseline, Path::new("/srv/new")).unwrap();
        fixture.baseline = HistoryBaseline::default();
        assert_eq!(fixture.loss(), loss);
        assert_eq!(fixture.text().contains("/srv/new"), sample.runtime == "pi");

        fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
        fixture.baseline = fixture.conversation.rebuild_baseline().unwrap();
        fixture.assert_intact();
    }
}

#[test]
fn an_old_fingerprint_holds_after_growth_and_a_forged_one_does_not() {
    let mut fixture = Fixture::recorded(PI);
    let mut receipt = fixture.baseline.fingerprints();
    fixture.append(&fixture.prompt_after(fixture.lines.len() - 1, "next"));
    fixture.record();
    assert!(fixture.conversation.vault_holds(&receipt).unwrap());
    receipt[0].length = fixture.text().len() as u64;
    assert!(!fixture.conversation.vault_holds(&receipt).unwrap());
}

#[test]
fn lines_larger_than_a_frame_come_back() {
    let [mut fixture, ..] = Fixture::plain();
    for name in ["one", "two"] {
        let line = fixture.prompt_after(fixture.lines.len() - 1, name);
        let long = format!("\"content\":\"{}\"", "é".repeat(700_000));
        fixture.lines.push(line.replace(&format!("\"content\":\"{name}\""), &long));
    }
    fixture.write(fixture.lines.concat());
    fixture.record();
    assert!(serde_json::to_string(&fixture.baseline).unwrap().len() < 1000);
    assert!(
        fixture.check().digest.latest.pop().unwrap().text.unredacted().ends_with("more bytes]")
    );
    fixture.delete();
    fixture.restore();
    assert!(fixture.text() == fixture.lines.concat());
}

#[test]
fn a_vault_moved_to_another_machine_gives_the_conversation_there() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let mut fixture = Fixture::recorded(sample);
        let messages = fixture.messages_on_disk();
        fixture.conversation.config_dir = fixture.root.path().join("elsewhere");
        fixture.baseline = fixture.conversation.rebuild_baseline().unwrap();
        fixture.restore();
        fixture.conversation.change_folder(&mut fixture.baseline, Path::new("/srv/new")).unwrap();
        fixture.file = fixture.assert_intact().file.unwrap();
        assert_eq!(fixture.messages_on_disk(), messages);
        assert_eq!(fixture.text().contains("\"cwd\":\"/srv/new\""), sample.runtime == "pi");
    }
}

#[test]
fn a_copy_for_a_drill_is_whole_even_if_the_files_are_gone() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let fixture = Fixture::recorded(sample);
        let (messages, config_dir) =
            (fixture.messages_on_disk(), fixture.root.path().join("drill"));
        fixture.delete();
        let file = fixture
            .conversation
            .copy_to(&fixture.baseline, &config_dir, Path::new("/srv/new"))
            .unwrap();
        let copy = Conversation {
            config_dir,
            vault: fixture.root.path().join("none"),
            ..fixture.conversation
        };
        let report = copy.check(&HistoryBaseline::default()).unwrap();
        assert!(report.check.is_passed() && !fixture.file.exists());
        assert_eq!((report.file, report.digest.latest), (Some(file), messages));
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
        let fixture = Fixture::recorded(CLAUDE);
        forge(&fixture.main_pack(), |frame| {
            let at = memchr::memmem::find(frame, old.as_bytes()).unwrap();
            frame[at..at + old.len()].copy_from_slice(new.as_bytes());
        });
        assert_eq!(fixture.conversation.rebuild_baseline().unwrap_err().code(), "vault_damaged");
    }
}

#[test]
fn a_vault_of_a_newer_version_is_refused() {
    let fixture = Fixture::recorded(PI);
    forge(&fixture.main_pack(), |frame| frame[4] += 1);
    assert_eq!(fixture.conversation.check(&fixture.baseline).unwrap_err().code(), "vault_newer");
}
