//! Every export is named, so that a reader can see where a name comes from.

use super::modules::Modules;

pub(super) fn check(modules: &Modules) -> Vec<String> {
    let mut problems = Vec::new();
    for module in modules.0.values() {
        for glob in module.globs.iter().filter(|glob| glob.is_exported) {
            let (place, path) = (module.place(glob.path.line), glob.path.value.join("::"));
            problems.push(format!("{place}: name the exports, in place of `{path}::*`"));
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exported_glob_fails_and_a_private_one_passes() {
        let source = "pub use a::*;\npub(crate) use b::{B, c::*};\nuse d::*;\npub use e::E;";
        assert_eq!(
            check(&Modules::of(&[("lib.rs", source)])),
            [
                "lib.rs:1: name the exports, in place of `a::*`",
                "lib.rs:2: name the exports, in place of `b::c::*`"
            ]
        );
    }
}
