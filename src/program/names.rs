//! What a name means, followed through imports, aliases and the project's own re-exports.

use std::cell::{Cell, RefCell};

use super::layout::NodeId;
use super::modules::{At, Modules};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::index::Lookup;
use crate::semantic::module::Module;
use crate::semantic::scopes::{Binding, BindingKind, Reference, Scope};
use crate::syntax::ast::{Expr, ModuleName};

/// A reference that means something outside the project.
#[derive(Clone, Debug)]
pub struct Use {
    pub reference: Reference,
    /// The dotted path of the whole reference.
    pub path: String,
    /// How many of the reference's last parts stand in `path` as they are written.
    pub written: usize,
    /// False if the name may also mean something else there.
    pub is_certain: bool,
    /// It means this through another file of the project.
    pub is_reexported: bool,
}

impl Use {
    pub fn split(&self) -> (&str, &str) {
        split(&self.path, self.written)
    }
}

/// The module that an import has loaded, and the attributes that are taken from it.
pub fn split(path: &str, written: usize) -> (&str, &str) {
    let at = path.rmatch_indices('.').map(|(at, _)| at).nth(written).or_else(|| path.find('.'));
    at.map_or((path, ""), |at| (&path[..at], &path[at + 1..]))
}

#[derive(Clone)]
pub(super) enum Target<'m> {
    Outside(String),
    Module(NodeId),
    /// A variable, function or class of the project.
    Local(FileId, &'m Binding),
    Unknown,
}

/// The uses that start in one of the sorted spans.
pub(super) fn uses(modules: &Modules, file: FileId, spans: &[Span]) -> Vec<Use> {
    let Some(module) = spans.first().and_then(|_| modules.get(file)) else { return Vec::new() };
    module.references_at(spans).into_iter().flat_map(|reference| meanings(modules, file, reference)).collect()
}

/// One use for each thing outside the project that a reference can mean.
pub(super) fn meanings(modules: &Modules, file: FileId, reference: Reference) -> Vec<Use> {
    let Some(module) = modules.get(file) else { return Vec::new() };
    let resolver = Resolver::new(modules);
    let (targets, consumed) = resolver.reference(file, &reference);
    let is_reexported = resolver.has_left_file.get();
    let mut paths: Vec<&str> = targets.iter().filter_map(Target::path).collect();
    let has_others = paths.len() < targets.len();
    paths.sort_unstable();
    paths.dedup();
    if paths.len() > 1 {
        paths
            .dedup_by_key(|path| modules.plan.pack.index.canonical(path, modules.plan.from.unwrap_or(modules.plan.to)));
    }
    // A name that stands for one of several, picked by release, has been migrated by its author.
    if paths.is_empty() || paths.len() > 1 && resolver.is_bound_under_guard(file, &reference) {
        return Vec::new();
    }
    let (rest, by_string) = (&reference.parts[consumed..], attribute_by_string(module, &reference));
    let names = || rest.iter().map(|&name| module.source(name)).chain(by_string);
    let used = |base: &&str| Use {
        reference: reference.clone(),
        path: names().fold((*base).to_owned(), |path, name| path + "." + name),
        written: rest.len(),
        is_reexported,
        is_certain: !has_others && paths.len() == 1 && by_string.is_none(),
    };
    paths.iter().map(used).collect()
}

/// The name in `getattr(reference, "name")`. With a fallback, the author has allowed for its absence.
fn attribute_by_string<'m>(module: &'m Module, reference: &Reference) -> Option<&'m str> {
    let callee = Span::new(0, reference.root().start()).of(&module.text).strip_suffix("getattr(")?.len();
    match &module.call_of(Span::new(callee, callee + "getattr".len()))?.arguments[..] {
        [owner, name] if owner.span == reference.span() => name.value.as_str(),
        _ => None,
    }
}

impl Target<'_> {
    pub(super) fn path(&self) -> Option<&str> {
        match self {
            Self::Outside(path) => Some(path),
            _ => None,
        }
    }
}

