//! Whether a file shows what makes a rule's fix unsafe. It reads lists as pipelines, whose steps run in order.

use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::{Infer, Use};
use crate::infer::value::InFile;
use crate::pack::hazard::Hazard;
use crate::pack::setting::NamePattern;
use crate::semantic::module::Module;
use crate::syntax::ast::{Expr, ExprKind, StmtKind};

/// How many variables, lists and returns a step is followed through.
const MAX_STEPS: usize = 12;

#[derive(Clone, Copy)]
struct Scan<'a, 'm> {
    infer: &'a Infer<'m>,
    file: FileId,
    module: &'m Module,
    hazard: &'a Hazard,
}

pub fn find(infer: &Infer, file: FileId, hazard: &Hazard) -> Option<Obstacle> {
    let scan = Scan {
        infer,
        file,
        module: infer.program.module(file)?,
        hazard,
    };
    let doubt = |file, used: Use| {
        let reason = format!("{PLACE} uses `{}`: {}", used.path, hazard.reason);
        Cause::Risk.doubts(reason).at(At {
            file,
            span: used.reference.span(),
        })
    };
    let mut steps = uses(infer, file, &hazard.only);
    steps.retain(|used| !scan.is_cleared(used.reference.span()));
    if let Some(trigger) = uses(infer, file, &hazard.calls).into_iter().next() {
        let at_risk = if hazard.only.is_empty() {
            Some(trigger)
        } else {
            steps.into_iter().next()
        };
        return at_risk.map(|used| doubt(file, used));
    }
    let is_loose = |used: &Use| {
        let step = scan.module.call_of(used.reference.span());
        step.is_none_or(|step| {
            !scan.goes_only_to(
                step.span,
                &hazard.elsewhere_unless_passed_to,
                &mut Vec::new(),
            )
        })
    };
    if hazard.elsewhere_unless_passed_to.is_empty() || !steps.iter().any(is_loose) {
        return None;
    }
    let others = infer
        .program
        .with_imports(infer.program.with_importers([file]));
    others.into_iter().find_map(|other| {
        Some(doubt(
            other,
            uses(infer, other, &hazard.calls).into_iter().next()?,
        ))
    })
}

fn uses<'p>(infer: &Infer<'p>, file: FileId, patterns: &[NamePattern]) -> Vec<Use<'p>> {
    infer
        .uses(file)
        .iter()
        .filter(|used| lists(patterns, &used.path))
        .cloned()
        .collect()
}

fn lists(patterns: &[NamePattern], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path))
}

