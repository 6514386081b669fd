//! What a recovery brings back, by what was lost.

use std::fs;
use std::os::unix::fs::FileExt;

use rig_home::{Home, Sealed};
use rig_model::Address;
use rig_model::mail::MessageStatus;
use rig_model::queue::Priority;

use super::{DataKind, DatabaseHealth, Roster, StagedDatabase, health};
use crate::mail::MessageRecord;
use crate::queue::ItemFilter;
use crate::testing::{add_pending_item, post, shop};
use crate::{EventKind, NewEvent, Store, StoreError};

const PAGE: u64 = 4096;

/// All the mail, queue and secrets, and the id that the next item gets.
fn kept(store: &Store, seat: &Address) -> String {
    let all = ItemFilter { with_closed: true, with_bodies: true, ..ItemFilter::default() };
    let (messages, items) = (store.messages(seat).unwrap(), store.items(&all).unwrap());
    let texts: Vec<_> = messages.iter().map(|it| store.message_text(it.number).unwrap()).collect();
    let histories: Vec<_> = items.iter().map(|it| store.transitions(&it.id).unwrap()).collect();
    let (secrets, next) = (store.secrets().unwrap(), store.next_item_number().unwrap());
    format!("{messages:#?} {texts:?} {items:#?} {histories:?} {secrets:?} {next}")
}

fn set(store: &Store, name: &str, value: &str) {
    store.set_secret(name, &Sealed(value.into())).unwrap();
}

/// A rig with a roster and a backup, and with changes of each kind on both sides of the backup.
fn used_shop() -> (tempfile::TempDir, Store, Address) {
    let (folder, store, seat) = shop();
    store.write_roster(&seat.rig).unwrap();
    post(&store, &seat, "early", false).unwrap();
    add_pending_item(&store, &seat, Priority::Routine);
    set(&store, "REMOVED", "removed value");
    set(&store, "REPLACED", "replaced value");
    store.back_up().unwrap();

    let early = store.message(&seat, "early").unwrap().unwrap();
    store.update_message(&MessageRecord { status: MessageStatus::Canceled, ..early }).unwrap();
    post(&store, &seat, "late", false).unwrap();
    add_pending_item(&store, &seat, Priority::Urgent);
    store.delete_secret("REMOVED").unwrap();
    set(&store, "REPLACED", "new value");
    (folder, store, seat)
}

fn close(store: Store) -> Home {
    store.home.clone()
}

fn lose(store: Store) -> Home {
    let home = close(store);
    fs::remove_file(home.database()).unwrap();
    home
}

fn recover(home: &Home, seat: &Address) -> (Store, Vec<DataKind>) {
    assert!(matches!(health(home).unwrap(), DatabaseHealth::Broken(_)));
    let mut staged = StagedDatabase::begin(home).unwrap();
    Roster::read(home, &seat.rig).iter().for_each(|roster| staged.apply(roster).unwrap());
    staged.drop_orphans().unwrap();
    let incomplete = staged.incomplete().into_iter().collect();
    staged.install().unwrap();
    assert_eq!(health(home).unwrap(), DatabaseHealth::Sound);
    (Store::open(home).unwrap(), incomplete)
}

fn zero_page(home: &Home, page: u64) {
    let file = fs::File::options().write(true).open(home.database()).unwrap();
    file.write_all_at(&[0; PAGE as usize], (page - 1) * PAGE).unwrap();
}

fn fill_journal(store: &Store, seat: &Address) {
    let event = NewEvent::of_seat(EventKind::SeatExited, seat, None, "it went well, on the whole");
    store.transaction(|| (0..600).try_for_each(|_| store.journal(event))).unwrap();
}

#[test]
fn every_change_since_the_backup_survives_the_loss_of_the_database_again_and_again() {
    let (_folder, mut store, seat) = used_shop();
    for round in ["first", "second"] {
        let before = kept(&store, &seat);
        let (recovered, incomplete) = recover(&lose(store), &seat);
        assert_eq!(kept(&recovered, &seat), before);
        assert_eq!(incomplete, [DataKind::Snapshots, DataKind::Journal]);
        store = recovered;
        post(&store, &seat, round, false).unwrap();
    }
}

