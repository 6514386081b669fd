//! What the runtimes add to a spec, gathered from all of them.

use rig_runtime::{FragmentContent, FragmentType, MemberKey, Runtime, SpecVocabulary};

fn vocabularies() -> impl Iterator<Item = &'static SpecVocabulary> {
    rig_runtime::all().iter().map(|runtime| runtime.spec_vocabulary())
}

/// Each with the runtime that it belongs to.
pub(crate) fn member_keys() -> impl Iterator<Item = (&'static dyn Runtime, &'static MemberKey)> {
    rig_runtime::all().iter().flat_map(|&runtime| {
        runtime.spec_vocabulary().member_keys.iter().map(move |key| (runtime, key))
    })
}

pub(crate) fn ignored_rig_keys() -> impl Iterator<Item = (&'static str, &'static str)> {
    vocabularies().flat_map(|vocabulary| vocabulary.ignored_rig_keys).copied()
}

/// Each with the name of the runtime that it stands for.
pub(crate) fn plugin_types() -> impl Iterator<Item = (&'static str, &'static str)> {
    let runtimes = rig_runtime::all().iter();
    runtimes.filter_map(|runtime| Some((runtime.spec_vocabulary().plugin_type?, runtime.name())))
}

/// Those that have no effect come last.
pub(crate) fn fragment_types() -> Vec<&'static FragmentType> {
    let mut types: Vec<_> = vocabularies().flat_map(|it| it.fragment_types).collect();
    types.sort_by_key(|it| matches!(it.content, FragmentContent::Ignored(_)));
    types
}

pub(crate) fn skill_folders() -> Vec<&'static str> {
    let mut folders = Vec::new();
    for &folder in vocabularies().flat_map(|vocabulary| vocabulary.skill_folders) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

pub(crate) fn agent_file_restrictions() -> impl Iterator<Item = (&'static str, &'static str)> {
    vocabularies().flat_map(|vocabulary| vocabulary.agent_file_restrictions).copied()
}
