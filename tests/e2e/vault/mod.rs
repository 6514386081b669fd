//! The vault and the commands around it.
