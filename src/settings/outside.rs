//! Calls that leave the project: into the library, Python's own modules, and other packages.

use std::rc::Rc;

use super::effects::Effect;
use super::summary::{Act, Arguments, Fact, Kind, Timing};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use super::watch::Thing;
use crate::base::sources::{At, FileId};
use crate::infer::names::Target;
use crate::infer::value::{InFile, Value};
use crate::semantic::scopes::{BindingKind, Scope};
use crate::syntax::ast::{Expr, Few};
use crate::syntax::builtins::is_standard_module;
use crate::syntax::lexical::{last_name, top_level};

/// Their result depends on their arguments alone.
const PURE: [&str; 17] = [
    "builtins.int",
    "builtins.float",
    "builtins.str",
    "builtins.bool",
    "builtins.repr",
    "builtins.isinstance",
    "builtins.issubclass",
    "builtins.callable",
    "builtins.type",
    "builtins.super",
    "builtins.range",
    "os.path.join",
    "os.path.abspath",
    "os.path.realpath",
    "os.path.dirname",
    "os.path.basename",
    "os.path.expanduser",
];
/// They neither compute with their arguments nor call them.
const INSPECTING: [&str; 9] = [
    "builtins.print",
    "builtins.len",
    "builtins.hasattr",
    "builtins.id",
    "builtins.format",
    "builtins.open",
    "builtins.dir",
    "functools.wraps",
    "builtins.dict",
];
/// They run code that they find by its name, or are given as text.
const RUNNERS: [&str; 9] = [
    "doctest.testmod",
    "doctest.testfile",
    "unittest.main",
    "unittest.TextTestRunner",
    "timeit.timeit",
    "timeit.repeat",
    "cProfile.run",
    "profile.run",
    "pdb.run",
];
pub const PURE_METHODS: [&str; 12] = [
    "isdigit",
    "lower",
    "upper",
    "capitalize",
    "title",
    "strip",
    "lstrip",
    "rstrip",
    "startswith",
    "endswith",
    "format",
    "replace",
];
/// Methods of Python's containers and files that leave their receiver as it is.
const READING_METHODS: [&str; 8] = [
    "get",
    "items",
    "keys",
    "values",
    "join",
    "read",
    "readlines",
    "write",
];
const STORING_METHODS: [&str; 6] = ["append", "extend", "insert", "update", "setdefault", "pop"];
const TRANSPARENT_DECORATORS: [&str; 11] = [
    "builtins.staticmethod",
    "builtins.classmethod",
    "builtins.property",
    "functools.wraps",
    "functools.lru_cache",
    "functools.cache",
    "functools.cached_property",
    "functools.total_ordering",
    "contextlib.contextmanager",
    "dataclasses.dataclass",
    "abc.abstractmethod",
];

pub fn is_transparent_decorator(path: &str) -> bool {
    TRANSPARENT_DECORATORS.contains(&path)
}

/// Whether a method is one of those of Python's strings and containers.
pub fn is_data_method(name: &str) -> bool {
    PURE_METHODS.contains(&name)
        || READING_METHODS.contains(&name)
        || STORING_METHODS.contains(&name)
}

impl<'p> Walker<'_, '_, 'p> {
    /// Whether code of this name cannot reach the library.
    pub fn is_independent(&self, path: &str) -> bool {
        is_standard_module(top_level(path)) || self.infer.plan.pack.packages.is_independent(path)
    }

    pub fn call_outside(
        &mut self,
        path: &Rc<str>,
        arguments: &Rc<Arguments<'p>>,
        at: At,
    ) -> TermId {
        let roles = self.analysis.watch.roles(path);
        for &(setting, blocker) in &roles.blocks {
            self.emit(at, Kind::Setting(setting, Act::Block(blocker)));
        }
        if roles.is_library {
            return self.call_library(path, arguments, at);
        }
        if let Some(result) = self.call_python(path, arguments, at) {
            return result;
        }
        self.call_package(path, arguments, at);
        self.opaque()
    }

