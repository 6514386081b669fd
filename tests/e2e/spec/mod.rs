//! What a spec gives its seats, and what happens when it changes or moves.

mod case;
mod editing;
mod environments;
mod moved_projects;
mod permissions;
mod pi_policies;
mod resources;
mod validation;
mod worktrees;
