//! A pane's visible contents.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Screen {
    pub lines: Vec<Line>,
    /// Column and row from 0, unless the cursor is hidden.
    pub cursor: Option<(usize, usize)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    /// The text with each dim character blanked. Runtimes draw hints dim, and drafts not.
    pub undimmed: String,
}
