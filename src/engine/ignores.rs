//! What `# msmigrate: ignore[...]` does to a file's findings, and to the fixes that depend on its site.

use rustc_hash::FxHashSet;

use super::finding::{Finding, Left, Status};
use super::matcher::{Match, Shape};
use super::pass::Work;
use crate::base::sources::FileId;
use crate::pack::rule::{Action, CHANGED_ARGUMENTS, IGNORE_COMMENT, Impact};
use crate::program::modules::{At, Modules};
use crate::program::settings::obstacle::Obstacle;
use crate::syntax::ignores::{Directive, Flaw};

/// Drops the findings that comments ignore, and adds one for each comment that cannot work.
pub fn apply(modules: &Modules, file: FileId, findings: &mut Vec<Finding>) {
    let ignores = modules.ignores(file);
    if modules.plan.reports(IGNORE_COMMENT) {
        findings.extend(ignores.all().iter().filter_map(|directive| fault(modules, file, directive)));
    }
    let ignored: Vec<Finding> = findings.extract_if(.., |it| ignores.cover(it.after, &it.rule)).collect();
    // The index would tell again what the ignored rule was to repair.
    let repairs_call = |finding: &&Finding| {
        let rule = modules.plan.pack.rule(&finding.rule);
        rule.is_some_and(|rule| matches!(rule.action, Action::Arguments { .. }) && !rule.pins_defaults())
    };
    let calls: FxHashSet<usize> = ignored.iter().filter(repairs_call).map(|finding| finding.after.start()).collect();
    findings.retain(|finding| finding.rule != CHANGED_ARGUMENTS || !calls.contains(&finding.after.start()));
}

fn fault(modules: &Modules, file: FileId, directive: &Directive) -> Option<Finding> {
    let (cause, reason, advice) = match &directive.ids {
        Ok(ids) => (
            "unknown-rule",
            ids.iter().find_map(|id| modules.plan.pack.require_id(id).err())?.to_string(),
            "Write the id that the finding shows, with commas between several.",
        ),
        Err(Flaw::Malformed) => (
            "malformed",
            "it does not have the form `# msmigrate: ignore[rule-id]`".into(),
            "Name the rules in square brackets, with ASCII punctuation.",
        ),
        Err(Flaw::WithoutCode) => (
            "malformed",
            "there is no code on its line".into(),
            "Move it to the end of a line of the statement that it is about, or delete it.",
        ),
    };
    Some(Finding {
        rule: IGNORE_COMMENT.into(),
        api: modules.library().into(),
        message: "this comment to msmigrate cannot be followed".into(),
        impact: Impact::Unchecked,
        status: Status::Manual(Left { cause, reason, advice: advice.into() }),
        before: modules.original(file, directive.span),
        after: directive.span,
    })
}

impl Work<'_> {
    /// An import and the uses of its name are renamed together, so a comment on one of them holds them all.
    pub fn held_by_comment(&self, found: &Match, matches: &[Match]) -> Option<Obstacle> {
        let (modules, rule) = (self.pass.modules, found.planned.rule);
        if modules.ignores(self.file).all().is_empty() || !matches!(rule.action, Action::Rename { .. }) {
            return None;
        }
        let related = || matches.iter().filter(|other| other.planned.rule.id == rule.id);
        related().find(|other| matches!(other.shape, Shape::Import(_)))?;
        related().find_map(|other| modules.ignored(At { file: self.file, span: other.name }, &rule.id))
    }
}
