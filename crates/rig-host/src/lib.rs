//! tmux and processes.
