//! Control flow, assignments and imports.

use smallvec::smallvec;

use super::logic::{Cond, Logic};
use super::memory::ANY_KEY;
use super::values::{Term, Value};
use super::{FrameId, Machine};
use crate::program::layout::NodeId;
use crate::program::names::{Resolver, listed_in_all};
use crate::semantic::scopes::{BindingKind, STAR, Scope};
use crate::syntax::ast::{Arm, Expr, ExprKind, Few, Import, ModuleName, Stmt, StmtKind};
use crate::syntax::lexical::is_plain_string;

impl<'m> Machine<'_, 'm> {
    pub(super) fn block(&mut self, frame: FrameId, block: &'m [Stmt]) {
        let (entry, outlook) = (self.path, self.outlook);
        for statement in block {
            if self.path == Cond::NEVER || self.is_exhausted() || !self.approach(frame, statement.span) {
                break;
            }
            if is_plain_string(self.text(frame, statement.span)) {
                continue;
            }
            self.steps += 1;
            let before = self.path;
            self.statement(frame, statement);
            if self.path != before {
                let light = self.values.logic.lightened(self.path, Logic::PATH_WEIGHT);
                self.path = self.values.logic.and(entry, light);
            }
        }
        self.outlook = outlook;
    }

    fn statement(&mut self, frame: FrameId, statement: &'m Stmt) {
        if let Some(name) = statement.idle_definition() {
            return self.define_unread(frame, statement, name);
        }
        match statement.kind() {
            StmtKind::Assign { targets, value: Some(value), .. } => {
                let value = self.evaluate(frame, value);
                targets.iter().for_each(|target| self.assign(frame, target, value));
            }
            StmtKind::Assign { value: None, .. } => {}
            StmtKind::Update { target, value } => {
                let operands = smallvec![self.evaluate(frame, target), self.evaluate(frame, value)];
                let result = self.operate(self.at(frame, statement.span), "+=", operands);
                self.assign(frame, target, result);
            }
            StmtKind::Import(import) => self.import(frame, import),
            StmtKind::Function(function) => self.define_function(frame, function),
            StmtKind::Class(class) => self.define_class(frame, class),
            StmtKind::If(arms) => self.branch(frame, arms),
            StmtKind::Match { subject, cases } => {
                self.evaluate(frame, subject);
                self.branch(frame, cases);
            }
            StmtKind::Loop { target, head, body, otherwise } => {
                let broken = self.repeat(frame, target.as_deref(), head, |machine| machine.block(frame, body));
                self.block(frame, otherwise);
                self.path = self.values.logic.or(self.path, broken);
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let entry = self.path;
                self.attempt(frame, body, handlers, otherwise);
                let exit = std::mem::replace(&mut self.path, entry);
                self.block(frame, finally);
                self.path = self.values.logic.and(self.path, exit);
            }
            StmtKind::With { items, body } => {
                for (manager, target) in items {
                    let manager = self.evaluate(frame, manager);
                    let entered = self.call_special(self.at(frame, statement.span), manager, "__enter__");
                    target.iter().for_each(|target| self.assign(frame, target, entered.unwrap_or(manager)));
                }
                self.block(frame, body);
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.evaluate(frame, value));
                self.frames[frame].returned.extend(value.map(|value| (self.path, value)));
                self.path = Cond::NEVER;
            }
            StmtKind::Raise(values) => {
                self.evaluate_all(frame, values);
                self.raise();
            }
            StmtKind::Break | StmtKind::Continue => {
                let left = &mut self.frames[frame].left;
                let way = if matches!(statement.kind(), StmtKind::Break) { &mut left.0 } else { &mut left.1 };
                *way = self.values.logic.or(*way, std::mem::replace(&mut self.path, Cond::NEVER));
            }
            StmtKind::Global(names) | StmtKind::Nonlocal(names) => {
                let is_global = matches!(statement.kind(), StmtKind::Global(_));
                names.iter().for_each(|&name| self.declare(frame, self.text(frame, name), is_global));
            }
            StmtKind::Delete(targets) => {
                for target in targets {
                    let unknown = self.values.opaque();
                    self.assign(frame, target, unknown);
                }
            }
            StmtKind::Expr(value) => drop(self.evaluate(frame, value)),
            StmtKind::Other(values) => drop(self.evaluate_all(frame, values)),
        }
    }

    pub(super) fn raise(&mut self) {
        self.raised = self.values.logic.or(self.raised, std::mem::replace(&mut self.path, Cond::NEVER));
    }

    fn branch(&mut self, frame: FrameId, arms: &'m [Arm]) {
        let (entry, mut exits, mut all_end) = (self.path, Few::new(), true);
        for arm in arms {
            let open = self.path;
            let holds = arm.test.as_ref().map_or(Cond::ALWAYS, |test| self.test(frame, test));
            let exit = self.arm(frame, arm, holds);
            all_end &= self.path == open && exit == self.values.logic.and(open, holds);
            exits.push(exit);
            self.path = self.values.logic.without(self.path, holds);
        }
        self.path =
            if all_end { entry } else { exits.into_iter().fold(self.path, |all, it| self.values.logic.or(all, it)) };
    }

    /// The condition under which the arm runs to its end.
    fn arm(&mut self, frame: FrameId, arm: &'m Arm, holds: Cond) -> Cond {
        let run = |machine: &mut Self| {
            for &name in &arm.binds {
                let unknown = machine.values.opaque();
                machine.set_variable(frame, machine.text(frame, name), unknown);
            }
            machine.block(frame, &arm.body);
            machine.path
        };
        self.under(holds, run).unwrap_or(Cond::NEVER)
    }

    /// Runs a loop's body once, and again if it makes a setting. Returns the condition under which it breaks.
    pub(super) fn repeat(
        &mut self,
        frame: FrameId,
        target: Option<&'m Expr>,
        head: &'m Expr,
        mut body: impl FnMut(&mut Self),
    ) -> Cond {
        let outer = std::mem::replace(&mut self.frames[frame].left, (Cond::NEVER, Cond::NEVER));
        let items = self.evaluate(frame, head);
        let (writes, mut finished) = (self.writes, Cond::NEVER);
        for _ in 0..2 {
            let goes_on = self.values.logic.unknown();
            let stops = self.values.logic.without(self.path, goes_on);
            finished = self.values.logic.or(finished, stops);
            self.path = self.values.logic.and(self.path, goes_on);
            if let Some(target) = target {
                let item = self.iterate(self.at(frame, head.span), items);
                self.assign(frame, target, item);
            }
            body(self);
            let continued = std::mem::replace(&mut self.frames[frame].left.1, Cond::NEVER);
            self.path = self.values.logic.or(self.path, continued);
            if self.writes == writes {
                break;
            }
        }
        self.path = self.values.logic.or(self.path, finished);
        std::mem::replace(&mut self.frames[frame].left, outer).0
    }

    /// Any statement of the body may fail. A call of the library that fails has set nothing.
    fn attempt(&mut self, frame: FrameId, body: &'m [Stmt], handlers: &'m [Arm], otherwise: &'m [Stmt]) {
        let outer = std::mem::replace(&mut self.raised, Cond::NEVER);
        let may_fail = |machine: &mut Self| {
            let fails = machine.values.logic.unknown();
            machine.under(fails, Self::raise);
            machine.path = machine.values.logic.without(machine.path, fails);
        };
        may_fail(self);
        for statement in body {
            let events = self.events.len();
            self.block(frame, std::slice::from_ref(statement));
            let is_last = body.last().is_some_and(|last| last.span == statement.span);
            if !is_last || self.events[events..].iter().any(|event| event.at.span != statement.span) {
                may_fail(self);
            }
        }
        let failed = std::mem::replace(&mut self.raised, outer);
        self.block(frame, otherwise);
        let mut exits = std::mem::replace(&mut self.path, failed);
        for (position, handler) in handlers.iter().enumerate() {
            let catches = if position + 1 == handlers.len() { Cond::ALWAYS } else { self.values.logic.unknown() };
            let exit = self.arm(frame, handler, catches);
            exits = self.values.logic.or(exits, exit);
            self.path = self.values.logic.without(self.path, catches);
        }
        self.raise();
        self.path = exits;
    }

    pub(super) fn assign(&mut self, frame: FrameId, target: &'m Expr, value: Value) {
        match &target.kind {
            ExprKind::Name => self.set_variable(frame, self.text(frame, target.span), value),
            ExprKind::Attribute(owner, name) => {
                let owner = self.evaluate(frame, owner);
                self.store_shared(owner, self.text(frame, *name), value);
            }
            ExprKind::Subscript(parts) => {
                let (owner, key) = (self.evaluate(frame, &parts[0]), self.evaluate(frame, &parts[1]));
                if self.is_object(owner) && self.values.string(key).is_none() {
                    self.reach_all(self.at(frame, target.span));
                }
                self.set_key(owner, key, value);
            }
            ExprKind::Sequence(targets) => {
                for (position, target) in targets.iter().enumerate() {
                    let item = self.for_each(value, |machine, one| match machine.values.term(one) {
                        Term::Sequence(_, items) if items.len() == targets.len() => items[position],
                        _ => machine.iterate(machine.at(frame, target.span), one),
                    });
                    self.assign(frame, target, item);
                }
            }
            _ => {}
        }
    }

    pub(super) fn set_key(&mut self, owner: Value, key: Value, value: Value) {
        match self.values.string(key) {
            Some(key) => self.store_shared(owner, key, value),
            None => {
                self.change_any_key(owner);
                self.add_item(owner, value);
            }
        }
    }

    fn import(&mut self, frame: FrameId, import: &'m Import) {
        let Some(from) = &import.from else {
            for name in &import.names {
                let chain = self.load_module(frame, 0, &name.dotted);
                let bound = self.text(frame, name.bound());
                let (node, path) =
                    if name.alias.is_some() { (chain.last(), &*name.dotted) } else { (chain.first(), bound) };
                let value = self.module_or_outside(node.copied(), path);
                self.set_variable(frame, bound, value);
            }
            return;
        };
        let module = match self.load_module(frame, from.level, &from.dotted).pop() {
            Some(node) if import.names.is_empty() => return self.import_all(frame, node),
            Some(node) => self.values.of(Term::Module(node)),
            None if from.level == 0 => self.outside(&from.dotted),
            None => self.values.opaque(),
        };
        for name in &import.names {
            let layout = &self.modules.graph.layout;
            if let Term::Module(node) = *self.values.term(module)
                && !self.memory.has(module, &name.dotted)
                && let Some(file) = layout.child(node, &name.dotted).and_then(|child| layout.file(child))
            {
                self.import_file(file);
            }
            let value = match *self.values.term(module) {
                Term::Module(node) if self.is_deferred(module) => self.values.of(Term::Pending(node, &name.dotted)),
                _ => self.attribute(self.at(frame, name.span), module, &name.dotted),
            };
            self.set_variable(frame, self.text(frame, name.bound()), value);
        }
    }

    pub(super) fn module_or_outside(&mut self, node: Option<NodeId>, dotted: &str) -> Value {
        match node {
            Some(node) => self.values.of(Term::Module(node)),
            None => self.outside(dotted),
        }
    }

    /// Empty for a module outside the project.
    pub(super) fn load_module(&mut self, frame: FrameId, level: usize, dotted: &str) -> Few<NodeId> {
        let layout = &self.modules.graph.layout;
        let chain = layout.find_dotted(self.frames[frame].file, level, dotted).unwrap_or_default();
        chain.iter().filter_map(|&node| layout.file(node)).for_each(|file| self.import_file(file));
        chain
    }

    fn import_all(&mut self, frame: FrameId, node: NodeId) {
        let owner = self.values.of(Term::Module(node));
        self.catch_up(owner);
        let source = self.modules.graph.layout.file(node).and_then(|file| self.modules.get(file));
        let public =
            || self.memory.keys(owner).into_iter().filter(|name| !name.starts_with('_') && *name != ANY_KEY).collect();
        for name in source.and_then(listed_in_all).unwrap_or_else(public) {
            if let Some(value) = self.load(owner, name, |_| None) {
                self.set_variable(frame, name, value);
            }
        }
    }

    /// A name that the program never assigned.
    pub(super) fn starred_or_builtin(&mut self, frame: FrameId, name: &'m str) -> Value {
        let (file, module) = (self.frames[frame].file, self.frames[frame].module);
        if !module.has_star() {
            return self.outside(name);
        }
        let stars = module.bindings_of(&Scope::MODULE, STAR).iter().filter_map(|import| match &import.kind {
            BindingKind::Star(from) if from.level == 0 && self.modules.is_library(&from.dotted) => Some(from),
            _ => None,
        });
        let stars: Vec<&ModuleName> = stars.collect();
        let known = stars.iter().rfind(|from| Resolver::new(self.modules).star_brings(file, from, name));
        match known.or(stars.last().filter(|_| !super::stdlib::is_builtin(name))) {
            Some(from) => self.outside_member(&from.dotted, name),
            None => self.outside(name),
        }
    }
}
