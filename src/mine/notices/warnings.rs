//! The deprecation warnings in a module's or a function's body, and what each is about.

use super::marker::Subject;
use super::prose::{self, says_deprecated};
use crate::mine::dotted::mentions;
use crate::mine::only::only;
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Comparison, Expr, ExprKind, Function, Stmt, StmtKind};

/// A call that only warns, as its name tells.
pub fn is_warning(expression: &Expr, module: &Module) -> bool {
    let name = tree::called_name(expression, module);
    let prints_notice = name == "print" && says_deprecated(module.source(expression.span));
    expression.as_call().is_some()
        && (name.contains("warn") || says_deprecated(name) || prints_notice)
}

/// The code that may warn.
pub struct Body<'m> {
    pub module: &'m Module,
    /// Empty for a module. A constructor goes by the name of its class.
    pub name: &'m str,
    pub function: Option<&'m Function>,
}

impl Body<'_> {
    /// Each with its message.
    pub fn warnings(&self) -> Vec<(Subject, String)> {
        let mut found = Vec::new();
        self.block(self.statements(), None, &mut found);
        found
    }

    fn statements(&self) -> &[Stmt] {
        self.function
            .map_or(&self.module.body, |function| &function.body)
    }

    /// `test` is that of the innermost `if` around the block.
    fn block(&self, block: &[Stmt], test: Option<&Expr>, found: &mut Vec<(Subject, String)>) {
        for statement in block {
            match statement.kind() {
                StmtKind::If(arms) => {
                    for arm in arms.iter().filter(|arm| arm.test.is_some()) {
                        self.block(&arm.body, arm.test.as_ref(), found);
                    }
                    // What follows an early return runs only for some calls.
                    if self.function.is_some() && arms.iter().any(|arm| ends_in_return(&arm.body)) {
                        return;
                    }
                }
                StmtKind::Loop { body, .. } | StmtKind::With { body, .. } => {
                    self.block(body, test, found)
                }
                StmtKind::Expr(value) if is_warning(value, self.module) => {
                    let Some(call) = value.as_call() else {
                        continue;
                    };
                    let notice = self.message(call);
                    if !says_deprecated(self.module.source(call.span)) && !says_deprecated(&notice)
                    {
                        continue;
                    }
                    // A helper that is only handed a keyword decides for itself whether to warn.
                    if notice.is_empty()
                        && call
                            .arguments
                            .iter()
                            .any(|it| self.is_loop_variable(&it.value))
                    {
                        continue;
                    }
                    let is_skipped =
                        matches!(block, [_, last] if matches!(last.kind(), StmtKind::Continue));
                    for subject in self.subjects(&notice, test) {
                        let subject = match subject {
                            Subject::Argument(name) if is_skipped => Subject::IgnoredArgument(name),
                            other => other,
                        };
                        found.push((subject, notice.clone()));
                    }
                }
                _ => {}
            }
        }
    }

    fn is_loop_variable(&self, value: &Expr) -> bool {
        let Some(name) = tree::name(value, self.module) else {
            return false;
        };
        let around = self.module.enclosing(value.span);
        around.iter().any(|place| {
            matches!(place.statement().kind(), StmtKind::Loop { target: Some(target), .. } if mentions(self.module.source(target.span), name))
        })
    }

    fn message(&self, call: &Call) -> String {
        let mut texts = Vec::new();
        for argument in &call.arguments {
            let value = self.assigned(&argument.value).unwrap_or(&argument.value);
            texts.push(tree::text(value, self.module));
        }
        texts.retain(|text| !text.is_empty());
        texts.join(" ")
    }

    /// The one value that the body, or else its module, gives to a variable.
    fn assigned(&self, variable: &Expr) -> Option<&Expr> {
        let name = tree::name(variable, self.module)?;
        for block in [self.statements(), &self.module.body] {
            let mut values = Vec::new();
            for statement in tree::own_statements(block) {
                if let StmtKind::Assign {
                    targets,
                    value: Some(value),
                    ..
                } = statement.kind()
                    && targets
                        .iter()
                        .any(|target| tree::name(target, self.module) == Some(name))
                {
                    values.push(value);
                }
            }
            if !values.is_empty() {
                return only(values);
            }
        }
        None
    }

    fn subjects(&self, notice: &str, test: Option<&Expr>) -> Vec<Subject> {
        let is_about_argument = prose::is_about_argument(notice);
        let Some(test) = test else {
            return if is_about_argument {
                Vec::new()
            } else {
                vec![Subject::Object]
            };
        };
        let parameters = self
            .function
            .map_or(&[][..], |function| &function.parameters);
        let keywords = compared_strings(test);
        if is_about_argument
            && !keywords.is_empty()
            && parameters.iter().any(|parameter| parameter.stars == 2)
        {
            return keywords
                .into_iter()
                .map(|keyword| Subject::Argument(keyword.into()))
                .collect();
        }
        if test.descendants().any(|part| self.tests_value(part)) {
            return Vec::new();
        }
        let read: Vec<&str> = test
            .descendants()
            .filter_map(|part| tree::name(part, self.module))
            .collect();
        let mut tested: Vec<&str> = parameters
            .iter()
            .map(|parameter| self.module.source(parameter.name))
            .collect();
        tested.retain(|name| read.contains(name));
        let subject = prose::subject(notice);
        if let Some(argument) = only(tested.iter().filter(|name| mentions(subject, name))) {
            return vec![Subject::Argument((*argument).into())];
        }
        // A condition that ignores the arguments is usually a flag that makes the warning appear once.
        let is_whole = tested.is_empty() && !is_about_argument && mentions(subject, self.name);
        if is_whole {
            vec![Subject::Object]
        } else {
            Vec::new()
        }
    }

    /// A test of the value, or of its type, deprecates some calls with the argument and not all.
    fn tests_value(&self, test: &Expr) -> bool {
        match &test.kind {
            ExprKind::Compare(Comparison::Equal | Comparison::In | Comparison::NotIn, _) => true,
            ExprKind::Operation(operator, _) => {
                matches!(operator.as_str(), "<" | "<=" | ">" | ">=")
            }
            ExprKind::Call(_) => tree::called_name(test, self.module) == "isinstance",
            _ => false,
        }
    }
}

fn ends_in_return(block: &[Stmt]) -> bool {
    block
        .last()
        .is_some_and(|last| matches!(last.kind(), StmtKind::Return(_)))
}

/// The strings of `key == "a"`, `key in ("a", "b")` and `"a" in keywords`.
fn compared_strings(test: &Expr) -> Vec<&str> {
    let ExprKind::Compare(Comparison::Equal | Comparison::In, sides) = &test.kind else {
        return Vec::new();
    };
    if !sides.iter().any(|side| matches!(side.kind, ExprKind::Name)) {
        return Vec::new();
    }
    test.descendants().filter_map(Expr::as_str).collect()
}
