//! What `# msmigrate: ignore[...]` does to a file's findings.

use rustc_hash::FxHashSet;

use super::finding::{Finding, Left, Status};
use crate::base::sources::{At, FileId};
use crate::infer::context::Infer;
use crate::pack::rule::{Action, CHANGED_ARGUMENTS, IGNORE_COMMENT, Impact};
use crate::syntax::ignores::{Directive, Flaw};

/// Drops the findings that comments ignore, and adds one for each comment that cannot work.
pub fn apply(infer: &Infer, file: FileId, findings: &mut Vec<Finding>) {
    let ignores = infer.program.ignores(file);
    if infer.plan.reports(IGNORE_COMMENT) {
        findings.extend(
            ignores
                .all()
                .iter()
                .filter_map(|directive| fault(infer, file, directive)),
        );
    }
    let ignored: Vec<Finding> = findings
        .extract_if(.., |it| ignores.cover(it.after, &it.rule))
        .collect();
    // The index would tell again what the ignored rule was to repair.
    let repairs_call = |finding: &&Finding| {
        let rule = infer.plan.pack.rule(&finding.rule);
        rule.is_some_and(|rule| {
            matches!(rule.action, Action::Arguments { .. }) && !rule.pins_defaults()
        })
    };
    let calls: FxHashSet<usize> = ignored
        .iter()
        .filter(repairs_call)
        .map(|finding| finding.after.start())
        .collect();
    findings.retain(|finding| {
        finding.rule != CHANGED_ARGUMENTS || !calls.contains(&finding.after.start())
    });
}

fn fault(infer: &Infer, file: FileId, directive: &Directive) -> Option<Finding> {
    let (cause, reason, advice) = match &directive.ids {
        Ok(ids) => (
            "unknown-rule",
            ids.iter()
                .find_map(|id| infer.plan.pack.require_id(id).err())?
                .to_string(),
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
    let status = Status::Manual(Left {
        cause,
        reason,
        advice: advice.into(),
    });
    let message = "this comment to msmigrate cannot be followed";
    let finding = Finding::new(
        IGNORE_COMMENT,
        &infer.plan.pack.library,
        message,
        Impact::Unchecked,
        status,
        directive.span,
    );
    Some(Finding {
        before: infer.program.original(At {
            file,
            span: directive.span,
        }),
        ..finding
    })
}
