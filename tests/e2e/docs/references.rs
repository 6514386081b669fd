//! The tests, pages and headings that the docs refer to exist.

use std::fs;
use std::path::PathBuf;

use rig_lab::{checkout, files_under};

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files = files_under(&checkout().join(folder));
    files.retain(|file| file.extension().is_some_and(|it| it == extension));
    files
}

#[test]
fn each_guarantee_names_tests_that_exist() {
    let sources = [files("crates", "rs"), files("tests/e2e", "rs")].concat();
    let code: String = sources.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let page = fs::read_to_string(checkout().join("docs/guarantees.md")).unwrap();
    let cells = page.lines().filter_map(|row| row.strip_suffix("` |")?.rsplit_once("| `"));
    let names: Vec<_> = cells.flat_map(|(_, cell)| cell.split("`, `")).collect();
    assert!(!names.is_empty());
    let exists = |name: &&str| {
        code.contains(&format!("fn {name}(")) || code.contains(&format!("mod {name} {{"))
    };
    let missing: Vec<_> = names.into_iter().filter(|name| !exists(name)).collect();
    assert!(missing.is_empty(), "there is no test {missing:?}");
}

#[test]
fn each_link_leads_to_a_file_and_its_heading() {
    let anchor = |heading: &str| {
        let kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
        heading.trim_start_matches(['#', ' ']).replace(|c| !kept(c), "").replace(' ', "-")
    };
    for page in files("docs", "md").into_iter().chain([checkout().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap().to_lowercase();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            let leads_there = target.exists() && (wanted.is_empty() || has_heading());
            assert!(leads_there, "{} links to {link}", page.display());
        }
    }
}

#[test]
fn each_path_in_the_architecture_exists() {
    let page = fs::read_to_string(checkout().join("docs/architecture.md")).unwrap();
    let quoted = page.split('`').skip(1).step_by(2).filter(|text| !text.contains("NAME"));
    let paths: Vec<_> = quoted
        .filter_map(|text| match text.split_once('/')? {
            (name, rest) if name.starts_with("rig-") => Some(format!("crates/{name}/src/{rest}")),
            ("crates" | "tests" | "xtask", _) => Some(text.to_owned()),
            _ => None,
        })
        .collect();
    assert!(!paths.is_empty());
    let missing: Vec<_> = paths.iter().filter(|path| !checkout().join(path).exists()).collect();
    assert!(missing.is_empty(), "there is no {missing:?}");
}
