//! Former names, kept until their callers have moved.

#[deprecated(note = "StagedDatabase")]
pub type Draft = super::StagedDatabase;
#[deprecated(note = "DatabaseHealth")]
pub type Health = super::DatabaseHealth;
#[deprecated(note = "DataKind")]
pub type Contents = super::DataKind;
