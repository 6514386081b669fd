//! How much a spec may ask for. Each is far above real use.

pub(crate) const MIB: usize = 1 << 20;

/// One YAML or text file.
pub(crate) const FILE_BYTES: usize = 2 * MIB;
pub(crate) const NESTING: usize = 64;
/// In one YAML file, with its aliases written out.
pub(crate) const VALUES: usize = 200_000;
pub(crate) const SEATS: usize = 2_000;
/// The imports of one agent.
pub(crate) const IMPORTS: usize = 100;
/// An agent's name or version.
pub(crate) const LABEL_BYTES: usize = 256;
/// One skill or plugin.
pub(crate) const FOLDER_BYTES: usize = 32 * MIB;
pub(crate) const FOLDER_ENTRIES: usize = 5_000;
/// All that a team embeds, counted once for each seat that gets it.
pub(crate) const TEAM_BYTES: usize = 128 * MIB;
/// Each embedded item counts as at least this, which also limits their number.
pub(crate) const ITEM_BYTES: usize = 1024;
pub(crate) const PROBLEMS: usize = 200;
