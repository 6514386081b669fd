//! Which view of the selected seat is shown, and how far it is scrolled.

/// What is in sight. Drawing fits it to the window.
#[derive(Default)]
pub(crate) struct Viewport {
    pub view: View,
    /// Whether the view fills the window.
    pub is_zoomed: bool,
    /// Whether the pane has a place of its own beside the other views.
    pub is_wide: bool,
    pub first_row: usize,
    /// How many lines the view is scrolled from where it starts.
    pub scroll: usize,
    pub page: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum View {
    #[default]
    Pane,
    Receipt,
    Work,
    Team,
}

impl Viewport {
    pub(crate) fn views(&self) -> &'static [View] {
        &[View::Pane, View::Receipt, View::Work, View::Team][usize::from(self.is_wide)..]
    }

    pub(crate) fn shown(&self) -> View {
        if self.views().contains(&self.view) { self.view } else { View::Receipt }
    }

    pub(crate) fn next_view(&mut self) {
        self.advance_view(1);
    }

    pub(crate) fn previous_view(&mut self) {
        self.advance_view(self.views().len() - 1);
    }

    fn advance_view(&mut self, steps: usize) {
        let views = self.views();
        let now = views.iter().position(|view| *view == self.shown()).unwrap_or(0);
        self.view = views[(now + steps) % views.len()];
        self.scroll = 0;
    }

    pub(crate) fn scroll_page(&mut self, is_down: bool) {
        // A pane starts at its last line, and the other views at their first.
        let is_towards_start = is_down == (self.shown() == View::Pane);
        self.scroll = if is_towards_start {
            self.scroll.saturating_sub(self.page)
        } else {
            self.scroll + self.page
        };
    }
}
