//! Making a rig run. `orchestrator` runs an attempt's steps, each of which has a file: `target`
//! finds the team, `plan` and `examine` decide, `prepare` mends and lays out, `watch` launches and
//! probes, `conclude` judges, and `publish` records.

pub(crate) mod attempt;
pub(crate) mod boundaries;
pub(crate) mod briefing;
pub(crate) mod case;
pub(crate) mod choices;
pub(crate) mod conclude;
pub(crate) mod draft;
pub(crate) mod examine;
pub(crate) mod news;
pub(crate) mod orchestrator;
pub(crate) mod papers;
pub(crate) mod plan;
pub(crate) mod prepare;
pub(crate) mod preview;
pub(crate) mod publish;
pub(crate) mod recheck;
pub(crate) mod remedies;
pub(crate) mod report;
pub(crate) mod request;
pub(crate) mod requests;
pub(crate) mod restart;
pub(crate) mod shell;
pub(crate) mod surroundings;
pub(crate) mod target;
pub(crate) mod watch;
