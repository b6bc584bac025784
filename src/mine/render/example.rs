//! A small program that a candidate matches, and what the engine makes of it.

use crate::base::sources::OneFile;
use crate::base::text::apply;
use crate::engine::migrate;
use crate::mine::candidate::{ArgumentProposal, Candidate, Lifted, Proposal, Setting};
use crate::mine::dotted::{last_part, parent};
use crate::mine::draft::Draft;
use crate::mine::experiment::RESULT;
use crate::mine::parameter::{is_named, is_positional};
use crate::mine::public_surface::entry;
use crate::pack::Pack;
use crate::pack::index::{Index, Kind};
use crate::pack::plan::Plan;
use crate::pack::rule::{Change, Example, Rule, Run};
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, Signature};

/// Without its `after`.
pub fn of(draft: &Draft, index: &Index) -> Example {
    let Some(own) = &draft.example else {
        return Example {
            before: before(&draft.candidate, index),
            after: None,
            run: None,
        };
    };
    let run = own.is_repeatable.then(|| Run {
        given: String::new(),
        result: RESULT.into(),
    });
    Example {
        before: own.program.clone(),
        after: None,
        run,
    }
}

fn before(candidate: &Candidate, index: &Index) -> String {
    let api = &candidate.api;
    let release = candidate.change.old_release(index.releases());
    let old = entry(index, api, release);
    let kind = old.as_ref().map(|entry| entry.kind);
    if kind == Some(Kind::Module) || parent(api).is_empty() {
        return format!("import {api}\n");
    }
    let is_member = index.is_member(api, release);
    let imported = if is_member { parent(api) } else { api };
    let (module, name) = (parent(imported), last_part(imported));
    let reference = if is_member {
        format!("instance.{}", last_part(api))
    } else {
        name.into()
    };

    // The engine binds by the index, so without a signature there only keywords can be matched.
    let indexed = old.and_then(|entry| entry.signature);
    let signature = indexed.as_ref().or(candidate.old_signature.as_ref());
    let is_about_name = matches!(
        candidate.action,
        Proposal::Rename { .. } | Proposal::Advice { argument: None }
    );
    let is_callable = signature.is_some() || matches!(kind, Some(Kind::Class | Kind::Function));
    let usage = if is_about_name && !is_callable {
        format!("print({reference})")
    } else {
        format!(
            "{reference}({})",
            arguments(candidate, signature, indexed.is_some()).join(", ")
        )
    };
    if is_member {
        return format!("from {module} import {name}\n\ndef use(instance: {name}):\n    {usage}\n");
    }
    format!("from {module} import {name}\n\n{usage}\n")
}

/// The required arguments, and those that the candidate is about. Each is a variable named as its parameter.
fn arguments(
    candidate: &Candidate,
    signature: Option<&Signature>,
    binds_positions: bool,
) -> Vec<String> {
    let edits = candidate.action.edits();
    let mut shown: Vec<&str> = candidate.action.keyword().into_iter().collect();
    for edit in edits {
        if !matches!(edit, ArgumentProposal::Add { .. }) {
            shown.push(edit.subject());
        }
    }
    let changes_meaning = matches!(candidate.change, Change::Meaning(_)) && !shown.is_empty();
    let shifts = matches!(candidate.action, Proposal::Arguments { rename: None, .. })
        && (edits.is_empty() || changes_meaning);

    let mut written = Vec::new();
    let mut by_position = binds_positions;
    for parameter in signature.iter().flat_map(|signature| &signature.parameters) {
        let name = parameter.name.as_str();
        let is_shown = shown.contains(&name);
        let is_needed = is_named(parameter) && must_be_passed(parameter, &candidate.action);
        by_position &= is_positional(parameter) && (shifts || (is_needed && !is_shown));
        if by_position {
            written.push(value(name, edits).into());
            shown.retain(|other| *other != name);
        } else if is_needed && !is_shown {
            written.push(format!("{name}={name}"));
        }
    }
    for name in shown {
        let value = match &candidate.action {
            Proposal::Setting(setting) => setting_value(setting),
            _ => value(name, edits).into(),
        };
        written.push(format!("{name}={value}"));
    }
    written
}

/// A value for which the setting has a fix.
fn setting_value(setting: &Setting) -> String {
    let name = setting.entry.as_ref().unwrap_or(&setting.keyword);
    let value = match &setting.lifted {
        Lifted::Call { cases, .. } => cases.first().map_or(name, |(when, _)| when),
        Lifted::Switch(_) => "True",
        Lifted::Nothing => setting.default.as_ref().unwrap_or(name),
        Lifted::Ignored | Lifted::Variable(_) => name,
    };
    match &setting.entry {
        Some(key) => format!("{{\"{key}\": {value}}}"),
        None => value.into(),
    }
}

/// The engine fills a hole from a default only if that is a constant.
fn must_be_passed(parameter: &Parameter, action: &Proposal) -> bool {
    match (&parameter.default, action) {
        (None, _) => true,
        (Some(default), Proposal::Call { .. }) => Literal::parse(default).is_none(),
        (Some(_), _) => false,
    }
}

/// An argument that is dropped needs a value that allows that.
fn value<'e>(name: &'e str, edits: &'e [ArgumentProposal]) -> &'e str {
    for edit in edits {
        if let ArgumentProposal::Drop {
            name: dropped,
            when,
        } = edit
            && dropped == name
        {
            return when.first().map_or(name, String::as_str);
        }
    }
    name
}

/// The example with its result. None if the rule finds nothing in it, or its result is not final.
pub fn completed(pack: &Pack, rule: &Rule, example: Example) -> Option<Example> {
    let plan = Plan::for_example(pack, rule);
    let after = migrated(&example.before, &plan, rule)?;
    if after == example.before {
        return Some(example);
    }
    let is_final = migrated(&after, &plan, rule).is_none_or(|again| again == after);
    is_final.then_some(Example {
        after: Some(after),
        ..example
    })
}

/// None if the rule finds nothing.
fn migrated(text: &str, plan: &Plan, rule: &Rule) -> Option<String> {
    let outcome = migrate(&OneFile::example(text), plan).pop()?;
    outcome
        .findings
        .iter()
        .any(|finding| finding.rule == rule.id)
        .then(|| apply(text, &outcome.edits))
}
