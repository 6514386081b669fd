//! Former names, kept until their callers have moved.

#[deprecated(note = "ProcessEntry")]
pub type Entry = super::ProcessEntry;
#[deprecated(note = "ProcessTable")]
pub type Table = super::ProcessTable;

#[deprecated(note = "locks_file_of_same_name")]
pub fn locks_namesake(process: &rig_model::ProcessId, lock: &std::path::Path) -> bool {
    super::locks_file_of_same_name(process, lock)
}

impl super::Waiter {
    #[deprecated(note = "wake_handle")]
    pub fn bell(&mut self) -> std::io::Result<std::os::unix::net::UnixStream> {
        self.wake_handle()
    }
}
