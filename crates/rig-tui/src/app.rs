//! What the dashboard knows and where the person is in it. Does no I/O.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rig_core::{Choices, SeatStatus};
use rig_host::Screen;
use rig_model::{Address, Tone};

use crate::board::{Board, Row};
use crate::draft::Draft;
use crate::source::{Answer, Job, News, Papers, Problem};

/// Good news goes by itself. Other news stays until a key is pressed.
const GOOD_NEWS_LASTS: Duration = Duration::from_secs(8);

#[derive(Default)]
pub(crate) struct App {
    /// `None` until the first reading.
    pub board: Option<Board>,
    /// Why the board is out of date, if it is.
    pub trouble: Option<Problem>,
    pub selected: Option<Address>,
    pub screen: Option<Result<Screen, Problem>>,
    pub papers: Option<Result<Box<Papers>, Problem>>,
    pub filter: Draft,
    /// Unsent messages.
    pub drafts: BTreeMap<Address, Draft>,
    pub mode: Mode,
    pub notice: Option<Notice>,
    /// At most one for each seat.
    pub jobs: BTreeMap<Address, Job>,
    pub viewport: Viewport,
    pub leaving: Leaving,
}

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
}

/// Each mode that acts names its seat, so that no change to the list can redirect it.
#[derive(Default)]
pub(crate) enum Mode {
    #[default]
    Browse,
    Filter,
    Help,
    Send(Address),
    Choose(Box<Menu>),
}

pub(crate) struct Menu {
    pub address: Address,
    pub choices: Choices,
    pub index: usize,
    pub is_confirming: bool,
}

pub(crate) struct Notice {
    pub tone: Tone,
    pub text: String,
    pub hint: String,
    since: Instant,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Leaving {
    #[default]
    No,
    AfterJobs,
    Now,
}

pub(crate) enum Request {
    Attach(Address),
    Job(Address, Job),
}

impl App {
    pub(crate) fn is_done(&self) -> bool {
        self.leaving == Leaving::Now || (self.leaving == Leaving::AfterJobs && self.jobs.is_empty())
    }

    pub(crate) fn seat(&self) -> Option<&SeatStatus> {
        self.board.as_ref()?.seat(self.selected.as_ref()?)
    }

    pub(crate) fn hear(&mut self, news: News) {
        self.notice.take_if(|it| it.tone == Tone::Good && it.since.elapsed() > GOOD_NEWS_LASTS);
        match news {
            News::Board(Ok(board)) => {
                let place = self.place();
                (self.board, self.trouble) = (Some(board), None);
                self.select(self.place().or(place).unwrap_or(0));
            }
            News::Board(Err(problem)) => self.trouble = Some(problem),
            News::Screen(of, screen) if self.selected.as_ref() == Some(&of) => {
                self.screen = Some(screen);
            }
            News::Papers(of, papers) if self.selected.as_ref() == Some(&of) => {
                self.papers = Some(papers);
            }
            News::Screen(..) | News::Papers(..) => {}
            News::Finished(address, job, answer) => self.finish(address, job, answer),
        }
    }

    fn finish(&mut self, address: Address, job: Job, answer: Result<Answer, Problem>) {
        self.jobs.remove(&address);
        match answer {
            Ok(Answer::Said(tone, text)) => self.tell(tone, text, String::new()),
            // A menu that opened over something else would take keys that were not meant for it.
            Ok(Answer::Choices(choices)) => {
                if matches!(self.mode, Mode::Browse) && self.selected.as_ref() == Some(&address) {
                    let menu = Menu { address, choices, index: 0, is_confirming: false };
                    self.mode = Mode::Choose(Box::new(menu));
                }
            }
            Err(problem) => {
                if let Job::Send(text) = job {
                    self.drafts.entry(address).or_default().before.insert_str(0, &text);
                }
                if self.leaving == Leaving::AfterJobs {
                    self.leaving = Leaving::No;
                }
                self.complain(problem);
            }
        }
    }

    pub(crate) fn complain(&mut self, problem: Problem) {
        self.tell(Tone::Bad, problem.message, problem.hint);
    }

    fn tell(&mut self, tone: Tone, text: String, hint: String) {
        self.notice = Some(Notice { tone, text, hint, since: Instant::now() });
    }

    pub(crate) fn start(&mut self, address: Address, job: Job) -> Option<Request> {
        if self.jobs.contains_key(&address) {
            let text = format!("Something is still under way for {}.", address.seat);
            self.tell(Tone::Warning, text, "Try again when it has finished.".to_owned());
            return None;
        }
        self.jobs.insert(address.clone(), job.clone());
        Some(Request::Job(address, job))
    }

    fn listed(&self) -> Vec<&SeatStatus> {
        let rows = self.board.iter().flat_map(|board| board.rows(&self.filter.text()));
        rows.filter_map(|row| Row::seat(&row)).collect()
    }

    /// Where the selected seat is among those listed.
    pub(crate) fn place(&self) -> Option<usize> {
        self.listed().iter().position(|seat| Some(seat.address()) == self.selected.as_ref())
    }

    /// Selects the listed seat at `place`, or else the last.
    pub(crate) fn select(&mut self, place: usize) {
        let listed = self.listed();
        let chosen = listed.get(place).or(listed.last()).map(|seat| seat.address().clone());
        if chosen != self.selected {
            (self.selected, self.screen, self.papers) = (chosen, None, None);
            self.viewport.scroll = 0;
        }
    }
}