impl<'m> Scan<'_, 'm> {
    fn is_cleared(&self, name: Span) -> bool {
        let hazard = self.hazard;
        let Some(call) = self.module.call_of(name) else {
            return false;
        };
        let given = call
            .arguments
            .iter()
            .flat_map(|argument| self.values(&argument.value))
            .flat_map(Expr::children);
        let places = self.places(call.span);
        given
            .into_iter()
            .any(|step| self.is_call_of(step, &hazard.unless_given))
            || !places.is_empty()
                && places
                    .iter()
                    .all(|&place| self.is_shielded(place) || self.is_handed_over(place))
    }

    /// Where a value is used: where it stands, or where the variable that it is assigned to is read.
    fn places(&self, value: Span) -> Vec<Span> {
        let target = self
            .module
            .place(value)
            .and_then(|place| match place.statement().kind() {
                StmtKind::Assign {
                    targets,
                    value: Some(whole),
                    ..
                } if whole.span == value => targets.first(),
                _ => None,
            });
        match target {
            Some(Expr {
                kind: ExprKind::Name,
                span,
            }) => self
                .module
                .reads_of(*span)
                .map(|read| read.span())
                .collect(),
            _ => vec![value],
        }
    }

    /// An expression, or what the variable that it names can hold.
    fn values(&self, expression: &'m Expr) -> Vec<&'m Expr> {
        self.module
            .assigned_values(expression)
            .unwrap_or_else(|| vec![expression])
    }

    fn is_call_of(&self, step: &'m Expr, patterns: &[NamePattern]) -> bool {
        self.values(step).into_iter().all(|value| {
            let name = value.as_call().map_or(value, |call| &call.callee);
            self.infer
                .use_at(self.file, name.span)
                .is_some_and(|used| lists(patterns, &used.path))
        })
    }

    /// Whether the steps before this one in its list make it safe.
    fn is_shielded(&self, step: Span) -> bool {
        let outer = self
            .module
            .expressions_at(step)
            .into_iter()
            .rfind(|outer| outer.span != step);
        let earlier = match outer.map(|outer| &outer.kind) {
            Some(ExprKind::Sequence(steps)) => {
                &steps[..steps.partition_point(|other| other.span.start() < step.start())]
            }
            _ => &[],
        };
        match earlier
            .iter()
            .rfind(|earlier| !self.is_call_of(earlier, &self.hazard.only))
        {
            Some(previous) => self.is_call_of(previous, &self.hazard.unless_after),
            None => self.hazard.unless_first,
        }
    }

    /// Whether a value ends up nowhere but in the arguments of methods with these names.
    fn goes_only_to(&self, value: Span, methods: &[String], path: &mut Vec<At>) -> bool {
        let at = At {
            file: self.file,
            span: value,
        };
        if path.contains(&at) || path.len() > MAX_STEPS {
            return path.contains(&at);
        }
        path.push(at);
        let next = self.next_holders(value, methods);
        let goes = next.is_some_and(|next| {
            next.into_iter().all(|At { file, span }| {
                let module = self.infer.program.module(file);
                module.is_some_and(|module| {
                    Scan {
                        file,
                        module,
                        ..*self
                    }
                    .goes_only_to(span, methods, path)
                })
            })
        });
        path.pop();
        goes
    }

    /// The expressions that hold a value next. None if it gets out of sight.
    fn next_holders(&self, value: Span, methods: &[String]) -> Option<Vec<At>> {
        let here = |span| At {
            file: self.file,
            span,
        };
        let Some(parent) = self.module.parent(value) else {
            return match self.module.place(value)?.statement().kind() {
                StmtKind::Assign { targets, .. } if targets.len() == 1 => self.reads(&targets[0]),
                StmtKind::Update { target, .. } => self.reads(target),
                StmtKind::Return(_) => {
                    let callers = self.infer.callers(InFile {
                        file: self.file,
                        node: self.module.function_at(value)?,
                    });
                    (!callers.is_open).then(|| {
                        callers
                            .calls
                            .iter()
                            .map(|it| it.call.at(it.call.node.span))
                            .collect()
                    })
                }
                _ => None,
            };
        };
        match &parent.kind {
            ExprKind::Sequence(_) | ExprKind::Operation(..) | ExprKind::Conditional(_) => {
                Some(vec![here(parent.span)])
            }
            ExprKind::Attribute(_, name) => {
                is_list_method(self.module.source(*name)).then(Vec::new)
            }
            ExprKind::Call(call) if call.callee.span != value => match call.callee.as_attribute() {
                Some((_, name))
                    if methods
                        .iter()
                        .any(|method| method == self.module.source(name)) =>
                {
                    Some(Vec::new())
                }
                Some((list, name)) if is_list_method(self.module.source(name)) => self.reads(list),
                _ => {
                    let wrapper = self.infer.use_at(self.file, call.callee.span)?;
                    self.infer
                        .is_library(&wrapper.path)
                        .then(|| vec![here(call.span)])
                }
            },
            _ => None,
        }
    }

    /// All reads of the variable or the attribute that an expression names.
    fn reads(&self, holder: &Expr) -> Option<Vec<At>> {
        let here = |span| At {
            file: self.file,
            span,
        };
        let mut places: Vec<At> = Vec::new();
        match &holder.kind {
            ExprKind::Name => {
                let name = self.module.source(holder.span);
                let function = self.module.function_at(holder.span);
                if function.is_none() && self.infer.is_exported(self.file, name) {
                    return None;
                }
                let within = function.map_or(self.module.span(), |function| function.span);
                let named = self.module.references_named(name).map(|read| read.root());
                places.extend(named.filter(|&read| within.contains(read)).map(here));
            }
            ExprKind::Attribute(_, name) => {
                let all = self.infer.attributes_named(self.module.source(*name));
                places.extend(all.iter().map(|other| other.at(other.node.span)));
            }
            _ => return None,
        }
        places.retain(|place| {
            self.infer
                .program
                .module(place.file)
                .is_some_and(|module| !module.is_target(place.span))
        });
        Some(places)
    }

    /// Whether a value, perhaps in a list, is an argument of a method that is known to treat it as before.
    fn is_handed_over(&self, value: Span) -> bool {
        let mut outer = self
            .module
            .expressions_at(value)
            .into_iter()
            .rev()
            .filter(|outer| outer.span != value);
        let call = outer
            .find(|outer| !matches!(outer.kind, ExprKind::Sequence(_)))
            .and_then(Expr::as_call);
        call.is_some_and(|call| match &call.callee.kind {
            ExprKind::Attribute(_, name) => self
                .hazard
                .unless_passed_to
                .iter()
                .any(|it| it == self.module.source(*name)),
            _ => false,
        })
    }
}

fn is_list_method(name: &str) -> bool {
    matches!(name, "append" | "extend" | "insert")
}
