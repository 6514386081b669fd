//! Rehearses, moves and looks after stored conversations.
