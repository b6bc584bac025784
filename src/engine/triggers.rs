//! Which calls a rule can have anything to say about, as far as their shape tells.

use super::matcher::replaces_name;
use crate::pack::index::Lookup;
use crate::pack::plan::{Plan, Planned};
use crate::pack::rule::{Action, ArgumentEdit};
use crate::syntax::call_shape::Mention;
use crate::syntax::signature::ParameterKind;

/// For several rules at once. It errs towards too many calls.
pub struct Trigger {
    is_any_mention: bool,
    is_any_call: bool,
    keywords: Vec<String>,
    /// Attributes of a call's result.
    followers: Vec<String>,
    /// With one of these in the file, any mention matters.
    texts: Vec<String>,
    /// How many arguments can be passed by position with no finding.
    free_positions: usize,
}

impl Trigger {
    pub fn new<'p>(plan: &Plan, rules: impl Iterator<Item = &'p Planned<'p>>) -> Self {
        let mut trigger = Self {
            is_any_mention: false,
            is_any_call: false,
            keywords: Vec::new(),
            followers: Vec::new(),
            texts: Vec::new(),
            free_positions: usize::MAX,
        };
        for planned in rules {
            match &planned.rule.action {
                _ if replaces_name(planned) => trigger.is_any_mention = true,
                Action::Advice { argument: Some(name) } => trigger.watch(plan, planned, &[name], &[]),
                Action::Arguments { edits, .. } if !edits.iter().any(|it| matches!(it, ArgumentEdit::Add { .. })) => {
                    let moving = edits.iter().filter(|edit| !matches!(edit, ArgumentEdit::Rename { .. }));
                    trigger.watch(plan, planned, &moving.map(ArgumentEdit::subject).collect::<Vec<_>>(), edits);
                }
                Action::Query { .. } if !planned.rule.followed_by.is_empty() => {
                    trigger.followers.extend_from_slice(&planned.rule.followed_by)
                }
                Action::Query { .. } if !planned.rule.needs_text.is_empty() => {
                    trigger.texts.extend_from_slice(&planned.rule.needs_text)
                }
                Action::Query { .. } | Action::Setting(_) => trigger.is_any_mention = true,
                _ => trigger.is_any_call = true,
            }
        }
        trigger
    }

    /// `subjects` matter also where they are passed by position.
    fn watch(&mut self, plan: &Plan, planned: &Planned, subjects: &[&str], edits: &[ArgumentEdit]) {
        let slots = |release| match plan.pack.index.lookup(planned.api, release) {
            Lookup::Present(entry) => entry.signature.map(|signature| {
                let slots = signature.parameters.into_iter().take_while(|it| it.kind <= ParameterKind::Either);
                slots.map(|parameter| parameter.name).collect::<Vec<_>>()
            }),
            _ => None,
        };
        let new = slots(planned.rule.change.new_release(plan.pack.index.releases()));
        let stays = |(position, old): &(usize, String)| {
            let renamed = edits.iter().find_map(|edit| match edit {
                ArgumentEdit::Rename { from, to } if from == old => Some(to),
                _ => None,
            });
            !subjects.contains(&old.as_str())
                && new.as_ref().is_none_or(|new| new.get(*position) == Some(renamed.unwrap_or(old)))
        };
        let free = slots(planned.old).unwrap_or_default().into_iter().enumerate().take_while(stays).count();
        self.free_positions = self.free_positions.min(free);
        let named =
            edits.iter().filter(|edit| !matches!(edit, ArgumentEdit::Keyword { .. })).map(ArgumentEdit::subject);
        self.keywords.extend(named.chain(subjects.iter().copied().filter(|_| edits.is_empty())).map(String::from));
        // What is gone at the target moves with its module, and then any use of it matters.
        self.is_any_mention |= matches!(plan.pack.index.lookup(planned.api, plan.to), Lookup::Absent { .. });
    }

    /// Whether any mention matters in a file that has these texts.
    pub fn fires_beside<'t>(&'t self, has: impl FnMut(&'t str) -> bool) -> bool {
        self.is_any_mention || self.texts.iter().map(String::as_str).any(has)
    }

    pub fn is_empty(&self) -> bool {
        self.followers.is_empty() && self.is_only_followers()
    }

    fn is_only_followers(&self) -> bool {
        !self.is_any_mention && !self.is_any_call && self.free_positions == usize::MAX
    }

    pub fn fires(&self, mention: &Mention) -> bool {
        match mention {
            _ if !self.followers.is_empty() && mention.may_lead_to(&self.followers) => true,
            _ if self.is_only_followers() => false,
            Mention::Call(shape, _) if !self.is_any_mention && !self.is_any_call => {
                !shape.is_complete
                    || shape.positional > self.free_positions
                    || shape.keywords.iter().any(|keyword| self.keywords.iter().any(|known| known == keyword))
            }
            Mention::Idle => self.is_any_mention,
            _ => true,
        }
    }
}
