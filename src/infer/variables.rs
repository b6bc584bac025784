//! The values of names: by their bindings, annotations and unpacking.

use super::context::Infer;
use super::names::Target;
use super::solver::Question;
use super::value::{InFile, Object, Value, Values};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{Expr, ExprKind, StmtKind};
use crate::syntax::builtins::is_builtin;
use crate::syntax::lexical::{last_name, top_level};

impl<'p> Infer<'p> {
    pub(super) fn variable(&self, name: InFile<'p, Expr>) -> Values<'p> {
        let code = self.code(name.file, name.node.span);
        let targets = self
            .guards
            .resolve(|resolver| resolver.dotted(name.file, name.node.span));
        match &targets[..] {
            [] if is_builtin(code) => Value::Outside(format!("builtins.{code}").into()).into(),
            [] if code.starts_with("__") => Value::Plain("object").into(),
            [] => Values::unknown(),
            _ => self.targets(&targets),
        }
    }

    pub(super) fn targets(&self, targets: &[Target<'p>]) -> Values<'p> {
        let mut all = Values::default();
        for target in targets {
            match target {
                Target::Outside(path) => all.add(Value::Outside(path.as_str().into())),
                Target::Module(node) => all.add(Value::Module(*node)),
                Target::Local(file, binding) => all.join(self.bound(*file, binding)),
                Target::Unknown => all.add(Value::Unknown),
            }
        }
        all
    }

    pub fn bound(&self, file: FileId, binding: &'p Binding) -> Values<'p> {
        let Some(module) = self.program.module(file) else {
            return Values::unknown();
        };
        self.solver.solve(
            Question::Binding(At {
                file,
                span: binding.name,
            }),
            &|| {
                let bound = self.bound_by_statement(file, module, binding);
                let mut values = bound.unwrap_or_else(Values::unknown);
                if self.is_filled_further(file, binding, &values) {
                    values.add(Value::Unknown);
                }
                values
            },
        )
    }

    fn bound_by_statement(
        &self,
        file: FileId,
        module: &'p Module,
        binding: &'p Binding,
    ) -> Option<Values<'p>> {
        let statement = module.place(binding.name)?.statement();
        let here = |node: &'p Expr| InFile { file, node };
        if let StmtKind::Assign {
            annotation: Some(annotation),
            ..
        } = statement.kind()
            && let Some(declared) = self.annotated(here(annotation))
        {
            return Some(declared);
        }
        match binding.kind {
            BindingKind::Value(value) | BindingKind::Alias(value) => {
                Some(self.values(here(module.expression(value)?)))
            }
            BindingKind::Function => Some(
                Value::Function(InFile {
                    file,
                    node: statement.as_function()?,
                })
                .into(),
            ),
            BindingKind::Class => Some(
                Value::Class(InFile {
                    file,
                    node: statement.as_class()?,
                })
                .into(),
            ),
            BindingKind::Parameter => self.parameter(file, module, binding.name),
            BindingKind::Other => self.bound_as_target(file, module, binding.name),
            BindingKind::Module { .. } | BindingKind::Member { .. } | BindingKind::Star(_) => {
                let name = module.source(binding.name);
                Some(
                    self.targets(
                        &self
                            .guards
                            .resolve(|resolver| resolver.binding(file, binding, name)),
                    ),
                )
            }
        }
    }

    /// What a name or an attribute gets as the target of an assignment, a loop, a `with` or a comprehension.
    pub(super) fn bound_as_target(
        &self,
        file: FileId,
        module: &'p Module,
        name: Span,
    ) -> Option<Values<'p>> {
        let here = |node: &'p Expr| InFile { file, node };
        for outer in module.expressions_at(name).into_iter().rev() {
            if let ExprKind::Comprehension(comprehension) = &outer.kind
                && let Some((Some(target), source)) = comprehension
                    .clauses
                    .iter()
                    .find(|(target, _)| target.as_ref().is_some_and(|it| it.span.contains(name)))
            {
                return Some(self.unpacked(
                    module,
                    target,
                    name,
                    self.iterate(&self.values(here(source))),
                ));
            }
        }
        let holds = |target: &&Expr| target.span.contains(name);
        match module.place(name)?.statement().kind() {
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => Some(self.unpacked(
                module,
                targets.iter().find(holds)?,
                name,
                self.values(here(value)),
            )),
            StmtKind::Update { target, value } if holds(&target) => {
                let sign = module
                    .source(Span::new(target.span.end(), value.span.start()))
                    .trim_matches([' ', '=', '(', ')']);
                Some(self.operation(sign, here(target), Some(here(value))))
            }
            StmtKind::Loop {
                target: Some(target),
                head,
                ..
            } if holds(&&**target) => {
                Some(self.unpacked(module, target, name, self.iterate(&self.values(here(head)))))
            }
            StmtKind::With { items, .. } => {
                let (value, _) = items
                    .iter()
                    .find(|(_, target)| target.as_ref().is_some_and(|it| it.span == name))?;
                // Files and the like enter as themselves.
                Some(self.values(here(value)).flat_map(|entered| match entered {
                    Value::Data(_) | Value::Plain(_) | Value::Object(_) => entered.clone().into(),
                    _ => Values::unknown(),
                }))
            }
            StmtKind::Try { .. } => Some(Value::Plain("object").into()),
            StmtKind::Delete(_) => Some(Values::default()),
            _ => None,
        }
    }

    /// The share of `whole` that goes to the part of a target at `name`.
    fn unpacked(
        &self,
        module: &Module,
        target: &Expr,
        name: Span,
        whole: Values<'p>,
    ) -> Values<'p> {
        let ExprKind::Sequence(parts) = &target.kind else {
            return whole;
        };
        let Some(position) = parts.iter().position(|part| part.span.contains(name)) else {
            return Values::unknown();
        };
        if parts[position].is_starred(&module.text) {
            return Values::unknown();
        }
        let follows_star = parts[..position]
            .iter()
            .any(|part| part.is_starred(&module.text));
        let index = position as i64 - if follows_star { parts.len() as i64 } else { 0 };
        let share = whole.flat_map(|value| self.item_at(value, index));
        self.unpacked(module, &parts[position], name, share)
    }

    /// The objects that an annotation declares. None where it says nothing that is of use.
    pub(super) fn annotated(&self, annotation: InFile<'p, Expr>) -> Option<Values<'p>> {
        let code = self.code(annotation.file, annotation.node.span);
        let is_union = |name: &Expr| {
            matches!(
                last_name(self.code(annotation.file, name.span)),
                "Optional" | "Union"
            )
        };
        let parts: Vec<&Expr> = match &annotation.node.kind {
            ExprKind::Literal(literal) if literal.type_name() == "None" => {
                return Some(Value::Constant(literal).into());
            }
            ExprKind::Name | ExprKind::Attribute(..) => return self.objects_of(annotation),
            ExprKind::Operation(operator, parts) if operator.as_str() == "|" => {
                parts.iter().collect()
            }
            ExprKind::Sequence(parts) => parts.iter().collect(),
            ExprKind::Subscript(pair) if is_union(&pair[0]) => vec![&pair[1]],
            // The grammar reads `Optional[T]` in an annotation as a name and a list of types.
            ExprKind::Other(parts) if parts.first().is_some_and(is_union) => {
                parts[1..].iter().flat_map(Expr::children).collect()
            }
            ExprKind::Other(parts)
                if parts.len() == 2 && code.contains('|') && !code.contains('[') =>
            {
                parts.iter().collect()
            }
            _ => return None,
        };
        let mut all = Values::default();
        for part in parts {
            all.join(
                self.annotated(annotation.with(part))
                    .unwrap_or_else(Values::unknown),
            );
        }
        Some(all)
    }

    fn objects_of(&self, class: InFile<'p, Expr>) -> Option<Values<'p>> {
        let mut all = Values::default();
        for value in self.values(class).iter() {
            all.add(match value {
                Value::Class(class) => Value::Instance {
                    class: *class,
                    is_exact: false,
                },
                Value::Outside(path) if self.is_library_class(path) => {
                    Value::from(Object::of(path))
                }
                Value::Outside(path) => match (top_level(path), last_name(path)) {
                    ("builtins", name) => Value::Plain(
                        ["int", "float", "bool", "str"]
                            .into_iter()
                            .find(|&plain| plain == name)?,
                    ),
                    ("typing" | "collections", _) => return None,
                    _ if self.is_library(path) => return None,
                    _ => Value::Data(path.clone()),
                },
                _ => return None,
            });
        }
        Some(all)
    }
}
