//! Checks that real OpenRig rigs load unchanged. They are kept outside this repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rig_spec::{Options, Validated};
use walkdir::WalkDir;

const SAMPLES: &str = "../shared/samples/openrig-specs";
const EXPECTED_RIGS: usize = 13;

pub(crate) fn run(project_root: &Path) -> anyhow::Result<()> {
    let samples = project_root.join(SAMPLES);
    if !samples.is_dir() {
        println!("There are no sample rigs at {}, so none were checked.", samples.display());
        return Ok(());
    }
    let copy = tempfile::tempdir()?;
    let specs = lay_out(&samples, copy.path())
        .with_context(|| format!("cannot copy {}", samples.display()))?;
    let options = Options { home: None, env: &Default::default(), name: None, cwd: None };
    let (mut rigs, mut agents, mut refused) = (0, 0, 0);
    for spec in specs {
        match rig_spec::validate(&copy.path().join(&spec), &options) {
            Ok(Validated::Rig(_)) => rigs += 1,
            Ok(Validated::Agent { .. }) => agents += 1,
            Err(invalid) => {
                eprintln!("{}: {invalid}", spec.display());
                refused += 1;
            }
        }
    }
    ensure!(refused == 0, "{refused} of the sample specs were refused");
    ensure!(rigs == EXPECTED_RIGS, "expected {EXPECTED_RIGS} sample rigs, and found {rigs}");
    println!("{rigs} sample rigs and {agents} agents are valid.");
    Ok(())
}

/// Copies the specs, with a stand-in for each file that they name, and returns their relative
/// paths.
fn lay_out(samples: &Path, copy: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let write = |relative: &Path, bytes: &[u8]| {
        let path = copy.join(relative);
        fs::create_dir_all(path.parent().unwrap_or(copy))?;
        fs::write(path, bytes)
    };
    let referenced = fs::read_to_string(samples.join("referenced-files.txt"))?;
    for file in
        referenced.lines().filter(|line| !line.is_empty() && !line.ends_with('/')).map(Path::new)
    {
        let is_json = file.extension().is_some_and(|extension| extension == "json");
        // A heading in Markdown, and a comment in TOML and YAML.
        write(file, if is_json { b"{}\n" } else { b"# Stand-in\n" })?;
    }
    let mut specs = Vec::new();
    for entry in WalkDir::new(samples).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let relative = path.strip_prefix(samples)?;
            write(relative, &fs::read(&path)?)?;
            specs.push(relative.to_owned());
        }
    }
    Ok(specs)
}
