//! A rule's impact is the worst that its examples do on the newest release, where they are left as they are.

use crate::base::release::Release;
use crate::pack::rule::{Change, Impact, Rule};

/// What the old code does on the newest release.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Same,
    /// With the first difference.
    Differs(String),
    /// With the error.
    Fails(String),
}

impl Effect {
    fn impact(&self) -> Impact {
        match self {
            Self::Same => Impact::Deprecated,
            Self::Differs(_) => Impact::Behaviour,
            Self::Fails(_) => Impact::Breaks,
        }
    }
}

/// Why the examples, each with its number, do not bear out the rule's impact.
pub fn contradiction(rule: &Rule, effects: &[(usize, Effect)], newest: Release) -> Option<String> {
    let (number, worst) = effects.iter().max_by_key(|(_, effect)| effect.impact())?;
    let claimed = claimed(rule, newest);
    if worst.impact() == claimed {
        return None;
    }
    let seen = match worst {
        Effect::Same => format!("gives the same on {newest}"),
        Effect::Differs(difference) => {
            format!("runs on {newest}, with another result:\n{difference}")
        }
        Effect::Fails(error) => format!("fails on {newest}:\n{error}"),
    };
    Some(format!(
        "example {number}: the impact is `{}`, but `before` {seen}",
        claimed.as_str()
    ))
}

fn claimed(rule: &Rule, release: Release) -> Impact {
    match rule.change {
        _ if rule.raises => Impact::Breaks,
        Change::Meaning(_) => Impact::Behaviour,
        change if change.end().is_some_and(|end| end <= release) => Impact::Breaks,
        _ => Impact::Deprecated,
    }
}
