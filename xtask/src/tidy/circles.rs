//! No module imports from a sibling that imports from it, directly or through other siblings.
//!
//! A module counts together with all the modules inside it. Imports between a module and its own
//! parent or children are free, but a name that the parent only passes on counts for the module
//! that defines it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::modules::{ModulePath, Modules};

/// For each module, the siblings that it imports from, each with one place where it does.
type Imports = BTreeMap<ModulePath, BTreeMap<ModulePath, String>>;

pub(super) fn check(modules: &Modules) -> Vec<String> {
    let imports = imports_between_siblings(modules);
    let circles: BTreeSet<_> =
        imports.keys().filter_map(|start| shortest_circle(&imports, start)).collect();
    let describe = |circle: &Vec<&ModulePath>| {
        let mut text = String::from("an import circle:");
        for (from, to) in circle.iter().zip(circle.iter().cycle().skip(1)) {
            let place = &imports[*from][*to];
            text += &format!("\n  {} uses {} at {place}", from.join("::"), to.join("::"));
        }
        text
    };
    circles.iter().map(describe).collect()
}

fn imports_between_siblings(modules: &Modules) -> Imports {
    let mut imports = Imports::new();
    for (user, module) in &modules.0 {
        for path in &module.paths {
            let mut resolver = Resolver { modules, in_progress: Vec::new() };
            let Some(owner) = resolver.resolve(user, &path.value, Wanted::Anything) else {
                continue;
            };
            let owner = owner.into_module();
            // With no level at which they differ, one is inside the other.
            let Some(level) = user.iter().zip(&owner).position(|(a, b)| a != b) else { continue };
            let siblings = imports.entry(user[..=level].to_vec()).or_default();
            siblings.entry(owner[..=level].to_vec()).or_insert_with(|| {
                format!("{} ({})", module.place(path.line), path.value.join("::"))
            });
        }
    }
    imports
}

/// It begins at its first module by name, so that each of its modules finds the same list.
fn shortest_circle<'a>(imports: &'a Imports, start: &'a ModulePath) -> Option<Vec<&'a ModulePath>> {
    let mut seen = BTreeSet::new();
    let mut routes = VecDeque::from([vec![start]]);
    while let Some(mut route) = routes.pop_front() {
        for next in imports.get(*route.last()?).into_iter().flat_map(BTreeMap::keys) {
            if next == start {
                let first = (0..route.len()).min_by_key(|index| route[*index])?;
                route.rotate_left(first);
                return Some(route);
            }
            if seen.insert(next) {
                routes.push_back([&route[..], &[next]].concat());
            }
        }
    }
    None
}

enum Target {
    Module(ModulePath),
    ItemIn(ModulePath),
}

impl Target {
    fn into_module(self) -> ModulePath {
        let (Self::Module(module) | Self::ItemIn(module)) = self;
        module
    }
}

/// A module and a function may share a name. Before a `::`, the module is meant.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Container,
    Anything,
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// The names that are being looked up. An import can lead back to itself, as `use x::x` does.
    in_progress: Vec<(ModulePath, String, Wanted)>,
}

