//! Writes a draft as a rule in TOML.

pub mod example;
pub mod id;
mod wording;

use super::candidate::{ArgumentProposal, Confidence, Lifted, Proposal, Setting};
use super::draft::Draft;
use crate::pack::rule::{Change, Evidence, Example};

pub const RULE_HEADER: &str = "\n[[rule]]\n";

pub fn rule(id: &str, draft: &Draft, example: &Example) -> String {
    let candidate = &draft.candidate;
    let (summary, advice) = wording::summary_and_advice(draft);
    let mut lines = vec![
        key("id", id),
        key("summary", &summary),
        key("advice", &advice),
        key("api", &candidate.api),
    ];
    match candidate.change {
        Change::Deprecated { since, removed } => {
            lines.push(key("deprecated", &since.short()));
            lines.extend(removed.map(|release| key("removed", &release.short())));
        }
        Change::Removed(release) => lines.push(key("removed", &release.short())),
        Change::Meaning(release) => lines.push(key("changed", &release.short())),
    }
    if let Some(observation) = &draft.observation {
        lines.extend(
            observation
                .last_seen
                .map(|release| key("last_seen", &release.short())),
        );
        lines.extend(observation.raises.then(|| key("impact", "breaks")));
    }
    let only_drops = matches!(&candidate.action, Proposal::Setting(it) if matches!(it.lifted, Lifted::Nothing | Lifted::Ignored));
    if let Confidence::Risk(risk) = &candidate.confidence
        && candidate.has_fix()
        && !only_drops
    {
        lines.push(key("safety", "unsafe"));
        lines.push(key("risk", risk));
    }
    if candidate.opt_in {
        lines.push("opt_in = true".into());
    }
    lines.push(list("evidence", candidate.evidence.iter().map(evidence)));
    lines.extend(action(&candidate.action));
    lines.push("\n[[rule.example]]".into());
    lines.push(code("before", &example.before));
    lines.extend(example.after.iter().map(|after| code("after", after)));
    lines.extend(example.run.iter().map(|run| key("result", &run.result)));
    format!("{RULE_HEADER}{}\n", lines.join("\n"))
}

pub fn manifest(library: &str) -> String {
    format!("format = 1\n{}\n", key("library", library))
}

fn action(action: &Proposal) -> Vec<String> {
    match action {
        Proposal::Advice { argument } => {
            argument.iter().map(|name| key("argument", name)).collect()
        }
        Proposal::Rename { to } => vec![key("rename", to)],
        Proposal::Arguments { rename, edits } => rename
            .iter()
            .map(|to| key("rename", to))
            .chain([list("arguments", edits.iter().map(edit))])
            .collect(),
        Proposal::Call { replace } => vec![key("replace", replace)],
        Proposal::Wrap { replace } => vec![key("match", "$api(...)"), key("replace", replace)],
        Proposal::Convert {
            parameter,
            when,
            value,
        } => vec![
            format!(
                "when = {{ {} }}",
                key(&quoted(parameter), when.as_deref().unwrap_or("any"))
            ),
            format!("convert = {{ {} }}", key(&quoted(parameter), value)),
        ],
        Proposal::Setting(own) => setting(own),
    }
}

fn setting(setting: &Setting) -> Vec<String> {
    let mut lines = vec!["\n[rule.setting]".into(), key("keyword", &setting.keyword)];
    lines.extend(setting.entry.iter().map(|entry| key("entry", entry)));
    if let Some(default) = &setting.default {
        lines.push(format!("default = [{}]", quoted(default)));
        lines.push(key(
            "default_risk",
            "only a docstring says that this is the default",
        ));
    }
    // Nothing shows how often a new call may run, so the strictest reading holds.
    let once = key("repeat", "never");
    let case = |when: &str, value: &str| vec![key("when", when), key("value", value)];
    match &setting.lifted {
        Lifted::Nothing => {}
        Lifted::Ignored => lines.push("ignored = true".into()),
        Lifted::Call { replace, cases } => {
            lines.extend([key("replace", replace), once]);
            if !cases.is_empty() {
                lines.push(list(
                    "cases",
                    cases.iter().map(|(when, value)| case(when, value)),
                ));
            }
        }
        Lifted::Switch(replace) => {
            lines.extend([
                key("replace", replace),
                once,
                r#"cases = [{ when = "True" }]"#.into(),
            ]);
        }
        Lifted::Variable(variable) => lines.extend([
            key("replace", &format!("os.environ[\"{variable}\"] = $value")),
            key("repeat", "freely"),
            list(
                "cases",
                [case("True", "\"1\""), case("False", "\"0\"")].into_iter(),
            ),
            key("otherwise", "str($value)"),
        ]),
    }
    lines
}

fn edit(edit: &ArgumentProposal) -> Vec<String> {
    match edit {
        ArgumentProposal::Rename { from, to } => vec![key("rename", from), key("to", to)],
        ArgumentProposal::Drop { name, when } => {
            let values: Vec<String> = when.iter().map(|value| quoted(value)).collect();
            vec![key("drop", name), format!("when = [{}]", values.join(", "))]
        }
        ArgumentProposal::Add { name, value } => vec![key("add", name), key("value", value)],
    }
}

fn evidence(found: &Evidence) -> Vec<String> {
    let mut keys = vec![
        key("release", &found.release.to_string()),
        key("file", &found.file),
    ];
    keys.extend(found.symbol.iter().map(|symbol| key("symbol", symbol)));
    keys.push(key("signal", &found.signal));
    keys.extend(found.hunks.map(|hunks| format!("hunks = {hunks}")));
    keys
}

fn list(name: &str, tables: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = tables
        .map(|keys| format!("\n    {{ {} }},", keys.join(", ")))
        .collect();
    format!(
        "{name} = [{rows}{}]",
        if rows.is_empty() { "" } else { "\n" }
    )
}

fn code(name: &str, text: &str) -> String {
    let is_plain = !text.contains("'''") && !text.contains(RULE_HEADER) && text.ends_with('\n');
    if is_plain && text.chars().all(|next| next == '\n' || is_shown(next)) {
        format!("{name} = '''\n{text}'''")
    } else {
        key(name, text)
    }
}

fn key(name: &str, text: &str) -> String {
    format!("{name} = {}", quoted(text))
}

/// A TOML string on one line, whatever the library's text holds.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            _ if is_shown(character) => out.push(character),
            _ => out += &format!("\\U{:08X}", u32::from(character)),
        }
    }
    out + "\""
}

fn is_shown(character: char) -> bool {
    matches!(character, ' '..='~') || character.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_text() {
        for text in [
            "a\"b\\c",
            "\u{1b}[2J\u{202e}",
            "x\n[[rule]]\nid = 1\n",
            "'''\n",
            "größe\n",
        ] {
            let table: toml::Table =
                toml::from_str(&format!("{}\n{}", key("a", text), code("b", text))).unwrap();
            assert_eq!(
                (table["a"].as_str(), table["b"].as_str()),
                (Some(text), Some(text))
            );
        }
    }
}
