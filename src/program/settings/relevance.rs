//! Which functions can lead to a setting or a blocker. Judged by name alone, which errs towards too many.

use rustc_hash::{FxHashMap, FxHashSet};

use super::watch::{SettingId, Watch};
use crate::program::modules::{At, Modules};
use crate::program::sources::FileId;
use crate::python::ast::{Expr, ExprKind, StmtKind};
use crate::python::lexical::{mentions, occurrences, words};
use crate::python::module::Module;
use crate::python::scopes::{Binding, MODULE_SCOPE, STAR};
use crate::python::text::Span;

#[derive(Default)]
struct Search<'m> {
    functions: FxHashSet<At>,
    seen: FxHashSet<Lead<'m>>,
    pending: Vec<Lead<'m>>,
}

/// A text that is searched for one name after another. After many, an index of its words is quicker.
#[derive(Default)]
struct Searched<'m> {
    times: usize,
    index: FxHashMap<&'m str, Vec<usize>>,
}

impl<'m> Searched<'m> {
    const WORTH_AN_INDEX: usize = 100;

    fn occurrences(&mut self, text: &'m str, name: &str) -> Vec<usize> {
        self.times += 1;
        if self.times < Self::WORTH_AN_INDEX {
            return occurrences(text, name).collect();
        }
        if self.times == Self::WORTH_AN_INDEX {
            words(text).for_each(|(at, word)| self.index.entry(word).or_default().push(at));
        }
        self.index.get(name).cloned().unwrap_or_default()
    }
}

/// A name by which relevant code can be reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lead<'m> {
    name: &'m str,
    /// The module that binds it. None for a member of an object, or a local variable.
    home: Option<FileId>,
}

impl Lead<'_> {
    fn may_be_at(self, module: &Module, mention: Span) -> bool {
        let is_bound = |name: &str| !module.scopes.bindings_of(MODULE_SCOPE, name).is_empty();
        let is_imported = |name: &str| module.scopes.bindings_named(name).any(Binding::is_import);
        let is_known = || is_bound(self.name) || is_imported(self.name) || is_bound(STAR);
        let is_anywhere = self.home.is_none();
        if !is_anywhere && !module.text[..mention.start].ends_with(['.', '"', '\'']) && !is_known() {
            return false;
        }
        match module.expressions_at(mention).pop().map(|inner| (inner, &inner.kind)) {
            Some((inner, ExprKind::Name)) => inner.span == mention,
            Some((inner, ExprKind::Attribute(_, name))) => {
                *name == mention
                    && (is_anywhere || inner.dotted().is_none_or(|parts| is_imported(module.source(parts[0]))))
            }
            Some((inner, _)) => is_anywhere && inner.as_str() == Some(self.name),
            None => module.place(mention).is_some_and(|place| place.statement().as_import().is_some()),
        }
    }
}

/// `scripts` are the files whose import can make a setting; `written` says which settings have a site.
pub fn functions(
    modules: &Modules,
    watch: &Watch,
    scripts: &[FileId],
    written: impl Fn(SettingId) -> bool,
) -> FxHashSet<At> {
    let files = modules.graph.with_imports(scripts.iter().copied());
    let writers = watch.writer_names().into_iter().map(|name| Lead { name, home: None });
    let mut search = Search { pending: writers.collect(), ..Search::default() };
    for &file in &files {
        let imports_script = modules.graph.imports(file).iter().any(|other| scripts.binary_search(other).is_ok());
        let may_mark = modules.is_whole(file) || imports_script || mentions(modules.text(file), "global");
        let Some(module) = may_mark.then(|| modules.get(file)).flatten() else { continue };
        for used in modules.uses(file) {
            let roles = watch.roles(&used.path);
            if roles.makes_setting() || roles.blocks.iter().any(|&(setting, _)| written(setting)) {
                search.mark(file, module, module.scopes.references[used.reference].span());
            }
        }
        for import in module
            .scopes
            .imports()
            .filter(|import| import.is_remote() || (imports_script && module.scopes.is_function(import.scope)))
        {
            search.mark(file, module, Span::at(import.name.start));
        }
    }
    let mut texts: FxHashMap<FileId, Searched> = FxHashMap::default();
    while let Some(lead) = search.pending.pop() {
        let importers = lead.home.map(|home| modules.graph.with_importers([home]));
        for &file in importers.as_ref().unwrap_or(&files).iter().filter(|file| files.binary_search(file).is_ok()) {
            let found = texts.entry(file).or_default().occurrences(modules.text(file), lead.name);
            for span in found.into_iter().map(|at| Span::new(at, at + lead.name.len())) {
                if let Some(module) = modules.get(file).filter(|module| lead.may_be_at(module, span)) {
                    search.mark(file, module, span);
                }
            }
        }
    }
    search.functions
}

/// Whether an assigned value can be called to run what is mentioned in it.
fn is_kept(module: &Module, value: &Expr, mention: Span) -> bool {
    let is_call =
        |part: &&Expr| part.as_call().is_some_and(|call| !module.source(call.callee.span).ends_with("partial"));
    let around = module.expressions_at(mention);
    value.span.contains(mention)
        && (matches!(value.kind, ExprKind::Lambda(_))
            || (!around.iter().any(is_call)
                && around.iter().all(|part| part.dotted().is_none() || part.span.end == mention.end)))
}

impl<'m> Search<'m> {
    /// Marks the functions around a mention, and queues the names by which it can be reached.
    fn mark(&mut self, file: FileId, module: &'m Module, mention: Span) {
        let places = module.enclosing(mention);
        let mut names = Vec::new();
        let mut names_class = true;
        for (depth, place) in places.iter().enumerate().rev() {
            let is_anywhere = places[..depth]
                .iter()
                .any(|outer| matches!(outer.statement().kind, StmtKind::Function(_) | StmtKind::Class(_)));
            let is_local = places[..depth].iter().any(|outer| matches!(outer.statement().kind, StmtKind::Function(_)));
            let lead = |name: Span| Lead {
                name: module.source(name),
                home: (!is_anywhere && !module.text[..name.start].ends_with('.')).then_some(file),
            };
            match &place.statement().kind {
                StmtKind::Function(function) => {
                    self.functions.insert(At { file, span: function.span });
                    names_class = module.source(function.name).starts_with("__");
                    names.extend((!names_class).then(|| lead(function.name)));
                }
                StmtKind::Class(class) if names_class => names.push(lead(class.name)),
                StmtKind::Import(import) => {
                    let named =
                        import.names.iter().filter(|name| mention.start < mention.end && name.span.contains(mention));
                    names.extend(named.filter_map(|name| name.alias).map(lead));
                }
                StmtKind::Assign { targets, value: Some(value), .. } if is_kept(module, value, mention) => {
                    // A local variable is of no use outside its function, which is marked.
                    let shared = targets.iter().filter_map(Expr::dotted).filter(|parts| parts.len() > 1 || !is_local);
                    names.extend(shared.filter_map(|mut parts| parts.pop()).map(lead));
                }
                _ => {}
            }
        }
        self.pending.extend(names.into_iter().filter(|&lead| self.seen.insert(lead)));
    }
}
