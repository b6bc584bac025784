//! What a call gives.

use super::containers::holds_anything;
use super::context::Infer;
use super::solver::Question;
use super::value::{InFile, Object, Value, Values};
use crate::syntax::ast::{Call, Class, Expr, ExprKind, Function, StmtKind};
use crate::syntax::lexical::top_level;

/// Decorators that leave the parameters and the result of a function as they are.
const TRANSPARENT: [&str; 8] = [
    "staticmethod",
    "classmethod",
    "property",
    "cached_property",
    "abstractmethod",
    "lru_cache",
    "cache",
    "setter",
];

impl<'p> Infer<'p> {
    pub(super) fn result(&self, whole: InFile<'p, Expr>, call: &'p Call) -> Values<'p> {
        let Some((owner, name)) = call.callee.as_attribute() else {
            return self
                .values(whole.with(&call.callee))
                .flat_map(|callee| self.result_of(callee, whole, call));
        };
        let name = self.code(whole.file, name);
        self.values(whole.with(owner))
            .flat_map(|owner| match owner {
                Value::Container(_) | Value::Items(..) | Value::Keywords(_) => {
                    self.container_method(owner, name, whole, call)
                }
                Value::Constant(_) | Value::Plain(_) => self.attribute(owner, name),
                Value::Unknown
                    if let Some(array) = self.likely_by_dtype(name, whole.with(call)) =>
                {
                    let mut values = Values::unknown();
                    values.add(array);
                    values
                }
                _ => self
                    .method(owner, name)
                    .flat_map(|callee| self.result_of(callee, whole, call)),
            })
    }

    fn result_of(&self, callee: &Value<'p>, whole: InFile<'p, Expr>, call: &'p Call) -> Values<'p> {
        match callee {
            Value::Outside(path) if self.is_library(path) => {
                self.library_result(path, whole.with(call))
            }
            Value::Outside(path) => self.outside_result(path, whole, call),
            Value::Function(function) => {
                match self.argument_returned(*function, whole.with(call)) {
                    Some(argument) => self.values(whole.with(argument)),
                    None => self.returned(*function),
                }
            }
            Value::Method(function) => self.returned(*function),
            Value::Class(class) => Value::Instance {
                class: *class,
                is_exact: true,
            }
            .into(),
            Value::Instance { class, is_exact } => {
                let name = self.called_method(*class);
                self.instance_member(*class, *is_exact, name, true)
                    .flat_map(|method| match method {
                        Value::Method(function) => self.returned(*function),
                        Value::Member(object, _) => self.called_object(
                            &Object {
                                is_sure: false,
                                ..Object::clone(object)
                            },
                            whole.with(call),
                        ),
                        _ => Values::unknown(),
                    })
            }
            Value::Object(object) => self.called_object(object, whole.with(call)),
            Value::Member(object, name) => self.member_result(object, name, whole.with(call)),
            Value::Partial(partial) => self
                .solver
                .solve(Question::Partial(whole.at(call.span)), &|| {
                    self.partial_result(*partial, whole, call)
                }),
            Value::Data(path) if holds_anything(path) => Values::unknown(),
            Value::Data(_) => self.foreign_result(callee.clone(), whole, call),
            Value::Plain(_) => callee.clone().into(),
            Value::Constant(_) => Values::default(),
            _ => Values::unknown(),
        }
    }

    /// The call shows only some of the arguments, so nothing may rest on them.
    fn partial_result(
        &self,
        partial: InFile<'p, Call>,
        whole: InFile<'p, Expr>,
        call: &'p Call,
    ) -> Values<'p> {
        let Some(first) = partial.node.arguments.first() else {
            return Values::default();
        };
        let results = self
            .values(partial.with(&first.value))
            .flat_map(|callee| match callee {
                Value::Function(function) => self.returned(*function),
                _ => self.result_of(callee, whole, call),
            });
        results.flat_map(|result| result.without_dtype().into())
    }

    /// The method that runs when an object of this class is called.
    pub(super) fn called_method(&self, class: InFile<'p, Class>) -> &'p str {
        let lineage = self.lineage(class);
        let base = lineage.library.as_ref();
        base.and_then(|base| self.known_class(base)?.called_method.as_deref())
            .filter(|_| !self.has_own_member(&lineage.own, "__call__"))
            .unwrap_or("__call__")
    }

    /// Whether a decorator may put another function in its place.
    pub(super) fn is_wrapped(&self, function: InFile<'p, Function>) -> bool {
        function.node.decorators.iter().any(|decorator| {
            let name = decorator.as_call().map_or(decorator, |call| &call.callee);
            let is_library = || {
                self.use_at(function.file, name.span)
                    .is_some_and(|used| self.is_library(&used.path))
            };
            !TRANSPARENT.contains(&crate::syntax::lexical::last_name(
                self.code(function.file, name.span),
            )) && !is_library()
        })
    }

    pub fn returned(&self, function: InFile<'p, Function>) -> Values<'p> {
        self.solver
            .solve(Question::Result(function.at(function.node.span)), &|| {
                if function.node.is_deferred(self.program.text(function.file)) {
                    return Values::unknown();
                }
                let annotation = function
                    .node
                    .result_annotation(self.program.text(function.file));
                let mut values = annotation
                    .and_then(|annotation| self.annotated(function.with(annotation)))
                    .unwrap_or_default();
                if values.is_empty() {
                    for statement in function.node.own_statements() {
                        if let StmtKind::Return(Some(value)) = statement.kind()
                            && !self.guards.rules_out(function.at(value.span))
                        {
                            values.join(self.values(function.with(value)));
                        }
                    }
                }
                if self.is_wrapped(function) {
                    values.add(Value::Unknown);
                }
                values
            })
    }

    /// The argument of a call, if the function returns only that. Its other callers then have no part in the result.
    ///
    /// ```python
    /// def checked(name, value):
    ///     assert value is not None, name
    ///     return value
    /// ```
    fn argument_returned(
        &self,
        function: InFile<'p, Function>,
        call: InFile<'p, Call>,
    ) -> Option<&'p Expr> {
        let position = self
            .returned_parameters
            .get(function, || self.returned_parameter(function))?;
        let name = self.code(function.file, function.node.parameters[position].name);
        call.node
            .argument(position, name, self.program.text(call.file))
    }

    fn returned_parameter(&self, function: InFile<'p, Function>) -> Option<usize> {
        let (module, node) = (self.program.module(function.file)?, function.node);
        if !node.decorators.is_empty()
            || node.is_deferred(&module.text)
            || !node.annotations.is_empty()
        {
            return None;
        }
        let mut returned = None;
        for statement in node.own_statements() {
            let StmtKind::Return(value) = statement.kind() else {
                continue;
            };
            let value = value
                .as_ref()
                .filter(|value| matches!(value.kind, ExprKind::Name))?;
            let [only] = module.bindings_read(module.reference_of(value.span)?)[..] else {
                return None;
            };
            if returned
                .replace(only.name)
                .is_some_and(|earlier| earlier != only.name)
            {
                return None;
            }
        }
        let mut plain = node
            .parameters
            .iter()
            .take_while(|parameter| parameter.stars == 0);
        plain.position(|parameter| Some(parameter.name) == returned)
    }

    fn outside_result(
        &self,
        path: &std::rc::Rc<str>,
        whole: InFile<'p, Expr>,
        call: &'p Call,
    ) -> Values<'p> {
        let argument =
            |position: usize| call.arguments.get(position).map(|argument| &argument.value);
        let values_at = |position| {
            argument(position)
                .map(|value| self.values(whole.with(value)))
                .unwrap_or_default()
        };
        match &**path {
            "functools.partial" => Value::Partial(whole.with(call)).into(),
            "importlib.import_module" => match argument(0).and_then(Expr::as_str) {
                Some(dotted) => self.imported(whole, dotted),
                None => Values::unknown(),
            },
            "builtins.getattr" => {
                let name = argument(1).and_then(Expr::as_str);
                let mut values = values_at(0).flat_map(|owner| match (name, owner) {
                    (Some(name), _) => self.attribute(owner, name),
                    (None, Value::Data(_) | Value::Plain(_)) => owner.clone().into(),
                    (None, _) => Values::unknown(),
                });
                values.join(values_at(2));
                values
            }
            "builtins.super" => {
                let class = self
                    .program
                    .module(whole.file)
                    .and_then(|module| module.method_at(call.span));
                let is_own = |class: &&crate::syntax::ast::Class| {
                    argument(0).is_none_or(|first| {
                        self.code(whole.file, first.span) == self.code(whole.file, class.name)
                    })
                };
                class
                    .map(|(class, _)| class)
                    .filter(is_own)
                    .map_or_else(Values::unknown, |class| {
                        Value::Super(whole.with(class)).into()
                    })
            }
            "copy.copy" | "copy.deepcopy" | "builtins.iter" | "builtins.reversed" | "tqdm.tqdm"
            | "builtins.abs" => values_at(0),
            "builtins.next" => self.iterate(&values_at(0)),
            "builtins.list" | "builtins.tuple" | "builtins.sorted" | "builtins.set"
            | "builtins.dict" | "builtins.zip" | "builtins.enumerate" => {
                Value::Container(whole).into()
            }
            "builtins.int" | "builtins.len" => Value::Plain("int").into(),
            "builtins.float" => Value::Plain("float").into(),
            "builtins.str" | "builtins.repr" | "builtins.input" => Value::Plain("str").into(),
            "builtins.bool" | "builtins.isinstance" | "builtins.hasattr" => {
                Value::Plain("bool").into()
            }
            "builtins.range" => Value::Plain("range").into(),
            "pickle.load" | "pickle.loads" | "builtins.eval" | "builtins.type"
            | "builtins.globals" | "builtins.locals" | "builtins.map" => Values::unknown(),
            _ => self.foreign_result(Value::Data(path.clone()), whole, call),
        }
    }

    /// Another package's function gives its own data. Python's own, such as `max`, may also give back an argument.
    fn foreign_result(
        &self,
        data: Value<'p>,
        whole: InFile<'p, Expr>,
        call: &'p Call,
    ) -> Values<'p> {
        const PASSING_ON: [&str; 6] = [
            "builtins",
            "itertools",
            "functools",
            "operator",
            "random",
            "types",
        ];
        let passes_on = matches!(&data, Value::Data(path) if PASSING_ON.contains(&top_level(path)) && &**path != "builtins.open");

        let mut values = Values::from(data);
        let is_plain =
            |value: &Value| matches!(value, Value::Constant(_) | Value::Plain(_) | Value::Data(_));
        if passes_on
            && !call.arguments.iter().all(|argument| {
                self.values(whole.with(&argument.value))
                    .iter()
                    .all(is_plain)
            })
        {
            values.add(Value::Unknown);
        }
        values
    }

    fn imported(&self, near: InFile<'p, Expr>, dotted: &str) -> Values<'p> {
        match self
            .program
            .find_module(near.file, 0, dotted)
            .and_then(|mut chain| chain.pop())
        {
            _ if dotted.starts_with('.') => Values::unknown(),
            Some(node) => Value::Module(node).into(),
            None => Value::Outside(dotted.into()).into(),
        }
    }
}
