//! Turns the outcome of a program into one of the file that holds it.

use super::block::Block;
use super::program::{Program, Rewritten};
use crate::base::text::{Lines, Span, apply};
use crate::pack::plan::Plan;
use crate::pack::rule::SYNTAX_ERROR;
use crate::rules::finding::{FileOutcome, Finding, Left, Status};

/// A version of the program without scaffolding, and the version of the host that shows it.
struct Version<'a> {
    parts: Vec<(usize, Span)>,
    program: &'a str,
    host: &'a str,
    blocks: &'a [Block],
}

impl<'a> Version<'a> {
    fn new(program: &'a str, host: &'a str, blocks: &'a [Block]) -> Self {
        Self { parts: Program::parts(program), program, host, blocks }
    }

    /// None in the prelude.
    fn part(&self, span: Span) -> Option<(&Block, Span)> {
        let (index, part) = self.parts.iter().rfind(|(_, part)| part.contains(Span::at(span.start())))?;
        Some((self.blocks.get(*index)?, *part))
    }

    fn place(&self, span: Span) -> Option<Span> {
        let (block, part) = self.part(span)?;
        let place = |offset: usize| block.place(self.host, part.of(self.program), offset.saturating_sub(part.start()));
        let start = place(span.start());
        Some(Span::new(start, place(span.end()).max(start)))
    }

    /// Makes `path:line` of each `path:cell 3:line` that is in the document.
    fn renumbered(&self, reason: &str, path: &str) -> String {
        let cell = format!("{path}:cell ");
        let mut pieces = reason.split(&cell);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match self.line(piece) {
                Some((line, rest)) => result += &format!("{path}:{line}{rest}"),
                None => result += &format!("{cell}{piece}"),
            }
        }
        result
    }

    /// The host's line for the `cell:line` that starts `text`, and what follows that.
    fn line<'t>(&self, text: &'t str) -> Option<(usize, &'t str)> {
        let (cell, after) = text.split_once(':')?;
        let rest = after.trim_start_matches(|character: char| character.is_ascii_digit());
        let line: usize = after[..after.len() - rest.len()].parse().ok()?;
        let index = Program::block_of_cell(cell.parse().ok()?)?;
        let (_, part) = self.parts.iter().find(|(other, _)| *other == index)?;
        let code = part.of(self.program).lines().nth(line.checked_sub(1)?)?;
        let place = self.place(Span::of_part(self.program, code))?;
        Some((Lines::new(self.host).line(place.start()), rest))
    }
}

pub fn in_host(program: &Program, outcome: FileOutcome, plan: &Plan, keeps_edits: bool) -> FileOutcome {
    let rewritten = program.rewritten(&apply(&outcome.text, &outcome.edits));
    let outcome = outcome.without_scaffolding();
    let (blocks, migrated) = (program.blocks(&program.host_text), apply(&outcome.text, &outcome.edits));
    let old = Version::new(&outcome.text, &program.host_text, &blocks);
    let new = rewritten.as_ref().map(|Rewritten { text, blocks, .. }| Version::new(&migrated, text, blocks));
    let mut findings = Vec::new();
    for mut finding in outcome.findings {
        let Some((_, part)) = old.part(finding.before) else { continue };
        if program.is_document() && finding.rule == SYNTAX_ERROR {
            if !uses_library(part.of(old.program), plan) {
                continue;
            }
            call_invalid(&mut finding);
        }
        finding.before = old.place(finding.before).unwrap_or_default();
        finding.after = new.as_ref().and_then(|new| new.place(finding.after)).unwrap_or(finding.before);
        match &mut finding.status {
            Status::Fixed if new.is_none() => finding.status = refused(plan, &finding.rule),
            Status::Fixed => {}
            Status::Manual(left) | Status::UnsafeFix(left) => {
                let on_disk = new.as_ref().filter(|_| keeps_edits).unwrap_or(&old);
                left.reason = on_disk.renumbered(&left.reason, &program.file.display);
            }
        }
        findings.push(finding);
    }
    let edits = rewritten.map(|rewritten| rewritten.edits).unwrap_or_default();
    FileOutcome { file: program.host, text: program.host_text.clone(), edits, findings }
}

/// Much that a document calls Python is a command, a log or a table of options, and needs no check.
fn uses_library(code: &str, plan: &Plan) -> bool {
    let names = [Some(&plan.pack.library), plan.pack.alias.as_ref()];
    let mut previous = "";
    for word in code.split(|character: char| !character.is_alphanumeric() && !"._/-".contains(character)) {
        let (root, rest) = word.split_once('.').unwrap_or((word, ""));
        let is_use = !rest.is_empty() || ["import", "from"].contains(&previous);
        if is_use && names.iter().flatten().any(|name| *name == root) {
            return true;
        }
        previous = word;
    }
    false
}

fn call_invalid(finding: &mut Finding) {
    finding.message = "this code block could not be checked".into();
    finding.status = Status::Manual(Left {
        cause: "invalid-example",
        reason: "it is not valid Python".into(),
        advice: "Repair the block, or give it another language such as `text`, and run msmigrate again.".into(),
    });
}

pub fn refused(plan: &Plan, rule: &str) -> Status {
    let advice = plan.pack.rule(rule).map(|rule| rule.advice.replace("$value", "...")).unwrap_or_default();
    let reason = "the fixes do not fit the way that the blocks of this file are laid out".into();
    Status::Manual(Left { cause: "code-block", reason, advice })
}
