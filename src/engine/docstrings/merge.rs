//! Adds what was found in examples to the outcomes of their files.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::documented::Documented;
use super::example::{Example, Refusal};
use super::prelude::Host;
use crate::base::revision::Revision;
use crate::base::sources::{At, FileId, Sources};
use crate::base::text::{Edit, Lines, Span, apply, line_end, line_start};
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, SYNTAX_ERROR};
use crate::rules::finding::{FileOutcome, Finding, Left, Status};
use crate::semantic::module::Module;

/// The edits and findings of one file's examples, placed in that file.
pub struct Part<'a> {
    host: &'a Documented,
    edits: Vec<Edit>,
    findings: Vec<(&'a Example, Finding, Option<Landmark>)>,
}

/// Finds a place again in a line that was written anew: the line's code, and the place in that.
struct Landmark {
    code: String,
    span: Span,
}

impl Landmark {
    fn new(program: &str, span: Span) -> Self {
        let (start, end) = (
            line_start(program, span.start()),
            line_end(program, span.start()),
        );
        let span = Span::new(span.start() - start, span.end().min(end) - start);
        Self {
            code: Span::new(start, end).of(program).into(),
            span,
        }
    }

    fn find(&self, text: &str, near: usize) -> Option<Span> {
        let from = line_start(text, near);
        let start = from + text.get(from..)?.find(&self.code)?;
        Some(Span::new(
            start + self.span.start(),
            start + self.span.end(),
        ))
    }
}

impl<'a> Part<'a> {
    /// `found` has an entry for each example.
    pub fn new(
        sources: &dyn Sources,
        plan: &Plan,
        host: &'a Documented,
        code: Option<&FileOutcome>,
        found: Vec<Option<FileOutcome>>,
        reaches_library: bool,
    ) -> Self {
        let (text, code_edits) = (&host.module.text, code.map_or(&[][..], |code| &code.edits));
        let names = Host::new(&host.module, &sources.files()[host.file].path, plan.pack);
        let imports = |text: &str| {
            Module::parse(text)
                .map(|module| names.imports(&module))
                .unwrap_or_default()
        };
        let had = names.imports(&host.module);
        let has = if code_edits.is_empty() {
            had.clone()
        } else {
            imports(&apply(text, code_edits))
        };
        let mut part = Self {
            host,
            edits: Vec::new(),
            findings: Vec::new(),
        };
        for (example, outcome) in host.examples.iter().zip(found) {
            let (edits, findings) = outcome
                .map(|outcome| (outcome.edits, outcome.findings))
                .unwrap_or_default();
            let is_fix = |finding: &Finding| finding.status == Status::Fixed;
            let fixes: Vec<Span> = findings
                .iter()
                .filter(|it| is_fix(it))
                .map(|fix| fix.before)
                .collect();
            let write = |edits: &[Edit], fixes: &[Span]| {
                // The example imports for itself what its module does not provide, or no longer does.
                let is_assumed =
                    |import: &String| example.prelude.contains(import) && !had.contains(import);
                let mut missing: BTreeSet<String> = imports(&example.edited_prelude(edits));
                missing.retain(|import| !has.contains(import) && !is_assumed(import));
                example.write_back(text, edits, &missing, fixes)
            };
            let literal = example.session.literal;
            let written = if code_edits
                .iter()
                .any(|edit| edit.span.start() < literal.end() && literal.start() < edit.span.end())
            {
                Err("a fix of the code around it moves this docstring; run msmigrate again")
            } else if edits.is_empty() && had == has {
                Ok(Vec::new())
            } else {
                write(&edits, &fixes)
                    .inspect_err(|_| part.edits.extend(write(&[], &[]).unwrap_or_default()))
            };
            // A module's own import is reported where it stands.
            let is_own = |finding: &Finding| match example.line_of(finding.before.start()) {
                Some(_) => true,
                None => is_fix(finding) && written.as_ref().map_or(true, |edits| !edits.is_empty()),
            };
            let migrated =
                (written.is_ok() && !edits.is_empty()).then(|| apply(&example.program, &edits));
            for mut finding in findings.into_iter().filter(is_own) {
                let landmark = migrated
                    .as_ref()
                    .filter(|_| !is_fix(&finding))
                    .map(|it| Landmark::new(it, finding.after));
                finding.before = example.place(finding.before);
                if let Some(related) = finding
                    .related
                    .as_mut()
                    .filter(|related| related.before.file >= sources.files().len())
                {
                    related.before = At {
                        file: host.file,
                        span: example.place(related.before.span),
                    };
                }
                finding.fix = written
                    .iter()
                    .flatten()
                    .filter(|_| is_fix(&finding))
                    .cloned()
                    .collect();
                if let (Status::Fixed, Err(refusal)) = (&finding.status, &written) {
                    finding.status = refused(plan, &finding.rule, refusal);
                }
                part.findings.push((example, finding, landmark));
            }
            part.edits.extend(written.unwrap_or_default());
            let invalid = example
                .session
                .invalid
                .iter()
                .filter(|_| reaches_library && plan.reports(SYNTAX_ERROR));
            part.findings
                .extend(invalid.map(|&statement| (example, unchecked(plan, statement), None)));
        }
        part
    }
}

