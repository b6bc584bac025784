//! Collections of strings, as far as `__all__` is computed from them.

use super::library::Library;
use super::objects::{Frame, Id, Names, Nature};
use crate::syntax::ast::{Call, Comparison, Comprehension, Expr, ExprKind};
use crate::syntax::literal::Literal;

impl<'d> Library<'d> {
    /// What a star import of the module brings.
    pub(super) fn exports(&self, module: Id) -> Names {
        match self.heap.member(module, "__all__") {
            Some(all) => self.names_in(all),
            None => {
                let mut names = self.directory(module);
                names.known.retain(|name| !name.starts_with('_'));
                names
            }
        }
    }

    pub(super) fn names_in(&self, object: Id) -> Names {
        match &self.heap[object].nature {
            Nature::Value(Some(names)) => names.clone(),
            _ => Names::default(),
        }
    }

    fn directory(&self, module: Id) -> Names {
        let module = &self.heap[module];
        let is_complete = matches!(module.nature, Nature::Module) && !module.is_open;
        let bound = module
            .members
            .keys()
            .filter(|name| !module.served.contains(*name));
        Names {
            known: bound.cloned().collect(),
            is_complete,
        }
    }

    /// The strings that a collection holds. Nothing is known of any other expression.
    pub(super) fn names(&mut self, expression: &'d Expr, frame: Frame<'d>) -> Names {
        match &expression.kind {
            ExprKind::Name | ExprKind::Attribute(..) => {
                let object = self.evaluate(expression, frame);
                self.names_in(object)
            }
            ExprKind::Sequence(items) => {
                let mut names = Names::exactly([]);
                for item in items {
                    // The lowering has two forms of `*more`, and each has the collection as its only part.
                    names.extend(match &item.children()[..] {
                        [more] if frame.source.source(item.span).starts_with('*') => {
                            self.names(more, frame)
                        }
                        _ => self.one_name(item, frame),
                    });
                }
                names
            }
            ExprKind::Operation(operator, parts) if matches!(operator.as_str(), "+" | "|") => {
                let mut names = Names::exactly([]);
                for part in parts {
                    names.extend(self.names(part, frame));
                }
                names
            }
            // An empty dict is there to be filled.
            ExprKind::Dict(entries) if !entries.is_empty() => {
                let mut keys = Names::exactly([]);
                for entry in entries {
                    keys.extend(match &entry.key {
                        Some(key) => key
                            .as_str()
                            .map(|key| Names::exactly([key.into()]))
                            .unwrap_or_default(),
                        None => self.names(&entry.value, frame),
                    });
                }
                keys
            }
            ExprKind::Call(call) => self.names_of_call(call, frame).unwrap_or_default(),
            ExprKind::Comprehension(comprehension) => {
                self.filtered(comprehension, frame).unwrap_or_default()
            }
            _ => Names::default(),
        }
    }

    /// The values that a string can have: a literal, the variable of a loop, or the `__name__` of a class or function.
    pub(super) fn one_name(&mut self, expression: &'d Expr, frame: Frame<'d>) -> Names {
        if let ExprKind::Attribute(owner, name) = &expression.kind
            && frame.source.source(*name) == "__name__"
        {
            let owner = self.evaluate(owner, frame);
            if matches!(
                self.heap[owner].nature,
                Nature::Class(_) | Nature::Function(_)
            ) {
                return Names::exactly(self.heap[owner].path.rsplit('.').next().map(String::from));
            }
        }
        if matches!(expression.kind, ExprKind::Name) {
            let variable = self.evaluate(expression, frame);
            if let Nature::Text(values) = &self.heap[variable].nature {
                return values.clone();
            }
        }
        expression
            .as_str()
            .map(|name| Names::exactly([name.into()]))
            .unwrap_or_default()
    }

    fn names_of_call(&mut self, call: &'d Call, frame: Frame<'d>) -> Option<Names> {
        let first = call.arguments.first().map(|argument| &argument.value);
        Some(
            match (
                &call.callee.kind,
                frame.source.source(call.callee.span),
                first,
            ) {
                (_, "dir" | "globals" | "locals" | "vars", None) => self.directory(frame.scope),
                (_, "dir" | "vars", Some(module)) => {
                    let module = self.evaluate(module, frame);
                    self.directory(module)
                }
                (_, "list" | "tuple" | "set", None) => Names::exactly([]),
                (_, "list" | "tuple" | "set" | "frozenset" | "sorted", Some(inner)) => {
                    self.names(inner, frame)
                }
                (ExprKind::Attribute(owner, method), _, None) => match frame.source.source(*method)
                {
                    "copy" | "keys" => self.names(owner, frame),
                    "split" => Names::exactly(owner.as_str()?.split_whitespace().map(String::from)),
                    _ => return None,
                },
                _ => return None,
            },
        )
    }

    /// `[name for name in names if test]`.
    fn filtered(&mut self, comprehension: &'d Comprehension, frame: Frame<'d>) -> Option<Names> {
        let [(Some(target), source), tests @ ..] = &comprehension.clauses[..] else {
            return None;
        };
        let variable = frame.source.source(target.span);
        if frame.source.source(comprehension.result.span) != variable
            || tests.iter().any(|test| test.0.is_some())
        {
            return None;
        }
        let mut names = self.names(source, frame);
        for (_, test) in tests {
            names.known.retain(|name| {
                let verdict = self.holds(test, (variable, name), frame);
                names.is_complete &= verdict.is_some();
                verdict == Some(true)
            });
        }
        Some(names)
    }

    /// `binding` is the comprehension's variable and its value.
    fn holds(&mut self, test: &'d Expr, binding: (&str, &str), frame: Frame<'d>) -> Option<bool> {
        let text = |expression| string(expression, binding, frame);
        match &test.kind {
            ExprKind::Not(inner) => self.holds(inner, binding, frame).map(|holds| !holds),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let decisive = Some(matches!(test.kind, ExprKind::Or(_)));
                let [left, right] =
                    [&sides[0], &sides[1]].map(|side| self.holds(side, binding, frame));
                if left == decisive || right == decisive {
                    decisive
                } else {
                    left.and(right)
                }
            }
            ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), sides) => {
                Some((text(&sides[0])? == text(&sides[1])?) == (*comparison == Comparison::Equal))
            }
            ExprKind::Compare(comparison, sides) => {
                let names = self.names(&sides[1], frame);
                let is_listed = names.known.contains(text(&sides[0])?);
                (is_listed || names.is_complete)
                    .then_some(is_listed == (*comparison == Comparison::In))
            }
            ExprKind::Call(call) => {
                let (ExprKind::Attribute(owner, method), [affix]) =
                    (&call.callee.kind, &call.arguments[..])
                else {
                    return None;
                };
                match frame.source.source(*method) {
                    "startswith" => Some(text(owner)?.starts_with(text(&affix.value)?)),
                    "endswith" => Some(text(owner)?.ends_with(text(&affix.value)?)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// A literal, the variable, or the variable's first character.
fn string<'e>(expression: &'e Expr, binding: (&str, &'e str), frame: Frame) -> Option<&'e str> {
    match &expression.kind {
        ExprKind::Name if frame.source.source(expression.span) == binding.0 => Some(binding.1),
        ExprKind::Subscript(parts) if parts[1].as_literal() == Some(&Literal::Int(0)) => {
            string(&parts[0], binding, frame)?.get(..1)
        }
        _ => expression.as_str(),
    }
}
