//! Check 1 comes before the launch, and the runtime loads the file some time after. A file that was
//! cut or replaced in between must not pass on the strength of the earlier look.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rig_history::Finding;
use rig_model::Check;
use rig_store::Purpose;

use super::case::Case;
use super::plan::Step;
use crate::{Error, Orchestrator};

const COMPARED: u64 = 4096;

/// The last bytes of a file, which stay where they are for as long as it is only appended to.
pub(super) struct Ending {
    file: PathBuf,
    offset: u64,
    bytes: Vec<u8>,
}

impl Ending {
    pub(super) fn of(finding: &Finding) -> Option<Self> {
        let file = finding.file.clone()?;
        let length = file.metadata().ok()?.len();
        let offset = length.saturating_sub(COMPARED);
        Some(Self { bytes: read_at(&file, offset, (length - offset) as usize)?, file, offset })
    }

    fn is_in_place(&self) -> bool {
        read_at(&self.file, self.offset, self.bytes.len()).is_some_and(|now| now == self.bytes)
    }
}

fn read_at(file: &Path, offset: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    File::open(file).ok()?.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
}

impl Orchestrator {
    /// Withdraws a launch's passed check 1 if it no longer holds.
    pub(super) fn recheck_history(&self, case: &mut Case) {
        let Some((launch, notes)) = &mut case.launch else { return };
        if !matches!(launch.purpose, Purpose::Resume { .. }) || !notes.history.is_passed() {
            return;
        }
        let Some(history) = &case.history else {
            return notes.history = Check::unknown("its conversation could not be read again");
        };
        let again = || {
            Ok::<_, Error>(
                history
                    .conversation
                    .check(&self.store.baseline(&history.conversation.token)?)?
                    .check,
            )
        };
        let now = match &history.ending {
            // An earlier attempt launched it, so this attempt's own look is already the second.
            _ if case.step == Step::Finish && !history.finding.check.is_passed() => {
                history.finding.check.clone()
            }
            Some(ending) if ending.is_in_place() => return,
            _ => again().unwrap_or_else(|error| Check::unknown(error.to_string())),
        };
        if !now.is_passed() {
            notes.history =
                Check { detail: format!("it changed after the launch: {}", now.detail), ..now };
        }
    }
}
