//! Rules as a list, one rule in full, and the results of their examples.

use anstyle::Style;

use super::style::{self, paint};
use super::words::{counted, one_line, visible};
use crate::pack::Pack;
use crate::pack::rule::{Change, ENGINE_RULES, Evidence, Origin, Proof, Rule, Safety};

pub fn list(pack: &Pack) -> String {
    table(pack.packs().flat_map(|pack| &pack.rules), &ENGINE_RULES)
}

pub(super) fn table<'r>(
    rules: impl IntoIterator<Item = &'r Rule>,
    engine_rules: &[(&str, &str)],
) -> String {
    let row = |rule: &Rule| {
        [
            rule.id.clone(),
            change(rule.change),
            fix(rule).into(),
            rule.summary.clone(),
        ]
    };
    let engine_row =
        |(id, summary): (&str, &str)| [id, "any release", "none", summary].map(String::from);
    let mut rows: Vec<[String; 4]> = rules.into_iter().map(row).collect();
    rows.sort();
    rows.extend(engine_rules.iter().copied().map(engine_row));
    rows.insert(0, ["RULE", "CHANGE", "FIX", "SUMMARY"].map(String::from));
    let [id_width, change_width, fix_width] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[id, change, fix, summary]: &[String; 4]| {
        let id = paint(style::BOLD, &format!("{:id_width$}", visible(id)));
        format!(
            "{id}  {change:change_width$}  {fix:fix_width$}  {}\n",
            one_line(summary)
        )
    };
    rows.iter().map(line).collect()
}

/// None if nothing has this id.
pub fn explain(pack: &Pack, id: &str) -> Option<String> {
    let title = |summary| {
        format!(
            "{}: {}\n",
            paint(style::BOLD, &visible(id)),
            one_line(summary)
        )
    };
    let Some(rule) = pack.any_rule(id) else {
        return ENGINE_RULES
            .iter()
            .find(|(known, _)| *known == id)
            .map(|(_, summary)| title(summary));
    };
    let mut out = title(&rule.summary);
    out += &format!(
        "\nAPI:     {}\n",
        rule.apis()
            .map(visible)
            .collect::<Vec<_>>()
            .join("\n         ")
    );
    out += &format!(
        "Change:  {}\nFix:     {}\nProof:   {}\n",
        change(rule.change),
        fix_in_full(rule),
        proof(rule)
    );
    out += &format!("Source:  {}\n", origin(&rule.origin));
    if rule.opt_in {
        out += &format!("Applies: only with `--select {}`\n", visible(id));
    }
    out += &section("What to type", &rule.advice, Style::new());
    for example in &rule.examples {
        out += &match &example.after {
            Some(after) => {
                section("Before", &example.before, style::REMOVED)
                    + &section("After", after, style::ADDED)
            }
            None => section("Reported, and left as it is", &example.before, Style::new()),
        };
        out.extend(
            example
                .run
                .iter()
                .map(|run| section("Compared", &run.result, Style::new())),
        );
    }
    Some(
        out + &section(
            "Evidence",
            &rule.evidence.iter().map(evidence).collect::<String>(),
            Style::new(),
        ),
    )
}

fn origin(origin: &Origin) -> String {
    match origin {
        Origin::Written => "written".into(),
        Origin::Mined => "mined, and not reviewed".into(),
        Origin::Reviewed {
            mined,
            is_changed: false,
        } => format!("mined as `{}`, and accepted", visible(mined)),
        Origin::Reviewed {
            mined,
            is_changed: true,
        } => format!("mined as `{}`, and changed", visible(mined)),
    }
}

fn evidence(found: &Evidence) -> String {
    let symbol = found
        .symbol
        .as_ref()
        .map(|symbol| format!(", `{symbol}`"))
        .unwrap_or_default();
    let hunks = found
        .hunks
        .map(|hunks| format!(" ({})", counted(hunks as usize, "hunk")))
        .unwrap_or_default();
    one_line(&format!(
        "{} {}{symbol}: {}{hunks}",
        found.release, found.file, found.signal
    )) + "\n"
}