pub struct Resolver<'m> {
    modules: &'m Modules<'m>,
    /// What is being followed, so that a circle of aliases or imports ends.
    following: RefCell<Vec<(At, String)>>,
    has_left_file: Cell<bool>,
}

impl<'m> Resolver<'m> {
    const MAX_STEPS: usize = 40;

    pub fn new(modules: &'m Modules<'m>) -> Self {
        Self { modules, following: RefCell::default(), has_left_file: Cell::new(false) }
    }

    fn once<T: Default>(&self, at: At, name: &str, follow: impl FnOnce() -> T) -> T {
        let following = self.following.borrow();
        if following.len() > Self::MAX_STEPS || following.iter().any(|step| step.0 == at && step.1 == name) {
            return T::default();
        }
        drop(following);
        self.following.borrow_mut().push((at, name.into()));
        let result = follow();
        self.following.borrow_mut().pop();
        result
    }

    /// What the reference's first parts can be, and how many parts that takes.
    pub(super) fn reference(&self, file: FileId, reference: &Reference) -> (Vec<Target<'m>>, usize) {
        let Some(module) = self.modules.get(file) else { return (Vec::new(), 1) };
        let mut targets = self.name(file, module.source(reference.root()), &reference.scope, reference.root().start());
        let mut consumed = 1;
        while let Some(&next) = reference.parts.get(consumed)
            && targets.iter().any(|target| matches!(target, Target::Module(_)))
        {
            targets = targets.iter().flat_map(|target| self.member(target, module.source(next))).collect();
            consumed += 1;
        }
        (targets, consumed)
    }

