//! What a name means, followed through imports, aliases and the project's own re-exports.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::layout::NodeId;
use super::program::Program;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::pack::index::Lookup;
use crate::pack::plan::Plan;
use crate::semantic::scopes::{Binding, BindingKind, Reference, Scope};
use crate::syntax::ast::{Few, ModuleName};

/// A longer chain of aliases and re-exports means something unknown.
const MAX_STEPS: usize = 200;

#[derive(Clone)]
pub enum Target<'p> {
    /// A dotted name outside the project.
    Outside(String),
    Module(NodeId),
    /// A variable, function or class of the project.
    Local(FileId, &'p Binding),
    Unknown,
}

pub type Targets<'p> = Few<Target<'p>>;

/// Leaves of a name's bindings those that can be in force at the target release.
pub type Narrow<'a, 'p> = &'a dyn Fn(FileId, &mut Few<&'p Binding>);

/// Answers one question.
pub struct Resolver<'a, 'p> {
    program: &'p Program<'p>,
    plan: &'p Plan<'p>,
    narrow: Narrow<'a, 'p>,
    /// What is being followed, so that a circle of aliases or imports ends.
    following: RefCell<Vec<(At, &'p str)>>,
    has_left_file: Cell<bool>,
}

impl Target<'_> {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Outside(path) => Some(path),
            _ => None,
        }
    }
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub fn new(program: &'p Program<'p>, plan: &'p Plan<'p>, narrow: Narrow<'a, 'p>) -> Self {
        Self {
            program,
            plan,
            narrow,
            following: RefCell::default(),
            has_left_file: Cell::new(false),
        }
    }

    /// Whether an answer came through another file of the project.
    pub fn has_left_file(&self) -> bool {
        self.has_left_file.get()
    }

    /// What the reference's first parts can be, and how many parts that takes.
    pub fn reference(&self, file: FileId, reference: &Reference) -> (Targets<'p>, usize) {
        let text = self.program.text(file);
        let mut targets = self.name(
            file,
            reference.root().of(text),
            &reference.scope,
            reference.root().start(),
        );
        let mut consumed = 1;
        while let Some(next) = reference.parts.get(consumed)
            && targets
                .iter()
                .any(|target| matches!(target, Target::Module(_)))
        {
            targets = self.members(&targets, next.of(text));
            consumed += 1;
        }
        (targets, consumed)
    }

    /// What a whole dotted expression can be.
    pub fn dotted(&self, file: FileId, span: Span) -> Targets<'p> {
        let Some(module) = self.program.module(file) else {
            return smallvec![Target::Unknown];
        };
        let Some(reference) = module.reference_of(span) else {
            return smallvec![Target::Unknown];
        };
        let mut targets = self.name(
            file,
            module.source(reference.root()),
            &reference.scope,
            reference.root().start(),
        );
        for &name in reference.parts[1..]
            .iter()
            .filter(|part| part.end() <= span.end())
        {
            targets = self.members(&targets, module.source(name));
        }
        targets
    }

    pub fn name(&self, file: FileId, name: &'p str, scope: &Scope, offset: usize) -> Targets<'p> {
        let mut targets = Targets::new();
        for binding in self.reaching(file, name, scope, offset) {
            targets.extend(self.binding(file, binding, name));
        }
        targets
    }

    pub fn reaching(
        &self,
        file: FileId,
        name: &'p str,
        scope: &Scope,
        offset: usize,
    ) -> Few<&'p Binding> {
        let Some(module) = self.program.module(file) else {
            return Few::new();
        };
        let mut found = module
            .reaching(name, scope, offset, &|from| {
                self.star_brings(file, from, name)
            })
            .bindings;
        if found.is_empty() {
            // With no other source, a name is taken to come from a star import that the index cannot vouch for.
            let may_bring =
                |from: &ModuleName| matches!(self.in_library(from, name), Some(Lookup::Unknown));
            found = module.reaching(name, scope, offset, &may_bring).bindings;
        }
        if found.iter().any(|binding| !binding.typing_only) {
            found.retain(|binding| !binding.typing_only);
        }
        if found.len() > 1 {
            (self.narrow)(file, &mut found);
        }
        found
    }

    pub fn binding(&self, file: FileId, binding: &'p Binding, name: &'p str) -> Targets<'p> {
        let at = At {
            file,
            span: binding.name,
        };
        match &binding.kind {
            BindingKind::Module { dotted, loaded } => {
                match self.program.find_module(file, 0, loaded) {
                    Some(chain) => smallvec![Target::Module(chain[dotted.matches('.').count()])],
                    None => smallvec![Target::Outside(dotted.clone())],
                }
            }
            BindingKind::Member { module, name } => {
                self.once(at, name, || self.member(&self.module(file, module), name))
            }
            BindingKind::Star(module) => {
                self.once(at, name, || self.member(&self.module(file, module), name))
            }
            BindingKind::Alias(value) => {
                let targets = self.once(at, name, || self.dotted(file, *value));
                // An attribute of an object, or a variable's value, is no matter of names.
                let is_name =
                    |target: &Target| matches!(target, Target::Outside(_) | Target::Module(_));
                if targets.iter().any(is_name) {
                    targets
                } else {
                    smallvec![Target::Local(file, binding)]
                }
            }
            _ => smallvec![Target::Local(file, binding)],
        }
    }

    fn once(&self, at: At, name: &'p str, follow: impl FnOnce() -> Targets<'p>) -> Targets<'p> {
        if self.following.borrow().contains(&(at, name)) {
            return Targets::new();
        }
        if self.following.borrow().len() > MAX_STEPS {
            return smallvec![Target::Unknown];
        }
        self.following.borrow_mut().push((at, name));
        let targets = follow();
        self.following.borrow_mut().pop();
        targets
    }

    fn module(&self, file: FileId, module: &ModuleName) -> Target<'p> {
        match self
            .program
            .find_module(file, module.level, &module.dotted)
            .and_then(|mut chain| chain.pop())
        {
            Some(node) => Target::Module(node),
            None if module.level == 0 => Target::Outside(module.dotted.clone()),
            None => Target::Unknown,
        }
    }

    fn members(&self, owners: &[Target<'p>], name: &'p str) -> Targets<'p> {
        owners
            .iter()
            .flat_map(|owner| self.member(owner, name))
            .collect()
    }

    pub fn member(&self, owner: &Target<'p>, name: &'p str) -> Targets<'p> {
        match owner {
            Target::Outside(path) => smallvec![Target::Outside([path, ".", name].concat())],
            Target::Module(node) => {
                self.has_left_file.set(true);
                let file = self.program.file_of(*node);
                let exported = file
                    .map(|file| self.name(file, name, &Scope::MODULE, usize::MAX))
                    .unwrap_or_default();
                if !exported.is_empty() {
                    return exported;
                }
                smallvec![
                    self.program
                        .project
                        .layout
                        .child(*node, name)
                        .map_or(Target::Unknown, Target::Module)
                ]
            }
            Target::Local(..) | Target::Unknown => smallvec![Target::Unknown],
        }
    }

    /// What the index says of `module.name`, at the start of the range unless only another release has the name.
    fn in_library(&self, module: &ModuleName, name: &str) -> Option<Lookup> {
        let (plan, index) = (self.plan, &self.plan.pack.index);
        if module.level > 0 || !plan.pack.is_library(&module.dotted) {
            return None;
        }
        let path = format!("{}.{name}", module.dotted);
        let at_start = index.lookup(&path, plan.from.unwrap_or(plan.to));
        if matches!(at_start, Lookup::Present(_)) {
            return Some(at_start);
        }
        let mut others = index
            .releases()
            .iter()
            .rev()
            .filter(|&release| release <= plan.to)
            .map(|release| index.lookup(&path, release));
        Some(
            others
                .find(|answer| matches!(answer, Lookup::Present(_)))
                .unwrap_or(at_start),
        )
    }

    /// Whether `from module import *` is known to bind `name`.
    pub fn star_brings(&self, file: FileId, module: &ModuleName, name: &str) -> bool {
        self.star_brings_unseen(file, module, name, &mut FxHashSet::default())
    }

    fn star_brings_unseen(
        &self,
        file: FileId,
        from: &ModuleName,
        name: &str,
        seen: &mut FxHashSet<FileId>,
    ) -> bool {
        let Target::Module(node) = self.module(file, from) else {
            return matches!(self.in_library(from, name), Some(Lookup::Present(entry)) if entry.starred);
        };
        let Some(source) = self
            .program
            .file_of(node)
            .filter(|&source| seen.insert(source))
        else {
            return false;
        };
        let Some(module) = self.program.module(source) else {
            return false;
        };
        if let Some(listed) = module.listed_in_all() {
            return listed.contains(name);
        }
        if name.starts_with('_') {
            return false;
        }
        if !module.bindings_of(&Scope::MODULE, name).is_empty() {
            return true;
        }
        module
            .star_imports()
            .any(|inner| self.star_brings_unseen(source, inner, name, seen))
    }
}