fn refused(plan: &Plan, rule: &str, refusal: Refusal) -> Status {
    let advice = plan
        .pack
        .any_rule(rule)
        .map(|rule| rule.advice.replace("$value", "..."))
        .unwrap_or_default();
    Status::Manual(Left {
        cause: "docstring",
        reason: format!("this docstring is left as it is: {refusal}"),
        advice,
    })
}

fn unchecked(plan: &Plan, statement: Span) -> Finding {
    let status = Status::Manual(Left {
        cause: "invalid-example",
        reason: "it is not valid Python".into(),
        advice: "Repair the example, and run msmigrate again.".into(),
    });
    let message = "this statement of an example could not be checked";
    Finding::new(
        SYNTAX_ERROR,
        &plan.pack.library,
        message,
        Impact::Unchecked,
        status,
        statement,
    )
}

/// A file as it will be on disk.
struct Numbering {
    /// None if nothing is written.
    written: Option<Revision>,
    on_disk: Lines,
}

impl Numbering {
    fn of_offset(&self, original: usize) -> usize {
        self.on_disk.line(
            self.written
                .as_ref()
                .map_or(original, |all| all.forward(Span::at(original)).start()),
        )
    }
}

pub fn merge(
    sources: &dyn Sources,
    outcomes: &mut BTreeMap<FileId, FileOutcome>,
    mut parts: Vec<Part>,
) {
    parts.retain(|part| !part.edits.is_empty() || !part.findings.is_empty());
    let mut numberings = FxHashMap::default();
    for part in &mut parts {
        let (file, text) = (part.host.file, &part.host.module.text);
        let empty = || FileOutcome {
            file,
            text: text.to_string(),
            edits: Vec::new(),
            findings: Vec::new(),
        };
        let outcome = outcomes.entry(file).or_insert_with(empty);
        let (code, migrated_code) = (
            Revision::new(text.len(), &outcome.edits),
            apply(text, &outcome.edits),
        );
        let moved: Vec<Edit> = part
            .edits
            .iter()
            .map(|edit| Edit::replace(code.forward(edit.span), &edit.text))
            .collect();
        let shift = Revision::new(migrated_code.len(), &moved);
        outcome
            .findings
            .iter_mut()
            .for_each(|finding| finding.after = shift.forward(finding.after));
        outcome.edits.append(&mut part.edits);
        outcome.edits.sort_by_key(|edit| edit.span);
        let all = Revision::new(text.len(), &outcome.edits);
        let result = apply(text, &outcome.edits);
        for (_, finding, landmark) in &mut part.findings {
            let near = all.forward(finding.before);
            finding.after = landmark
                .as_ref()
                .and_then(|landmark| landmark.find(&result, near.start()))
                .unwrap_or(near);
        }
        let written = sources.keeps_edits().then_some(all);
        let on_disk = Lines::new(if written.is_some() { &result } else { text });
        numberings.insert(file, Numbering { written, on_disk });
    }
    for Part { host, findings, .. } in parts {
        let Some(outcome) = outcomes.get_mut(&host.file) else {
            continue;
        };
        outcome
            .findings
            .extend(findings.into_iter().map(|(_, finding, _)| finding));
        outcome.findings.sort_by_key(|finding| finding.before);
    }
    for finding in outcomes
        .values_mut()
        .flat_map(|outcome| &mut outcome.findings)
    {
        let Some(related) = &mut finding.related else {
            continue;
        };
        if let Some(numbering) = numberings.get(&related.before.file) {
            related.line = numbering.of_offset(related.before.span.start());
        }
    }
}
