//! The database, opened only when there is something to write.

use rig_home::Home;
use rig_store::{Store, StoreError};

/// Never kept beyond one round: a recovery may replace the file, or a newer `rig` migrate it.
pub(super) struct LazyStore<'a> {
    home: &'a Home,
    store: Option<Store>,
}

impl<'a> LazyStore<'a> {
    pub(super) fn new(home: &'a Home) -> Self {
        Self { home, store: None }
    }

    pub(super) fn get(&mut self) -> Result<&Store, StoreError> {
        let store = match self.store.take() {
            Some(store) => store,
            None => Store::open_existing(self.home)?,
        };
        Ok(self.store.insert(store))
    }
}
