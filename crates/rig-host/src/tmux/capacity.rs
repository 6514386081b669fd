//! How many panes fit. The server holds a descriptor for each, and with none left it answers nobody.

use super::error::TmuxError;
use super::server::Tmux;
use crate::process::{RAISED_LIMIT_VARIABLE, raise_open_files_limit};

/// For the server's own files, and for the clients that it serves at one time.
const RESERVE: u64 = 32;

impl Tmux {
    /// Fails if the server, or the one that would be started, has no room for this many more live
    /// panes. A server that does not answer or does not tell its limit is not refused here.
    pub fn ensure_room_for(&self, more: usize) -> Result<(), TmuxError> {
        let format = format!("#{{pane_id}} #{{pane_dead}} #{{{RAISED_LIMIT_VARIABLE}}}");
        let Ok(listed) = self.list_panes(&format) else { return Ok(()) };
        // A window that is linked into a team view is listed twice.
        let rows: std::collections::HashSet<_> = listed.lines().collect();
        let limit = match rows.iter().next() {
            Some(row) => row.rsplit(' ').next().and_then(|limit| limit.parse().ok()),
            None => Some(raise_open_files_limit().raised),
        };
        let live = rows.iter().filter(|row| row.split(' ').nth(1) == Some("0")).count();
        let seats = live + more;
        let needed = seats as u64 + RESERVE;
        match limit {
            Some(limit) if limit < needed => Err(TmuxError::TooManySeats { seats, needed, limit }),
            _ => Ok(()),
        }
    }
}
