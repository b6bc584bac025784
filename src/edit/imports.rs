//! Points an existing import at another name.

use super::Rewrite;
use super::importer::imported_path;
use super::pending::AddedImport;
use crate::base::text::Span;
use crate::semantic::module::Place;
use crate::semantic::scopes::{Binding, Reference};
use crate::syntax::ast::block_span;
use crate::syntax::cells;
use crate::syntax::lexical;

impl<'m> Rewrite<'m> {
    /// In the import of `path`, which is at `position` and has the span `name`, writes `to` for the first `length`
    /// bytes of the path. False if another fix holds some of the text.
    pub fn redirect_import(
        &mut self,
        name: Span,
        position: usize,
        path: &str,
        length: usize,
        to: &str,
    ) -> bool {
        let Some(place) = self.module.place(name) else {
            return false;
        };
        let (span, old) = match place
            .statement()
            .as_import()
            .and_then(|import| import.from.as_ref())
        {
            Some(from) if length > from.dotted.len() => {
                return self.redirect_member(place, position, to);
            }
            Some(from) => (from.span, from.dotted.as_str()),
            None => (name, path),
        };
        let new = format!("{to}{}", &old[length..]);
        if self.claim(&[span]) {
            self.replace(span, &new);
        }
        self.edits
            .iter()
            .any(|edit| edit.span == span && edit.text == new)
    }

    /// Makes a name of a `from` import mean `path`. Its uses follow where it has no alias.
    fn redirect_member(&mut self, place: Place<'m>, position: usize, path: &str) -> bool {
        let Some(import) = place.statement().as_import() else {
            return false;
        };
        let (Some(from), Some(item)) = (&import.from, import.names.get(position)) else {
            return false;
        };
        let old = self.module.source(item.bound());
        let Some(binding) = self
            .module
            .bindings_named(old)
            .iter()
            .find(|binding| binding.name == item.bound())
        else {
            return false;
        };
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        let renamed_uses = if item.alias.is_none() && name != old {
            self.renamable_uses(binding, name, path)
        } else {
            None
        };
        let uses = renamed_uses.as_deref().unwrap_or_default();
        let is_module_edited = self.edits.iter().any(|edit| edit.span == from.span);
        if is_module_edited || !self.claim(&[&[item.span], uses].concat()) {
            return false;
        }
        uses.iter().for_each(|&used| self.replace(used, name));
        let keeps_name = renamed_uses.is_none() && name != old;
        let new_item = if keeps_name {
            format!("{name} as {old}")
        } else {
            name.into()
        };
        let is_imported_already = !keeps_name && self.is_imported_beside(binding, name, path);
        if !keeps_name {
            // What a class body imports is not visible from its methods.
            let is_inherited = binding.scope.is_module() || binding.scope.is_function();
            let reach = if is_inherited {
                Span::new(
                    place.statement().span.start(),
                    block_span(place.block).end(),
                )
            } else {
                item.span
            };
            self.added_imports.push(AddedImport {
                name: name.into(),
                path: path.into(),
                reach,
            });
        }
        if !is_imported_already && parent == from.dotted {
            self.replace(item.span, new_item);
            return true;
        }
        let change = self.change(place);
        change.removed_names.insert(position);
        if !is_imported_already {
            let keyword = if parent.is_empty() {
                "import".into()
            } else {
                format!("from {parent} import")
            };
            change.after.push(format!("{keyword} {new_item}"));
        }
        true
    }

    fn is_imported_beside(&self, binding: &Binding, name: &str, path: &str) -> bool {
        let first_use = self
            .uses(binding)
            .next()
            .map_or(usize::MAX, |first| first.root().start());
        let is_added = |added: &AddedImport| {
            added.name == name && added.path == path && added.reach.contains(binding.name)
        };
        self.added_imports.iter().any(is_added)
            || self.module.bindings_named(name).iter().any(|other| {
                let is_in_time = other.name.start() < first_use && other.runs_with(binding);
                is_in_time && imported_path(other).is_some_and(|other| other == path)
            })
    }

    /// The uses of an import, if all of them can take another name.
    fn renamable_uses(&self, binding: &Binding, name: &str, path: &str) -> Option<Vec<Span>> {
        let old = self.module.source(binding.name);
        let uses: Vec<&Reference> = self.uses(binding).collect();
        let is_shared = uses
            .iter()
            .any(|read| self.reaching(old, read).bindings.len() > 1);
        let is_free = self.is_free(name, path, &binding.scope);
        (is_free && !is_shared && !self.is_needed_by_name(binding))
            .then(|| uses.iter().map(|read| read.root()).collect())
    }

    pub(super) fn uses(&self, binding: &Binding) -> impl Iterator<Item = &'m Reference> {
        let name = self.module.source(binding.name);
        let reads = self.module.references_named(name);
        reads.filter(move |read| {
            self.reaching(name, read)
                .bindings
                .iter()
                .any(|other| other.name == binding.name)
        })
    }

    /// Whether a name is used other than by this file's code: by another file, as an attribute of a class,
    /// or in a string such as an annotation or an entry of `__all__`.
    pub(super) fn is_needed_by_name(&self, binding: &Binding) -> bool {
        let (text, name) = (&self.module.text, self.module.source(binding.name));
        let is_quoted = |at: usize| {
            text[..at].ends_with(['"', '\'', '['])
                && text[at + name.len()..].starts_with(['"', '\'', '.'])
                && self
                    .module
                    .expressions_at(Span::at(at))
                    .last()
                    .is_some_and(|inner| inner.as_str().is_some())
                && self
                    .module
                    .expressions_at(Span::at(at))
                    .iter()
                    .all(|outer| outer.as_call().is_none())
        };
        let is_visible_outside = if binding.scope.is_module() {
            self.outside.is_exported(name)
        } else {
            !binding.scope.is_function()
        };
        let is_in_magic =
            cells::hidden_lines(text).any(|(_, line)| lexical::mentions(line.of(text), name));
        is_visible_outside
            || is_in_magic
            || self.is_run_from_text(name)
            || lexical::occurrences(text, name).any(is_quoted)
    }

    /// Whether a doctest, or code that the file evaluates, can read a name.
    fn is_run_from_text(&self, name: &str) -> bool {
        let module = self.module;
        let in_doctest = self.outside.keeps_doctests()
            && module.strings().iter().any(|&string| {
                let lines = module.source(string).lines().map(str::trim_start);
                lines
                    .filter(|line| line.contains(">>>") || line.starts_with("..."))
                    .any(|line| lexical::mentions(line, name))
            });
        let evaluates = |read: &Reference| {
            let Some(call) = module
                .call_of(read.span())
                .filter(|_| read.parts.len() == 1)
            else {
                return false;
            };
            let code = call
                .arguments
                .first()
                .and_then(|first| first.value.as_str());
            module.bindings_read(read).is_empty()
                && code.is_none_or(|code| lexical::mentions(code, name))
        };
        in_doctest
            || ["eval", "exec", "globals"]
                .into_iter()
                .any(|builtin| module.references_named(builtin).any(evaluates))
    }
}
