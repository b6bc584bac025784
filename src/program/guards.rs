//! Finds code that its author has already made depend on the library's release. It is left alone.

use super::modules::Modules;
use super::names::{Resolver, Target};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{self, Arm, Expr, ExprKind, Few, Stmt, StmtKind, block_span};
use crate::syntax::lexical::{mentions, words};

/// How many variables and helper functions a test is followed through.
const MAX_STEPS: usize = 4;

pub(super) fn find(modules: &Modules, file: FileId, block: &[Stmt]) -> Vec<Span> {
    let Some(module) = modules.get(file) else { return Vec::new() };
    let finder = Finder { modules, resolver: Resolver::new(modules), file, module };
    let may_guard = |statement: &&Stmt| {
        let code = module.source(statement.span);
        may_be_fallback(code) || modules.may_check_release(file) && may_choose(code)
    };
    block.iter().filter(may_guard).flat_map(|statement| finder.guarded(statement, block_span(block))).collect()
}

fn may_be_fallback(code: &str) -> bool {
    code.starts_with("try")
        && ["import", "ImportError", "ModuleNotFoundError", "AttributeError"].iter().any(|it| code.contains(it))
}

fn may_choose(code: &str) -> bool {
    words(code).any(|(_, word)| matches!(word, "if" | "and" | "or" | "match"))
}

struct Finder<'m> {
    modules: &'m Modules<'m>,
    resolver: Resolver<'m>,
    file: FileId,
    module: &'m Module,
}

