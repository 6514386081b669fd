//! Why a snapshot was taken.

crate::words! {
    pub enum SnapshotKind {
        Manual = "manual",
        Down = "down",
        PreRestore = "pre_restore",
        Periodic = "periodic",
        Import = "import",
    }
}
