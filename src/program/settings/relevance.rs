//! Which functions can lead to a setting or a blocker. Judged by name alone, which errs towards too many.

use rustc_hash::FxHashSet;

use super::watch::{SettingId, Watch};
use crate::program::modules::{At, Modules};
use crate::program::sources::FileId;
use crate::python::ast::StmtKind;
use crate::python::lexical::occurrences;
use crate::python::module::Module;
use crate::python::text::Span;

#[derive(Default)]
struct Search<'m> {
    functions: FxHashSet<At>,
    seen: FxHashSet<&'m str>,
    pending: Vec<&'m str>,
}

/// `scripts` are the files whose import can make a setting; `written` says which settings have a site.
pub fn functions(
    modules: &Modules,
    watch: &Watch,
    scripts: &[FileId],
    written: impl Fn(SettingId) -> bool,
) -> FxHashSet<At> {
    let files = modules.graph.with_imports(scripts.iter().copied());
    let parsed: Vec<(FileId, &Module)> =
        files.into_iter().filter_map(|file| Some((file, modules.get(file)?))).collect();
    let mut search = Search { pending: watch.writer_names().into_iter().collect(), ..Search::default() };
    for &(file, module) in &parsed {
        for used in modules.uses(file) {
            let roles = watch.roles(&used.path);
            if roles.makes_setting() || roles.blocks.iter().any(|&(setting, _)| written(setting)) {
                search.mark(file, module, module.scopes.references[used.reference].span());
            }
        }
        let imports_script = modules.graph.imports(file).iter().any(|other| scripts.binary_search(other).is_ok());
        for import in module.scopes.imports().filter(|import| imports_script && module.scopes.is_function(import.scope))
        {
            search.mark(file, module, Span::at(import.name.start));
        }
    }
    while let Some(name) = search.pending.pop() {
        for &(file, module) in &parsed {
            occurrences(&module.text, name).for_each(|at| search.mark(file, module, Span::new(at, at + name.len())));
        }
    }
    search.functions
}

impl<'m> Search<'m> {
    /// Marks the functions around a mention, and queues the names by which it can be reached.
    fn mark(&mut self, file: FileId, module: &'m Module, mention: Span) {
        let is_code = module.expressions_at(mention).last().is_some_and(|inner| inner.as_literal().is_none());
        let places = module.enclosing(mention);
        if !is_code && places.last().is_none_or(|place| place.statement().as_import().is_none()) {
            return;
        }
        let mut names = Vec::new();
        let mut names_class = true;
        for place in places.iter().rev() {
            match &place.statement().kind {
                StmtKind::Function(function) => {
                    self.functions.insert(At { file, span: function.span });
                    names_class = module.source(function.name).starts_with("__");
                    names.extend((!names_class).then_some(function.name));
                }
                StmtKind::Class(class) if names_class => names.push(class.name),
                StmtKind::Import(import) => {
                    let named =
                        import.names.iter().filter(|name| mention.start < mention.end && name.span.contains(mention));
                    names.extend(named.filter_map(|name| name.alias));
                }
                StmtKind::Assign { targets, .. } if module.call_of(mention).is_none() => {
                    names.extend(targets.iter().filter_map(|target| target.dotted()?.pop()));
                }
                _ => {}
            }
        }
        self.pending.extend(names.into_iter().map(|name| module.source(name)).filter(|name| self.seen.insert(name)));
    }
}
