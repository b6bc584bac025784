//! The summary and advice of a mined rule. They hold the library's names, and never its sentences.

use crate::mine::candidate::{ArgumentProposal, Lifted, Proposal, Setting};
use crate::mine::draft::Draft;
use crate::pack::rule::Change;

const NO_REPLACEMENT: &str = "No replacement is known; see the library's release notes.";

pub fn summary_and_advice(
    Draft {
        candidate,
        successor,
        observation,
        ..
    }: &Draft,
) -> (String, String) {
    let api = &candidate.api;
    let state = match candidate.change {
        Change::Deprecated { .. } if candidate.opt_in => "is no longer the preferred form".into(),
        Change::Deprecated { removed: None, .. } => "is deprecated".into(),
        Change::Deprecated {
            removed: Some(release),
            ..
        }
        | Change::Removed(release) => {
            format!("is gone from {} on", release.short())
        }
        Change::Meaning(release) => format!("changes in {}", release.short()),
    };
    if let Some(observation) = observation {
        return (
            format!("`{api}` {state}: {}", observation.difference),
            repair(&candidate.action),
        );
    }
    let mut subject = match candidate.action.keyword() {
        Some(keyword) => format!("the argument `{keyword}` of `{api}`"),
        None => format!("`{api}`"),
    };
    if let Proposal::Setting(Setting {
        entry: Some(key), ..
    }) = &candidate.action
    {
        subject = format!("the key `{key}` in {subject}");
    }
    let (new, advice) = match (&candidate.action, successor) {
        (Proposal::Arguments { rename, edits }, _) => {
            return arguments(api, rename.as_deref(), edits);
        }
        (Proposal::Advice { .. }, None) => (None, NO_REPLACEMENT.into()),
        (Proposal::Advice { .. }, Some(new)) => (
            Some(new.as_str()),
            format!("Rewrite the code with `{new}`, which may not be called in the same way."),
        ),
        (Proposal::Rename { to }, _) => (Some(to.as_str()), format!("Use `{to}`.")),
        (Proposal::Call { .. } | Proposal::Wrap { .. } | Proposal::Convert { .. }, _) => {
            (None, repair(&candidate.action))
        }
        (Proposal::Setting(setting), _) => match &setting.lifted {
            Lifted::Nothing => (successor.as_deref(), NO_REPLACEMENT.into()),
            Lifted::Ignored => (None, "Take it out; the library skips it.".into()),
            Lifted::Call { replace, .. } | Lifted::Switch(replace) => (
                candidate.target(),
                format!("Take the argument out, and call `{replace}`."),
            ),
            Lifted::Variable(variable) => (
                Some(variable.as_str()),
                format!("Take the argument out, and set the environment variable `{variable}`."),
            ),
        },
    };
    match new {
        Some(new) => (
            format!("{subject} {state}; its successor is `{new}`"),
            advice,
        ),
        None => (format!("{subject} {state}"), advice),
    }
}

fn repair(action: &Proposal) -> String {
    match (action, action.edits()) {
        (Proposal::Wrap { replace }, _) => format!("Write `{}`.", replace.replace("$match", "call(…)")),
        (Proposal::Convert { parameter, value, .. }, _) => {
            format!("Pass `{}` for `{parameter}`.", value.replace('$', ""))
        }
        (Proposal::Call { replace }, _) => format!("Write `{}`, as its body did.", replace.replace('$', "")),
        (_, [ArgumentProposal::Add { name, value }]) => format!("Pass `{name}={value}`."),
        (Proposal::Arguments { .. }, edits) => arguments("", None, edits).1,
        _ => "None of the usual repairs gives the old result. Compare what this call gives on both releases.".into(),
    }
}

fn arguments(api: &str, rename: Option<&str>, edits: &[ArgumentProposal]) -> (String, String) {
    let (mut changes, mut steps) = (Vec::new(), Vec::new());
    if let Some(to) = rename {
        changes.push(format!("it is now `{to}`"));
        steps.push(format!("Call `{to}`."));
    }
    for (change, step) in edits.iter().map(edit) {
        changes.push(change);
        steps.push(step);
    }
    if changes.is_empty() {
        changes.push("parameters have other positions".into());
    }
    if edits.is_empty()
        || edits
            .iter()
            .any(|edit| matches!(edit, ArgumentProposal::Drop { .. }))
    {
        steps.push("Pass by keyword the arguments whose position has changed.".into());
    }
    (format!("`{api}`: {}", changes.join(", ")), steps.join(" "))
}

fn edit(edit: &ArgumentProposal) -> (String, String) {
    match edit {
        ArgumentProposal::Rename { from, to } if from == to => (
            format!("`{from}` has another position"),
            format!("Pass `{from}` by keyword."),
        ),
        ArgumentProposal::Rename { from, to } => (
            format!("`{from}` is now `{to}`"),
            format!("Write `{to}=` for `{from}=`."),
        ),
        ArgumentProposal::Drop { name, .. } => {
            (format!("`{name}` is gone"), format!("Leave out `{name}`."))
        }
        ArgumentProposal::Add { name, value } => (
            format!("`{name}` no longer defaults to `{value}`"),
            format!("Pass `{name}={value}` to keep the old value."),
        ),
    }
}
