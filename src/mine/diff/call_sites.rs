//! How one hunk edits the library's own uses of itself, in examples and in code.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::aliases::Resolver;
use super::fragment::{Fragment, Statement};
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Argument, Call, Expr, Passed};

/// A change with more calls than this on a side is a rewrite, in which equal arguments meet by chance.
const MAX_CALLS_IN_A_LIFT: usize = 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteEdit {
    Name {
        old: String,
        new: String,
    },
    Keyword {
        api: String,
        old: String,
        new: String,
    },
    /// With `keeps_call`, the old call stays for its other arguments.
    Lift {
        lift: Lift,
        keeps_call: bool,
    },
}

/// A keyword of `api` becomes the only argument of a call of `callee`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lift {
    pub api: String,
    pub keyword: String,
    pub callee: String,
    pub new_keyword: Option<String>,
}

pub fn edits(old: (&Fragment, &Resolver), new: (&Fragment, &Resolver)) -> BTreeSet<SiteEdit> {
    let (before, after) = (by_change(old.0), by_change(new.0));
    let mut found = BTreeSet::new();
    for (change, before) in &before {
        let Some(after) = after.get(change) else {
            continue;
        };
        let (before, after) = (Site::all(before, old.1), Site::all(after, new.1));
        found.extend(lifts(&before, &after));
        let mut by_skeleton: FxHashMap<&str, VecDeque<&Site>> = FxHashMap::default();
        after.iter().for_each(|site| {
            by_skeleton
                .entry(&site.skeleton)
                .or_default()
                .push_back(site)
        });
        for site in &before {
            let Some(peers) = by_skeleton.get_mut(site.skeleton.as_str()) else {
                continue;
            };
            // A statement that is only moved or laid out anew is no edit.
            let position = peers
                .iter()
                .position(|peer| peer.slots == site.slots)
                .unwrap_or_default();
            found.extend(
                peers
                    .remove(position)
                    .and_then(|peer| substitutions(site, peer))
                    .into_iter()
                    .flatten(),
            );
        }
    }
    found
}

fn by_change(fragment: &Fragment) -> BTreeMap<usize, Vec<&Statement>> {
    let mut changes: BTreeMap<usize, Vec<&Statement>> = BTreeMap::new();
    for statement in fragment
        .statements
        .iter()
        .filter(|statement| !statement.is_import())
    {
        statement
            .change
            .into_iter()
            .for_each(|change| changes.entry(change).or_default().push(statement));
    }
    changes
}

/// A statement that uses the library.
struct Site<'f> {
    module: &'f Module,
    /// Its text without spaces, and with a hole for each slot.
    skeleton: String,
    slots: Vec<Slot>,
    /// The call that is the whole statement, with the path of its callee.
    call: Option<(String, &'f Call)>,
}

#[derive(PartialEq, Eq)]
enum Slot {
    Name(String),
    Keyword { api: String, name: String },
}

