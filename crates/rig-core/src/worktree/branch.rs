//! The name of a seat's branch.

use std::path::Path;

use rig_model::Address;

use super::git::git;

/// `rig/RIG/POD-MEMBER`. Git has no room for that beside a branch named `rig` or `rig/RIG`, and
/// the name is then `rig+RIG+POD-MEMBER`. Whichever of the two exists is used.
pub(super) fn branch_of(repository: &Path, address: &Address) -> String {
    // A rig's name may hold `..` or end in `.lock`, and a branch's may not.
    let rig = address.rig.as_str().replace('.', ",");
    let nested = format!("rig/{rig}/{}-{}", address.seat.pod(), address.seat.member());
    let flat = nested.replace('/', "+");

    let listed = git(repository, &[&"for-each-ref", &"--format=%(refname:strip=2)", &"refs/heads"]);
    let listed = listed.unwrap_or_default();
    // A disk may ignore case.
    let folder = |name: &str| format!("{}/", name.to_lowercase());
    let is_in_the_way = |name: &str| {
        let (theirs, ours) = (folder(name), folder(&nested));
        name == flat || ours.starts_with(&theirs) || theirs.starts_with(&ours)
    };
    let exists = listed.lines().any(|name| name == nested);
    if !exists && listed.lines().any(is_in_the_way) { flat } else { nested }
}

pub(super) fn exists(repository: &Path, branch: &str) -> bool {
    git(repository, &[&"rev-parse", &"--verify", &format!("refs/heads/{branch}")]).is_ok()
}
