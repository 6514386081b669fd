//! Receipts and restore packets: schema, redaction, atomic publishing.