    pub fn call_package(&mut self, path: &str, arguments: &Arguments<'p>, at: At) {
        self.raise_effect(Effect::Outside);
        self.hand_all(arguments, at, Timing::AtOnce);
        self.hand_writers(arguments, at);
        if self.is_independent(path) {
            return;
        }
        self.may_reach_milestones(at);
        self.tell(at, Fact::CallsUnknown);
        // It may fill the environment, change what it is given, and call any method of that.
        let environment = self.terms().add(Term::Outside("os.environ".into()));
        self.store(
            arguments
                .values
                .iter()
                .chain([&environment])
                .map(|&value| Cell::Within(value)),
        );
        let is_instance = |value: &Value| matches!(value, Value::Instance { .. });
        if written(arguments)
            .into_iter()
            .any(|value| self.infer.values(value).iter().any(is_instance))
        {
            self.tell(at, Fact::Uses(None));
        }
    }

    /// The constructor of a base class from outside the project.
    pub fn maybe_construct_base(&mut self, base: &Rc<str>, at: At) {
        if self.infer.is_library(base) {
            self.raise_effect(Effect::Shared);
            let roles = self.analysis.watch.roles(base);
            self.tell(at, Fact::Makes(roles.returns.unwrap_or(Thing::Array)));
            roles
                .reaches
                .iter()
                .for_each(|&id| self.tell(at, Fact::Milestone(id)));
        } else if !self.is_independent(base) {
            self.may_reach_milestones(at);
        }
    }

    fn call_library(&mut self, path: &str, arguments: &Arguments<'p>, at: At) -> TermId {
        let roles = self.analysis.watch.roles(path);
        self.raise_effect(Effect::Shared);
        self.write_settings(roles, arguments, at);
        if let Some(&key) = arguments.values.first().filter(|_| !roles.reads.is_empty()) {
            return self.read_setting(key);
        }
        roles
            .reaches
            .iter()
            .for_each(|&id| self.tell(at, Fact::Milestone(id)));
        if let [data, _, ..] = written(arguments)[..]
            && !roles.converts.is_empty()
            && data.file == self.file
        {
            self.operate(&[data.node]);
        }
        if let Some(thing) = roles.returns {
            self.tell(at, Fact::Makes(thing));
        }
        self.hand_all(
            arguments,
            at,
            if roles.reaches.is_empty() {
                Timing::AtOnce
            } else {
                Timing::ByLibrary
            },
        );
        self.opaque()
    }

