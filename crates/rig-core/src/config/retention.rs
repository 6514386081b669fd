//! The `[retention]` section of the config file.

use std::num::NonZeroU32;

use rig_api::RetentionBounds;
use rig_home::{ConfigError, Home};
use serde::Deserialize;

/// The file spells in snake case what JSON spells in camel case.
#[derive(Deserialize)]
#[serde(remote = "RetentionBounds", default = "RetentionBounds::default", deny_unknown_fields)]
struct Bounds {
    snapshots: NonZeroU32,
    attempts: NonZeroU32,
    backups: NonZeroU32,
    events: NonZeroU32,
    set_aside: NonZeroU32,
    former_conversations: u32,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Section(#[serde(with = "Bounds")] RetentionBounds);

pub(crate) fn retention_bounds(home: &Home) -> Result<RetentionBounds, ConfigError> {
    home.config("retention").map(|Section(bounds)| bounds)
}
