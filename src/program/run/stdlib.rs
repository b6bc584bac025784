//! What is known of Python's builtins, its standard library and the methods of plain data.

use smallvec::smallvec;

use super::Machine;
use super::calls::Arguments;
use super::values::{Operands, Term, Value};
use crate::program::modules::At;
use crate::program::settings::Effect;
use crate::syntax::literal::Literal;

/// Their result depends on their arguments alone.
const PURE: &[&str] = &[
    "int",
    "float",
    "str",
    "bool",
    "len",
    "repr",
    "isinstance",
    "issubclass",
    "callable",
    "type",
    "hasattr",
    "range",
    "os.path.join",
    "os.path.abspath",
    "os.path.realpath",
    "os.path.dirname",
    "os.path.basename",
    "os.path.expanduser",
    "functools.wraps",
];
const PURE_METHODS: &[&str] = &[
    "isdigit",
    "lower",
    "upper",
    "capitalize",
    "title",
    "strip",
    "split",
    "startswith",
    "endswith",
    "format",
    "join",
    "replace",
];
/// They do arithmetic on what they are given.
const ARITHMETIC: &[&str] = &["abs", "max", "min", "sum", "pow", "round", "divmod"];
/// They give back what they are given, or its items.
const CARRIERS: &[&str] = &[
    "list",
    "tuple",
    "set",
    "iter",
    "next",
    "enumerate",
    "zip",
    "sorted",
    "reversed",
    "copy.copy",
    "copy.deepcopy",
    "tqdm.tqdm",
];
const EXITS: &[&str] = &["exit", "quit", "sys.exit", "os._exit"];
/// The starts of method names that say the receiver changes.
const CHANGING: &[&str] =
    &["update", "merge", "set", "__set", "pop", "clear", "load", "append", "extend", "insert", "remove"];
const OTHER_BUILTINS: &[&str] = &[
    "print", "open", "dict", "map", "filter", "any", "all", "super", "object", "getattr", "setattr", "vars", "eval",
    "globals", "locals",
];

pub(super) fn is_builtin(name: &str) -> bool {
    [PURE, ARITHMETIC, CARRIERS, EXITS, OTHER_BUILTINS].iter().any(|names| names.contains(&name))
        || name.ends_with("Error")
}

pub(super) fn is_environment(path: &str) -> bool {
    path == "os.environ"
}

pub(super) fn is_dynamic_import(path: &str) -> bool {
    path == "importlib.import_module"
}