impl<'f> Site<'f> {
    fn all(statements: &[&'f Statement], resolver: &Resolver) -> Vec<Self> {
        statements
            .iter()
            .filter_map(|statement| Self::of(statement, resolver))
            .collect()
    }

    fn of(statement: &'f Statement, resolver: &Resolver) -> Option<Self> {
        let (module, parsed) = statement.parsed()?;
        let resolve = |expression: &Expr| {
            let parts: Vec<&str> = expression
                .dotted()?
                .into_iter()
                .map(|part| module.source(part))
                .collect();
            resolver.resolve(&parts, statement.is_example)
        };
        let (mut slots, mut pending): (Vec<(Span, Slot)>, _) = (Vec::new(), parsed.expressions());
        while let Some(expression) = pending.pop() {
            if let Some(path) = resolve(expression) {
                slots.push((expression.span, Slot::Name(path)));
                continue;
            }
            if let Some((api, call)) = expression
                .as_call()
                .and_then(|call| Some((resolve(&call.callee)?, call)))
            {
                slots.extend(
                    call.arguments
                        .iter()
                        .filter_map(|argument| match argument.passed {
                            Passed::Keyword(name) => Some((
                                name,
                                Slot::Keyword {
                                    api: api.clone(),
                                    name: module.source(name).into(),
                                },
                            )),
                            _ => None,
                        }),
                );
            }
            pending.extend(expression.children());
        }
        slots.sort_by_key(|(span, _)| *span);
        let starts = [0]
            .into_iter()
            .chain(slots.iter().map(|(span, _)| span.end()));
        let ends = slots
            .iter()
            .map(|(span, _)| span.start())
            .chain([module.text.len()]);
        let between: Vec<_> = starts
            .zip(ends)
            .map(|(start, end)| compact(module, Span::new(start, end)))
            .collect();
        let call = parsed
            .as_call()
            .and_then(|call| Some((resolve(&call.callee)?, call)));
        let slots: Vec<Slot> = slots.into_iter().map(|(_, slot)| slot).collect();
        (!slots.is_empty()).then(|| Self {
            module,
            skeleton: between.join("\0"),
            slots,
            call,
        })
    }

    fn keyword(&self, argument: &Argument) -> Option<&str> {
        argument.keyword(&self.module.text)
    }
}

/// The text without spaces, and with one kind of quote.
fn compact(module: &Module, span: Span) -> String {
    module
        .source(span)
        .split_whitespace()
        .collect::<String>()
        .replace('\'', "\"")
}

/// None if a callee changes together with its keywords, since neither edit is right alone.
fn substitutions(before: &Site, after: &Site) -> Option<Vec<SiteEdit>> {
    let mut edits = Vec::new();
    for pair in before
        .slots
        .iter()
        .zip(&after.slots)
        .filter(|(old, new)| old != new)
    {
        match pair {
            (Slot::Name(old), Slot::Name(new)) => edits.push(SiteEdit::Name {
                old: old.clone(),
                new: new.clone(),
            }),
            (Slot::Keyword { name: old, .. }, Slot::Keyword { name: new, .. }) if old == new => {}
            (
                Slot::Keyword { api, name: old },
                Slot::Keyword {
                    api: same,
                    name: new,
                },
            ) if api == same => {
                edits.push(SiteEdit::Keyword {
                    api: api.clone(),
                    old: old.clone(),
                    new: new.clone(),
                });
            }
            _ => return None,
        }
    }
    Some(edits)
}

fn lifts<'s, 'f>(before: &'s [Site<'f>], after: &'s [Site<'f>]) -> Vec<SiteEdit> {
    let calls = |sites: &'s [Site<'f>]| -> Vec<(&Site, &String, &Call)> {
        sites
            .iter()
            .filter_map(|site| site.call.as_ref().map(|(api, call)| (site, api, *call)))
            .collect()
    };
    let (before, after, mut found) = (calls(before), calls(after), Vec::new());
    if before.len().max(after.len()) > MAX_CALLS_IN_A_LIFT {
        return found;
    }
    for (site, api, call) in &before {
        let remains: Vec<_> = after
            .iter()
            .filter(|(_, callee, _)| callee == api)
            .collect();
        for argument in &call.arguments {
            let Some(keyword) = site.keyword(argument) else {
                continue;
            };
            let is_still_passed = remains.iter().any(|(site, _, call)| {
                call.arguments
                    .iter()
                    .any(|argument| site.keyword(argument) == Some(keyword))
            });
            if is_still_passed || remains.is_empty() && call.arguments.len() > 1 {
                continue;
            }
            let value = compact(site.module, argument.value.span);
            for (heir, callee, new_call) in &after {
                let [only] = &new_call.arguments[..] else {
                    continue;
                };
                let is_new = before.iter().all(|(_, earlier, _)| earlier != callee);
                if is_new && compact(heir.module, only.value.span) == value {
                    let new_keyword = heir.keyword(only).map(String::from);
                    let lift = Lift {
                        api: (*api).clone(),
                        keyword: keyword.into(),
                        callee: (*callee).clone(),
                        new_keyword,
                    };
                    found.push(SiteEdit::Lift {
                        lift,
                        keeps_call: !remains.is_empty(),
                    });
                }
            }
        }
    }
    found
}
