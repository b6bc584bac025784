//! One case: its text, and what a run makes of it.

use serde_json::Value;
use similar::TextDiff;

use crate::support::{Project, RANGE};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
/// Stand-ins for what an editor would not keep: a carriage return, and the lack of a last line break.
const RETURN: &str = "␍";
const NO_NEWLINE: &str = "∎\n";

type Files = Vec<(String, String)>;

#[derive(Default)]
pub struct Case {
    pub name: String,
    /// The lines between the name and the first file: notes, and the flags.
    header: Vec<String>,
    inputs: Files,
    pub expected: Outcome,
}

#[derive(Default, PartialEq)]
pub struct Outcome {
    pub changed: Files,
    left: Vec<String>,
}

impl Case {
    /// `text` starts with the name.
    pub fn parse(text: &str) -> Self {
        let mut lines = text.trim_end_matches('\n').lines();
        let mut case = Self {
            name: lines.next().unwrap().into(),
            ..Self::default()
        };
        for line in lines {
            if let Some(path) = line.strip_prefix("--- ") {
                assert!(
                    case.expected.changed.is_empty(),
                    "{}: the input {path} follows a result",
                    case.name
                );
                case.inputs.push((path.into(), String::new()));
            } else if let Some(path) = line.strip_prefix("+++ ") {
                case.expected.changed.push((path.into(), String::new()));
            } else if let Some(finding) = line.strip_prefix("! ") {
                case.expected.left.push(finding.into());
            } else if let Some((_, text)) =
                case.expected.changed.last_mut().or(case.inputs.last_mut())
            {
                *text += &format!("{line}\n")
                    .replace(RETURN, "\r")
                    .replace(NO_NEWLINE, "");
            } else {
                case.header.push(line.into());
            }
        }
        assert!(!case.inputs.is_empty(), "{}: no input file", case.name);
        case
    }

    /// The text of this case, with `outcome` as what it expects.
    pub fn render(&self, outcome: &Outcome) -> String {
        let mut text = format!("=== {}\n", self.name);
        for line in &self.header {
            text += &format!("{line}\n");
        }
        text + &render_files("---", &self.inputs) + &outcome.render()
    }

    /// The text of a file before the run. None if the case has no such file.
    pub fn input(&self, path: &str) -> Option<&str> {
        let (_, text) = self.inputs.iter().find(|(name, _)| name == path)?;
        Some(text)
    }

    pub fn project(&self) -> Project {
        let inputs: Vec<(&str, &str)> = self
            .inputs
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
            .collect();
        Project::new(&inputs)
    }

    /// Runs the binary, and compares the project with the inputs.
    pub fn migrate(&self, project: &Project) -> Result<Outcome, String> {
        let arguments = self.arguments();
        let output = project.run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        if !matches!(output.code, Some(0 | 1)) {
            return Err(format!("the run failed:\n{}", output.stderr));
        }
        let mut changed = Files::new();
        for (path, before) in &self.inputs {
            let after = project.read(path);
            if after != *before {
                changed.push((path.clone(), after));
            }
        }
        Ok(Outcome {
            changed,
            left: findings_left(&output.json()),
        })
    }

    /// The flags of the case, after the usual range unless they give their own.
    fn arguments(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for line in &self.header {
            if let Some(words) = line.strip_prefix("$ ") {
                flags.extend(words.split_whitespace());
            }
        }
        let range: &[&str] = if flags.contains(&"--to") { &[] } else { &RANGE };
        let words = [&["--format", "json"], range, &flags].concat();
        words
            .iter()
            .map(|word| word.replace("$CASES", FOLDER))
            .collect()
    }
}

impl Outcome {
    pub fn diff(&self, other: &Self) -> String {
        TextDiff::from_lines(&self.render(), &other.render())
            .unified_diff()
            .context_radius(20)
            .to_string()
    }

    fn render(&self) -> String {
        let mut text = render_files("+++", &self.changed);
        for finding in &self.left {
            text += &format!("! {finding}\n");
        }
        text
    }
}

fn render_files(mark: &str, files: &Files) -> String {
    let mut out = String::new();
    for (path, text) in files {
        let end = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            NO_NEWLINE
        };
        out += &format!("{mark} {path}\n{}{end}", text.replace('\r', RETURN));
    }
    out
}

fn findings_left(report: &Value) -> Vec<String> {
    let mut left = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        if finding["status"] == "fixed" {
            continue;
        }
        let [path, rule, status, cause] =
            ["path", "rule", "status", "cause"].map(|key| finding[key].as_str().unwrap());
        left.push(format!(
            "{path}:{}:{} {rule} {status} {cause}",
            finding["line"], finding["column"]
        ));
    }
    left
}
