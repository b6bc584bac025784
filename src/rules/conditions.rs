//! Whether a rule's conditions hold at a site.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Search;
use super::holes::Holes;
use super::types::{Fit, Typing};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::InFile;
use crate::pack::condition::{Condition, Nearby, Reach, Type};
use crate::pack::pattern::{API, MATCH};
use crate::pack::plan::Planned;
use crate::pack::setting::NamePattern;
use crate::semantic::module::{Module, Place};
use crate::syntax::ast::{Expr, Function, StmtKind, block_span};

/// For each pattern that is looked for in a whole program, whether it is there.
pub type ProgramHas = RefCell<FxHashMap<String, bool>>;

pub struct Conditions<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub planned: &'a Planned<'p>,
    pub file: FileId,
    pub module: &'p Module,
    pub program_has: &'a ProgramHas,
}

impl<'p> Conditions<'_, 'p> {
    pub fn at(&self, site: Span, holes: &Holes<'p>) -> Fit {
        let rule = self.planned.rule;
        let mut worst = Fit::Yes;
        for condition in &rule.conditions {
            let fit = match condition {
                Condition::Is {
                    hole,
                    types,
                    is_negated,
                    reports_unknown,
                } => match self.hole(site, holes, hole, types, *is_negated) {
                    Fit::Unknown if *reports_unknown => Fit::Maybe,
                    fit => fit,
                },
                Condition::Needs(items) => {
                    Fit::of(items.iter().any(|item| self.finds(item, site, holes)))
                }
                Condition::Unless(items) => {
                    Fit::of(!items.iter().any(|item| self.finds(item, site, holes)))
                }
                Condition::Inside(names) => Fit::of(self.is_inside(site, names)),
                Condition::FileHas(texts) => {
                    Fit::of(texts.iter().any(|text| self.module.text.contains(text)))
                }
            };
            match fit {
                Fit::No | Fit::Unknown => return Fit::No,
                Fit::Maybe | Fit::Yes => worst = worst.min(fit),
            }
        }
        worst
    }

    fn hole(
        &self,
        site: Span,
        holes: &Holes<'p>,
        hole: &str,
        types: &[Type],
        is_negated: bool,
    ) -> Fit {
        let has_any = types.iter().any(|wanted| matches!(wanted, Type::Any));
        let has_absent = types.iter().any(|wanted| matches!(wanted, Type::Absent));
        let Some(filling) = holes.get(hole) else {
            return match holes.hides_some {
                true if has_any || has_absent => Fit::Maybe,
                true => Fit::Unknown,
                false => Fit::of(has_absent != is_negated),
            };
        };
        if has_any || matches!(types, [Type::Absent]) {
            return Fit::of(has_any != is_negated);
        }
        if matches!(types, [Type::Keyword]) {
            let before = Span::new(0, filling.written.start()).of(&self.module.text);
            return Fit::of(before.trim_end().ends_with('=') != is_negated);
        }
        let Some(node) = filling.value else {
            return Fit::Unknown;
        };
        if matches!(types, [Type::Reused]) {
            return Fit::of(self.is_reused(node, site) != is_negated);
        }
        let values = self.infer.values_at_site(InFile {
            file: self.file,
            node,
        });
        Typing {
            infer: self.infer,
            release: self.planned.old,
        }
        .values(&values, types, is_negated)
    }

    fn is_reused(&self, variable: &Expr, site: Span) -> bool {
        let module = self.module;
        let (Some(parts), Some(place)) = (variable.dotted(), module.place(site)) else {
            return false;
        };
        let (code, own) = (module.source(variable.span), place.statement());
        if own
            .as_assignment()
            .is_some_and(|(target, _)| module.source(target.span) == code)
        {
            return false;
        }
        let outer = module
            .function_at(site)
            .map_or(module.span(), |function| function.span);
        let reads = module.references_named(module.source(parts[0]));
        let mut later = reads
            .map(|read| read.span())
            .filter(|&read| outer.contains(read) && read > own.span);
        later.any(|read| !own.span.contains(read) && module.source(read).starts_with(code))
    }

    /// In the site's own function or file, a hole of the rule's pattern stands for the same code.
    fn finds(&self, item: &Nearby, site: Span, holes: &Holes<'p>) -> bool {
        let (infer, module) = (self.infer, self.module);
        let search = Search {
            infer,
            planned: self.planned,
            file: self.file,
            module,
            code: &item.code,
        };
        let function = || {
            module
                .function_at(site)
                .map_or(module.span(), |function| function.span)
        };
        let outer = match item.reach {
            Reach::Site => {
                let mut given = Holes::default();
                given.fill_written(MATCH, module.expression(site), site);
                return search.around(site, &given).is_some();
            }
            Reach::With => {
                let mut around = module.enclosing(site).into_iter().map(Place::statement);
                return around.any(|outer| match outer.kind() {
                    StmtKind::With { items, body } if block_span(body).contains(site) => items
                        .iter()
                        .any(|(head, _)| search.expression(head, &Holes::default()).is_some()),
                    _ => false,
                });
            }
            Reach::Function => function(),
            Reach::Class => {
                return self
                    .finds_in_class(search, site)
                    .unwrap_or_else(|| !search.within(function()).is_empty());
            }
            Reach::File => module.span(),
            Reach::Program => return self.finds_in_program(search),
        };
        !search.within_given(outer, &holes.without(API)).is_empty()
    }

    /// Also in its bases and subclasses. None outside a class.
    fn finds_in_class(&self, search: Search<'_, 'p>, site: Span) -> Option<bool> {
        let (node, _) = self.module.method_at(site)?;
        let family = self.infer.family(
            InFile {
                file: self.file,
                node,
            },
            false,
        );
        for class in family.iter() {
            let module = self.infer.program.module(class.file)?;
            let body = block_span(&class.node.body);
            if !(Search {
                file: class.file,
                module,
                ..search
            })
            .within(body)
            .is_empty()
            {
                return Some(true);
            }
        }
        Some(false)
    }

    fn finds_in_program(&self, search: Search<'_, 'p>) -> bool {
        let mut known = self.program_has.borrow_mut();
        *known
            .entry(format!("{} {}", self.planned.rule.id, search.code.source))
            .or_insert_with(|| {
                let mut modules = self.infer.program.modules();
                modules.any(|(file, module)| {
                    !Search {
                        file,
                        module,
                        ..search
                    }
                    .within(module.span())
                    .is_empty()
                })
            })
    }

    fn is_inside(&self, site: Span, names: &[NamePattern]) -> bool {
        let mut pending = vec![(self.file, site)];
        let mut seen = FxHashSet::default();
        while let Some((file, span)) = pending.pop() {
            let Some(module) = self.infer.program.module(file) else {
                continue;
            };
            for place in module.enclosing(span) {
                let function = place
                    .statement()
                    .as_function()
                    .map(|node| InFile { file, node });
                let Some(function) = function.filter(|&function| seen.insert(function)) else {
                    continue;
                };
                if self.is_one_of(function, module, names) {
                    return true;
                }
                let callers = self.infer.callers(function);
                pending.extend(
                    callers
                        .calls
                        .iter()
                        .map(|it| (it.call.file, it.call.node.span)),
                );
            }
        }
        false
    }

    fn is_one_of(
        &self,
        function: InFile<'p, Function>,
        module: &'p Module,
        names: &[NamePattern],
    ) -> bool {
        let lists = |name: &str| names.iter().any(|pattern| pattern.matches(name));
        let class = module
            .class_of(function.node)
            .map(|node| function.with(node));
        if lists(module.source(function.node.name))
            && class.is_some_and(|class| self.infer.lineage(class).library.is_some())
        {
            return true;
        }
        function.node.decorators.iter().any(|decorator| {
            let name = decorator.as_call().map_or(decorator, |call| &call.callee);
            let used = self.infer.use_at(function.file, name.span);
            used.is_some_and(|used| lists(&used.path))
        })
    }
}
