//! All rules as one page of Markdown.

use super::rules::{change, fix_in_full, proof};
use super::words::{counted, one_line, visible_lines};
use crate::base::diff;
use crate::pack::Pack;
use crate::pack::rule::{ENGINE_RULES, Example, Proof, Rule, Safety};

const ENGINE_TOPIC: &str = "Findings with no rule";

pub fn page(pack: &Pack) -> String {
    let topics = pack
        .packs()
        .flat_map(|pack| pack.rules.chunk_by(|a, b| a.topic == b.topic));
    let topics: Vec<Vec<&Rule>> = topics.map(|rules| rules.iter().collect()).collect();
    let mut out = format!("# Rules for {}\n\n", prose(&pack.name));
    out += "`msmigrate rules list --format markdown` writes this page.\n\n";
    out += "| topic | rules | safe fixes | of those, with an example that runs | unsafe fixes |\n";
    out += "| --- | --: | --: | --: | --: |\n";
    for rules in &topics {
        out += &overview(
            &format!("[{}](#{})", heading(rules), anchor(&heading(rules))),
            rules,
        );
    }
    out += &overview("all", &topics.concat());
    for rules in &topics {
        out += &format!("\n## {}\n", heading(rules));
        out.extend(rules.iter().copied().map(entry));
    }
    out += &format!("\n## {ENGINE_TOPIC}\n\n");
    out.extend(
        ENGINE_RULES
            .iter()
            .map(|(id, summary)| format!("- `{id}`: {summary}.\n")),
    );
    out
}

/// The count keeps its anchor apart from that of a rule whose id is the same word.
fn heading(rules: &[&Rule]) -> String {
    let topic = rules.first().map_or("", |rule| &rule.topic);
    format!("{} ({})", prose(topic), counted(rules.len(), "rule"))
}

fn anchor(heading: &str) -> String {
    let kept = heading.replace(
        |character: char| !character.is_alphanumeric() && !" -_".contains(character),
        "",
    );
    kept.to_lowercase().replace(' ', "-")
}

fn overview(label: &str, rules: &[&Rule]) -> String {
    let (safe, risky): (Vec<&Rule>, Vec<&Rule>) = rules
        .iter()
        .filter(|rule| rule.has_fix())
        .partition(|rule| rule.safety == Safety::Safe);
    let run = safe
        .iter()
        .filter(|rule| rule.proof() == Proof::FixIsRun)
        .count();
    format!(
        "| {label} | {} | {} | {run} | {} |\n",
        rules.len(),
        safe.len(),
        risky.len()
    )
}

fn entry(rule: &Rule) -> String {
    let mut out = format!(
        "\n### {}\n\n{}.\n\n",
        rule.id,
        prose(rule.summary.trim_end_matches('.'))
    );
    let mut facts = vec![
        (
            "API",
            format!("`{}`", rule.apis().collect::<Vec<_>>().join("`, `")),
        ),
        ("Change", change(rule.change)),
        ("Fix", fix_in_full(rule)),
        ("Proof", proof(rule)),
        ("By hand", rule.advice.clone()),
    ];
    facts.extend(
        rule.opt_in
            .then(|| ("Applies", format!("only with `--select {}`", rule.id))),
    );
    out.extend(
        facts
            .iter()
            .map(|(name, fact)| format!("- {name}: {}\n", prose(fact))),
    );
    out.extend(rule.examples.iter().map(example));
    out
}

fn example(example: &Example) -> String {
    let before = visible_lines(&example.before);
    let Some(after) = &example.after else {
        return fenced("python", &before);
    };
    let after = visible_lines(after);
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let mut lines = Vec::new();
    let mut add = |mark: char, code: &[&str]| {
        for line in code {
            lines.push(format!("{mark}{line}").trim_end().to_owned());
        }
    };
    for run in diff::runs(&old, &new) {
        if run.is_equal {
            add(' ', &old[run.old]);
        } else {
            add('-', &old[run.old]);
            add('+', &new[run.new]);
        }
    }
    fenced("diff", &lines.join("\n"))
}

fn fenced(language: &str, code: &str) -> String {
    let longest_run = code
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("\n{fence}{language}\n{code}\n{fence}\n")
}

/// A rule's words, in which only backticks are markup.
fn prose(text: &str) -> String {
    let text = one_line(text);
    let are_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut out = String::new();
    let mut is_code = false;
    for character in text.chars() {
        if character == '`' && are_paired {
            is_code = !is_code;
        } else if !is_code && "\\`*_<[]|&~$".contains(character) {
            out.push('\\');
        }
        out.push(character);
    }
    out
}
