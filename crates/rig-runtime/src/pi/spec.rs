//! What Pi adds to a spec.

use crate::spec_vocabulary::SpecVocabulary;

pub(super) static VOCABULARY: SpecVocabulary =
    SpecVocabulary { skill_folders: &[".agents/skills"], ..SpecVocabulary::NONE };