    /// What a whole dotted expression can be.
    pub(super) fn dotted(&self, file: FileId, span: Span) -> Vec<Target<'m>> {
        let Some(module) = self.modules.get(file) else { return Vec::new() };
        let Some(reference) = module.reference_of(span) else { return vec![Target::Unknown] };
        let (targets, consumed) = self.reference(file, &reference);
        reference.parts[consumed..].iter().filter(|part| part.end() <= span.end()).fold(targets, |targets, &name| {
            targets.iter().flat_map(|target| self.member(target, module.source(name))).collect()
        })
    }

    fn reaching(&self, file: FileId, name: &str, scope: &Scope, offset: usize) -> Vec<&'m Binding> {
        let Some(module) = self.modules.get(file) else { return Vec::new() };
        let mut found = module.reaching(name, scope, offset, &|from| self.star_brings(file, from, name)).bindings;
        if found.is_empty() {
            // With no other source, a name is taken to come from a star import that the index cannot vouch for.
            let may_bring = |from: &ModuleName| matches!(self.in_library(from, name), Some(Lookup::Unknown));
            found = module.reaching(name, scope, offset, &may_bring).bindings;
        }
        if found.iter().any(|binding| !binding.typing_only) {
            found.retain(|binding| !binding.typing_only);
        }
        found
    }

    fn name(&self, file: FileId, name: &str, scope: &Scope, offset: usize) -> Vec<Target<'m>> {
        self.reaching(file, name, scope, offset).into_iter().flat_map(|found| self.binding(file, found, name)).collect()
    }

    pub(super) fn binding(&self, file: FileId, binding: &'m Binding, name: &str) -> Vec<Target<'m>> {
        let at = At { file, span: binding.name };
        match &binding.kind {
            BindingKind::Module { dotted, loaded } => {
                vec![match self.modules.graph.layout.find_dotted(file, 0, loaded) {
                    Some(chain) => Target::Module(chain[dotted.matches('.').count()]),
                    None => Target::Outside(dotted.clone()),
                }]
            }
            BindingKind::Member { module, name } => {
                self.once(at, name, || self.member(&self.module(file, module), name))
            }
            BindingKind::Star(module) => self.once(at, name, || self.member(&self.module(file, module), name)),
            BindingKind::Alias(value) => self.once(at, name, || self.dotted(file, *value)),
            // A placeholder has no attributes and cannot be called, so it is not what a use means.
            BindingKind::Value(value)
                if self.modules.get(file).is_some_and(|module| module.source(*value) == "None") =>
            {
                Vec::new()
            }
            _ => vec![Target::Local(file, binding)],
        }
    }

    fn module(&self, file: FileId, module: &ModuleName) -> Target<'m> {
        match self.modules.graph.layout.find(file, module).and_then(|mut chain| chain.pop()) {
            Some(node) => Target::Module(node),
            None if module.level == 0 => Target::Outside(module.dotted.clone()),
            None => Target::Unknown,
        }
    }

    fn member(&self, owner: &Target<'m>, name: &str) -> Vec<Target<'m>> {
        let graph = self.modules.graph;
        match owner {
            Target::Outside(path) => vec![Target::Outside([path, ".", name].concat())],
            Target::Module(node) => {
                self.has_left_file.set(true);
                let file = graph.layout.file(*node).filter(|&file| graph.reaches_library(file));
                let exported = file.map(|file| self.name(file, name, &Scope::MODULE, usize::MAX)).unwrap_or_default();
                if exported.is_empty() {
                    vec![graph.layout.child(*node, name).map_or(Target::Unknown, Target::Module)]
                } else {
                    exported
                }
            }
            Target::Local(..) | Target::Unknown => vec![Target::Unknown],
        }
    }

    /// What the index says of `module.name`, at the start of the range unless only its end has the name.
    fn in_library(&self, module: &ModuleName, name: &str) -> Option<Lookup> {
        let plan = self.modules.plan;
        if module.level > 0 || !self.modules.is_library(&module.dotted) {
            return None;
        }
        let path = format!("{}.{name}", module.dotted);
        let releases =
            [plan.from.unwrap_or(plan.to), plan.to].into_iter().chain(plan.rules.iter().map(|rule| rule.old));
        let mut releases: Vec<_> = releases.collect();
        releases.dedup();
        let mut answers = releases.into_iter().map(|release| plan.pack.index.lookup(&path, release));
        let first = answers.next()?;
        Some(if matches!(first, Lookup::Present(_)) {
            first
        } else {
            answers.find(|answer| matches!(answer, Lookup::Present(_))).unwrap_or(first)
        })
    }

    /// Whether `from module import *` is known to bind `name`.
    pub fn star_brings(&self, file: FileId, module: &ModuleName, name: &str) -> bool {
        let Target::Module(node) = self.module(file, module) else {
            return matches!(self.in_library(module, name), Some(Lookup::Present(entry)) if entry.starred);
        };
        let Some((source, parsed)) =
            self.modules.graph.layout.file(node).and_then(|id| Some((id, self.modules.get(id)?)))
        else {
            return false;
        };
        match listed_in_all(parsed) {
            Some(listed) => listed.contains(&name),
            None => {
                let is_bound = || !self.reaching(source, name, &Scope::MODULE, usize::MAX).is_empty();
                !name.starts_with('_') && self.once(At { file, span: module.span }, name, is_bound)
            }
        }
    }

    pub(super) fn is_bound_under_guard(&self, file: FileId, reference: &Reference) -> bool {
        let Some(module) = self.modules.get(file) else { return false };
        let bindings = self.reaching(file, module.source(reference.root()), &reference.scope, reference.root().start());
        bindings.iter().any(|binding| self.modules.is_guarded(At { file, span: binding.name }))
    }
}

/// The names in `__all__`, where it is one plain list that nothing extends.
pub(super) fn listed_in_all(module: &Module) -> Option<Vec<&str>> {
    let [Binding { kind: BindingKind::Value(value), .. }] = module.bindings_of(&Scope::MODULE, "__all__") else {
        return None;
    };
    let is_extended = module.references_named("__all__").next().is_some();
    module.expression(*value).filter(|_| !is_extended)?.children().into_iter().map(Expr::as_str).collect()
}
