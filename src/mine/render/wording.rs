//! The summary and advice of a mined rule. They hold the library's names, and never its sentences.

use crate::mine::candidate::{ArgumentProposal, Proposal};
use crate::mine::draft::Draft;
use crate::pack::rule::Change;

pub fn summary_and_advice(Draft { candidate, successor }: &Draft) -> (String, String) {
    let api = &candidate.api;
    let state = match candidate.change {
        Change::Deprecated { .. } if candidate.opt_in => "is no longer the preferred form".into(),
        Change::Deprecated { removed: None, .. } => "is deprecated".into(),
        Change::Deprecated { removed: Some(release), .. } | Change::Removed(release) => {
            format!("is gone from {} on", release.short())
        }
        Change::Meaning(release) => format!("changes in {}", release.short()),
    };
    let subject = match &candidate.action {
        Proposal::Advice { argument: Some(keyword) } | Proposal::Setting { keyword, .. } => {
            format!("the argument `{keyword}` of `{api}`")
        }
        _ => format!("`{api}`"),
    };
    let (new, advice) = match (&candidate.action, successor) {
        (Proposal::Advice { .. }, None) => (None, "No replacement is known; see the library's release notes.".into()),
        (Proposal::Advice { .. }, Some(new)) => {
            (Some(new.as_str()), format!("Rewrite the code with `{new}`, which is not called in the same way."))
        }
        (Proposal::Rename { to }, _) => (Some(to.as_str()), format!("Use `{to}`.")),
        (Proposal::Setting { replace, .. }, _) => {
            (candidate.target(), format!("Take the argument out, and call `{replace}`."))
        }
        (Proposal::Arguments { rename, edits }, _) => return arguments(api, rename.as_deref(), edits),
    };
    (format!("{subject} {state}{}", new.map(|new| format!("; its successor is `{new}`")).unwrap_or_default()), advice)
}

fn arguments(api: &str, rename: Option<&str>, edits: &[ArgumentProposal]) -> (String, String) {
    let renamed = rename.map(|to| (format!("it is now `{to}`"), format!("Call `{to}`.")));
    let (mut changes, mut steps): (Vec<_>, Vec<_>) = renamed.into_iter().chain(edits.iter().map(edit)).unzip();
    if changes.is_empty() {
        changes.push("parameters have other positions".into());
    }
    if edits.is_empty() || edits.iter().any(|edit| matches!(edit, ArgumentProposal::Drop { .. })) {
        steps.push("Pass by keyword the arguments whose position has changed.".into());
    }
    (format!("`{api}`: {}", changes.join(", ")), steps.join(" "))
}

fn edit(edit: &ArgumentProposal) -> (String, String) {
    match edit {
        ArgumentProposal::Rename { from, to } if from == to => {
            (format!("`{from}` has another position"), format!("Pass `{from}` by keyword."))
        }
        ArgumentProposal::Rename { from, to } => {
            (format!("`{from}` is now `{to}`"), format!("Write `{to}=` for `{from}=`."))
        }
        ArgumentProposal::Drop { name, .. } => (format!("`{name}` is gone"), format!("Leave out `{name}`.")),
        ArgumentProposal::Add { name, value } => (
            format!("`{name}` no longer defaults to `{value}`"),
            format!("Pass `{name}={value}` to keep the old value."),
        ),
    }
}
