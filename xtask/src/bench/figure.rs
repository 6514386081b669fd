//! One line of the table: what was measured, and whether it meets its target.

use std::fmt;
use std::time::Duration;

pub(crate) const HEADING: &str =
    "| Row | Work | `rig` | Floor | Result | Target | Holds |\n|---|---|--:|--:|--:|--:|---|";

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Times,
    Milliseconds,
    Megabytes,
    PercentOfCore,
}

impl Unit {
    fn suffix(self) -> &'static str {
        match self {
            Self::Times => "x",
            Self::Milliseconds => " ms",
            Self::Megabytes => " MB",
            Self::PercentOfCore => "%",
        }
    }

    /// With about three significant digits.
    fn show(self, value: f64) -> String {
        let decimals = [100.0, 10.0].into_iter().filter(|bound| value.abs() < *bound).count();
        format!("{value:.decimals$}{}", self.suffix())
    }
}

/// The medians of `rig` and of its floor.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub work: Duration,
    pub floor: Duration,
}

impl Pair {
    fn ratio(self) -> f64 {
        self.work.div_duration_f64(self.floor)
    }

    fn shown(self) -> [String; 2] {
        [self.work, self.floor].map(|time| Unit::Milliseconds.show(milliseconds(time)))
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub(crate) struct Figure {
    work: String,
    sides: [String; 2],
    result: f64,
    unit: Unit,
    limit: Option<f64>,
}

impl Figure {
    pub(crate) fn plain(work: impl Into<String>, result: f64, unit: Unit) -> Self {
        Self { work: work.into(), sides: Default::default(), result, unit, limit: None }
    }

    pub(crate) fn ratio(work: impl Into<String>, pair: Pair) -> Self {
        Self { sides: pair.shown(), ..Self::plain(work, pair.ratio(), Unit::Times) }
    }

    pub(crate) fn difference(work: impl Into<String>, pair: Pair) -> Self {
        let added = milliseconds(pair.work) - milliseconds(pair.floor);
        Self { sides: pair.shown(), ..Self::plain(work, added, Unit::Milliseconds) }
    }

    /// How much faster `rig`'s time grows than its floor's.
    pub(crate) fn growth(work: &str, small: Pair, large: Pair) -> Self {
        let (from, to) = (small.shown(), large.shown());
        let sides = [0, 1].map(|side| format!("{} to {}", from[side], to[side]));
        Self { sides, ..Self::plain(work, large.ratio() / small.ratio(), Unit::Times) }
    }

    pub(crate) fn at_most(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    pub(crate) fn is_missed(&self) -> bool {
        self.limit.is_some_and(|limit| self.result.is_nan() || self.result > limit)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, sides: [ours, floor], result, unit, limit } = self;
        let (target, holds) = match limit {
            Some(limit) => (
                format!("{limit}{}", unit.suffix()),
                if self.is_missed() { "**no**" } else { "yes" },
            ),
            None => (String::new(), ""),
        };
        write!(f, "| {work} | {ours} | {floor} | {} | {target} | {holds} |", unit.show(*result))
    }
}
