//! Copies conversations into the vault, checks them and repairs them.