#[test]
fn what_was_deleted_is_not_in_the_spare_and_its_ids_stay_used() {
    let (_folder, store, seat) = used_shop();
    store.delete_rig(&seat.rig).unwrap();
    for extension in ["db", "db-journal"] {
        let bytes = fs::read(store.home.spare().with_extension(extension)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        for gone in ["removed value", "replaced value", "hello", "Mend it"] {
            assert!(!text.contains(gone), "{gone} is in spare.{extension}");
        }
    }
    let before = kept(&store, &seat);
    let (store, _) = recover(&lose(store), &seat);
    assert_eq!((kept(&store, &seat), store.next_item_number().unwrap()), (before, 3));
}

#[test]
fn a_home_with_nothing_but_a_secret_does_not_pass_for_a_new_one() {
    let (_folder, store, seat) = shop();
    set(&store, "ONLY", "value");
    let home = lose(store);
    assert!(matches!(Store::open(&home), Err(StoreError::Corrupt { .. })));
    assert_eq!(recover(&home, &seat).0.secrets().unwrap()[0].0, "ONLY");
}

#[test]
fn a_spare_that_is_damaged_gone_or_ahead_is_made_anew_by_the_next_change() {
    let harms: [fn(&Store); 3] = [
        |store| fs::write(store.home.spare(), "not a database".repeat(999)).unwrap(),
        |store| fs::remove_file(store.home.spare()).unwrap(),
        // As when a command is killed between the two commits.
        |store| {
            store.batch("BEGIN; DELETE FROM secrets").unwrap();
            store.update_spare().and_then(|_| store.batch("ROLLBACK")).unwrap();
        },
    ];
    for harm in harms {
        let (_folder, store, seat) = used_shop();
        harm(&store);
        post(&store, &seat, "next", false).unwrap();
        assert!(store.is_spare_sound().unwrap());
        let before = kept(&store, &seat);
        assert_eq!(kept(&recover(&lose(store), &seat).0, &seat), before);
    }
}

#[test]
fn a_change_that_the_spare_cannot_take_is_refused() {
    let (_folder, store, seat) = used_shop();
    fs::remove_file(store.home.spare()).and_then(|()| fs::create_dir(store.home.spare())).unwrap();
    assert!(matches!(post(&store, &seat, "next", false), Err(StoreError::Unwritable { .. })));
    assert_eq!(store.message(&seat, "next").unwrap(), None);
}

#[test]
fn a_database_that_has_lost_its_log_is_not_copied_over_the_spare() {
    let (_folder, store, seat) = used_shop();
    let before = kept(&store, &seat);
    let home = close(store);
    fs::copy(&super::backups(&home).unwrap()[0].1, home.database()).unwrap();
    let refusal = post(&Store::open(&home).unwrap(), &seat, "next", false);
    assert!(matches!(refusal, Err(StoreError::Corrupt { .. })));
    assert_eq!(kept(&recover(&home, &seat).0, &seat), before);
}

#[test]
fn nor_is_one_that_has_lost_only_its_last_change() {
    let (_folder, store, seat) = used_shop();
    let backup = store.back_up().unwrap();
    post(&store, &seat, "last", false).unwrap();
    let home = close(store);
    fs::copy(backup, home.database()).unwrap();
    let refusal = post(&Store::open(&home).unwrap(), &seat, "next", false);
    assert!(matches!(refusal, Err(StoreError::Corrupt { .. })));
    assert!(recover(&home, &seat).0.message(&seat, "last").unwrap().is_some());
}

#[test]
fn with_the_spare_gone_too_ids_skip_those_that_may_have_been_given_out() {
    let (_folder, store, seat) = used_shop();
    fill_journal(&store, &seat);
    let home = lose(store);
    fs::remove_file(home.spare()).unwrap();
    let (store, incomplete) = recover(&home, &seat);
    assert_eq!(incomplete, DataKind::ALL);
    assert!(store.next_item_number().unwrap() > 2);
    fill_journal(&store, &seat);
    assert!(store.events(None, 0, 1).unwrap()[0].id > 600);
}

#[test]
fn only_the_rows_on_bad_pages_are_lost() {
    let (_folder, store, seat) = used_shop();
    fill_journal(&store, &seat);
    let sql = "SELECT pageno, ncell FROM dbstat WHERE name = 'events' AND pagetype = 'leaf' ORDER BY path";
    let leaves: Vec<(u32, u32)> =
        store.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let bad = [leaves[0], leaves[2], leaves[4], leaves[leaves.len() - 1]];
    let before = kept(&store, &seat);
    let home = close(store);
    fs::remove_file(home.spare()).unwrap();
    bad.iter().for_each(|(page, _)| zero_page(&home, (*page).into()));

    let (store, incomplete) = recover(&home, &seat);
    assert_eq!((kept(&store, &seat), incomplete), (before, vec![DataKind::Journal]));
    fill_journal(&store, &seat);
    assert_eq!(store.prune_events(1200).unwrap(), 0);
    let lost: u32 = bad.iter().map(|(_, rows)| rows).sum();
    assert_eq!(store.events(None, 0, 9999).unwrap().len(), 1200 - lost as usize);
}

#[test]
fn no_single_page_takes_mail_queue_or_secrets_with_it() {
    let (_folder, store, seat) = used_shop();
    let before = kept(&store, &seat);
    let home = close(store);
    let sound = [home.database(), home.spare()].map(|file| (fs::read(&file).unwrap(), file));
    for page in 1..=sound[0].0.len() as u64 / PAGE {
        sound.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
        zero_page(&home, page);
        let is_unused_page = health(&home).unwrap() == DatabaseHealth::Sound;
        let store =
            if is_unused_page { Store::open(&home).unwrap() } else { recover(&home, &seat).0 };
        assert_eq!(kept(&store, &seat), before, "page {page}");
    }
}

#[test]
fn a_row_with_damaged_bytes_gives_way_to_the_backups() {
    let (_folder, store, seat) = used_shop();
    store.batch("UPDATE rigs SET edges = '[{'; UPDATE definitions SET seat = '{}'").unwrap();
    let (home, before) = (store.home.clone(), kept(&store, &seat));
    drop(store);
    fs::remove_dir_all(home.rosters()).unwrap();
    assert_eq!(kept(&recover(&home, &seat).0, &seat), before);
}

#[test]
fn a_launch_environment_comes_back_as_it_last_was() {
    let (_folder, store, seat) = used_shop();
    for value in ["old", "new"] {
        store.set_environment(&seat.rig, &Sealed(value.into())).unwrap();
        store.write_roster(&seat.rig).unwrap();
    }
    let (store, _) = recover(&lose(store), &seat);
    assert_eq!(store.environment(&seat.rig).unwrap(), Some(Sealed("new".into())));
    store.back_up().and_then(|_| store.delete_sealed()).unwrap();
    assert_eq!(recover(&lose(store), &seat).0.any_sealed().unwrap(), None);
}
