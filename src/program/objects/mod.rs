//! The uses of the library that go through an object: its methods, and the constructors that a subclass calls.

mod likely;
mod lineage;
mod values;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use self::lineage::Lineage;
use self::values::Value;
use super::modules::Modules;
use super::names::Resolver;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Expr, ExprKind};
use crate::syntax::lexical;

const CONSTRUCTOR: &str = "__init__";

pub struct ObjectUse<'m> {
    /// The library's class, as the project spells it.
    pub class: String,
    /// The name of the member, or what stands for the constructor.
    pub name: Span,
    /// None for a constructor.
    pub receiver: Option<&'m Expr>,
    pub call: Option<&'m Call>,
    /// False where the receiver is only likely to be of the class.
    pub is_sure: bool,
}

impl ObjectUse<'_> {
    pub fn path(&self, text: &str) -> String {
        self.receiver.map_or_else(|| self.class.clone(), |_| format!("{}.{}", self.class, self.name.of(text)))
    }
}

/// What can be told of the objects in one file. It looks into no function of another file.
pub struct Objects<'m> {
    modules: &'m Modules<'m>,
    file: FileId,
    module: &'m Module,
    resolver: Resolver<'m>,
    /// The values of variables, attributes and functions, by the place of their definition. None while one is followed.
    known: RefCell<FxHashMap<(Span, &'m str), Option<Value<'m>>>>,
    depth: Cell<usize>,
    /// The functions whose unknown values are likely of a class, with its name.
    typical: OnceCell<Vec<(Span, &'m str)>>,
}

impl<'m> Objects<'m> {
    pub fn new(modules: &'m Modules<'m>, file: FileId) -> Option<Self> {
        let module = modules.checked(file)?;
        let (known, depth, typical) = Default::default();
        Some(Self { modules, file, module, resolver: Resolver::new(modules), known, depth, typical })
    }

    /// The uses of members with one of the wanted names.
    pub fn members(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<ObjectUse<'m>> {
        let names = self.modules.members(self.file).into_iter().filter(|&name| is_wanted(self.module.source(name)));
        names.filter_map(|name| self.member(name)).collect()
    }

    /// The calls of `super().__init__`, and of the file's own subclasses, that reach a constructor of the library.
    pub fn constructors(&self) -> Vec<ObjectUse<'m>> {
        if !self.modules.may_have_heirs(self.file) {
            return Vec::new();
        }
        let module = self.module;
        let found = |lineage: Lineage, name, call| ObjectUse {
            class: lineage.class,
            name,
            receiver: None,
            call: Some(call),
            is_sure: lineage.is_sure,
        };
        let by_super = lexical::attributes(&module.text).filter(|&name| module.source(name) == CONSTRUCTOR);
        let by_super = by_super.filter_map(|name| {
            let (receiver, call) = self.access(name)?;
            Some(found(self.inherited(receiver, CONSTRUCTOR)?, name, call?))
        });
        let heirs = module.classes();
        let heirs = heirs.filter(|class| !class.defines(CONSTRUCTOR, &module.text) && class.decorators.is_empty());
        let by_name = heirs.flat_map(|class| lexical::occurrences(&module.text, module.source(class.name)));
        let by_name = by_name.filter_map(|offset| {
            let name = module.reference_at(offset)?.span();
            let call = module.call_of(name).filter(|call| call.callee.span == name)?;
            let lineage = self.class_named(self.file, &call.callee)?;
            (!lineage.own.is_empty() && !self.overrides(&lineage, CONSTRUCTOR)).then(|| found(lineage, name, call))
        });
        by_super.chain(by_name).collect()
    }

    /// The receiver of the attribute with this name, and its call.
    fn access(&self, name: Span) -> Option<(&'m Expr, Option<&'m Call>)> {
        let mut outer = self.module.expressions_at(name);
        let attribute = outer.pop()?;
        let ExprKind::Attribute(receiver, _) = &attribute.kind else { return None };
        let call = outer.pop().and_then(Expr::as_call).filter(|call| call.callee.span == attribute.span);
        (attribute.span.end() == name.end()).then_some((receiver, call))
    }

    fn member(&self, name: Span) -> Option<ObjectUse<'m>> {
        let (receiver, call) = self.access(name)?;
        let member = self.module.source(name);
        let lineage = match self.inherited(receiver, member).map_or_else(|| self.value(receiver), Value::Of) {
            Value::Of(lineage) => Some(lineage).filter(|lineage| !self.overrides(lineage, member)),
            Value::Unknown | Value::Nothing => self.likely(name, call),
            Value::Foreign => None,
        }?;
        Some(ObjectUse { class: lineage.class, name, receiver: Some(receiver), call, is_sure: lineage.is_sure })
    }
}
