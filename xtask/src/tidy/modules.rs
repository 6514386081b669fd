//! Reads a crate's source into its modules, with the paths and words that each uses.
//!
//! Test code, comments and help text are left out. Macros are not expanded, but what is written
//! inside their definitions and calls counts.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, Meta, UseTree, Visibility};

/// The names from the crate's root down to a module. The root's is empty.
pub(super) type ModulePath = Vec<String>;

pub(super) struct Modules(pub BTreeMap<ModulePath, Module>);

#[derive(Default)]
pub(super) struct Module {
    /// From the workspace's root.
    pub file: PathBuf,
    /// The names that `use` brings in, each with the path as it is written.
    pub imports: BTreeMap<String, Vec<String>>,
    pub globs: Vec<Glob>,
    /// Every path that is written in it, those of its imports too.
    pub paths: Vec<Located<Vec<String>>>,
    /// Every identifier and string literal.
    pub texts: Vec<Located<String>>,
    /// The names of its own items.
    pub items: Vec<String>,
}

pub(super) struct Glob {
    pub path: Located<Vec<String>>,
    pub is_exported: bool,
}

pub(super) struct Located<T> {
    pub value: T,
    pub line: usize,
}

fn at<T>(span: Span, value: T) -> Located<T> {
    Located { value, line: span.start().line }
}

impl Module {
    pub(super) fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.file.display())
    }
}

impl Modules {
    /// `file` is the crate's root, such as its `lib.rs`, below `workspace`.
    pub(super) fn load(workspace: &Path, file: &Path) -> Result<Self> {
        let mut loader = Loader { workspace, modules: BTreeMap::new() };
        loader.add_file(&[], file, file.parent().unwrap_or(file))?;
        Ok(Self(loader.modules))
    }

    /// Loads a crate from these files. The first is its root.
    #[cfg(test)]
    pub(super) fn of(files: &[(&str, &str)]) -> Self {
        let workspace = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = workspace.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        Self::load(workspace.path(), Path::new(files[0].0)).unwrap()
    }
}

struct Loader<'a> {
    workspace: &'a Path,
    modules: BTreeMap<ModulePath, Module>,
}

impl Loader<'_> {
    /// `folder` is where the files of the module's children are.
    fn add_file(&mut self, path: &[String], file: &Path, folder: &Path) -> Result<()> {
        let text = fs::read_to_string(self.workspace.join(file))
            .with_context(|| format!("cannot read {}", file.display()))?;
        let parsed =
            syn::parse_file(&text).with_context(|| format!("cannot parse {}", file.display()))?;
        if parsed.attrs.iter().any(is_test_attribute) {
            return Ok(());
        }
        self.add(path, file, folder, &parsed.items)
    }

    fn add(&mut self, path: &[String], file: &Path, folder: &Path, items: &[Item]) -> Result<()> {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        for item in items.iter().filter(|item| !is_test_code(item)) {
            if let Item::Mod(child) = item {
                module.visit_ident(&child.ident);
                self.add_child(path, file, folder, child)?;
            } else {
                module.items.extend(name_of(item));
                module.visit_item(item);
            }
        }
        self.modules.insert(path.to_vec(), module);
        Ok(())
    }

    fn add_child(
        &mut self,
        parent: &[String],
        file: &Path,
        folder: &Path,
        child: &ItemMod,
    ) -> Result<()> {
        let name = child.ident.to_string();
        let folder = folder.join(name.trim_start_matches("r#"));
        let path = [parent, &[name]].concat();
        if let Some((_, items)) = &child.content {
            return self.add(&path, file, &folder, items);
        }
        let mut file = folder.with_extension("rs");
        if !self.workspace.join(&file).exists() {
            file = folder.join("mod.rs");
        }
        self.add_file(&path, &file, &folder)
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn is_test_code(node: &impl ToTokens) -> bool {
    let leading_attributes = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    let attributes = leading_attributes.parse2(node.to_token_stream()).unwrap_or_default();
    attributes.iter().any(is_test_attribute)
}

/// `#[cfg(test)]`, or `#[cfg(all(test, …))]`.
fn is_test_attribute(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let condition = list.tokens.to_string().replace(' ', "");
    list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
}

/// Whether the inside of an attribute is a doc comment, or clap's help.
fn is_prose(attribute: TokenStream) -> bool {
    let first = attribute.into_iter().next().map(|token| token.to_string());
    matches!(first.as_deref(), Some("doc" | "arg" | "command"))
}

impl Module {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree, is_exported: bool) {
        let (name, alias) = match tree {
            UseTree::Path(tree) => {
                self.visit_ident(&tree.ident);
                path.push(tree.ident.to_string());
                return self.add_use(path, &tree.tree, is_exported);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree, is_exported);
                }
                return;
            }
            UseTree::Glob(glob) => {
                let span = glob.star_token.span;
                self.paths.push(at(span, path.clone()));
                return self.globs.push(Glob { path: at(span, path), is_exported });
            }
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        self.visit_ident(name);
        if name != "self" {
            path.push(name.to_string());
        }
        if let Some(bound) = alias.or_else(|| path.last().cloned()) {
            self.imports.insert(bound, path.clone());
        }
        self.paths.push(at(name.span(), path));
    }
}

/// Visits a kind of node unless it is test code.
macro_rules! skip_test_code {
    ($($method:ident: $node:ty,)+) => {$(
        fn $method(&mut self, node: &$node) {
            if !is_test_code(node) {
                visit::$method(self, node);
            }
        }
    )+};
}

impl Visit<'_> for Module {
    skip_test_code! {
        visit_field: syn::Field,
        visit_impl_item: syn::ImplItem,
        visit_stmt: syn::Stmt,
        visit_trait_item: syn::TraitItem,
        visit_variant: syn::Variant,
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if !is_prose(attribute.meta.to_token_stream()) {
            visit::visit_attribute(self, attribute);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.paths.push(at(path.segments[0].ident.span(), names));
        visit::visit_path(self, path);
    }

    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.texts.push(at(ident.span(), ident.to_string()));
    }

    fn visit_lit(&mut self, literal: &syn::Lit) {
        let text = match literal {
            syn::Lit::Str(text) => text.value(),
            syn::Lit::ByteStr(bytes) => String::from_utf8_lossy(&bytes.value()).into_owned(),
            _ => return,
        };
        self.texts.push(at(literal.span(), text));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.visit_path(&list.path);
        self.add_tokens(list.tokens.clone());
    }
}

impl Module {
    /// For the inside of a macro or an attribute, which need not be valid Rust.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut punctuation = String::new();
        let mut follows_name = false;
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(name) => {
                    self.visit_ident(name);
                    match self.paths.last_mut() {
                        Some(path) if follows_name && punctuation == "::" => {
                            path.value.push(name.to_string());
                        }
                        _ if punctuation == "." => {}
                        _ => self.paths.push(at(name.span(), vec![name.to_string()])),
                    }
                }
                TokenTree::Literal(literal) => self.visit_lit(&syn::Lit::new(literal.clone())),
                TokenTree::Group(group) => {
                    let is_attribute =
                        punctuation.ends_with('#') && group.delimiter() == Delimiter::Bracket;
                    if !(is_attribute && is_prose(group.stream())) {
                        self.add_tokens(group.stream());
                    }
                }
            }
            follows_name = matches!(token, TokenTree::Ident(_)) && punctuation != ".";
            punctuation.clear();
        }
    }
}
