//! The project's classes: their bases and subclasses, and the members that they define or assign to `self`.

use std::rc::Rc;

use super::context::{Infer, Lineage};
use super::loads::calls_named;
use super::names::Target;
use super::solver::Question;
use super::value::{InFile, Object, Value, Values};
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{Class, Expr, ExprKind, StmtKind, block_span};
use crate::syntax::lexical::top_level;
use crate::syntax::query::NodeKind;

/// Bases that add no behaviour.
const MARKERS: [&str; 3] = ["abc", "typing", "builtins"];

impl<'p> Infer<'p> {
    pub fn lineage(&self, class: InFile<'p, Class>) -> Rc<Lineage<'p>> {
        self.lineages.get(class, || {
            let mut lineage = Lineage {
                own: vec![class],
                ..Lineage::default()
            };
            for base in &class.node.bases {
                let base = match &base.kind {
                    ExprKind::Subscript(pair) => &pair[0],
                    _ => base,
                };
                match base.dotted() {
                    Some(_) => self.add_base(class.with(base), &mut lineage, 0),
                    None => lineage.has_unknown = true,
                }
            }
            lineage.into()
        })
    }

    fn add_base(&self, base: InFile<'p, Expr>, lineage: &mut Lineage<'p>, aliases: usize) {
        const MAX_ALIASES: usize = 8;
        let targets = self
            .guards
            .resolve(|resolver| resolver.dotted(base.file, base.node.span));
        lineage.has_unknown |= targets.len() > 1;
        for target in targets {
            match target {
                Target::Outside(path) if self.is_library(&path) => {
                    lineage.library.get_or_insert(path.into());
                }
                Target::Outside(path) if MARKERS.contains(&top_level(&path)) => {}
                Target::Outside(path) => lineage.others.push(path.into()),
                Target::Local(file, binding) => {
                    let Some(module) = self.program.module(file) else {
                        continue;
                    };
                    match (
                        &binding.kind,
                        module
                            .place(binding.name)
                            .and_then(|place| place.statement().as_class()),
                    ) {
                        (BindingKind::Class, Some(node)) => {
                            lineage.inherit(&self.lineage(InFile { file, node }))
                        }
                        (BindingKind::Alias(value), _) if aliases < MAX_ALIASES => {
                            module.expression(*value).into_iter().for_each(|node| {
                                self.add_base(InFile { file, node }, lineage, aliases + 1)
                            });
                        }
                        _ => lineage.has_unknown = true,
                    }
                }
                Target::Module(_) | Target::Unknown => lineage.has_unknown = true,
            }
        }
    }

    /// At any depth, in any file.
    pub fn subclasses(&self, class: InFile<'p, Class>) -> Rc<[InFile<'p, Class>]> {
        self.subclasses.get(class, || {
            let binding = self
                .program
                .module(class.file)
                .and_then(|module| module.binding_at(class.node.name));
            let mentions = binding
                .map(|binding| self.mentions(class.file, binding))
                .unwrap_or_default();
            let mut found = Vec::new();
            for mention in mentions.iter() {
                let statement = self
                    .program
                    .module(mention.file)
                    .and_then(|module| module.place(mention.node.span));
                let Some(heir) = statement.and_then(|place| place.statement().as_class()) else {
                    continue;
                };
                let heir = mention.with(heir);
                if heir != class
                    && !found.contains(&heir)
                    && heir
                        .node
                        .bases
                        .iter()
                        .any(|base| base.span.contains(mention.node.span))
                {
                    found.push(heir);
                    found.extend(
                        self.subclasses(heir)
                            .iter()
                            .filter(|&&other| other != class),
                    );
                }
            }
            found.into()
        })
    }

    /// The bindings of a name in the body of a class.
    fn defined(&self, class: InFile<'p, Class>, name: &str) -> Vec<&'p Binding> {
        let Some(module) = self.program.module(class.file) else {
            return Vec::new();
        };
        let body = block_span(&class.node.body);
        let is_own = |binding: &&Binding| {
            binding
                .scope
                .span()
                .is_some_and(|scope| scope.contains(class.node.name))
                && body.contains(binding.name)
        };
        module.bindings_named(name).iter().filter(is_own).collect()
    }

    /// What the first of these classes that defines a name gives for it.
    fn first_defined(&self, classes: &[InFile<'p, Class>], name: &str) -> Option<Values<'p>> {
        for &class in classes {
            let bindings = self.defined(class, name);
            if !bindings.is_empty() {
                let targets: Vec<Target> = bindings
                    .into_iter()
                    .map(|binding| Target::Local(class.file, binding))
                    .collect();
                return Some(self.targets(&targets));
            }
        }
        None
    }

    pub fn class_member(&self, class: InFile<'p, Class>, name: &'p str) -> Values<'p> {
        let own = &self.lineage(class).own;
        let mut defined = self
            .first_defined(own, name)
            .unwrap_or_else(Values::unknown);
        defined.join(self.stored_on_classes(own, name));
        defined.flat_map(|value| match value {
            Value::Function(function)
                if function
                    .node
                    .has_decorator("classmethod", self.program.text(function.file)) =>
            {
                Value::Method(*function).into()
            }
            _ => value.clone().into(),
        })
    }

    /// A member of a class as its objects give it.
    fn through_object(&self, defined: &Values<'p>) -> Values<'p> {
        defined.flat_map(|value| {
            let Value::Function(function) = value else {
                return value.clone().into();
            };
            let has = |decorator| {
                function
                    .node
                    .has_decorator(decorator, self.program.text(function.file))
            };
            if has("property") || has("cached_property") {
                self.returned(*function)
            } else if has("setter") || has("deleter") {
                Values::default()
            } else if has("staticmethod") {
                value.clone().into()
            } else {
                Value::Method(*function).into()
            }
        })
    }

    /// The classes whose methods can run on an object.
    pub fn family(&self, class: InFile<'p, Class>, is_exact: bool) -> Rc<[InFile<'p, Class>]> {
        if is_exact {
            return self.lineage(class).own[..].into();
        }
        self.families.get(class, || {
            let mut family = self.lineage(class).own.clone();
            for &heir in self.subclasses(class).iter() {
                for &member in &self.lineage(heir).own {
                    family.extend((!family.contains(&member)).then_some(member));
                }
            }
            family.into()
        })
    }

    /// Whether a class of the project gives an object its own member by this name.
    pub fn has_own_member(&self, classes: &[InFile<'p, Class>], name: &'p str) -> bool {
        classes.iter().any(|&class| {
            !self.defined(class, name).is_empty() || !self.stores(class, name).is_empty()
        })
    }

    pub(super) fn instance_member(
        &self,
        class: InFile<'p, Class>,
        is_exact: bool,
        name: &'p str,
        is_called: bool,
    ) -> Values<'p> {
        let question = Question::Member {
            class: class.at(class.node.name),
            is_exact,
            name,
            is_called,
        };
        self.solver.solve(question, &|| {
            self.find_member(class, is_exact, name, is_called)
        })
    }

    fn find_member(
        &self,
        class: InFile<'p, Class>,
        is_exact: bool,
        name: &'p str,
        is_called: bool,
    ) -> Values<'p> {
        let lineage = self.lineage(class);
        let family = self.family(class, is_exact);
        let mut values = Values::default();
        let defined = self.first_defined(&lineage.own, name);
        let mut is_found = defined.is_some();
        values.join(self.through_object(&defined.unwrap_or_default()));
        values.join(self.through_object(&self.stored_on_classes(&family, name)));
        for &member in family.iter() {
            if !lineage.own.contains(&member)
                && let Some(defined) = self.first_defined(&[member], name)
            {
                values.join(self.through_object(&defined));
            }
            if !self.stores(member, name).is_empty() {
                is_found |= lineage.own.contains(&member) || lineage.library.is_none();
                values.join(self.stored(member, name));
            }
        }
        if !is_found {
            values.join(self.missing_member(&lineage, name, is_called));
        }
        values
    }

    pub(super) fn inherited_member(
        &self,
        class: InFile<'p, Class>,
        name: &'p str,
        is_called: bool,
    ) -> Values<'p> {
        let lineage = self.lineage(class);
        match self.first_defined(lineage.own.get(1..).unwrap_or_default(), name) {
            Some(defined) => self.through_object(&defined),
            None if name == "__init__" && lineage.is_plain() => {
                Value::Outside("builtins.object".into()).into()
            }
            None => self.missing_member(&lineage, name, is_called),
        }
    }

    /// What a base from outside has, or `setattr` with a computed name puts there.
    fn missing_member(&self, lineage: &Lineage<'p>, name: &'p str, is_called: bool) -> Values<'p> {
        if let Some(class) = &lineage.library {
            let object = Object {
                is_sure: !lineage.has_unknown && lineage.others.is_empty(),
                ..Object::of(class)
            };
            return if is_called {
                Value::Member(object.into(), name).into()
            } else {
                self.object_attribute(&object, name)
            };
        }
        let mut values = Values::default();
        let mut is_found = false;
        for &class in &lineage.own {
            let Some(module) = self.program.module(class.file) else {
                continue;
            };
            for call in calls_named(module, "setattr") {
                if let [owner, key, value] = &call.arguments[..]
                    && key.value.as_str().is_none_or(|key| key == name)
                    && module
                        .class_of_self(&owner.value)
                        .is_some_and(|own| own.name == class.node.name)
                {
                    is_found = true;
                    let question = Question::Attribute(class.at(call.span), "");
                    values.join(
                        self.solver
                            .solve(question, &|| self.values(class.with(&value.value))),
                    );
                }
            }
        }
        if is_found { values } else { Values::unknown() }
    }

    /// The places in a class at which `self.name` is a target.
    fn stores(&self, class: InFile<'p, Class>, name: &'p str) -> Rc<[&'p Expr]> {
        self.stores.get((class, name), || {
            let Some(module) = self.program.module(class.file) else {
                return Rc::default();
            };
            let body = block_span(&class.node.body);
            let mut found = Vec::new();
            for span in module.occurrences_in(name, body) {
                let Some(attribute) = module.expressions_at(span).pop() else {
                    continue;
                };
                let owner = attribute
                    .as_attribute()
                    .and_then(|(owner, _)| module.class_of_self(owner));
                if owner.is_some_and(|owner| owner.name == class.node.name)
                    && module.is_target(attribute.span)
                {
                    found.push(attribute);
                }
            }
            found.into()
        })
    }

    fn stored(&self, class: InFile<'p, Class>, name: &'p str) -> Values<'p> {
        let Some(module) = self.program.module(class.file) else {
            return Values::unknown();
        };
        self.solver.solve(
            Question::Attribute(class.at(class.node.name), name),
            &|| {
                let mut values = Values::default();
                for target in self.stores(class, name).iter() {
                    if self.guards.rules_out(class.at(target.span)) {
                        continue;
                    }
                    let declared = module.place(target.span).and_then(|place| {
                        match place.statement().kind() {
                            StmtKind::Assign {
                                annotation: Some(annotation),
                                ..
                            } => self.annotated(class.with(annotation)),
                            _ => None,
                        }
                    });
                    values.join(
                        declared
                            .or_else(|| self.bound_as_target(class.file, module, target.span))
                            .unwrap_or_else(Values::unknown),
                    );
                }
                let is_ours = |owner: &Value<'p>| match owner {
                    Value::Instance { class: other, .. } => {
                        self.lineage(*other).own.contains(&class)
                    }
                    _ => false,
                };
                values.join(self.stored_from_outside(name, &is_ours));
                values
            },
        )
    }

    /// What `Class.name = value` and `cls.name = value` can put into these classes.
    fn stored_on_classes(&self, classes: &[InFile<'p, Class>], name: &'p str) -> Values<'p> {
        let mut values = Values::default();
        if self.outside_stores(name).is_empty() {
            return values;
        }
        for &class in classes {
            let is_ours = |owner: &Value<'p>| match owner {
                // In a class method, `cls` may be any heir.
                Value::Class(other) => {
                    self.lineage(class).own.contains(other)
                        || self.lineage(*other).own.contains(&class)
                }
                _ => false,
            };
            let question = Question::ClassAttribute(class.at(class.node.name), name);
            values.join(
                self.solver
                    .solve(question, &|| self.stored_from_outside(name, &is_ours)),
            );
        }
        values
    }

    /// What `other.name = value` can put into the owners that a test accepts.
    fn stored_from_outside(
        &self,
        name: &'p str,
        is_ours: &dyn Fn(&Value<'p>) -> bool,
    ) -> Values<'p> {
        let mut values = Values::default();
        for target in self.outside_stores(name).iter() {
            let Some(((owner, _), module)) = target
                .node
                .as_attribute()
                .zip(self.program.module(target.file))
            else {
                continue;
            };
            if self.values(target.with(owner)).iter().any(is_ours) {
                values.join(
                    self.bound_as_target(target.file, module, target.node.span)
                        .unwrap_or_else(Values::unknown),
                );
            }
        }
        values
    }

    /// Whether the project gives an object this attribute outside its class, or asks whether it has it.
    ///
    /// ```python
    /// net.cast = ops.Cast()
    /// setattr(self, "cast", ops.Cast())
    /// hasattr(self, "cast")
    /// ```
    pub fn sees_to_attribute(&self, receiver: InFile<'p, Expr>, name: &'p str) -> bool {
        let mut owners = Vec::new();
        for target in self.outside_stores(name).iter() {
            owners.extend(
                target
                    .node
                    .as_attribute()
                    .map(|(owner, _)| target.with(owner)),
            );
        }
        let Some(module) = self.program.module(receiver.file) else {
            return false;
        };
        for call in calls_named(module, "setattr").chain(calls_named(module, "hasattr")) {
            if let [owner, key, ..] = &call.arguments[..]
                && key.value.as_str() == Some(name)
            {
                owners.push(receiver.with(&owner.value));
            }
        }
        let receivers = self.values(receiver);
        let is_receiver =
            |owner: &Value<'p>| receivers.iter().any(|one| self.may_be_same(one, owner));
        owners
            .into_iter()
            .any(|owner| self.values(owner).iter().any(is_receiver))
    }

    fn may_be_same(&self, receiver: &Value<'p>, other: &Value<'p>) -> bool {
        match (receiver, other) {
            (Value::Instance { class, is_exact }, Value::Instance { class: other, .. }) => {
                self.family(*class, *is_exact).contains(other)
            }
            (Value::Object(one), Value::Object(other)) => one.class == other.class,
            _ => false,
        }
    }

    /// Whether any code assigns an attribute of this name.
    pub fn is_assigned_attribute(&self, name: &'p str) -> bool {
        self.assigned_attributes.get(name, || {
            let is_target = |it: &InFile<Expr>| {
                self.program
                    .module(it.file)
                    .is_some_and(|module| module.is_target(it.node.span))
            };
            self.attributes_named(name).iter().any(is_target)
        })
    }

    fn outside_stores(&self, name: &'p str) -> Rc<[InFile<'p, Expr>]> {
        let all = self.outside_stores.get_or_init(|| {
            let mut all: rustc_hash::FxHashMap<&str, Vec<InFile<Expr>>> = Default::default();
            for (file, module) in self.program.modules() {
                for &store in self
                    .program
                    .source(file)
                    .map_or(&[][..], |source| source.nodes.of(NodeKind::Store))
                {
                    let Some((node, _)) = module
                        .place(store)
                        .and_then(|place| place.statement().as_assignment())
                    else {
                        continue;
                    };
                    if let Some((_, name)) = node
                        .as_attribute()
                        .filter(|(owner, _)| module.source(owner.span) != "self")
                    {
                        all.entry(module.source(name))
                            .or_default()
                            .push(InFile { file, node });
                    }
                }
            }
            all.into_iter()
                .map(|(name, targets)| (name, targets.into()))
                .collect()
        });
        all.get(name).cloned().unwrap_or_default()
    }
}

impl<'p> Lineage<'p> {
    fn inherit(&mut self, base: &Self) {
        // In a diamond, the shared base comes after all its heirs.
        self.own.retain(|class| !base.own.contains(class));
        self.own.extend(&base.own);
        self.library = self.library.take().or(base.library.clone());
        self.others.extend(base.others.iter().cloned());
        self.others.dedup();
        self.has_unknown |= base.has_unknown;
    }

    /// Whether all its classes are the project's.
    pub fn is_plain(&self) -> bool {
        self.library.is_none() && self.others.is_empty() && !self.has_unknown
    }
}