    /// The functions of Python whose meaning matters here. None for any other.
    fn call_python(&mut self, path: &str, arguments: &Rc<Arguments<'p>>, at: At) -> Option<TermId> {
        if let Some(&pure) = PURE.iter().find(|&&pure| pure == path) {
            return Some(
                self.terms()
                    .add(Term::Apply(pure, arguments.values[..].into())),
            );
        }
        if let Some(method) = path
            .strip_prefix("os.environ.")
            .or((path == "os.getenv").then_some("get"))
        {
            let environment = self.terms().add(Term::Outside("os.environ".into()));
            let name = READING_METHODS
                .iter()
                .chain(&STORING_METHODS)
                .find(|&&name| name == method)
                .unwrap_or(&"update");
            return Some(self.call_data_method(environment, name, arguments, at));
        }
        match (path, &arguments.values[..]) {
            ("builtins.vars", &[object]) => return Some(object),
            ("builtins.getattr", &[owner, key, ref rest @ ..]) => {
                return Some(self.get_attribute(arguments, owner, key, rest.first(), at));
            }
            ("importlib.reload", &[module]) => {
                for leaf in self.analysis.terms.leaves(module) {
                    if let Term::Module(node) = self.term(leaf)
                        && let Some(file) = self.infer.program.file_of(node)
                    {
                        self.load(
                            Fact::Runs {
                                file,
                                is_main: false,
                            },
                            file,
                            at,
                        );
                    }
                }
            }
            // It calls nothing until its result is called.
            ("functools.partial", _) => {
                self.hand_all(arguments, at, Timing::Stored);
                self.hand_writers(arguments, at);
            }
            // What is unpickled can be any object.
            ("pickle.load" | "pickle.loads", _) => {
                self.raise_effect(Effect::Outside);
                self.tell(at, Fact::Makes(Thing::Array));
            }
            ("builtins.setattr", &[owner, key, value]) => {
                self.put_away(value, at);
                self.store_item(owner, key);
            }
            ("sys.exit" | "builtins.exit" | "builtins.quit" | "os._exit", _) => {
                self.raise_effect(Effect::Outside);
                self.when = TermId::FALSE;
            }
            ("builtins.globals" | "builtins.locals" | "builtins.eval", _) => {
                self.raise_effect(Effect::Outside);
                self.hand_members(self.file, at, Timing::Stored);
                if path == "builtins.eval"
                    && arguments
                        .values
                        .first()
                        .is_some_and(|&code| self.may_call(code))
                {
                    self.call_unknown(arguments, at);
                }
            }
            (
                "importlib.import_module"
                | "builtins.__import__"
                | "runpy.run_module"
                | "runpy.run_path"
                | "builtins.exec"
                | "importlib.util.spec_from_file_location",
                _,
            ) => self.load_by_name(last_name(path), arguments, at),
            _ if RUNNERS.contains(&path) => {
                self.hand_members(self.file, at, Timing::AtOnce);
                self.may_reach_milestones(at);
                return None;
            }
            _ if INSPECTING.contains(&path) => {
                self.raise_effect(if matches!(path, "builtins.print" | "builtins.open") {
                    Effect::Outside
                } else {
                    Effect::None
                });
                if path == "builtins.dict" {
                    self.hand_all(arguments, at, Timing::Stored);
                }
            }
            _ if top_level(path) == "builtins" => {
                let operands: Few<&Expr> = written(arguments)
                    .into_iter()
                    .filter(|it| it.file == self.file)
                    .map(|it| it.node)
                    .collect();
                self.compute_with(&operands);
                return None;
            }
            _ => return None,
        }
        Some(self.opaque())
    }

