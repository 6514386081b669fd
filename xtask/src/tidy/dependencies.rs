//! The table of crates in the architecture page lists exactly the dependencies that they have.

use std::collections::{BTreeMap, BTreeSet};

pub(super) const PAGE: &str = "docs/architecture.md";
const HEADER: &str = "| Crate | Job | May depend on |";

pub(super) struct Crate<'a> {
    pub name: &'a str,
    /// Its normal dependencies within the workspace.
    pub depends_on: BTreeSet<&'a str>,
}

pub(super) fn check(page: &str, crates: &[Crate<'_>]) -> Vec<String> {
    let mut lines = page.lines().map(str::trim).skip_while(|line| *line != HEADER);
    if lines.next().is_none() {
        return vec![format!("{PAGE}: no table has the header `{HEADER}`")];
    }
    let mut problems = Vec::new();
    let mut rows = BTreeMap::new();
    let below_the_rule = lines.skip(1);
    for line in below_the_rule.take_while(|line| line.starts_with('|')) {
        let Some(row) = parse_row(line) else {
            problems.push(format!("expected a crate, a job, and crates or `nothing`: {line}"));
            continue;
        };
        if rows.insert(row.name, row.depends_on).is_some() {
            problems.push(format!("{} has two rows", row.name));
        }
    }

    for Crate { name, depends_on } in crates {
        let Some(listed) = rows.remove(name) else {
            problems.push(format!("{name} has no row"));
            continue;
        };
        for other in depends_on.difference(&listed) {
            problems.push(format!("{name} depends on {other}, which its row does not allow"));
        }
        for other in listed.difference(depends_on) {
            problems.push(format!("{name} does not depend on {other}, which its row lists"));
        }
    }
    problems.extend(rows.keys().map(|name| format!("{name} has a row, but is not in crates/")));
    problems.iter().map(|problem| format!("{PAGE}: {problem}")).collect()
}

fn parse_row(line: &str) -> Option<Crate<'_>> {
    let cells: Vec<_> = line.trim_matches('|').split('|').map(str::trim).collect();
    // The job may hold an escaped bar.
    let [name, _, .., allowed] = cells[..] else { return None };
    let [name] = in_backticks(name)[..] else { return None };
    if allowed.trim_matches('`') == "nothing" {
        return Some(Crate { name, depends_on: BTreeSet::new() });
    }
    let depends_on = BTreeSet::from_iter(in_backticks(allowed));
    if depends_on.is_empty() { None } else { Some(Crate { name, depends_on }) }
}

fn in_backticks(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: &str = "| `model` | Ids | nothing |";
    const STORE: &str = "| `store` | SQL, for `core` | `model` |";

    /// The problems that these rows have in a workspace where `store` depends on `model`.
    fn problems(rows: &[&str]) -> String {
        let page = format!("# Crates\n\n{HEADER}\n|---|---|---|\n{}\n\n| A | B |", rows.join("\n"));
        let model = Crate { name: "model", depends_on: BTreeSet::new() };
        let store = Crate { name: "store", depends_on: BTreeSet::from(["model"]) };
        check(&page, &[model, store]).join("\n").replace("docs/architecture.md: ", "")
    }

    #[test]
    fn a_true_table_passes() {
        assert_eq!(problems(&[MODEL, STORE]), "");
        assert_eq!(problems(&["| `model` | Ids \\| names | `nothing` |", STORE]), "");
    }

    #[test]
    fn each_crate_has_one_row_and_each_row_a_crate() {
        assert_eq!(problems(&[MODEL]), "store has no row");
        assert_eq!(problems(&[MODEL, STORE, MODEL]), "model has two rows");
        assert_eq!(
            problems(&[MODEL, STORE, "| `gone` | Once | nothing |"]),
            "gone has a row, but is not in crates/"
        );
    }

    #[test]
    fn a_row_lists_neither_less_nor_more_than_is_used() {
        assert_eq!(
            problems(&[MODEL, "| `store` | SQL | nothing |"]),
            "store depends on model, which its row does not allow"
        );
        assert_eq!(
            problems(&["| `model` | Ids | `store` |", STORE]),
            "model does not depend on store, which its row lists"
        );
    }

    #[test]
    fn a_table_that_cannot_be_read_fails() {
        assert!(check("# Crates", &[])[0].contains("no table has the header"));
        for row in ["| `a`, `b` | Both | nothing |", "| `a` | One | anything |", "| `a` | One |"] {
            assert!(problems(&[MODEL, STORE, row]).starts_with("expected a crate"), "{row}");
        }
    }
}
