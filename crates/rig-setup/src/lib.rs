//! A first spec, and a check of the machine.