impl<'m> Machine<'_, 'm> {
    pub(super) fn call_stdlib(&mut self, at: At, path: &str, arguments: &Arguments<'m>) -> Value {
        let named = |names: &[&'static str]| names.iter().copied().find(|&name| name == path);
        let all: Operands = arguments.values().collect();
        match (path, &all[..]) {
            ("os.getenv" | "os.environ.get", &[name, ref fallback @ ..]) => {
                self.environment_variable(name, fallback.first().copied())
            }
            ("int" | "str", &[value]) => self.for_each(value, |machine, one| machine.convert(path == "int", one)),
            ("getattr", &[owner, name, ..]) => match self.values.string(name) {
                Some(name) => self.attribute(at, owner, name),
                None if self
                    .values
                    .any(owner, |term| matches!(term, Term::Outside(path) if self.modules.is_library(path))) =>
                {
                    self.values.fresh(Term::Object)
                }
                None if self.values.any(owner, |term| matches!(term, Term::Module(_))) => self.anything(),
                None => self.values.opaque(),
            },
            ("setattr", &[owner, name, value]) => {
                self.set_key(owner, name, value);
                self.values.opaque()
            }
            ("eval" | "globals" | "locals" | "__import__", _) => {
                self.effect = Effect::Shared;
                self.anything()
            }
            ("vars", &[owner]) => owner,
            ("dict", _) => {
                let effect = self.effect;
                let dict = self.keyword_dict(&arguments.keywords, arguments.hides_keywords);
                arguments.positional.iter().for_each(|&source| self.copy_keys(dict, source));
                self.effect = effect;
                dict
            }
            ("functools.partial", &[function, ..]) if self.is_library_callable(function) => {
                self.hand_over(at, arguments);
                self.values.fresh(Term::Object)
            }
            ("functools.partial", &[function]) => function,
            _ if path.starts_with("os.environ.") || path == "os.putenv" => {
                let environment = self.outside("os.environ");
                let name = path.rsplit('.').next().filter(|&name| name != "putenv").unwrap_or("set");
                self.change_by_method(environment, name, arguments);
                self.call_unknown(at, false, arguments)
            }
            _ if named(EXITS).is_some() => {
                self.effect = Effect::Shared;
                self.raise();
                self.values.opaque()
            }
            _ if let Some(name) = named(PURE) => self.values.of(Term::Applied(name, all)),
            _ if let Some(name) = named(ARITHMETIC) => {
                let items = all.iter().map(|&value| self.item(value)).collect::<Vec<_>>();
                let objects = items.into_iter().filter(|&item| self.is_object(item));
                let operands = objects.chain(all).collect();
                self.operate(at, name, operands)
            }
            _ => {
                let result = self.call_unknown(at, false, arguments);
                let is_carried = |&value: &Value| {
                    self.is_object(value) || self.values.any(value, |term| matches!(term, Term::Sequence(..)))
                };
                match all.into_iter().find(is_carried).filter(|_| named(CARRIERS).is_some()) {
                    Some(carried) if self.is_object(carried) && !path.starts_with("copy") => self.iterate(at, carried),
                    Some(carried) if self.is_object(carried) => carried,
                    Some(carried) => {
                        let item = self.item(carried);
                        self.add_item(result, item);
                        result
                    }
                    None => result,
                }
            }
        }
    }

    fn is_library_callable(&self, value: Value) -> bool {
        self.is_object(value)
            || self.values.any(value, |term| matches!(term, Term::Outside(path) if self.modules.is_library(path)))
    }

    fn convert(&mut self, to_int: bool, value: Value) -> Value {
        match (to_int, self.values.term(value)) {
            (true, Term::Literal(Literal::Int(_)) | Term::Applied("int", _))
            | (false, Term::Literal(Literal::Str(_))) => value,
            _ => self.values.of(Term::Applied(if to_int { "int" } else { "str" }, smallvec![value])),
        }
    }

    pub(super) fn environment_variable(&mut self, name: Value, fallback: Option<Value>) -> Value {
        let (environment, inherited) = (self.outside("os.environ"), self.values.of(Term::Variable(name, fallback)));
        let Some(key) = self.values.string(name) else { return self.values.opaque() };
        self.load(environment, key, |_| Some(inherited)).unwrap_or(inherited)
    }

    pub(super) fn call_unknown_method(
        &mut self,
        at: At,
        owner: Value,
        name: &'m str,
        arguments: &Arguments<'m>,
    ) -> Value {
        let is_dict = matches!(self.values.term(owner), Term::Dict(_));
        match (name, &arguments.positional[..]) {
            ("get", &[key]) => return self.subscript(at, owner, key),
            ("get", &[key, fallback]) => {
                let found = self.subscript(at, owner, key);
                return self.values.of(Term::Applied("get", smallvec![found, fallback]));
            }
            ("values" | "items" | "copy", []) if is_dict => return owner,
            _ if PURE_METHODS.contains(&name) => {
                return self.values.of(Term::Applied(name, [owner].into_iter().chain(arguments.values()).collect()));
            }
            ("append" | "insert" | "add", &[.., item]) if matches!(self.values.term(owner), Term::Sequence(..)) => {
                self.change_any_key(owner);
                self.add_item(owner, item);
                return self.values.opaque();
            }
            _ => {}
        }
        self.change_by_method(owner, name, arguments);
        self.call_methods_named(at, owner, name, arguments);
        let is_own_attribute = matches!(self.values.term(owner), Term::Instance(..) | Term::Module(_));
        self.call_unknown(at, is_own_attribute && arguments.values().any(|value| self.is_object(value)), arguments)
    }

    fn change_by_method(&mut self, owner: Value, name: &str, arguments: &Arguments<'m>) {
        // `config.__dict__.update(…)` changes `config`.
        let owner = match *self.values.term(owner) {
            Term::Member(object, "__dict__") => object,
            _ => owner,
        };
        match (name, &arguments.positional[..]) {
            ("update", sources) if !arguments.hides_keywords => {
                let keywords = self.keyword_dict(&arguments.keywords, false);
                sources.iter().chain([&keywords]).for_each(|&source| self.copy_keys(owner, source));
            }
            ("setdefault" | "pop" | "set" | "__setattr__" | "__setitem__", &[key, ..]) => {
                let unknown = self.values.opaque();
                self.set_key(owner, key, unknown);
            }
            _ if CHANGING.iter().any(|start| name.starts_with(start)) => self.change_any_key(owner),
            _ => {}
        }
    }
}