impl Finder<'_> {
    fn guarded(&self, statement: &Stmt, block: Span) -> Vec<Span> {
        let is_test = |test: &Expr| self.tests_release(self.file, test, MAX_STEPS);
        let tests = if self.modules.may_check_release(self.file) { statement.expressions() } else { Few::new() };
        let choices = tests.into_iter().flat_map(Expr::descendants).filter(|part| match &part.kind {
            ExprKind::Conditional(parts) => is_test(&parts[0]),
            ExprKind::And(sides) | ExprKind::Or(sides) => is_test(&sides[0]),
            _ => false,
        });
        let mut spans: Vec<Span> = choices.map(|choice| choice.span).collect();
        // After `if new_release: new_way(); return`, the rest of the block is the other arm.
        let end = |first: &[Stmt]| {
            if leaves(first) && self.uses_library(first) { block.end() } else { statement.span.end() }
        };
        spans.extend(match statement.kind() {
            StmtKind::If(arms) => {
                let checking = arms.iter().find(|arm| arm.test.as_ref().is_some_and(is_test));
                checking.map(|arm| Span::new(arm.span.start(), end(&arm.body)))
            }
            StmtKind::Match { subject, .. } if subject.children().into_iter().any(is_test) => Some(statement.span),
            StmtKind::Try { body, handlers, .. } if self.is_fallback(body, handlers) => {
                Some(Span::new(statement.span.start(), end(body)))
            }
            _ => None,
        });
        spans
    }

    fn is_fallback(&self, body: &[Stmt], handlers: &[Arm]) -> bool {
        let catches = |name: &str| {
            let surviving =
                handlers.iter().filter(|arm| !matches!(arm.body.last().map(Stmt::kind), Some(StmtKind::Raise(_))));
            surviving.filter_map(|arm| arm.test.as_ref()).any(|caught| mentions(self.module.source(caught.span), name))
        };
        let imports: Vec<&Stmt> = ast::statements(body).filter(|statement| statement.as_import().is_some()).collect();
        let is_library_import = |inner: &Stmt| {
            inner.as_import().is_some() && mentions(self.module.source(inner.span), self.modules.library())
        };
        let imports_library = imports.iter().any(|import| is_library_import(import));
        let catches_imports = catches("ImportError") || catches("ModuleNotFoundError");
        let offers_other_way = handlers
            .iter()
            .any(|arm| self.uses_library(&arm.body) || ast::statements(&arm.body).any(is_library_import));
        // A whole program in a `try` is no fallback, unless a handler does its job in another way.
        let is_probe = |inner: &&Stmt| inner.as_import().is_none();
        let is_focused =
            offers_other_way || body.iter().filter(is_probe).count() <= usize::from(imports.is_empty()) || leaves(body);
        let probes_name = imports
            .iter()
            .any(|import| is_library_import(import) && import.as_import().is_some_and(|it| it.from.is_some()));
        let is_guarded_import = catches_imports || (imports.len() == body.len() && !handlers.is_empty());
        let is_guarded_use = catches("AttributeError") || (catches_imports && imports.is_empty());
        (imports_library && is_guarded_import && (is_focused || probes_name))
            || (is_guarded_use && is_focused && self.uses_library(body))
    }

    fn uses_library(&self, block: &[Stmt]) -> bool {
        self.module.references_in(block_span(block)).iter().any(|read| self.is_library(self.file, read.root()))
    }

    fn is_library(&self, file: FileId, dotted: Span) -> bool {
        self.resolver.dotted(file, dotted).iter().filter_map(Target::path).any(|path| self.modules.is_library(path))
    }

    fn tests_release(&self, file: FileId, test: &Expr, steps: usize) -> bool {
        let Some(module) = self.modules.get(file).filter(|_| self.modules.may_check_release(file)) else {
            return false;
        };
        let inspects = |call: &ast::Call| {
            let callee = module.source(call.callee.span).rsplit('.').next().unwrap_or_default();
            call.arguments.first().is_some_and(|first| match callee {
                "hasattr" | "getattr" | "dir" => {
                    first.value.dotted().is_some() && self.is_library(file, first.value.span)
                }
                "version" | "get_distribution" | "distribution" => {
                    first.value.as_str().is_some_and(|name| name.starts_with(self.modules.library()))
                }
                _ => false,
            })
        };
        test.descendants().filter_map(Expr::as_call).any(inspects)
            || module.references_in(test.span).iter().any(|read| {
                let (targets, consumed) = self.resolver.reference(file, read);
                let rest = || read.parts[consumed..].iter().map(|&part| module.source(part));
                targets.iter().any(|target| match target {
                    Target::Outside(path) if self.modules.is_library(path) => path
                        .split('.')
                        .chain(rest())
                        .skip(1)
                        .take(2)
                        .any(|part| matches!(part, "__version__" | "version")),
                    Target::Local(owner, binding) => steps > 0 && self.holds_test(*owner, binding, steps - 1),
                    _ => false,
                })
            })
    }

    /// Whether a variable or a helper function gives the result of a test.
    fn holds_test(&self, file: FileId, binding: &Binding, steps: usize) -> bool {
        let Some(module) = self.modules.get(file) else { return false };
        let Some(statement) = module.place(binding.name).map(|place| place.statement()) else { return false };
        let is_test = |value: &Expr| self.tests_release(file, value, steps);
        match (&binding.kind, statement.kind()) {
            (BindingKind::Function, StmtKind::Function(function)) => {
                ast::statements(&function.body).any(|inner| match inner.kind() {
                    StmtKind::Return(Some(value)) => is_test(value) || self.is_set_by_test(file, inner, value, steps),
                    _ => false,
                })
            }
            (_, StmtKind::Assign { value: Some(value), .. }) => {
                is_test(value) || self.is_set_by_test(file, statement, value, steps)
            }
            _ => false,
        }
    }

    /// Whether a `True` or `False` stands in an arm of a test, or in a fallback.
    fn is_set_by_test(&self, file: FileId, statement: &Stmt, value: &Expr, steps: usize) -> bool {
        let Some(module) =
            self.modules.get(file).filter(|module| matches!(module.source(value.span), "True" | "False"))
        else {
            return false;
        };
        let there = Finder { resolver: Resolver::new(self.modules), file, module, ..*self };
        module.enclosing(statement.span).iter().any(|outer| match outer.statement().kind() {
            StmtKind::If(arms) => {
                arms.iter().flat_map(|arm| &arm.test).any(|test| self.tests_release(file, test, steps))
            }
            StmtKind::Try { body, handlers, .. } => there.is_fallback(body, handlers),
            _ => false,
        })
    }
}

fn leaves(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| matches!(last.kind(), StmtKind::Return(_) | StmtKind::Continue))
}
