//! Drives the built binary, real tmux and the real agent CLIs.
