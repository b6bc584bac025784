//! Pairs sites with the rules whose pattern and conditions hold there.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::apis::Apis;
use super::code::Search;
use super::conditions::{Conditions, ProgramHas};
use super::holes::Holes;
use super::sites::{Site, Via};
use super::types::Fit;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::{Infer, Use};
use crate::pack::condition::Condition;
use crate::pack::index::Lookup;
use crate::pack::pattern::{API, Code, MATCH, Pattern, RECEIVER};
use crate::pack::plan::{Plan, Planned};
use crate::pack::rule::{Action, ArgumentEdit};
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Argument, Call, Expr, Passed};
use crate::syntax::query::RuleQuery;
use crate::syntax::signature::Signature;

#[derive(Clone)]
pub struct Match<'p> {
    pub planned: &'p Planned<'p>,
    /// The dotted path that is used, and the length of the start of it that is the rule's API.
    pub path: String,
    pub api_length: usize,
    /// The text that names the API.
    pub name: Span,
    pub is_certain: bool,
    pub shape: Shape<'p>,
    /// What the pattern has matched. None for a mention that is not the call which the pattern asks for.
    pub site: Option<Span>,
    pub holes: Holes<'p>,
    /// False where the conditions hold for only some of the values.
    pub is_typed: bool,
    /// Nothing but the name and the arguments of a method suggests the API.
    pub is_namesake: bool,
}

impl<'p> Match<'p> {
    /// The `x` of `Class.method(x, ...)`.
    pub fn passed_receiver(&self, call: &'p Call) -> Option<&'p Argument> {
        let is_unbound =
            self.planned.is_member && matches!(self.shape, Shape::Spelled | Shape::Bound);
        let first = call.arguments.first();
        first.filter(|first| is_unbound && first.passed == Passed::Position)
    }
}

#[derive(Clone, Copy)]
pub enum Shape<'p> {
    /// A reference that spells the API's own name.
    Spelled,
    /// A reference to a name that was imported or assigned as the API, or as something inside it.
    Bound,
    /// A member of an object, or with no receiver a constructor that a subclass reaches.
    Object {
        receiver: Option<&'p Expr>,
        is_sure: bool,
    },
    /// The name at this position of an import.
    Import(usize),
    /// A call of `partial` or of its result.
    Partial,
    /// A value, a string, or a pattern that names no API.
    Indirect,
}

pub struct Matcher<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub apis: &'a Apis<'p>,
    pub program_has: &'a ProgramHas,
    /// The rules with a pattern that names no API, and that the program can meet.
    pub free_rules: &'a [&'p Planned<'p>],
    pub file: FileId,
    pub module: &'p Module,
    /// Only queries need it.
    pub tree: OnceCell<Option<tree_sitter::Tree>>,
}

