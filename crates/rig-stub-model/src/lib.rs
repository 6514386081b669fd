//! Loopback model endpoints that record what they are sent.
