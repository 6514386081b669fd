//! What the daemon must remember across its restarts.
