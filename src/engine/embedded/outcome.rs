//! Turns the outcome of a program into one of the file that holds it.

use super::block::Block;
use super::program::{Program, Rewritten};
use crate::base::revision::Revision;
use crate::base::sources::{At, FileId, Sources};
use crate::base::text::{Lines, Span, apply, lines};
use crate::engine::cluster::with_edits;
use crate::pack::plan::Plan;
use crate::pack::rule::SYNTAX_ERROR;
use crate::rules::finding::{FileOutcome, Finding, Left, Related, Status};
use crate::rules::pass::Fixed;
use crate::syntax::cells;

/// A version of the program without scaffolding, and the version of the host that shows it.
struct Version<'a> {
    parts: Vec<(usize, Span)>,
    program: &'a str,
    host: &'a str,
    blocks: &'a [Block],
}

impl<'a> Version<'a> {
    fn new(program: &'a str, host: &'a str, blocks: &'a [Block]) -> Self {
        Self {
            parts: Program::parts(program),
            program,
            host,
            blocks,
        }
    }

    /// None in the prelude.
    fn part(&self, span: Span) -> Option<(&Block, Span)> {
        let (index, part) = self
            .parts
            .iter()
            .rfind(|(_, part)| part.contains(Span::at(span.start())))?;
        Some((self.blocks.get(*index)?, *part))
    }

    fn place(&self, span: Span) -> Option<Span> {
        let (block, part) = self.part(span)?;
        let place = |offset: usize| {
            block.place(
                self.host,
                part.of(self.program),
                offset.saturating_sub(part.start()),
            )
        };
        let start = place(span.start());
        Some(Span::new(start, place(span.end()).max(start)))
    }

    /// The host's cell and line for those of the program.
    fn locate(&self, cell: Option<usize>, line: usize) -> Option<(Option<usize>, usize)> {
        let code = match cell {
            Some(cell) => {
                let index = Program::block_of_cell(cell)?;
                self.parts
                    .iter()
                    .find(|(other, _)| *other == index)?
                    .1
                    .of(self.program)
            }
            None => self.program,
        };
        let code = lines(code).nth(line.checked_sub(1)?)?;
        let place = self.place(Span::of_part(self.program, code))?;
        Some(cells::locate(
            self.host,
            &Lines::new(self.host),
            place.start(),
        ))
    }
}

/// Moves each related place that lies in the program, which the engine knows as `file`, into the host.
pub fn relate_to_host(
    program: &Program,
    file: FileId,
    outcomes: &mut [FileOutcome],
    sources: &dyn Sources,
) {
    let is_inside = |finding: &Finding| {
        finding
            .related
            .as_ref()
            .is_some_and(|place| place.before.file == file)
    };
    if !outcomes
        .iter()
        .flat_map(|outcome| &outcome.findings)
        .any(is_inside)
    {
        return;
    }
    let own = outcomes
        .iter()
        .find(|outcome| outcome.file == file && sources.keeps_edits());
    let migrated = own.map_or(program.text.clone(), |outcome| {
        apply(&outcome.text, &outcome.edits)
    });
    let rewritten = program.rewritten(&migrated);
    let removals = cells::removals(&program.text);
    let (bare, to_bare) = (
        apply(&program.text, &removals),
        Revision::new(program.text.len(), &removals),
    );
    let (blocks, migrated) = (
        program.blocks(&program.host_text),
        apply(&migrated, &cells::removals(&migrated)),
    );
    let old = Version::new(&bare, &program.host_text, &blocks);
    let new = rewritten
        .as_ref()
        .map(|Rewritten { text, blocks, .. }| Version::new(&migrated, text, blocks));
    let on_disk = new.as_ref().unwrap_or(&old);
    for finding in outcomes
        .iter_mut()
        .flat_map(|outcome| &mut outcome.findings)
    {
        let Some(place) = finding
            .related
            .as_mut()
            .filter(|place| place.before.file == file)
        else {
            continue;
        };
        let span = old
            .place(to_bare.forward(place.before.span))
            .unwrap_or_default();
        // The prelude stands nowhere.
        let (cell, line) = on_disk.locate(place.cell, place.line).unwrap_or((None, 1));
        let path = sources.files()[program.host].display.clone();
        *place = Related {
            before: At {
                file: program.host,
                span,
            },
            path,
            cell,
            line,
        };
    }
}

pub fn in_host(program: &Program, outcome: FileOutcome, plan: &Plan) -> FileOutcome {
    let rewritten = program.rewritten(&apply(&outcome.text, &outcome.edits));
    let outcome = outcome.without_scaffolding();
    let (blocks, migrated) = (
        program.blocks(&program.host_text),
        apply(&outcome.text, &outcome.edits),
    );
    let old = Version::new(&outcome.text, &program.host_text, &blocks);
    let new = rewritten
        .as_ref()
        .map(|Rewritten { text, blocks, .. }| Version::new(&migrated, text, blocks));
    let (mut fixed, mut left) = (Vec::new(), Vec::new());
    for mut finding in outcome.findings {
        let Some((_, part)) = old.part(finding.before) else {
            continue;
        };
        if program.is_document() && finding.rule == SYNTAX_ERROR {
            if !uses_library(part.of(old.program), plan) {
                continue;
            }
            call_invalid(&mut finding);
        }
        finding.before = old.place(finding.before).unwrap_or_default();
        finding.after = new
            .as_ref()
            .and_then(|new| new.place(finding.after))
            .unwrap_or(finding.before);
        let touched = finding
            .fix
            .drain(..)
            .filter_map(|edit| old.place(edit.span))
            .collect();
        if finding.status == Status::Fixed && new.is_none() {
            finding.status = refused(plan, &finding.rule);
        }
        match finding.status {
            Status::Fixed => fixed.push(Fixed { finding, touched }),
            _ => left.push(finding),
        }
    }
    let edits = rewritten
        .map(|rewritten| rewritten.edits)
        .unwrap_or_default();
    let mut findings = with_edits(fixed, &edits);
    findings.extend(left);
    findings.sort_by_key(|finding| finding.before.start());
    FileOutcome {
        file: program.host,
        text: program.host_text.clone(),
        edits,
        findings,
    }
}

/// Much that a document calls Python is a command, a log or a table of options, and needs no check.
fn uses_library(code: &str, plan: &Plan) -> bool {
    let names = [Some(&plan.pack.library), plan.pack.alias.as_ref()];
    let mut previous = "";
    for word in
        code.split(|character: char| !character.is_alphanumeric() && !"._/-".contains(character))
    {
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
        advice:
            "Repair the block, or give it another language such as `text`, and run msmigrate again."
                .into(),
    });
}

pub fn refused(plan: &Plan, rule: &str) -> Status {
    let advice = plan
        .pack
        .any_rule(rule)
        .map(|rule| rule.advice.replace("$value", "..."))
        .unwrap_or_default();
    let reason = "the fixes do not fit the way that the blocks of this file are laid out".into();
    Status::Manual(Left {
        cause: "code-block",
        reason,
        advice,
    })
}
