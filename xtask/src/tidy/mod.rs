//! Checks the rules on how the source is laid out. `docs/architecture.md` gives their reasons.

mod circles;
mod dependencies;
mod glob_exports;
mod modules;
mod runtime_names;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::dependencies::Crate;
use self::modules::Modules;
use crate::{setup, shell};

pub(crate) fn run() -> Result<()> {
    let mut metadata = shell::cargo();
    metadata.args(["metadata", "--format-version=1", "--no-deps"]);
    let workspace: Workspace = serde_json::from_str(&shell::run(&mut metadata)?)?;
    let is_product =
        |package: &Package| package.manifest_path.starts_with(workspace.root.join("crates"));

    let page = workspace.root.join(dependencies::PAGE);
    let page = fs::read_to_string(&page).with_context(|| format!("cannot read {page:?}"))?;
    let product = workspace.packages.iter().filter(|package| is_product(package));
    let crates: Vec<_> = product.map(Package::as_crate).collect();
    let mut problems = dependencies::check(&page, &crates);

    let runtimes: Vec<_> = setup::agent_programs().collect();
    for package in &workspace.packages {
        for target in package.targets.iter().filter(|target| target.kind != ["test"]) {
            let file = target.src_path.strip_prefix(&workspace.root)?;
            let modules = Modules::load(&workspace.root, file)?;
            problems.extend(circles::check(&modules));
            problems.extend(glob_exports::check(&modules));
            if is_product(package) {
                problems.extend(runtime_names::check(&package.name, &modules, &runtimes));
            }
        }
    }

    for problem in &problems {
        eprintln!("{problem}");
    }
    ensure!(problems.is_empty(), "problems found: {}", problems.len());
    Ok(())
}

/// The part of `cargo metadata` that the rules need.
#[derive(Deserialize)]
struct Workspace {
    #[serde(rename = "workspace_root")]
    root: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// `dev` or `build`, and absent for a normal dependency.
    kind: Option<String>,
    /// Only the workspace's own crates have one.
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Package {
    fn as_crate(&self) -> Crate<'_> {
        let own = self.dependencies.iter().filter(|it| it.kind.is_none() && it.path.is_some());
        Crate { name: &self.name, depends_on: own.map(|it| it.name.as_str()).collect() }
    }
}
