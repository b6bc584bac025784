//! Follows a parameter back to the visible callers of its function.

use std::rc::Rc;

use super::context::{Caller, Callers, Infer};
use super::value::{InFile, Object, Value, Values};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Class, Expr, ExprKind, Function, Passed, block_span};

/// A method with more namesakes than this among the attributes of a program counts as called by unknown code.
const MAX_NAMESAKES: usize = 200;

impl<'p> Infer<'p> {
    pub(super) fn parameter(
        &self,
        file: FileId,
        module: &'p Module,
        name: Span,
    ) -> Option<Values<'p>> {
        let is_lambda = module
            .expressions_at(name)
            .iter()
            .any(|outer| matches!(outer.kind, ExprKind::Lambda(_)));
        let function = InFile {
            file,
            node: module
                .place(name)?
                .statement()
                .as_function()
                .filter(|_| !is_lambda)?,
        };
        let position = function
            .node
            .parameters
            .iter()
            .position(|parameter| parameter.name == name)?;
        let parameter = &function.node.parameters[position];
        match parameter.stars {
            0 => {}
            1 => return None,
            _ => return Some(Value::Keywords(function).into()),
        }
        if let Some(class) = module.class_of(function.node).filter(|_| position == 0)
            && !function.node.has_decorator("staticmethod", &module.text)
        {
            let class = function.with(class);
            let takes_class = function.node.has_decorator("classmethod", &module.text)
                || module.source(function.node.name) == "__new__";
            return Some(
                if takes_class {
                    Value::Class(class)
                } else {
                    Value::Instance {
                        class,
                        is_exact: false,
                    }
                }
                .into(),
            );
        }
        let default = || {
            parameter
                .default
                .as_ref()
                .map(|default| self.values(function.with(default)))
                .unwrap_or_default()
        };
        let declared = function
            .node
            .annotation(name, &module.text)
            .and_then(|annotation| self.annotated(function.with(annotation)));
        if let Some(mut declared) = declared {
            if let Some(Expr {
                kind: ExprKind::Literal(literal),
                ..
            }) = &parameter.default
            {
                declared.add(Value::Constant(literal));
            }
            return Some(declared);
        }
        let callers = self.callers(function);
        let mut values = Values::default();
        for caller in &callers.calls {
            let slot = position
                .checked_sub(usize::from(caller.is_bound))
                .filter(|_| !is_keyword_only(function.node, position));
            match caller.call.node.argument(
                slot.unwrap_or(usize::MAX),
                module.source(name),
                self.program.text(caller.call.file),
            ) {
                Some(argument) => values.join(self.values(caller.call.with(argument))),
                None if caller.call.node.unpacks() => values.add(Value::Unknown),
                None => values.join(default()),
            }
        }
        if callers.is_open || callers.calls.is_empty() || values.contains(&Value::Unknown) {
            values.add(Value::Unknown);
            values.join(default());
        }
        if let Some(known) = self
            .likely_by_definition(function)
            .filter(|_| parameter.default.is_none())
        {
            values.add(Value::from(Object {
                is_sure: false,
                ..Object::of(&known.name)
            }));
        }
        Some(values)
    }

    pub fn callers(&self, function: InFile<'p, Function>) -> Rc<Callers<'p>> {
        self.callers.get_final(function, &self.solver, || {
            self.find_callers(function).into()
        })
    }

    fn find_callers(&self, function: InFile<'p, Function>) -> Callers<'p> {
        let mut callers = Callers::default();
        let Some(module) = self.program.module(function.file) else {
            return callers;
        };
        let name = module.source(function.node.name);
        callers.is_open = self.is_wrapped(function);
        match module
            .class_of(function.node)
            .map(|class| function.with(class))
        {
            Some(class) if name == "__init__" => {
                self.add_constructions(function, class, &mut callers)
            }
            Some(class) => {
                let lineage = self.lineage(class);
                let is_private = name.starts_with('_') && !name.ends_with("__");
                let is_called_by_base = lineage.library.is_some()
                    && self.likely_by_definition(function).is_some()
                    || !lineage.others.is_empty();
                callers.is_open |= !is_private
                    && (name.ends_with("__") || is_called_by_base || self.is_class_offered(class));
                if name == self.called_method(class) {
                    self.add_calls_of_objects(function, class, &mut callers);
                }
                let namesakes = self.attributes_named(name);
                if namesakes.len() > MAX_NAMESAKES {
                    callers.is_open = true;
                } else {
                    namesakes.iter().for_each(|&attribute| {
                        self.add_method_use(function, attribute, &mut callers)
                    });
                }
            }
            None => {
                if let Some(binding) = module.binding_at(function.node.name) {
                    callers.is_open |= self.is_offered(function.file, binding);
                    for &mention in self.mentions(function.file, binding).iter() {
                        self.add_use(mention, false, &mut callers);
                    }
                }
            }
        }
        callers
    }

    fn is_class_offered(&self, class: InFile<'p, Class>) -> bool {
        let binding = self
            .program
            .module(class.file)
            .and_then(|module| module.binding_at(class.node.name));
        binding.is_none_or(|binding| self.is_offered(class.file, binding))
    }

    fn add_use(&self, mention: InFile<'p, Expr>, is_bound: bool, callers: &mut Callers<'p>) {
        if self.guards.rules_out(mention.at(mention.node.span)) {
            return;
        }
        match self
            .program
            .module(mention.file)
            .and_then(|module| module.call_of(mention.node.span))
        {
            Some(call) => callers.calls.push(Caller {
                call: mention.with(call),
                is_bound,
            }),
            None => callers.is_open = true,
        }
    }

    fn add_method_use(
        &self,
        method: InFile<'p, Function>,
        attribute: InFile<'p, Expr>,
        callers: &mut Callers<'p>,
    ) {
        let Some((owner, name)) = attribute.node.as_attribute() else {
            return;
        };
        let owners = self.values(attribute.with(owner));
        callers.is_open |= owners.contains(&Value::Unknown);
        let members = owners.flat_map(|owner| self.method(owner, self.code(attribute.file, name)));
        if members.contains(&Value::Method(method)) {
            self.add_use(attribute, true, callers);
        } else if members.contains(&Value::Function(method)) {
            self.add_use(attribute, false, callers);
        }
    }

    /// The calls of a class and of the subclasses that inherit its constructor, and `super().__init__(...)`.
    fn add_constructions(
        &self,
        constructor: InFile<'p, Function>,
        class: InFile<'p, Class>,
        callers: &mut Callers<'p>,
    ) {
        for &member in [class].iter().chain(self.subclasses(class).iter()) {
            let Some(module) = self.program.module(member.file) else {
                continue;
            };
            if self
                .class_member(member, "__init__")
                .contains(&Value::Function(constructor))
            {
                callers.is_open |=
                    self.is_class_offered(member) || !member.node.decorators.is_empty();
                let mentions = module
                    .binding_at(member.node.name)
                    .map(|binding| self.mentions(member.file, binding));
                for &mention in mentions.iter().flat_map(|mentions| mentions.iter()) {
                    if self.may_construct(mention) {
                        self.add_use(mention, true, callers);
                    }
                }
            }
            if member == class {
                continue;
            }
            for name in module.occurrences_in("__init__", block_span(&member.node.body)) {
                if let Some(attribute) = module.expressions_at(name).pop() {
                    self.add_method_use(constructor, member.with(attribute), callers);
                }
            }
        }
    }

    /// The calls of a class's objects, where these are made or are kept under a name. Others may be out of sight.
    fn add_calls_of_objects(
        &self,
        method: InFile<'p, Function>,
        class: InFile<'p, Class>,
        callers: &mut Callers<'p>,
    ) {
        callers.is_open = true;
        let name = self.code(method.file, method.node.name);
        for &member in [class].iter().chain(self.subclasses(class).iter()) {
            let module = self.program.module(member.file);
            let Some(binding) = module.and_then(|module| module.binding_at(member.node.name))
            else {
                continue;
            };
            if !self
                .class_member(member, name)
                .contains(&Value::Function(method))
            {
                continue;
            }
            let object = Value::Instance {
                class: member,
                is_exact: true,
            };
            for &mention in self.mentions(member.file, binding).iter() {
                for holder in self.holders_of_result(mention).unwrap_or_default() {
                    if self.values(holder).contains(&object) {
                        self.add_use(holder, true, callers);
                    }
                }
            }
        }
    }

    /// The expressions that are called, and may be what a call of `callee` gave.
    fn holders_of_result(&self, callee: InFile<'p, Expr>) -> Option<Vec<InFile<'p, Expr>>> {
        let module = self.program.module(callee.file)?;
        let made = module.expression(module.call_of(callee.node.span)?.span)?;
        let assignment = module.place(made.span)?.statement().as_assignment();
        let mut holders = match assignment.filter(|(_, value)| value.span == made.span) {
            None => vec![callee.with(made)],
            Some((target, _)) => match target.as_attribute() {
                Some((_, name)) => self.attributes_named(module.source(name)).to_vec(),
                None => self
                    .mentions(callee.file, module.binding_at(target.span)?)
                    .to_vec(),
            },
        };
        holders.retain(|holder| {
            let module = self.program.module(holder.file);
            module.is_some_and(|module| module.call_of(holder.node.span).is_some())
        });
        (holders.len() <= MAX_NAMESAKES).then_some(holders)
    }

    /// False for a mention of a class as a base, an annotation, an owner, or an argument of `super` or `isinstance`.
    pub fn may_construct(&self, mention: InFile<'p, Expr>) -> bool {
        let Some(module) = self.program.module(mention.file) else {
            return true;
        };
        let span = mention.node.span;
        let Some(statement) = module.place(span).map(|place| place.statement()) else {
            return true;
        };
        let is_annotation = statement
            .as_function()
            .is_some_and(|function| function.annotations.iter().any(|it| it.span.contains(span)));
        let is_base = statement
            .as_class()
            .is_some_and(|class| class.bases.iter().any(|base| base.span == span));
        let parent = module.parent_past_sequences(span);
        let is_looked_at = match parent.map(|parent| &parent.kind) {
            Some(ExprKind::Attribute(..) | ExprKind::Compare(..)) => true,
            Some(ExprKind::Call(call)) => {
                matches!(
                    module.source(call.callee.span),
                    "super" | "isinstance" | "issubclass" | "hasattr"
                )
            }
            _ => false,
        };
        !(is_annotation || is_base || is_looked_at)
    }

    /// The keywords, with their values, that the `**kwargs` of a function can hold. None if they cannot all be seen.
    pub(super) fn extra_keywords(
        &self,
        function: InFile<'p, Function>,
        depth: usize,
    ) -> Option<Vec<(&'p str, InFile<'p, Expr>)>> {
        let callers = self.callers(function);
        if callers.is_open || callers.calls.is_empty() {
            return None;
        }
        let mut found = Vec::new();
        for &Caller { call, .. } in &callers.calls {
            for argument in &call.node.arguments {
                match argument.passed {
                    Passed::Keyword(name) => {
                        found.push((self.code(call.file, name), call.with(&argument.value)))
                    }
                    Passed::DoubleStar => {
                        found.extend(self.entries_within(call.with(&argument.value), depth)?)
                    }
                    Passed::Position | Passed::Star => {}
                }
            }
        }
        found.retain(|(name, _)| {
            function
                .node
                .parameters
                .iter()
                .all(|own| self.code(function.file, own.name) != *name)
        });
        Some(found)
    }
}

fn is_keyword_only(function: &Function, position: usize) -> bool {
    function.parameters[..position]
        .iter()
        .any(|earlier| earlier.stars > 0)
}
