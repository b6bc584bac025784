//! What the rest of the project means for the edits of one file.

use super::modules::Modules;
use super::names::{Resolver, Target};
use super::settings::{Effect, Effects};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::edit::Surroundings;
use crate::pack::index::Lookup;
use crate::semantic::scopes::{Binding, BindingKind, STAR, Scope};
use crate::syntax::ast::{self, Expr, ExprKind, Import, ModuleName, StmtKind};
use crate::syntax::lexical::{is_blank, mentions};

pub struct Neighbours<'m> {
    pub modules: &'m Modules<'m>,
    pub effects: &'m Effects,
    pub file: FileId,
}

impl Neighbours<'_> {
    /// Whether `importer` may get `name` from `source`.
    fn takes(&self, importer: FileId, source: FileId, name: &str, steps: usize) -> bool {
        let has_star = self.modules.graph.has_star_import(importer);
        if !has_star && !self.modules.text(importer).is_empty() && !mentions(self.modules.text(importer), name) {
            return false;
        }
        let Some(module) = self.modules.get(importer) else { return true };
        let layout = &self.modules.graph.layout;
        let is_source = |from: &ModuleName| {
            layout.find(importer, from).is_some_and(|chain| chain.last() == Some(&layout.node(source)))
        };
        let takes = |import: &Import| match (&import.from, &import.names[..]) {
            (Some(from), []) if is_source(from) => {
                let is_own = !module.bindings_of(&Scope::MODULE, name).is_empty();
                let passes_on = || steps == 0 || self.is_taken_from(importer, name, steps - 1);
                !is_own && (mentions(&module.text, name) || passes_on())
            }
            (Some(from), names) => is_source(from) && names.iter().any(|taken| taken.dotted == name),
            (None, _) => false,
        };
        let resolver = Resolver::new(self.modules);
        let is_taken = |attribute: Span| match module.expressions_at(attribute).pop().map(|whole| &whole.kind) {
            Some(ExprKind::Attribute(owner, _)) if owner.dotted().is_some() => {
                let owners = resolver.dotted(importer, owner.span);
                owners.iter().any(|owner| matches!(owner, Target::Module(node) if *node == layout.node(source)))
            }
            _ => false,
        };
        let follows_dot = |at: &Span| module.text[..at.start()].trim_end_matches(is_blank).ends_with('.');
        module.import_statements().any(takes)
            || module.occurrences(name, module.span()).into_iter().filter(follows_dot).any(is_taken)
    }

    fn is_taken_from(&self, source: FileId, name: &str, steps: usize) -> bool {
        let importers = self.modules.graph.with_importers([source]);
        importers.into_iter().any(|importer| importer != source && self.takes(importer, source, name, steps))
    }

    /// Whether running a module only defines things.
    fn only_defines(&self, file: FileId) -> bool {
        fn defines(block: &[ast::Stmt]) -> bool {
            block.iter().all(|statement| match statement.kind() {
                StmtKind::Function(function) => function.decorators.is_empty(),
                StmtKind::Assign { targets, .. }
                    if targets.iter().any(|target| target.dotted().is_none_or(|parts| parts.len() > 1)) =>
                {
                    false
                }
                _ => {
                    statement.expressions().iter().all(|part| part.is_plain())
                        && statement.blocks().all(|inner| defines(inner))
                }
            })
        }
        self.modules.get(file).is_some_and(|module| defines(&module.body))
    }
}

impl Surroundings for Neighbours<'_> {
    fn star_brings(&self, module: &ModuleName, name: &str) -> bool {
        Resolver::new(self.modules).star_brings(self.file, module, name)
    }

    fn is_exported(&self, name: &str) -> bool {
        // What a package imports is its interface, also to code outside the project.
        self.modules.graph.layout.is_package(self.file) || self.is_taken_from(self.file, name, 8)
    }

    fn would_override(&self, name: &str) -> bool {
        let importers = self.modules.graph.with_importers([self.file]).into_iter().filter(|&other| other != self.file);
        let importers = importers.filter(|&other| self.modules.graph.has_star_import(other));
        importers.filter_map(|other| self.modules.get(other)).any(|module| {
            let is_own = |binding: &Binding| match &binding.kind {
                BindingKind::Module { dotted, .. } | BindingKind::Member { module: ModuleName { dotted, .. }, .. } => {
                    !self.modules.is_library(dotted)
                }
                _ => true,
            };
            !module.bindings_of(&Scope::MODULE, STAR).is_empty()
                && module.bindings_of(&Scope::MODULE, name).iter().any(is_own)
        })
    }

    fn can_skip_import(&self, import: &Binding) -> bool {
        let graph = self.modules.graph;
        let (level, dotted) = match &import.kind {
            BindingKind::Module { loaded, .. } => (0, loaded),
            BindingKind::Member { module, .. } => (module.level, &module.dotted),
            _ => return false,
        };
        let Some(chain) = graph.layout.find_dotted(self.file, level, dotted) else { return level == 0 };
        let Some(source) = chain.last().and_then(|&node| graph.layout.file(node)) else { return false };
        // A module that does something on import may go only if this file imports it for itself.
        let is_kept = |file: FileId| file != source && graph.imports(self.file).contains(&file);
        graph.with_imports([source]).into_iter().all(|file| is_kept(file) || self.only_defines(file))
    }

    fn is_pure(&self, expression: &Expr) -> bool {
        self.effects.of(self.file, expression) == Effect::None
    }

    fn is_same(&self, path: &str, other: &str) -> bool {
        let lookup = |path| self.modules.plan.pack.index.lookup(path, self.modules.plan.to);
        matches!((lookup(path), lookup(other)), (Lookup::Present(one), Lookup::Present(other)) if one.canonical == other.canonical)
    }

    fn is_library(&self, module: &str) -> bool {
        self.modules.is_library(module)
    }

    fn usual_alias(&self, module: &str) -> Option<&str> {
        self.modules.plan.pack.alias.as_deref().filter(|_| self.is_library(module))
    }
}
