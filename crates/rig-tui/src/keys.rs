//! What each key does in each mode.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use rig_core::Way;
use rig_model::Address;

use crate::app::{App, Leaving, Menu, Mode, Request, View};
use crate::draft::Draft;
use crate::source::Job;

impl App {
    pub(crate) fn take(&mut self, input: Event) -> Option<Request> {
        match (input, &self.mode) {
            (Event::Key(key), _) if key.is_press() => return self.press(key),
            (Event::Paste(text), Mode::Send(to)) => {
                self.drafts.entry(to.clone()).or_default().paste(&text);
            }
            (Event::Paste(text), Mode::Filter) => self.refilter(|filter| filter.paste(&text)),
            _ => {}
        }
        None
    }

    fn press(&mut self, key: KeyEvent) -> Option<Request> {
        self.notice = None;
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            self.leaving = Leaving::Now;
            return None;
        }
        // Each mode puts itself back unless the key ends it.
        match std::mem::take(&mut self.mode) {
            Mode::Browse => return self.browse(key),
            Mode::Send(to) => return self.write(to, key),
            Mode::Choose(menu) => return self.choose(menu, key.code),
            Mode::Help => {}
            Mode::Filter => match key.code {
                KeyCode::Enter => {}
                KeyCode::Esc => self.refilter(|filter| *filter = Draft::default()),
                _ => {
                    self.mode = Mode::Filter;
                    self.refilter(|filter| filter.edit(key));
                }
            },
        }
        None
    }

    fn refilter(&mut self, change: impl FnOnce(&mut Draft)) {
        change(&mut self.filter);
        self.select(self.place().unwrap_or(0));
    }

    fn browse(&mut self, key: KeyEvent) -> Option<Request> {
        use KeyCode::{
            BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up,
        };
        if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return None;
        }
        let was_leaving = std::mem::take(&mut self.leaving) != Leaving::No;
        let place = self.place().unwrap_or(0);
        match key.code {
            Char('q') => self.leaving = if was_leaving { Leaving::Now } else { Leaving::AfterJobs },
            Down | Char('j') => self.select(place + 1),
            Up | Char('k') => self.select(place.saturating_sub(1)),
            Home | Char('g') => self.select(0),
            End | Char('G') => self.select(usize::MAX),
            Tab | Right | Char('l') => self.turn(1),
            BackTab | Left | Char('h') => self.turn(self.viewport.views().len() - 1),
            PageDown | Char('J') => self.scroll(true),
            PageUp | Char('K') => self.scroll(false),
            Char('z') => self.viewport.is_zoomed ^= true,
            Char('/') => (self.mode, self.viewport.is_zoomed) = (Mode::Filter, false),
            Char('?') => self.mode = Mode::Help,
            Esc if self.viewport.is_zoomed => self.viewport.is_zoomed = false,
            Esc => self.refilter(|filter| *filter = Draft::default()),
            Enter | Char('a') => return self.selected.clone().map(Request::Attach),
            Char('s') => self.mode = Mode::Send(self.selected.clone()?),
            Char('r') => return self.start(self.selected.clone()?, Job::Reconcile),
            Char('c') => return self.start(self.selected.clone()?, Job::ListChoices),
            _ => {}
        }
        None
    }

    fn turn(&mut self, steps: usize) {
        let viewport = &mut self.viewport;
        let views = viewport.views();
        let now = views.iter().position(|view| *view == viewport.shown()).unwrap_or(0);
        (viewport.view, viewport.scroll) = (views[(now + steps) % views.len()], 0);
    }

    fn scroll(&mut self, is_down: bool) {
        let viewport = &mut self.viewport;
        // A pane starts at its last line.
        viewport.scroll = if is_down == (viewport.shown() == View::Pane) {
            viewport.scroll.saturating_sub(viewport.page)
        } else {
            viewport.scroll + viewport.page
        };
    }

    fn write(&mut self, to: Address, key: KeyEvent) -> Option<Request> {
        let draft = self.drafts.entry(to.clone()).or_default();
        match (key.code, key.modifiers) {
            (KeyCode::Esc, _) => return None,
            (KeyCode::Enter, KeyModifiers::NONE) => {
                let text = Some(draft.text()).filter(|text| !text.trim().is_empty())?;
                let request = self.start(to.clone(), Job::Send(text))?;
                self.drafts.remove(&to);
                return Some(request);
            }
            (KeyCode::Enter, _) | (KeyCode::Char('j'), KeyModifiers::CONTROL) => draft.paste("\n"),
            _ => draft.edit(key),
        }
        self.mode = Mode::Send(to);
        None
    }

    fn choose(&mut self, mut menu: Box<Menu>, key: KeyCode) -> Option<Request> {
        let ways = &menu.choices.ways;
        let way = ways.get(menu.index)?.clone();
        let is_harmless = matches!(way, Way::Launch | Way::Resume(_));
        match (key, menu.is_confirming) {
            (KeyCode::Char('y'), true) => return self.start(menu.address, Job::Take(way)),
            (_, true) => menu.is_confirming = false,
            (KeyCode::Enter, _) if is_harmless => return self.start(menu.address, Job::Take(way)),
            (KeyCode::Enter, _) => menu.is_confirming = true,
            (KeyCode::Esc | KeyCode::Char('q'), _) => return None,
            (KeyCode::Down | KeyCode::Char('j'), _) => {
                menu.index = (menu.index + 1).min(ways.len() - 1)
            }
            (KeyCode::Up | KeyCode::Char('k'), _) => menu.index = menu.index.saturating_sub(1),
            _ => {}
        }
        self.mode = Mode::Choose(menu);
        None
    }
}
