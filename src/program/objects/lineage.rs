//! The library's class behind a name, perhaps with classes of the project in between.

use super::Objects;
use crate::base::sources::FileId;
use crate::pack::class::KnownClass;
use crate::pack::index::Kind;
use crate::program::names::Target;
use crate::syntax::ast::{Class, Expr, ExprKind};

/// Ends a circle of base classes.
const MAX_ANCESTORS: usize = 16;

#[derive(Clone)]
pub(super) struct Lineage<'m> {
    pub class: String,
    /// The project's classes that Python searches before it.
    pub own: Vec<(FileId, &'m Class)>,
    pub is_sure: bool,
}

impl Lineage<'_> {
    pub fn of(class: &str, is_sure: bool) -> Self {
        Self { class: class.into(), own: Vec::new(), is_sure }
    }
}

impl<'m> Objects<'m> {
    /// The class that an expression names.
    pub(super) fn class_named(&self, file: FileId, name: &Expr) -> Option<Lineage<'m>> {
        let mut lineage = Lineage::of("", true);
        self.search(file, name, &mut lineage).then_some(lineage)
    }

    pub(super) fn lineage_of(&self, class: &'m Class) -> Option<Lineage<'m>> {
        let mut lineage = Lineage { own: vec![(self.file, class)], ..Lineage::of("", true) };
        class.bases.iter().any(|base| self.search(self.file, base, &mut lineage)).then_some(lineage)
    }

    /// The class that `super()` takes a member from, if the receiver is such a call and the class is the library's.
    pub(super) fn inherited(&self, receiver: &Expr, member: &str) -> Option<Lineage<'m>> {
        let call = receiver.as_call().filter(|call| self.module.source(call.callee.span) == "super")?;
        let (class, _) = self.module.method_at(call.span)?;
        let named = call.arguments.first().map(|first| self.module.source(first.value.span));
        let mut lineage = self.lineage_of(class)?;
        lineage.own.remove(0);
        let starts_here = named.is_none_or(|name| name == self.module.source(class.name));
        (starts_here && !self.overrides(&lineage, member)).then_some(lineage)
    }

    /// Goes through a class and its bases until one is the library's.
    fn search(&self, file: FileId, name: &Expr, lineage: &mut Lineage<'m>) -> bool {
        let targets = name.dotted().map(|_| self.resolver.dotted(file, name.span)).unwrap_or_default();
        lineage.is_sure &= targets.len() == 1 || matches!(name.kind, ExprKind::Subscript(_));
        targets.iter().any(|target| match target {
            Target::Outside(path) if self.modules.is_library(path) => {
                lineage.class.clone_from(path);
                self.is_class(path)
            }
            Target::Local(file, binding) if lineage.own.len() < MAX_ANCESTORS => {
                let place = self.modules.get(*file).and_then(|module| module.place(binding.name));
                let class = place.and_then(|place| place.statement().as_class()).filter(|it| it.name == binding.name);
                class.is_some_and(|class| {
                    lineage.own.push((*file, class));
                    class.bases.iter().any(|base| self.search(*file, base, lineage))
                })
            }
            other => {
                lineage.is_sure &= other.path() == Some("abc.ABC");
                false
            }
        })
    }

    fn is_class(&self, path: &str) -> bool {
        let plan = self.modules.plan;
        plan.pack.index.last_seen(path, plan.to).is_some_and(|(kind, _)| kind == Kind::Class)
    }

    /// Whether a class of the project has a member of its own by this name.
    pub(super) fn overrides(&self, lineage: &Lineage<'m>, member: &str) -> bool {
        lineage.own.iter().any(|&(file, class)| {
            self.modules.get(file).is_some_and(|module| class.defines(member, &module.text))
                || (file == self.file && !self.module.attribute_values(class, member).is_empty())
        })
    }

    /// What the pack says of a class or of one of its bases.
    pub(super) fn known_class(&self, class: &str) -> Option<&'m KnownClass> {
        let (pack, to) = (self.modules.plan.pack, self.modules.plan.to);
        pack.classes.iter().find(|known| known.name == class).or_else(|| {
            let (_, release) = pack.index.last_seen(class, to)?;
            let ancestors = pack.index.ancestors(class, release);
            let is_ancestor = |name: &String| ancestors.contains(&pack.index.canonical(name, release).as_str());
            pack.classes.iter().find(|known| is_ancestor(&known.name) || known.alike.iter().any(is_ancestor))
        })
    }
}