impl Resolver<'_> {
    /// What a path that is written in `module` refers to. `None` if that is outside the crate.
    fn resolve(&mut self, module: &[String], path: &[String], wanted: Wanted) -> Option<Target> {
        let mut current = module.to_vec();
        for (index, name) in path.iter().enumerate() {
            let wanted = if index + 1 == path.len() { wanted } else { Wanted::Container };
            match name.as_str() {
                "crate" => current.clear(),
                "super" => drop(current.pop()),
                "self" => {}
                _ => match self.look_up(&current, name, wanted) {
                    Some(Target::Module(inner)) => current = inner,
                    Some(item) => return Some(item),
                    None if index == 0 || self.imports(&current, name) => return None,
                    // A macro has defined it.
                    None => return Some(Target::ItemIn(current)),
                },
            }
        }
        Some(Target::Module(current))
    }

    fn imports(&self, module: &[String], name: &str) -> bool {
        self.modules.0[module].imports.contains_key(name)
    }

    fn look_up(&mut self, module: &[String], name: &str, wanted: Wanted) -> Option<Target> {
        let question = (module.to_vec(), name.to_owned(), wanted);
        if self.in_progress.contains(&question) {
            return None;
        }
        self.in_progress.push(question);
        let answer = self.find(module, name, wanted);
        self.in_progress.pop();
        answer
    }

    fn find(&mut self, path: &[String], name: &str, wanted: Wanted) -> Option<Target> {
        let modules = &self.modules.0;
        let module = &modules[path];
        let child = [path, &[name.to_owned()]].concat();
        let import = module.imports.get(name);
        if modules.contains_key(&child) && (wanted == Wanted::Container || import.is_none()) {
            return Some(Target::Module(child));
        }
        if let Some(import) = import {
            return self.resolve(path, import, wanted);
        }
        if module.items.iter().any(|item| item == name) {
            return Some(Target::ItemIn(path.to_vec()));
        }
        module.globs.iter().find_map(|glob| {
            match self.resolve(path, &glob.path.value, Wanted::Container)? {
                Target::Module(source) => self.look_up(&source, name, wanted),
                Target::ItemIn(_) => None,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether there is a circle, in a crate where `b` uses `a`.
    fn has_circle(root: &str, a: &str) -> bool {
        let root = format!("mod a; mod b; {root}");
        let a = format!("pub struct A; {a}");
        let b = "use crate::a::A; pub struct B; pub fn b() {}";
        !check(&Modules::of(&[("lib.rs", &root), ("a.rs", &a), ("b/mod.rs", b)])).is_empty()
    }

    #[test]
    fn every_way_to_name_a_sibling_counts() {
        for a in [
            "use crate::b::B;",
            "use super::{b::{self as other}};",
            "use crate::b::*;",
            "fn f() { crate::b::b() }",
            "fn f() { use crate::b; }",
            "struct S(Vec<super::b::B>);",
            "fn f() { assert!(x.y(crate::b::B)); }",
            "macro_rules! m { () => { $crate::b::B } }",
            "mod inner { use super::super::b::B; }",
            "use super::*; fn f(_: b::B) {}",
            "#[cfg(not(test))] use crate::b::B;",
        ] {
            assert!(has_circle("", a), "{a}");
        }
    }

    #[test]
    fn a_name_that_the_parent_passes_on_counts_for_its_owner() {
        for (root, a) in [
            ("pub use b::B;", "use crate::B;"),
            ("pub use self::b::B as Other;", "fn f(_: crate::Other) {}"),
            ("pub use b::b;", "use super::b;"),
            ("use b::*;", "use crate::B;"),
            ("use b::B;", "use super::*; fn f(_: B) {}"),
        ] {
            assert!(has_circle(root, a), "{root} {a}");
        }
    }

    #[test]
    fn tests_comments_other_crates_and_the_parents_own_items_do_not_count() {
        for (root, a) in [
            ("", ""),
            ("pub struct Shared(b::B);", "use crate::Shared;"),
            ("use b::B;", "use super::*;"),
            ("pub use other::B; use same::same;", "use crate::{B, same}; use other::b::C;"),
            ("", "#[cfg(test)] mod tests { use crate::b::B; }"),
            ("", "impl A { #[cfg(all(test, unix))] fn f(_: crate::b::B) {} }"),
            ("", "/// See [`crate::b::B`].\nfn f() {}"),
        ] {
            assert!(!has_circle(root, a), "{root} {a}");
        }
    }

    #[test]
    fn a_long_circle_deep_in_the_tree_is_reported_once_with_its_places() {
        let modules = Modules::of(&[
            ("lib.rs", "mod up;"),
            ("up.rs", "mod a; mod b; mod c; mod d; pub use c::C;"),
            ("up/a.rs", "use super::b::B;"),
            ("up/b.rs", "\nuse crate::up::C;"),
            ("up/c.rs", "mod inner; pub struct C;"),
            ("up/c/inner.rs", "use crate::up::a;"),
            ("up/d.rs", "use super::a;"),
        ]);
        let expected = "an import circle:
  up::a uses up::b at up/a.rs:1 (super::b::B)
  up::b uses up::c at up/b.rs:2 (crate::up::C)
  up::c uses up::a at up/c/inner.rs:1 (crate::up::a)";
        assert_eq!(check(&modules), [expected]);
    }
}
