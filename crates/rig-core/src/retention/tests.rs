//! Growth stays within the stated bounds, and what must stay does.

use rig_home::Home;
use rig_model::{Address, ConversationId, Seat, SnapshotKind, Team};
use rig_store::{ConfigLocation, RigOptions};

use super::prune;
use crate::session::Session;
use crate::snapshots::{save_snapshot, snapshot, snapshot_if_changed, snapshots};
use crate::state::usage::{collect_garbage, usage};

struct Shop {
    session: Session,
    address: Address,
    _folder: tempfile::TempDir,
}

impl Shop {
    fn new(bounds: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path().join("state"), folder.path().to_owned());
        std::fs::write(home.config_file(), format!("[retention]\n{bounds}")).unwrap();
        let address = Address::new(&"shop".parse().unwrap(), &"dev.a".parse().unwrap());
        let shop = Self {
            session: Session::for_operator(&home, rig_store::Store::open(&home).unwrap()),
            address,
            _folder: folder,
        };
        shop.set_role("first");
        shop
    }

    fn set_role(&self, role: &str) {
        let seat = Seat::new(self.address.seat.clone(), "pi", "/shop".into());
        let seats = vec![Seat { label: Some(role.repeat(500)), ..seat }];
        let team = Team {
            name: self.address.rig.clone(),
            spec_path: "/shop/rig.yaml".into(),
            seats,
            edges: Vec::new(),
        };
        self.session.store.save_team(&team, &RigOptions::default()).unwrap();
    }

    fn occupy(&self, token: &str) -> ConversationId {
        let (token, home) = (token.parse().unwrap(), &self.session.home);
        let location =
            ConfigLocation { config_dir: home.root().join("nowhere"), variables: [].into() };
        self.session.store.add_conversation(&self.address, &token, "pi", &location).unwrap();
        self.session.store.set_occupant(&self.address, &token).unwrap();
        std::fs::create_dir_all(home.vault_aside(&token)).unwrap();
        token
    }

    fn snapshot(&self, kind: SnapshotKind) -> i64 {
        save_snapshot(&self.session, &self.address.rig, kind).unwrap().0
    }

    fn snapshots(&self) -> Vec<i64> {
        snapshots(&self.session, &self.address.rig)
            .unwrap()
            .iter()
            .map(|it| it.snapshot_id.0)
            .collect()
    }
}

#[test]
fn a_thousand_snapshots_take_no_more_room_than_two_hundred() {
    let shop = Shop::new("events = 100");
    let (session, rig) = (&shop.session, &shop.address.rig);
    let manual = snapshot(session, rig).unwrap().snapshot_id.0;
    let grow = |tens: std::ops::Range<u32>| {
        for number in tens {
            // One transaction spares the disk its syncs.
            let take = || {
                for _ in 0..9 {
                    shop.snapshot(SnapshotKind::Periodic);
                }
                shop.set_role(&format!("role {number:4}"));
                Ok::<_, rig_store::StoreError>(())
            };
            session.store.transaction(take).unwrap();
            assert!(snapshot_if_changed(session, rig).unwrap().unwrap().warnings.is_empty());
        }
        (0..7).for_each(|_| drop(snapshot(session, rig).unwrap()));
        // SQLite's log fills to a fixed size of its own, whatever is kept.
        let database = rusqlite::Connection::open(session.home.database()).unwrap();
        database.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        usage(session).unwrap().total_bytes
    };
    let (early, late) = (grow(0..20), grow(20..100));

    assert!(late < early + early / 10, "{early} bytes grew to {late}");
    let kept = shop.snapshots();
    assert_eq!((kept.len(), kept.last()), (50 + 15, Some(&manual)));
    assert_eq!(rig_store::upkeep::backups(&session.home).unwrap().len(), 5);
    for snapshot in session.store.snapshots(rig).unwrap() {
        session.store.definition(&snapshot.content.unwrap().seats[0].definition).unwrap();
    }
}

#[test]
fn the_newest_good_snapshot_outlives_corrupt_ones() {
    let shop = Shop::new("snapshots = 1");
    let [_, good, _, corrupt] = [SnapshotKind::Down; 4].map(|kind| shop.snapshot(kind));
    let database = rusqlite::Connection::open(shop.session.home.database()).unwrap();
    database.execute("UPDATE snapshots SET content = '{}' WHERE id > ?", [good]).unwrap();
    prune(&shop.session).unwrap();
    assert_eq!(shop.snapshots(), [corrupt, good]);
}

#[test]
fn a_conversation_stays_while_a_seat_or_a_snapshot_names_it() {
    let shop = Shop::new("former_conversations = 0\nset_aside = 2");
    let (session, home) = (&shop.session, &shop.session.home);
    let named = shop.occupy("named");
    shop.snapshot(SnapshotKind::Manual);
    let [former, open, occupant] = ["former", "open", "occupant"].map(|token| shop.occupy(token));
    let _claim =
        rig_home::Lock::acquire(&home.conversation_lock(&open), Default::default()).unwrap();
    (0..5).for_each(|name| {
        std::fs::write(home.vault_aside(&occupant).join(name.to_string()), "x").unwrap()
    });

    let removed = collect_garbage(session).unwrap().removed;
    assert_eq!((removed.former_conversations, removed.set_aside), (1, 3));
    let is_kept =
        |token| home.vault(token).exists() && session.store.conversation(token).unwrap().is_some();
    assert_eq!([&named, &former, &open, &occupant].map(is_kept), [true, false, true, true]);
}
