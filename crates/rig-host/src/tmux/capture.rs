//! Reads what a pane shows.

use tmux_interface::CapturePane;

use super::client::print;
use super::error::TmuxError;
use super::pane::PaneRef;
use super::server::Tmux;
use crate::screen::{Cursor, Screen};

impl Tmux {
    pub fn screen(&self, pane: impl Into<PaneRef>) -> Result<Screen, TmuxError> {
        const HEAD: &str = "#{pane_dead} #{cursor_flag} #{cursor_x} #{cursor_y} #{pane_title}";
        let pane = pane.into();
        let capture = CapturePane::new().stdout().escape_sequences();
        let capture = capture.target_pane(pane.id.to_string()).build();
        let reply = self.on_pane(&pane, vec![print(Some(pane.id.to_string()), HEAD), capture])?;
        let read = || {
            let (head, text) = reply.split_once('\n')?;
            let fields: Vec<_> = head.splitn(5, ' ').collect();
            let [dead, has_cursor, column, row, title] = fields[..] else { return None };
            let (column, row) = (column.parse().ok()?, row.parse().ok()?);
            let cursor = Cursor { column, row, is_shown: has_cursor == "1" };
            let screen = Screen::parse(text, Some(cursor));
            Some(Screen { title: title.to_owned(), is_dead: dead == "1", ..screen })
        };
        read().ok_or_else(|| TmuxError::Failed("its description of a pane is unreadable".into()))
    }

    /// The last `lines` lines, scrollback included, as plain text with wrapped lines joined.
    pub fn capture(
        &self,
        pane: impl Into<PaneRef>,
        lines: usize,
    ) -> Result<rig_model::AgentText, TmuxError> {
        let pane = pane.into();
        let capture = CapturePane::new().stdout().join().start_line("-");
        let capture = capture.target_pane(pane.id.to_string()).build();
        Ok(Screen::parse(&self.on_pane(&pane, vec![capture])?, None).last_lines(lines))
    }
}
