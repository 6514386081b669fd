//! Real teams: shared agents and skills, a spec that changes under a running team, and work that was begun elsewhere.

mod adoption;
mod editing;
mod environments;
mod modes;
mod moves;
mod resources;
mod worktrees;

const A: &str = "dev.a";
const B: &str = "dev.b";
