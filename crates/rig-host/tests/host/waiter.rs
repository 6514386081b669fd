use std::fs;
use std::time::Duration;

use rig_host::Waiter;

fn has_changes(waiter: &mut Waiter) -> bool {
    !waiter.wait(Some(Duration::ZERO)).unwrap().timed_out()
}

#[test]
fn a_folder_is_followed_as_it_is_made_and_made_again() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a/b/c");
    let mut waiter = Waiter::new();
    waiter.watch(std::slice::from_ref(&folder));
    for _ in 0..2 {
        assert!(!has_changes(&mut waiter));
        fs::create_dir_all(&folder).unwrap();
        assert!(has_changes(&mut waiter));
        fs::write(root.path().join("elsewhere"), "x").unwrap();
        assert!(!has_changes(&mut waiter));
        fs::write(folder.join("file"), "x").unwrap();
        assert!(has_changes(&mut waiter));
        fs::remove_dir_all(root.path().join("a")).unwrap();
        assert!(has_changes(&mut waiter));
    }
    waiter.watch(&[]);
    fs::create_dir_all(&folder).unwrap();
    assert!(!has_changes(&mut waiter));
}