    /// A builtin such as `sum` computes with its arguments, and with their items.
    fn compute_with(&mut self, operands: &[&'p Expr]) {
        for &operand in operands {
            self.operate(&[operand]);
            let values = self.infer.values(self.here(operand));
            let items = self.infer.iterate(&values.flat_map(|value| match value {
                Value::Container(_) | Value::Items(..) => value.clone().into(),
                _ => Default::default(),
            }));
            if items
                .iter()
                .any(|item| self.infer.as_array(item).is_some() || *item == Value::Unknown)
            {
                self.tell(self.at(operand.span), Fact::Touches(Thing::Array));
            }
        }
    }

    /// Whether the text that `eval` is given can hold a call.
    fn may_call(&self, code: TermId) -> bool {
        self.analysis
            .terms
            .constant(code)
            .and_then(|code| code.as_str())
            .is_none_or(|code| code.contains('('))
    }

    pub fn call_data_method(
        &mut self,
        owner: TermId,
        name: &'p str,
        arguments: &Arguments<'p>,
        at: At,
    ) -> TermId {
        match (name, &arguments.values[..]) {
            ("get", &[key]) => return self.item(owner, key, TermId::NONE),
            ("get", &[key, fallback]) => return self.item(owner, key, fallback),
            ("setdefault" | "pop", &[key, ..]) => self.store_item(owner, key),
            (_, values) if PURE_METHODS.contains(&name) => {
                return self
                    .terms()
                    .add(Term::Apply(name, [&[owner], values].concat().into()));
            }
            _ if READING_METHODS.contains(&name) => self.raise_effect(Effect::Outside),
            _ => {
                self.raise_effect(if STORING_METHODS.contains(&name) {
                    Effect::Shared
                } else {
                    Effect::Outside
                });
                self.store([Cell::Within(owner)]);
            }
        }
        self.hand_all(
            arguments,
            at,
            if STORING_METHODS.contains(&name) {
                Timing::Stored
            } else {
                Timing::AtOnce
            },
        );
        self.opaque()
    }

    fn get_attribute(
        &mut self,
        arguments: &Arguments<'p>,
        owner: TermId,
        key: TermId,
        fallback: Option<&TermId>,
        at: At,
    ) -> TermId {
        let [object, name, ..] = written(arguments)[..] else {
            return self.opaque();
        };
        if let Some(name) = name.node.as_str().filter(|_| object.file == self.file) {
            let value = self.read_attribute(object.node, owner, name, at);
            let Some(&fallback) = fallback else {
                return value;
            };
            let is_there = self.terms().add(Term::Apply("has", [owner, key].into()));
            return self.terms().choice(is_there, value, fallback);
        }
        // A computed name reaches every member.
        for value in self.infer.values(object).iter() {
            match value {
                Value::Module(node) => self
                    .infer
                    .program
                    .file_of(*node)
                    .into_iter()
                    .for_each(|file| self.hand_members(file, at, Timing::Stored)),
                Value::Class(class) => {
                    self.tell(at, Fact::Creates(*class));
                    self.tell(at, Fact::Uses(None));
                }
                Value::Instance { .. } | Value::Unknown => self.tell(at, Fact::Uses(None)),
                Value::Outside(path)
                    if self.infer.is_library(path) || !self.is_independent(path) =>
                {
                    self.tell(at, Fact::Makes(Thing::Callable))
                }
                _ => {}
            }
        }
        self.opaque()
    }

    /// Every function and class that a module defines or imports.
    pub fn hand_members(&mut self, file: FileId, at: At, timing: Timing) {
        let Some(module) = self.infer.program.module(file) else {
            return;
        };
        for binding in module
            .bindings()
            .iter()
            .filter(|binding| binding.scope == Scope::MODULE)
        {
            if let BindingKind::Star(from) = &binding.kind {
                let source = self
                    .infer
                    .program
                    .find_module(file, from.level, &from.dotted)
                    .and_then(|mut chain| chain.pop());
                let starred = source.and_then(|node| self.infer.program.file_of(node));
                starred
                    .into_iter()
                    .for_each(|starred| self.hand_definitions(starred, at, timing));
                continue;
            }
            let targets = self
                .infer
                .guards
                .resolve(|resolver| resolver.binding(file, binding, module.source(binding.name)));
            let member = self.any_target(
                &targets,
                At {
                    file,
                    span: binding.name,
                },
            );
            self.hand(member, at, timing);
        }
    }

    fn hand_definitions(&mut self, file: FileId, at: At, timing: Timing) {
        for binding in self
            .infer
            .program
            .module(file)
            .iter()
            .flat_map(|module| module.bindings())
        {
            if binding.scope.is_module()
                && matches!(binding.kind, BindingKind::Function | BindingKind::Class)
            {
                let member = self.any_target(&[Target::Local(file, binding)], at);
                self.hand(member, at, timing);
            }
        }
    }

    fn load_by_name(&mut self, loader: &str, arguments: &Arguments<'p>, at: At) {
        self.raise_effect(Effect::Shared);
        if loader == "exec" {
            self.hand_members(self.file, at, Timing::AtOnce);
            self.may_reach_milestones(at);
        }
        let Some(load) = arguments.call.and_then(|call| {
            self.infer
                .program
                .loaded_by_call(call.file, loader, call.node)
        }) else {
            return;
        };
        for &file in &load.files {
            let fact = if load.is_main {
                Fact::Runs {
                    file,
                    is_main: true,
                }
            } else {
                Fact::Imports(file)
            };
            if load.is_computed {
                self.maybe(|walker| walker.load(fact, file, at));
                self.hand_definitions(file, at, Timing::Stored);
            } else {
                self.load(fact, file, at);
            }
        }
    }
}

fn written<'p>(arguments: &Arguments<'p>) -> Few<InFile<'p, Expr>> {
    arguments
        .call
        .iter()
        .flat_map(|call| {
            call.node
                .arguments
                .iter()
                .map(|argument| call.with(&argument.value))
        })
        .collect()
}
