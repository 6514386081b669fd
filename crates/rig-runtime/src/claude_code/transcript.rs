use crate::Transcripts;

pub(super) struct Format;

impl Transcripts for Format {}
