//! A seat's pane, and a reference to it that cannot come to mean another pane.

use std::fmt;
use std::str::FromStr;

use rig_model::{Exit, LaunchId};

/// `@seat` holds the address, a space and the launch id: one option, since setting any makes tmux
/// visit every window. The title comes last, since the program in the pane chooses it.
pub(super) const FORMAT: &str = "#{pane_id}\t#{@seat}\t#{pane_pid}\t#{pane_dead}\t\
    #{pane_dead_status}\t#{pane_dead_signal}\t#{pane_title}";

/// tmux's `%N`. Each server counts from `%0` again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PaneId(pub u32);

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl FromStr for PaneId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix('%').unwrap_or_default().parse().map(Self)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pane {
    pub id: PaneId,
    /// The seat's address.
    pub seat: String,
    pub launch: String,
    /// The pid of the program that the pane was opened with.
    pub pid: u32,
    pub is_dead: bool,
    /// How that program ended. tmux may report this one query later than `is_dead`.
    pub exit: Option<Exit>,
    pub title: String,
}

impl Pane {
    /// `None` for a pane that a person opened by hand.
    pub(super) fn parse(row: &str) -> Option<Self> {
        let fields: Vec<_> = row.splitn(7, '\t').collect();
        let [id, label, pid, dead, status, signal, title] = fields[..] else { return None };
        let (seat, launch) = label.split_once(' ')?;
        launch.parse::<LaunchId>().ok()?;
        Some(Self {
            id: id.parse().ok()?,
            seat: seat.to_owned(),
            launch: launch.to_owned(),
            pid: pid.parse().ok()?,
            is_dead: dead == "1",
            exit: status.parse().map(Exit::Code).or(signal.parse().map(Exit::Signal)).ok(),
            title: title.to_owned(),
        })
    }
}

/// A pane for as long as it belongs to one launch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PaneRef {
    pub id: PaneId,
    pub launch: String,
}

impl PaneRef {
    pub fn new(id: PaneId, launch: &LaunchId) -> Self {
        Self { id, launch: launch.to_string() }
    }

    /// The pane in which this process was started by tmux.
    pub fn own(launch: &LaunchId) -> Option<Self> {
        Some(Self::new(std::env::var("TMUX_PANE").ok()?.parse().ok()?, launch))
    }

    /// A tmux format that is true only in this launch's pane.
    pub(super) fn is_this_launch(&self) -> String {
        match self.launch.parse::<LaunchId>() {
            Ok(launch) => format!("#{{m:{} * {launch},#{{pane_id}} #{{@seat}}}}", self.id),
            Err(_) => "0".to_owned(),
        }
    }
}

impl From<&Pane> for PaneRef {
    fn from(pane: &Pane) -> Self {
        Self { id: pane.id, launch: pane.launch.clone() }
    }
}

impl From<&PaneRef> for PaneRef {
    fn from(pane: &PaneRef) -> Self {
        pane.clone()
    }
}
