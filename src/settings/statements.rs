//! Statements: branches, loops, definitions and imports.

use super::effects::Effect;
use super::summary::{Arguments, Fact, Timing};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::syntax::ast::{
    Arm, Class, Expr, ExprKind, Function, Import, Stmt, StmtKind, block_span,
};
use crate::syntax::cells;
use crate::syntax::lexical::last_name;

/// A loop is walked twice to show what repeats. This many may be on their second round at once.
const MAX_REPEATS: usize = 2;

impl<'p> Walker<'_, '_, 'p> {
    pub fn block(&mut self, block: &'p [Stmt]) {
        for statement in block {
            if self.when == TermId::FALSE {
                return;
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'p Stmt) {
        match statement.kind() {
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => {
                let term = self.expression(value);
                for target in targets {
                    self.assign(target, term, Some(value));
                }
            }
            StmtKind::Assign { .. } => {}
            StmtKind::Update { target, value } => {
                let old = self.expression(target);
                self.expression(value);
                self.operate(&[target, value]);
                self.store([Cell::Within(old)]);
                let new = self.opaque();
                self.assign(target, new, None);
            }
            StmtKind::Import(import) => self.import(import, self.at(statement.span)),
            StmtKind::Function(function) => self.define_function(function),
            StmtKind::Class(class) => self.define_class(class),
            StmtKind::If(arms) => self.arms(statement, arms),
            StmtKind::Match { subject, cases } => {
                self.expression(subject);
                self.one_of(
                    &cases.iter().map(Some).chain([None]).collect::<Vec<_>>(),
                    &mut |walker, case| {
                        case.iter().for_each(|case| walker.arm_body(case));
                        TermId::NONE
                    },
                );
            }
            StmtKind::Loop {
                target,
                head,
                body,
                otherwise,
            } => {
                self.walk_loop(target.as_deref(), head, body);
                self.maybe(|walker| walker.block(otherwise));
            }
            StmtKind::Try { .. } => self.walk_try(statement),
            StmtKind::With { items, body } => {
                for (value, target) in items {
                    self.expression(value);
                    let entered = self.opaque();
                    target
                        .iter()
                        .for_each(|target| self.assign(target, entered, None));
                }
                self.block(body);
            }
            StmtKind::Return(value) => {
                let value = value
                    .as_ref()
                    .map_or(TermId::NONE, |value| self.expression(value));
                let (when, earlier) = (self.when, self.result);
                // Falling off the end after an `if` whose arms all return gives nothing.
                let result = if earlier == TermId::NONE && self.is_last_way(statement) {
                    value
                } else {
                    self.terms().choice(when, value, earlier)
                };
                self.result = self.bounded(result, self.at(statement.span));
                self.when = TermId::FALSE;
            }
            StmtKind::Break | StmtKind::Continue => self.when = TermId::FALSE,
            StmtKind::Raise(values) => {
                self.evaluate_all(values);
                self.when = TermId::FALSE;
            }
            StmtKind::Delete(targets) => targets
                .iter()
                .for_each(|target| self.assign(target, TermId::NONE, None)),
            _ => self.evaluate_all(statement.expressions()),
        }
    }

    fn evaluate_all(&mut self, values: impl IntoIterator<Item = &'p Expr>) {
        for value in values {
            self.expression(value);
        }
    }

    fn is_last_way(&self, statement: &Stmt) -> bool {
        self.function
            .and_then(|function| function.body.last())
            .is_some_and(|last| last.span == statement.span)
    }

    /// `written` is the expression that gave the value.
    pub fn assign(&mut self, target: &'p Expr, value: TermId, written: Option<&'p Expr>) {
        let at = self.at(target.span);
        match &target.kind {
            ExprKind::Name => self.assign_name(target.span, value),
            ExprKind::Sequence(targets) => {
                self.operate(written.as_slice());
                let items = match self.term(value) {
                    Term::Apply("tuple", items) if items.len() == targets.len() => items.to_vec(),
                    _ => Vec::new(),
                };
                for (position, part) in targets.iter().enumerate() {
                    let item = items
                        .get(position)
                        .copied()
                        .unwrap_or_else(|| self.opaque());
                    self.assign(part, item, None);
                }
            }
            ExprKind::Attribute(owner, name) => {
                self.expression(owner);
                self.use_member(self.source(*name), at);
                self.put_away(value, at);
                let key = self.analysis.terms.text(self.module.source(*name));
                let is_constructor = self
                    .function
                    .is_some_and(|function| self.source(function.name) == "__init__");
                if is_constructor && self.module.class_of_self(owner).is_some() {
                    // Nobody has read the new object yet.
                    let version = self.opaque();
                    self.versions.stored.insert(Cell::Key(key), version);
                } else {
                    self.raise_effect(Effect::Shared);
                    self.store([Cell::Key(key)]);
                }
            }
            ExprKind::Subscript(pair) => {
                let (owner, key) = (self.expression(&pair[0]), self.expression(&pair[1]));
                self.operate(&[&pair[0]]);
                self.put_away(value, at);
                self.store_item(owner, key);
            }
            _ => {}
        }
    }

    pub fn store_item(&mut self, owner: TermId, key: TermId) {
        self.raise_effect(Effect::Shared);
        let is_constant = self.analysis.terms.constant(key).is_some();
        self.store([if is_constant {
            Cell::Key(key)
        } else {
            Cell::Within(owner)
        }]);
    }

    fn import(&mut self, import: &'p Import, at: At) {
        let is_run = cells::is_run(&self.module.text, at.span);
        for file in self.infer.program.loaded_by_import(self.file, import) {
            let is_main = is_run && !self.infer.program.is_package(file);
            self.load(
                if is_main {
                    Fact::Runs { file, is_main }
                } else {
                    Fact::Imports(file)
                },
                file,
                at,
            );
        }
        let modules = import
            .from
            .iter()
            .map(|from| &from.dotted)
            .chain(import.names.iter().map(|name| &name.dotted));
        let packages = &self.infer.plan.pack.packages;
        if modules
            .take(if import.from.is_some() { 1 } else { usize::MAX })
            .any(|module| packages.runs_on_import(module))
        {
            self.may_reach_milestones(at);
        }
    }

    pub fn load(&mut self, fact: Fact<'p>, file: FileId, at: At) {
        if self.events.is_told(&self.analysis.terms, fact, self.when) {
            return;
        }
        self.tell(at, fact);
        if let Some(summary) = self.analysis.module_summary(file) {
            self.store(summary.stores.iter().copied());
        }
    }

    fn define_function(&mut self, function: &'p Function) {
        self.evaluate_defaults(function);
        let closure = self.closure(self.here(function));
        let value = self.decorate(closure, &function.decorators);
        if value != closure {
            self.analysis
                .decorated
                .insert(self.at(function.name), value);
        }
        self.assign_name(function.name, value);
    }

    pub fn evaluate_defaults(&mut self, function: &'p Function) {
        for default in function
            .parameters
            .iter()
            .filter_map(|parameter| parameter.default.as_ref())
        {
            let value = self.expression(default);
            self.put_away(value, self.at(default.span));
        }
    }

    fn define_class(&mut self, class: &'p Class) {
        self.evaluate_all(&class.bases);
        self.run_class_hooks(class);
        let outer = self.variables.clone();
        self.block(&class.body);
        self.variables = outer;
        // The methods of a local class reach the parameters around it in ways that terms do not follow.
        for parameter in self
            .function
            .into_iter()
            .flat_map(|function| &function.parameters)
        {
            let at = self.at(parameter.name);
            let term = self.terms().add(Term::Parameter(at));
            self.put_away(term, at);
        }
        let term = Term::Class(self.here(class));
        let term = self.terms().add(term);
        self.decorate(term, &class.decorators);
        self.assign_name(class.name, term);
    }

    /// Defining a class calls its metaclass, and the `__init_subclass__` of its bases.
    fn run_class_hooks(&mut self, class: &'p Class) {
        let at = self.at(class.name);
        for &base in self.infer.lineage(self.here(class)).own.iter().skip(1) {
            let makes_classes = base.node.bases.iter().any(|outer| {
                matches!(
                    last_name(self.infer.code(base.file, outer.span)),
                    "type" | "ABCMeta"
                )
            });
            for method in base.node.methods() {
                let name = self.infer.code(base.file, method.name);
                if name == "__init_subclass__"
                    || (makes_classes && matches!(name, "__new__" | "__init__"))
                {
                    self.tell(at, Fact::Hands(base.with(method), Timing::AtOnce));
                }
            }
        }
    }

    fn decorate(&mut self, mut value: TermId, decorators: &'p [Expr]) -> TermId {
        for decorator in decorators.iter().rev() {
            let arguments = Arguments {
                call: None,
                leading: Some(value),
                values: Default::default(),
            };
            value = self.apply_decorator(decorator, value, arguments);
        }
        value
    }

    fn arms(&mut self, statement: &'p Stmt, arms: &'p [Arm]) {
        let decision = self
            .infer
            .guards
            .decision(self.file, statement)
            .unwrap_or_default();
        let start = self.when;
        let mut ends = Vec::new();
        let mut all_fall_through = true;
        for arm in arms {
            let mut test = arm
                .test
                .as_ref()
                .map_or(TermId::TRUE, |test| self.test(test));
            if decision.is_dead(block_span(&arm.body)) {
                test = TermId::FALSE;
            } else if decision.taken == Some(block_span(&arm.body)) {
                test = TermId::TRUE;
            }
            let (before, failed) = (self.when, self.terms().not(test));
            let entered = self.terms().and(before, test);
            self.when = entered;
            self.block(&arm.body);
            all_fall_through &= self.when == entered;
            ends.push(self.when);
            self.when = self.terms().and(before, failed);
        }
        ends.push(self.when);
        ends.retain(|&end| end != TermId::FALSE);
        self.when = match ends[..] {
            _ if all_fall_through => start,
            [only] => only,
            _ => {
                let any = ends.into_iter().fold(TermId::FALSE, |any, end| {
                    self.terms().choice(end, TermId::TRUE, any)
                });
                self.terms().and(start, any)
            }
        };
    }

    fn arm_body(&mut self, arm: &'p Arm) {
        for &name in &arm.binds {
            let value = self.opaque();
            self.assign_name(name, value);
        }
        self.block(&arm.body);
    }

    fn walk_loop(&mut self, target: Option<&'p Expr>, head: &'p Expr, body: &'p [Stmt]) {
        if target.is_some() {
            self.expression(head);
            self.operate(&[head]);
        }
        let whole = Span::new(head.span.start(), block_span(body).end());
        self.repeat(whole, |walker| {
            let item = walker.opaque();
            match target {
                Some(target) => walker.assign(target, item, None),
                None => drop(walker.expression(head)),
            }
            walker.block(body);
        });
    }

    /// Walks code that runs any number of times. If order can matter in it, a second round shows what meets itself.
    pub fn repeat(&mut self, code: Span, walk: impl Fn(&mut Self)) {
        let before = self.events.ordered;
        self.forget_assigned(code);
        self.maybe(&walk);
        if self.events.ordered > before {
            self.forget_assigned(code);
            if self.repeats < MAX_REPEATS {
                self.repeats += 1;
                self.maybe(&walk);
                self.repeats -= 1;
            }
        }
        self.forget_assigned(code);
    }

    /// A variable that a loop assigns may hold what any earlier round left.
    fn forget_assigned(&mut self, code: Span) {
        for name in self.module.names_bound_in(code) {
            if let Some(&old) = self.variables.get(self.source(name)) {
                self.put_away(old, self.at(name));
                let new = self.opaque();
                self.variables.insert(self.source(name), new);
            }
        }
    }

    fn walk_try(&mut self, statement: &'p Stmt) {
        let StmtKind::Try {
            body,
            handlers,
            otherwise,
            finally,
        } = statement.kind()
        else {
            return;
        };
        let decision = self
            .infer
            .guards
            .decision(self.file, statement)
            .unwrap_or_default();
        let live = &body[..body
            .iter()
            .take_while(|inner| !decision.is_dead(inner.span))
            .count()];
        let handlers: Vec<&Arm> = handlers
            .iter()
            .filter(|handler| !decision.is_dead(handler.span))
            .collect();
        let reraises = |handler: &&Arm| {
            matches!(
                handler.body.last().map(Stmt::kind),
                Some(StmtKind::Raise(_))
            )
        };
        let succeeds = if handlers.iter().all(reraises) {
            TermId::TRUE
        } else {
            self.opaque()
        };
        // The body may stop anywhere, so nothing after it can count on it, and a handler may follow any part of it.
        self.under(succeeds, |walker| {
            walker.block(live);
            if live.len() == body.len() {
                walker.block(otherwise);
            }
        });
        self.maybe(|walker| {
            walker.one_of(&handlers, &mut |walker, handler| {
                walker.arm_body(handler);
                TermId::NONE
            })
        });
        self.block(finally);
    }
}
