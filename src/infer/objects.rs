//! The library's objects: what makes them, and what their members give, as the pack describes its classes.

use std::rc::Rc;

use super::context::Infer;
use super::dtypes::Producer;
use super::value::{InFile, Object, Value, Values};
use crate::pack::class::KnownClass;
use crate::pack::index::Kind;
use crate::syntax::ast::{Call, Expr};
use crate::syntax::literal::Literal;

impl<'p> Infer<'p> {
    pub fn is_library_class(&self, path: &Rc<str>) -> bool {
        self.is_library(path) && self.plan.kind_of(path) == Some(Kind::Class)
    }

    pub fn is_callable(&self, path: &str) -> bool {
        matches!(self.plan.kind_of(path), Some(Kind::Class | Kind::Function))
    }

    /// What the pack says of a class or of one of its bases.
    pub fn known_class(&self, class: &Rc<str>) -> Option<&'p KnownClass> {
        self.known_classes.get(class.clone(), || {
            let pack = self.plan.pack;
            if let Some(known) = pack.classes.iter().find(|known| known.name == **class) {
                return Some(known);
            }
            let (_, release) = pack.index.last_seen(class, self.plan.to)?;
            let ancestors = pack.index.ancestors(class, release);
            let is_ancestor =
                |name: &String| ancestors.contains(&pack.index.canonical(name, release).as_str());
            pack.classes
                .iter()
                .find(|known| is_ancestor(&known.name) || known.alike.iter().any(is_ancestor))
        })
    }

    /// The value as an array of the library, also through a subclass.
    pub fn as_array(&self, value: &Value<'p>) -> Option<Object> {
        let object = match value {
            Value::Object(object) => Object::clone(object),
            Value::Instance { class, .. } => Object::of(self.lineage(*class).library.as_ref()?),
            _ => return None,
        };
        let known = self
            .known_class(&object.class)
            .filter(|known| known.is_array)?;
        Some(Object {
            class: known.name.as_str().into(),
            typed_item: None,
            maker: None,
            ..object
        })
    }

    pub(super) fn is_plain_member(&self, name: &str) -> bool {
        self.plan
            .pack
            .classes
            .iter()
            .any(|known| known.plain.iter().any(|plain| plain == name))
    }

    pub(super) fn object_attribute(&self, object: &Object, name: &'p str) -> Values<'p> {
        if self.plan.kind_of(&format!("{}.{name}", object.class)) == Some(Kind::Function) {
            return Value::Member(object.clone().into(), name).into();
        }
        match self.known_class(&object.class) {
            Some(known) if known.is_chained(name) => Value::from(Object {
                maker: None,
                ..object.clone()
            })
            .into(),
            Some(known) if known.is_array => Value::Plain("object").into(),
            _ => Values::unknown(),
        }
    }

    pub(super) fn library_result(&self, path: &Rc<str>, call: InFile<'p, Call>) -> Values<'p> {
        let maker = Some(path.clone());
        if self.is_library_class(path) {
            let dtype = self
                .known_class(path)
                .and_then(|known| self.constructed_dtype(known, call));
            return Value::from(Object {
                dtype,
                maker,
                ..Object::of(path)
            })
            .into();
        }
        let classes = &self.plan.pack.classes;
        if let Some(items) = self.contained(path, true, call) {
            return items;
        }
        match classes.iter().find(|known| known.is_result_of(path)) {
            Some(known) => {
                let result = Object {
                    maker,
                    ..Object::of(&known.name)
                };
                self.typed(known, result, Producer::function(path, call))
            }
            None if classes.iter().any(|known| known.is_excepted(path)) => {
                Value::Plain("object").into()
            }
            None => Values::unknown(),
        }
    }

    pub(super) fn called_object(&self, object: &Object, call: InFile<'p, Call>) -> Values<'p> {
        let classes = &self.plan.pack.classes;
        match classes
            .iter()
            .find(|known| known.is_result_of_calling(&object.class))
        {
            Some(known) => {
                let result = Object {
                    is_sure: object.is_sure,
                    ..Object::of(&known.name)
                };
                self.typed(known, result, Producer::function(&object.class, call))
            }
            None if classes.iter().any(|known| known.is_excepted(&object.class)) => {
                Value::Plain("object").into()
            }
            None => Values::unknown(),
        }
    }

    pub(super) fn member_result(
        &self,
        object: &Object,
        name: &str,
        call: InFile<'p, Call>,
    ) -> Values<'p> {
        let known = self.known_class(&object.class);
        if let Some(items) = known.and_then(|known| {
            self.contained(&format!("{}.{name}", known.name), object.is_sure, call)
        }) {
            return items;
        }
        match known {
            Some(known) if known.is_array && self.is_plain_member(name) => {
                Value::Plain("object").into()
            }
            Some(known) if known.is_array => {
                let result = Object {
                    is_sure: object.is_sure,
                    ..Object::of(&known.name)
                };
                let path = &format!("{}.{name}", known.name);
                self.typed(known, result, Producer::method(object, path, call))
            }
            Some(known) if known.is_chained(name) => Value::from(Object {
                maker: None,
                ..object.clone()
            })
            .into(),
            _ => {
                let method = format!("{}.{name}", object.class);
                let made = self
                    .plan
                    .pack
                    .classes
                    .iter()
                    .find(|known| known.is_result_of_method(&method));
                made.map_or_else(Values::unknown, |made| {
                    Value::from(Object {
                        is_sure: object.is_sure,
                        ..Object::of(&made.name)
                    })
                    .into()
                })
            }
        }
    }

    /// What a function gives that the pack lists as returning containers of objects.
    fn contained(&self, path: &str, is_sure: bool, call: InFile<'p, Call>) -> Option<Values<'p>> {
        for known in &self.plan.pack.classes {
            let Some(container) = known
                .containers
                .iter()
                .find(|it| it.calls.iter().any(|pattern| pattern.matches(path)))
            else {
                continue;
            };
            let switch = container.unless.as_ref().and_then(|keyword| {
                call.node
                    .argument(usize::MAX, keyword, self.program.text(call.file))
            });
            let by_position = container.unless.is_some()
                && call
                    .node
                    .arguments
                    .iter()
                    .filter(|it| it.keyword(self.program.text(call.file)).is_none())
                    .count()
                    > 1;
            let class = container.class.as_ref().unwrap_or(&known.name);
            let item = Object {
                is_sure,
                ..Object::of(class)
            };
            let items = Value::Items(item.into(), &container.levels);
            return Some(match switch.map(Expr::as_literal) {
                _ if by_position || call.node.unpacks() => Values::unknown(),
                None | Some(Some(Literal::Bool(false))) => items.into(),
                Some(Some(_)) => Value::Plain("object").into(),
                Some(None) => Values::unknown(),
            });
        }
        None
    }
}
