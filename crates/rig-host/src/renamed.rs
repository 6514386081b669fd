//! Former names, kept until their callers have moved.

impl crate::Tmux {
    #[deprecated(note = "panes")]
    pub fn survey(&self) -> Result<Vec<crate::Pane>, crate::TmuxError> {
        self.panes()
    }
}