/// Each rule comes with the failures of its examples.
pub fn test_results(results: &[(&Rule, Vec<String>)]) -> String {
    let failed: Vec<_> = results
        .iter()
        .filter(|(_, failures)| !failures.is_empty())
        .collect();
    let mut out = String::new();
    for (rule, failures) in &failed {
        out += &format!("{} {}\n", paint(style::ERROR, "failed:"), visible(&rule.id));
        out.extend(
            failures
                .iter()
                .map(|failure| indented(failure, Style::new()) + "\n"),
        );
    }
    out + &format!(
        "{} passed, {} failed\n",
        results.len() - failed.len(),
        failed.len()
    )
}

/// How many of the rules that passed were run.
pub fn proof_summary(results: &[(&Rule, Vec<String>)]) -> String {
    let passed = || results.iter().filter(|(_, failures)| failures.is_empty());
    let read = passed()
        .filter(|(rule, _)| matches!(rule.proof(), Proof::Read { .. }))
        .count();
    format!(
        "of those that passed, {} ran on real releases and {read} did not\n",
        passed().count() - read
    )
}

pub(super) fn change(change: Change) -> String {
    match change {
        Change::Deprecated {
            since,
            removed: None,
        } => format!("deprecated in {}", since.short()),
        Change::Deprecated {
            since,
            removed: Some(removed),
        } => {
            format!(
                "deprecated in {}, removed in {}",
                since.short(),
                removed.short()
            )
        }
        Change::Removed(release) => format!("removed in {}", release.short()),
        Change::Meaning(release) => format!("new meaning in {}", release.short()),
    }
}

fn fix(rule: &Rule) -> &'static str {
    match (&rule.safety, rule.has_fix()) {
        _ if rule.opt_in => "opt-in",
        (_, false) => "none",
        (Safety::Safe, true) => "safe",
        (Safety::Unsafe { .. }, true) => "unsafe",
    }
}

pub(super) fn fix_in_full(rule: &Rule) -> String {
    match (&rule.safety, rule.has_fix()) {
        (_, false) => "none; the rule only reports".into(),
        (Safety::Safe, true) if rule.pins_defaults() => {
            "safe; not made with --no-keep-defaults".into()
        }
        (Safety::Safe, true) => {
            "safe; made by default, except where a finding gives a reason".into()
        }
        (Safety::Unsafe { risk }, true) => {
            format!("unsafe; made with --unsafe-fixes. {}", one_line(risk))
        }
    }
}

pub(super) fn proof(rule: &Rule) -> String {
    let shown = match rule.proof() {
        Proof::Read { why: Some(why) } => {
            return format!("only read from source: {}", one_line(why));
        }
        Proof::Read { why: None } if rule.has_fix() => {
            return "only read from source: no example can be run".into();
        }
        Proof::Read { why: None } => return "only read from source: there is no fix to run".into(),
        Proof::FixIsRun => "an example gives the same result before and after the fix",
        Proof::ChangeIsRun if rule.has_fix() => "an example runs the old form, but not the fix",
        Proof::ChangeIsRun if rule.change.end().is_none() => {
            "an example shows that the old form still works"
        }
        Proof::ChangeIsRun => "an example shows the change",
    };
    if rule.is_built_in {
        format!("run on real releases: {shown}")
    } else {
        format!("can be run: `msmigrate rules test --python` checks that {shown}")
    }
}

fn section(heading: &str, body: &str, style: Style) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!(
        "\n{}\n{}",
        paint(style::BOLD, &format!("{heading}:")),
        indented(body, style)
    )
}

fn indented(text: &str, style: Style) -> String {
    text.lines()
        .map(|line| paint(style, format!("    {}", visible(line)).trim_end()) + "\n")
        .collect()
}
