//! Files as people write and save them.

use crate::{Project, rig_with};

pub(crate) const CLEAN: &str = r#"version: "0.2"
name: "shop"
pods:
  - id: "no"
    members:
      - id: "010"
        runtime: "codex"
        agent_ref: "local:./lead"
        args: ["--search"]
        instructions: |
          Café first.
          Then code.
      - id: "40act"
        runtime: "codex"
        model: "vendor/model"
    edges: []
  - id: "y"
    members:
      - id: "010"
"#;

pub(crate) const AGENT: &str = r#"name: "lead"
version: "1.10"
imports:
  - ref: "local:../shared"
profiles:
  default:
    uses:
      skills: ["shared:core"]
"#;

const SKILL: &str = "---\ndescription: Core.\n---\nText.\n";

pub(crate) fn project() -> Project {
    Project::new(&[
        ("lead/agent.yaml", AGENT),
        ("shared/agent.yaml", "{name: shared, resources: {skills: [{id: core, path: core}]}}"),
        ("shared/core/SKILL.md", SKILL),
    ])
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_team() {
    let project = project();
    let clean = project.load(CLEAN).unwrap().team;
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for (index, save) in savers.iter().enumerate() {
        project.write("lead/agent.yaml", save(AGENT));
        project.write("shared/core/SKILL.md", save(SKILL));
        assert_eq!(project.load(save(CLEAN)).unwrap().team, clean, "way {index}");
    }
}

#[test]
fn every_way_of_writing_gives_the_same_team() {
    let project = project();
    let clean = project.load(CLEAN).unwrap().team;
    let json: serde_json::Value = serde_saphyr::from_str(CLEAN).unwrap();
    let anchors = "x-base: &base {runtime: pi}\nx-codex: &codex {<<: *base, runtime: codex}\n";
    for spec in [
        json.to_string(),
        format!("{json:#}").replace("  ", "\t"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('"', ""),
        CLEAN.replace('"', "'"),
        CLEAN.replace("edges: []", "edges:") + "edges: null",
        CLEAN.replace("    edges: []\n", ""),
        CLEAN.replace(r#"["--search"]"#, "--search"),
        CLEAN.replace("./lead", "shared/../lead/"),
        CLEAN.replace("local:./lead", &format!("path:{}/lead", project.root.display())),
        anchors.to_owned() + &CLEAN.replace(r#"runtime: "codex""#, "<<: [*codex, *base]"),
        format!("# A team\n%YAML 1.2\n---\n{CLEAN}...\n---\n"),
        format!(
            "{CLEAN}managed_blocks: {{claude-code: CLAUDE.md}}\nnon_interruptive: true\npermission_policy: none"
        ),
    ] {
        assert_eq!(project.load(&spec).unwrap().team, clean, "{spec}");
    }
    for agent in [AGENT.replace('"', ""), AGENT.replace(r#"["shared:core"]"#, "core")] {
        project.write("lead/agent.yaml", &agent);
        assert_eq!(project.load(CLEAN).unwrap().team, clean, "{agent}");
    }
    for profile in ["{uses: {}}", "{uses: }", ""] {
        project.write("lead/agent.yaml", format!("name: lead\nprofiles:\n  default: {profile}"));
        assert_eq!(project.load(CLEAN).unwrap().team.seats[0].resources, []);
    }
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    let project = project();
    for (spec, cause) in [
        (CLEAN.replace("\n  - id: \"y\"", "\n\t- id: y"), "17:1: this line is indented with a tab"),
        (CLEAN.replace("  ", "\t"), "4:1: this line is indented with a tab"),
        (
            CLEAN.replace("\"vendor/model\"", "“vendor/model”"),
            "15:16: YAML does not read smart quotes",
        ),
        (CLEAN.replace("\"vendor/model\"", "“a: b”"), "smart quotes"),
        (CLEAN.replace("  ", "\u{a0}\u{a0}"), "non-breaking"),
        (CLEAN.replace("\"shop\"", "shop: web"), "needs quotes"),
        (CLEAN.replace("name: ", "name:\u{a0}"), "2:1: there is a non-breaking"),
        (CLEAN.replace("- id", "-\u{a0}id"), "non-breaking"),
        ("{\n// Ours\n\"name\": \"shop\"}".to_owned(), "a comment starts with `#`"),
        ("// Ours\n{\n\"name\": \"shop\"}".to_owned(), "1:1: a comment starts with `#`"),
        (rig_with("env: {A: ${secret:A}}"), "needs quotes"),
        (rig_with("instructions: Plan, then build"), "comma needs quotes"),
        (rig_with("instructions: !important thing"), "reads as a YAML tag"),
        (format!("```yaml\n{CLEAN}```"), "code fence"),
        (format!("<<<<<<< HEAD\n{CLEAN}"), "merge conflict"),
        (format!("{CLEAN}name: again"), "20:1: `name` is given twice"),
        (format!("{CLEAN}---\n{CLEAN}"), "second YAML document"),
        ("# nothing\n".to_owned(), "empty"),
        ("Some notes".to_owned(), "not a rig spec"),
    ] {
        project.assert_refused(spec, cause);
    }
    let latin1: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    project.assert_refused(latin1, "11:14: a character is in another encoding");
    project.assert_refused(utf16(CLEAN, u16::to_le_bytes), "UTF-16 with no byte order mark");
    assert!(project.load(rig_with("instructions: “Done” means tested")).is_ok());
}
