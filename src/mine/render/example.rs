//! A small program that a candidate matches, and what the engine makes of it.

use crate::base::sources::{FileId, SourceFile, Sources, Unreadable};
use crate::base::text::apply;
use crate::engine::migrate;
use crate::mine::candidate::{ArgumentProposal, Candidate, Proposal};
use crate::mine::public_surface::{entry, last_part, parent};
use crate::pack::Pack;
use crate::pack::index::{Index, Kind};
use crate::pack::plan::Plan;
use crate::pack::rule::{Change, Example, Rule};
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub fn before(candidate: &Candidate, index: &Index) -> String {
    let api = &candidate.api;
    let old = entry(index, api, candidate.change.old_release(index.releases()));
    let kind = old.as_ref().map(|entry| entry.kind);
    if kind == Some(Kind::Module) || parent(api).is_empty() {
        return format!("import {api}\n");
    }
    // The engine binds by the index, so without a signature there only keywords can be matched.
    let indexed = old.and_then(|entry| entry.signature);
    let signature = indexed.as_ref().or(candidate.old_signature.as_ref());
    let is_about_name = matches!(candidate.action, Proposal::Rename { .. } | Proposal::Advice { argument: None });
    let (module, name) = (parent(api), last_part(api));
    let usage = match signature {
        None if is_about_name && kind != Some(Kind::Class) && kind != Some(Kind::Function) => format!("print({name})"),
        _ => format!("{name}({})", arguments(candidate, signature, indexed.is_some()).join(", ")),
    };
    format!("from {module} import {name}\n\n{usage}\n")
}

fn arguments(candidate: &Candidate, signature: Option<&Signature>, binds_positions: bool) -> Vec<String> {
    let parameters = signature.map_or(&[][..], |signature| &signature.parameters);
    let edits = if let Proposal::Arguments { edits, .. } = &candidate.action { &edits[..] } else { &[] };
    let is_added = |edit: &&ArgumentProposal| matches!(edit, ArgumentProposal::Add { .. });
    let shown: Vec<&str> = match &candidate.action {
        Proposal::Advice { argument: Some(keyword) } | Proposal::Setting { keyword, .. } => vec![keyword],
        _ => edits.iter().filter(|edit| !is_added(edit)).map(ArgumentProposal::subject).collect(),
    };
    let shifts = matches!(candidate.action, Proposal::Arguments { rename: None, .. })
        && (edits.is_empty() || matches!(candidate.change, Change::Meaning(_)) && !shown.is_empty());
    let value = |name: &str| {
        let allowed = edits.iter().find_map(|edit| match edit {
            ArgumentProposal::Drop { name: dropped, when } if dropped == name => when.first().cloned(),
            _ => None,
        });
        allowed.unwrap_or_else(|| name.into())
    };
    let is_required = |parameter: &Parameter| parameter.default.is_none();
    let is_positional = |parameter: &&Parameter| {
        let is_plain = is_required(parameter) && !shown.contains(&parameter.name.as_str());
        binds_positions && parameter.kind <= ParameterKind::Either && (shifts || is_plain)
    };
    let positional: Vec<&str> = parameters.iter().take_while(is_positional).map(|it| it.name.as_str()).collect();
    let named = parameters.iter().filter(|it| matches!(it.kind, ParameterKind::Either | ParameterKind::KeywordOnly));
    let required = named.filter(|it| is_required(it)).map(|it| it.name.as_str()).filter(|name| !shown.contains(name));
    let keywords = required.chain(shown.iter().copied()).filter(|name| !positional.contains(name));
    positional.iter().map(|name| value(name)).chain(keywords.map(|name| format!("{name}={}", value(name)))).collect()
}

/// The rule's example with its result. None if the rule finds nothing in it, or its result is not final.
pub fn completed(pack: &Pack, rule: &Rule) -> Option<Example> {
    let plan = Plan::for_example(pack, rule);
    let run = |text: &str| {
        let file = SourceFile { path: "example.py".into(), display: "example.py".into(), selected: true };
        let outcome = migrate(&Program { file: [file], text }, &plan).pop()?;
        outcome.findings.iter().any(|finding| finding.rule == rule.id).then(|| apply(text, &outcome.edits))
    };
    let before = rule.examples.first()?.before.clone();
    let after = Some(run(&before)?).filter(|after| *after != before);
    let is_final = after.as_ref().is_none_or(|after| run(after).is_none_or(|again| again == *after));
    is_final.then_some(Example { before, after, run: None })
}

struct Program<'t> {
    file: [SourceFile; 1],
    text: &'t str,
}

impl Sources for Program<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.file
    }

    fn read(&self, _: FileId) -> Result<String, Unreadable> {
        Ok(self.text.into())
    }
}