impl<'p> Matcher<'_, 'p> {
    /// The more specific rules come first.
    pub fn matches(&self, sites: &[Site<'p>]) -> Vec<Match<'p>> {
        let mut found = Vec::new();
        for site in sites {
            for (planned, api_length) in self.apis.hits(&site.path) {
                found.extend(self.at_site(site, planned, api_length));
            }
        }
        for &planned in self.free_rules {
            if let Pattern::Code(all) = &planned.rule.pattern
                && self.has_texts(planned)
            {
                for code in all.iter().filter(|code| !code.has_hole(API)) {
                    self.anywhere(planned, code, &mut found);
                }
            }
        }
        found.retain(|one| {
            !self.infer.is_dead(At {
                file: self.file,
                span: one.name,
            })
        });
        let depth = |path: &str| Reverse(path.matches('.').count());
        found.sort_by_key(|one| {
            (
                depth(&one.path[..one.api_length]),
                depth(one.planned.api),
                one.name,
            )
        });
        found
    }

    fn has_texts(&self, planned: &Planned) -> bool {
        planned
            .rule
            .conditions
            .iter()
            .all(|condition| match condition {
                Condition::FileHas(texts) => {
                    texts.iter().any(|text| self.module.text.contains(text))
                }
                _ => true,
            })
    }

    fn at_site(
        &self,
        site: &Site<'p>,
        planned: &'p Planned<'p>,
        api_length: usize,
    ) -> Option<Match<'p>> {
        let is_whole = api_length == site.path.len();
        let (name, shape) = match site.via {
            Via::Import { position, .. } => (site.name, Shape::Import(position)),
            Via::Reference(ref used) => self.named_by(used, api_length),
            Via::Member { receiver, is_sure } if is_whole => (
                site.name,
                Shape::Object {
                    receiver: Some(receiver),
                    is_sure,
                },
            ),
            Via::Namesake { receiver }
                if is_whole && self.has_changed_shape(site.call?, planned) =>
            {
                (
                    site.name,
                    Shape::Object {
                        receiver: Some(receiver),
                        is_sure: false,
                    },
                )
            }
            Via::Constructor { is_sure } if is_whole => (
                site.name,
                Shape::Object {
                    receiver: None,
                    is_sure,
                },
            ),
            Via::Partial if is_whole => (site.name, Shape::Partial),
            Via::Stored { .. } if is_whole => (site.name, Shape::Indirect),
            Via::Text => (site.name, Shape::Indirect),
            _ => return None,
        };
        let (path, holes) = (site.path.clone(), Holes::default());
        let is_certain = site.is_certain;
        let is_namesake = matches!(site.via, Via::Namesake { .. });
        let mention = Match {
            is_namesake,
            planned,
            path,
            api_length,
            name,
            is_certain,
            shape,
            site: None,
            holes,
            is_typed: true,
        };
        let names_api = match site.via {
            Via::Import { .. } | Via::Reference(_) | Via::Text | Via::Namesake { .. } => true,
            Via::Member { is_sure, .. } => is_sure || site.call.is_some(),
            Via::Stored { is_spelled } => is_spelled,
            Via::Constructor { .. } | Via::Partial => false,
        };
        let is_visible = (is_whole || matches!(shape, Shape::Spelled))
            && !matches!(site.via, Via::Import { .. } | Via::Text);
        match &planned.rule.pattern {
            Pattern::Name => names_api.then_some(mention),
            Pattern::Call if planned.rule.replaces_name() && !names_api => None,
            Pattern::Call => match site.call.filter(|_| is_whole) {
                Some(_) if planned.rule.replaces_name() && matches!(shape, Shape::Indirect) => {
                    Some(mention)
                }
                Some(call) => self.by_call(mention, call),
                None if planned.rule.replaces_name() => Some(mention),
                None if is_visible && names_api => self.by_value(mention),
                None => None,
            },
            Pattern::Query(query) if is_visible && matches!(site.via, Via::Reference(_)) => {
                self.by_query(mention, query)
            }
            Pattern::Code(all) if is_visible && !matches!(shape, Shape::Partial) => {
                self.by_code(mention, all)
            }
            Pattern::Query(_) | Pattern::Code(_) => None,
        }
    }

    /// Whether a call visibly passes an argument that the rule edits.
    fn has_changed_shape(&self, call: &Call, planned: &Planned) -> bool {
        let Action::Arguments { edits, .. } = &planned.rule.action else {
            return false;
        };
        let signature = old_signature(self.apis.plan, planned);
        let bound = Bound::new(call, &self.module.text, signature.as_ref());
        let is_declared = |name: &Option<&str>| {
            name.is_some_and(|name| {
                signature
                    .as_ref()
                    .is_some_and(|old| old.parameter(name).is_some())
            })
        };
        let is_passed = |edit: &ArgumentEdit| {
            !matches!(edit, ArgumentEdit::Add { .. }) && bound.position(edit.subject()).is_some()
        };
        bound.is_complete && bound.parameters.iter().all(is_declared) && edits.iter().any(is_passed)
    }

    /// The part of a reference that is the API.
    fn named_by(&self, used: &Use, api_length: usize) -> (Span, Shape<'p>) {
        let reference = used.reference;
        let beyond = used.path[api_length..].matches('.').count();
        let last = reference.parts[reference.parts.len() - 1 - beyond.min(used.written)];
        let mut name = Span::new(reference.root().start(), last.end());
        // In `(a.b).c` the name starts at the parenthesis.
        if reference.span().start() < name.start() {
            name = self
                .module
                .expressions_at(name)
                .pop()
                .map_or(name, |whole| whole.span);
        }
        (
            name,
            if beyond < used.written {
                Shape::Spelled
            } else {
                Shape::Bound
            },
        )
    }

    fn by_call(&self, mention: Match<'p>, call: &'p Call) -> Option<Match<'p>> {
        let is_partial = matches!(mention.shape, Shape::Partial);
        let signature = old_signature(self.apis.plan, mention.planned).filter(|_| !is_partial);
        let receiver = mention.passed_receiver(call);
        let skipped = usize::from(receiver.is_some());
        let bound = Bound::after(skipped, call, &self.module.text, signature.as_ref());
        let mut holes = Holes::of_arguments(call, &bound);
        holes.hides_some &= !is_partial;
        holes.fill(API, &call.callee);
        match receiver {
            Some(first) => holes.fill_written(RECEIVER, Some(&first.value), first.written),
            None => holes.fill_receiver(RECEIVER, &call.callee, &self.module.text),
        }
        self.checked(mention, call.span, holes)
    }

    /// A function that is named and not called. Its calls may be out of sight.
    fn by_value(&self, mention: Match<'p>) -> Option<Match<'p>> {
        let Action::Arguments { edits, .. } = &mention.planned.rule.action else {
            return None;
        };
        let plan = self.apis.plan;
        // With its module it will become another function, which takes the old arguments in another sense.
        if matches!(
            plan.pack.index.lookup(mention.planned.api, plan.to),
            Lookup::Absent { .. }
        ) {
            return Some(mention);
        }
        let value = self.module.expressions_at(mention.name).pop()?;
        let call = self
            .module
            .parent(value.span)?
            .as_call()
            .filter(|_| mention.api_length == mention.path.len())?;
        let is_partial = self
            .infer
            .use_at(self.file, call.callee.span)
            .is_some_and(|used| used.path == "functools.partial");
        let is_keyword = |edit: &ArgumentEdit| {
            call.argument(usize::MAX, edit.subject(), &self.module.text)
                .is_some()
        };
        if is_partial && edits.iter().any(is_keyword) {
            return self.by_call(
                Match {
                    shape: Shape::Partial,
                    ..mention
                },
                call,
            );
        }
        let needs_sight = |edit: &ArgumentEdit| match edit {
            ArgumentEdit::Add { with, .. } => {
                with.is_some() && matches!(mention.shape, Shape::Object { .. })
            }
            ArgumentEdit::Rename { .. } => false,
            _ => true,
        };
        let is_looked_at = matches!(
            self.module.source(call.callee.span),
            "isinstance" | "issubclass"
        );
        (edits.iter().any(needs_sight)
            && !is_looked_at
            && mention.planned.rule.conditions.is_empty())
        .then_some(mention)
    }

    fn by_query(&self, mention: Match<'p>, query: &RuleQuery) -> Option<Match<'p>> {
        // Compiling a query takes milliseconds, so what needs no match is tried first.
        if let Some(Condition::FileHas(texts)) = mention.planned.rule.conditions.first()
            && !texts.iter().any(|text| self.module.text.contains(text))
        {
            return None;
        }
        let tree = self
            .tree
            .get_or_init(|| self.infer.program.source(self.file)?.tree());
        let found = query.match_at(tree.as_ref()?, &self.module.text, mention.name)?;
        let mut holes = Holes::default();
        for (name, span) in &found.captures {
            holes.fill_written(name, self.module.expression(*span), *span);
        }
        let call = self
            .module
            .call_of(mention.name)
            .map_or(found.site, |call| call.span);
        let checked = self.checked(mention, call, holes)?;
        Some(Match {
            site: Some(found.site),
            ..checked
        })
    }

    fn by_code(&self, mention: Match<'p>, all: &[Code]) -> Option<Match<'p>> {
        let api = self.module.expressions_at(mention.name).pop()?;
        let with = |given: Holes<'p>| {
            let mut anchored = all.iter().filter(|code| code.has_hole(API));
            let (site, holes) = anchored
                .find_map(|code| self.search(mention.planned, code).around(api.span, &given))?;
            self.checked(mention.clone(), site, holes)
        };
        let mut bare = Holes::default();
        bare.fill(API, api);
        let mut given = bare.clone();
        if mention.planned.is_member {
            given.fill_receiver(RECEIVER, api, &self.module.text);
        }
        with(given).or_else(|| {
            let first = mention.passed_receiver(self.module.call_of(api.span)?)?;
            bare.fill_written(RECEIVER, Some(&first.value), first.written);
            with(bare)
        })
    }

    fn anywhere(&self, planned: &'p Planned<'p>, code: &Code, found: &mut Vec<Match<'p>>) {
        for (site, holes) in self.search(planned, code).within(self.module.span()) {
            let mention = Match {
                planned,
                path: planned.api.into(),
                api_length: planned.api.len(),
                name: site,
                is_certain: true,
                shape: Shape::Indirect,
                site: None,
                holes: Holes::default(),
                is_typed: true,
                is_namesake: false,
            };
            if !found
                .iter()
                .any(|other| other.name == site && other.planned.rule.id == planned.rule.id)
            {
                found.extend(self.checked(mention, site, holes));
            }
        }
    }

    fn search<'s>(&'s self, planned: &'p Planned<'p>, code: &'s Code) -> Search<'s, 'p> {
        Search {
            infer: self.infer,
            planned,
            file: self.file,
            module: self.module,
            code,
        }
    }

    fn checked(&self, mention: Match<'p>, site: Span, mut holes: Holes<'p>) -> Option<Match<'p>> {
        holes.fill_written(MATCH, self.module.expression(site), site);
        let (infer, file, module) = (self.infer, self.file, self.module);
        let conditions = Conditions {
            infer,
            planned: mention.planned,
            file,
            module,
            program_has: self.program_has,
        };
        match conditions.at(site, &holes) {
            Fit::No | Fit::Unknown => None,
            fit => Some(Match {
                site: Some(site),
                holes,
                is_typed: fit == Fit::Yes,
                ..mention
            }),
        }
    }
}

/// Whether the code starts after the change, so that positions have their new meaning and only old keywords are left.
pub fn starts_later(plan: &Plan, planned: &Planned) -> bool {
    let keeps_callee = matches!(
        planned.rule.action,
        Action::Arguments { rename: None, .. } | Action::Report
    );
    keeps_callee
        && plan
            .start
            .earliest_for(&planned.rule.id)
            .is_some_and(|from| from > planned.old)
}

/// The signature by which the code's arguments bind.
pub fn old_signature(plan: &Plan, planned: &Planned) -> Option<Signature> {
    let start = plan
        .start
        .earliest_for(&planned.rule.id)
        .filter(|_| starts_later(plan, planned));
    start
        .into_iter()
        .chain([planned.old])
        .find_map(|release| plan.pack.index.signature(planned.api, release))
}
