//! Decides how a dotted name is spelled in a file, and adds the import that it needs.

use super::Rewrite;
use super::pending::AddedImport;
use crate::base::text::Span;
use crate::semantic::module::Place;
use crate::semantic::reaching::Reaching;
use crate::semantic::scopes::{Binding, BindingKind, Reference, Scope};
use crate::syntax::ast::StmtKind;
use crate::syntax::lexical::top_level;

/// The dotted path that an absolute import binds.
pub(super) fn imported_path(binding: &Binding) -> Option<String> {
    match &binding.kind {
        BindingKind::Module { dotted, .. } => Some(dotted.clone()),
        BindingKind::Member { module, name } if module.level == 0 => {
            Some([&module.dotted, ".", name].concat())
        }
        _ => None,
    }
}

/// What follows `prefix` in `path`, with its dot.
fn rest_after<'p>(path: &'p str, prefix: &str) -> Option<&'p str> {
    path.strip_prefix(prefix)
        .filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl<'m> Rewrite<'m> {
    /// Spells `path` at the place of `anchor`, the use that is being rewritten.
    pub fn spell(&mut self, path: &str, anchor: &Reference) -> String {
        self.builtin_spelling(path, anchor)
            .or_else(|| self.existing_spelling(path, anchor))
            .or_else(|| self.sibling_spelling(path, anchor))
            .or_else(|| self.import_member(path, anchor))
            .unwrap_or_else(|| self.import_module(path, anchor))
    }

    pub(super) fn reaching(&self, name: &str, at: &Reference) -> Reaching<'m> {
        self.module
            .reaching(name, &at.scope, at.root().start(), &|module| {
                self.outside.star_brings(module, name)
            })
    }

    /// Whether a name comes from a star import.
    pub fn is_starred(&self, read: &Reference) -> bool {
        let bindings = self
            .reaching(self.module.source(read.root()), read)
            .bindings;
        bindings
            .iter()
            .any(|binding| matches!(binding.kind, BindingKind::Star(_)))
    }

    /// The import that the anchor comes from, through any aliases.
    fn origin(&self, anchor: &Reference) -> Option<&'m Binding> {
        let only = |at: &Reference| {
            let bindings = self.reaching(self.module.source(at.root()), at).bindings;
            match bindings
                .into_iter()
                .filter(|binding| !matches!(binding.kind, BindingKind::Value(_)))
                .collect::<Vec<_>>()[..]
            {
                [binding] => Some(binding),
                _ => None,
            }
        };
        let through_alias = |binding: &&Binding| match binding.kind {
            BindingKind::Alias(value) => only(self.module.reference_of(value)?),
            _ => None,
        };
        std::iter::successors(only(anchor), through_alias)
            .take(16)
            .find(|binding| binding.is_import() && !binding.is_remote)
    }

    /// `builtins.int` is `int` wherever nothing hides that.
    fn builtin_spelling(&self, path: &str, anchor: &Reference) -> Option<String> {
        let name = path.strip_prefix("builtins.")?;
        self.reaching(name, anchor)
            .bindings
            .is_empty()
            .then(|| name.into())
    }

    fn existing_spelling(&self, path: &str, anchor: &Reference) -> Option<String> {
        let origin = self.origin(anchor);
        let usable = |binding: &Binding| {
            let prefix = imported_path(binding)?;
            let rest = rest_after(path, &prefix)?;
            let name = self.module.source(binding.name);
            let found = self.reaching(name, anchor);
            let running = || found.bindings.iter().filter(|other| !other.typing_only);
            let is_anchor = name == self.module.source(anchor.root());
            let has_run = is_anchor
                || found.is_bound
                || origin.is_some_and(|origin| origin.runs_with(binding));
            let agrees = |other: &&Binding| {
                imported_path(other).is_some_and(|other| other == prefix)
                    || (is_anchor && matches!(other.kind, BindingKind::Value(_)))
            };
            let is_usable = has_run
                && running().any(|other| other.name == binding.name)
                && running().all(agrees);
            is_usable.then(|| (rest.len(), !is_anchor, format!("{name}{rest}")))
        };
        let added = self
            .added_imports
            .iter()
            .filter(|added| added.reach.contains(anchor.root()))
            .filter_map(|added| {
                rest_after(path, &added.path)
                    .map(|rest| (rest.len(), true, format!("{}{rest}", added.name)))
            });
        self.module
            .imports()
            .filter_map(usable)
            .chain(added)
            .min()
            .map(|(.., spelling)| spelling)
    }

    /// Through the module that the anchor starts with, if that has the same object, so that no import is added.
    fn sibling_spelling(&self, path: &str, anchor: &Reference) -> Option<String> {
        let module = self
            .origin(anchor)
            .filter(|_| anchor.parts.len() == 2)
            .and_then(imported_path)?;
        let sibling = format!("{module}.{}", path.rsplit('.').next()?);
        let is_near =
            rest_after(&module, path.rsplit_once('.')?.0).is_some() && !module.contains("._");
        self.existing_spelling(&sibling, anchor)
            .filter(|_| is_near && self.outside.is_same(&sibling, path))
    }

    /// Whether binding `name` to `path` in `scope` changes no other use of the name.
    pub(super) fn is_free(&self, name: &str, path: &str, scope: &Scope) -> bool {
        let is_same = |binding: &Binding| imported_path(binding).is_some_and(|other| other == path);
        let is_starred = |binding: &Binding| match &binding.kind {
            BindingKind::Star(module) => self.outside.star_brings(module, name),
            _ => false,
        };
        // A new local would hide the outer name from the lines above the import.
        let is_disturbed = |read: &Reference| {
            let is_inside = !scope.is_module() && read.scope.chain().any(|outer| outer == scope);
            is_inside || self.reaching(name, read).bindings.is_empty()
        };
        // A function that binds the name anywhere cannot read the outer one above that line.
        let is_in_reach = |binding: &Binding| binding.scope.is_module() || binding.scope == *scope;
        self.module
            .bindings_named(name)
            .iter()
            .all(|binding| is_same(binding) && is_in_reach(binding))
            && self
                .added_imports
                .iter()
                .all(|added| added.name != name || added.path == path)
            && !self.module.imports().any(is_starred)
            && (!scope.is_module() || !self.outside.would_override(name))
            && !self.module.references_named(name).any(is_disturbed)
    }

    /// Where the author imports functions by name, the new one joins them.
    fn import_member(&mut self, path: &str, anchor: &Reference) -> Option<String> {
        let (parent, name) = path.rsplit_once('.')?;
        let origin = self.origin(anchor).filter(|_| anchor.parts.len() == 1)?;
        let is_sibling = matches!(&origin.kind, BindingKind::Member { module, .. } if module.level == 0 && module.dotted == parent);
        if !is_sibling || !self.is_free(name, path, &origin.scope) {
            return None;
        }
        let place = self.module.place(origin.name)?;
        self.change(place).added_names.push(name.into());
        self.note_import(name, path, place, anchor);
        Some(name.into())
    }

    fn import_module(&mut self, path: &str, anchor: &Reference) -> String {
        let module = top_level(path);
        let Some((place, scope)) = self.import_place(module, anchor) else {
            return path.into();
        };
        let usual = self.outside.usual_alias(module).unwrap_or(module);
        let fallbacks = (1..).map(|count| format!("{}{usual}", "_".repeat(count)));
        let mut names = [usual.into(), module.into()].into_iter().chain(fallbacks);
        let name = names
            .find(|name| self.is_free(name, module, &scope))
            .unwrap_or_default();
        let statement = if name == module {
            format!("import {module}")
        } else {
            format!("import {module} as {name}")
        };
        let imports = &mut self.change(place).imports;
        if !imports.contains(&statement) {
            imports.push(statement);
            // The order of two new imports is that of their groups: the standard library comes first.
            imports.sort_by_key(|import| import.contains(" as "));
        }
        self.note_import(&name, module, place, anchor);
        format!("{name}{}", &path[module.len()..])
    }

    pub(super) fn note_import(&mut self, name: &str, path: &str, place: Place, anchor: &Reference) {
        let rest_of_block = Span::new(
            place.statement().span.start(),
            place.block[place.block.len() - 1].span.end(),
        );
        let outer = self
            .module
            .enclosing(place.statement().span)
            .into_iter()
            .rev()
            .nth(1);
        let in_class =
            outer.is_some_and(|outer| matches!(outer.statement().kind(), StmtKind::Class(_)));
        for reach in [
            anchor.root(),
            if in_class {
                anchor.root()
            } else {
                rest_of_block
            },
        ] {
            self.added_imports.push(AddedImport {
                name: name.into(),
                path: path.into(),
                reach,
            });
        }
    }

    /// The statement that a new import of `module` goes above, and its scope.
    ///
    /// The import stays with the one that the anchor comes from, so the library loads no earlier than it did.
    fn import_place(&self, module: &str, anchor: &Reference) -> Option<(Place<'m>, Scope)> {
        let Some((origin, scope)) = self
            .origin(anchor)
            .and_then(|found| Some((self.module.place(found.name)?, found.scope.clone())))
        else {
            return self.import_place_alone(module, anchor);
        };
        let up_to_origin = || (0..=origin.index).map(|index| Place { index, ..origin });
        let place = if self.outside.is_library(module) {
            // Through a re-export the library is sure to be loaded only after the origin.
            let after = (origin.index + 1 < origin.block.len()).then_some(Place {
                index: origin.index + 1,
                ..origin
            });
            up_to_origin()
                .find(|place| loads(place, &|loaded| loaded == module))
                .or(after)
        } else {
            let is_later = |loaded: &str| {
                loaded != "__future__" && (loaded > module || self.outside.is_library(loaded))
            };
            up_to_origin()
                .find(|place| loads(place, &is_later))
                .or(Some(origin))
        };
        match place {
            Some(place) => Some((place, scope)),
            None => self.import_place_alone(module, anchor),
        }
    }

    /// The same where the anchor comes from no import, as a local variable does.
    ///
    /// If the file has not loaded the module by then, the import waits until the use. But a compiled function can hold none.
    fn import_place_alone(&self, module: &str, anchor: &Reference) -> Option<(Place<'m>, Scope)> {
        let around = self.module.enclosing(anchor.root());
        let (top, at_use) = (*around.first()?, *around.last()?);
        let mut above = (0..top.index).map(|index| Place { index, ..top });
        Some(
            match above.find(|place| loads(place, &|loaded| loaded == module)) {
                Some(import) => (import, Scope::MODULE),
                None if self.outside.may_be_compiled(anchor.root()) => (top, Scope::MODULE),
                None => (at_use, anchor.scope.clone()),
            },
        )
    }
}

/// Whether a statement is an import that starts with a wanted top-level module. A relative one starts with `.`.
fn loads(place: &Place, wanted: &dyn Fn(&str) -> bool) -> bool {
    let Some(import) = place.statement().as_import() else {
        return false;
    };
    match (&import.from, import.names.first()) {
        (Some(from), _) if from.level > 0 => wanted("."),
        (Some(from), _) => wanted(top_level(&from.dotted)),
        (None, first) => first.is_some_and(|name| wanted(top_level(&name.dotted))),
    }
}
