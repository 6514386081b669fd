//! Messages between seats: storing them, and proving their delivery.
