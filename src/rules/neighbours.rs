//! What the rest of the project means for the edits of one file.

use super::pass::Pass;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::edit::Surroundings;
use crate::infer::context::Infer;
use crate::pack::index::Lookup;
use crate::semantic::scopes::{Binding, BindingKind, Scope};
use crate::syntax::ast::{self, Expr, ModuleName, StmtKind};

pub struct Neighbours<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub pass: &'a Pass<'a, 'p>,
    pub file: FileId,
}

impl Neighbours<'_, '_> {
    /// Whether running a module only defines things.
    fn only_defines(&self, file: FileId) -> bool {
        fn defines(block: &[ast::Stmt]) -> bool {
            block.iter().all(|statement| match statement.kind() {
                StmtKind::Function(function) => function.decorators.is_empty(),
                StmtKind::Assign { targets, .. }
                    if targets
                        .iter()
                        .any(|target| target.dotted().is_none_or(|parts| parts.len() > 1)) =>
                {
                    false
                }
                _ => {
                    statement.expressions().iter().all(|part| part.is_plain())
                        && statement.blocks().all(|inner| defines(inner))
                }
            })
        }
        self.infer
            .program
            .module(file)
            .is_some_and(|module| defines(&module.body))
    }
}

impl Surroundings for Neighbours<'_, '_> {
    fn star_brings(&self, module: &ModuleName, name: &str) -> bool {
        self.infer
            .guards
            .resolve(|resolver| resolver.star_brings(self.file, module, name))
    }

    fn may_be_compiled(&self, span: Span) -> bool {
        self.infer.may_be_compiled(At {
            file: self.file,
            span,
        })
    }

    fn is_exported(&self, name: &str) -> bool {
        self.infer.is_exported(self.file, name)
    }

    fn keeps_doctests(&self) -> bool {
        !self.infer.program.project.migrates_examples
    }

    fn would_override(&self, name: &str) -> bool {
        let is_own = |binding: &Binding| match &binding.kind {
            BindingKind::Module { dotted, .. }
            | BindingKind::Member {
                module: ModuleName { dotted, .. },
                ..
            } => !self.is_library(dotted),
            _ => true,
        };
        let program = self.infer.program;
        let importers = program
            .with_importers([self.file])
            .into_iter()
            .filter(|&other| other != self.file);
        importers
            .filter_map(|other| program.module(other))
            .any(|module| {
                module.star_imports().next().is_some()
                    && module.bindings_of(&Scope::MODULE, name).iter().any(is_own)
            })
    }

    fn can_skip_import(&self, import: &Binding) -> bool {
        let program = self.infer.program;
        let (level, dotted) = match &import.kind {
            BindingKind::Module { loaded, .. } => (0, loaded),
            BindingKind::Member { module, .. } => (module.level, &module.dotted),
            _ => return false,
        };
        let Some(chain) = program.find_module(self.file, level, dotted) else {
            return level == 0;
        };
        let Some(source) = chain.last().and_then(|&node| program.file_of(node)) else {
            return false;
        };
        // A module that does something on import may go only if this file imports it for itself.
        let is_kept = |file: FileId| file != source && program.importers(file).contains(&self.file);
        program
            .with_imports([source])
            .into_iter()
            .all(|file| is_kept(file) || self.only_defines(file))
    }

    fn is_pure(&self, expression: &Expr) -> bool {
        self.pass.is_pure(self.file, expression)
    }

    fn is_same(&self, path: &str, other: &str) -> bool {
        let lookup = |path| self.infer.plan.pack.index.lookup(path, self.infer.plan.to);
        matches!((lookup(path), lookup(other)), (Lookup::Present(one), Lookup::Present(other)) if one.canonical == other.canonical)
    }

    fn is_library(&self, module: &str) -> bool {
        self.infer.is_library(module)
    }

    fn usual_alias(&self, module: &str) -> Option<&str> {
        self.infer
            .plan
            .pack
            .alias
            .as_deref()
            .filter(|_| self.is_library(module))
    }
}
