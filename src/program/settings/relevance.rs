//! Which functions can lead to a setting or a blocker. Judged by name alone, which errs towards too many.

use rustc_hash::{FxHashMap, FxHashSet};

use super::watch::{SettingId, Watch};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::modules::{At, Modules};
use crate::program::run::outlook::{Horizon, Keeps};
use crate::semantic::module::{Module, Place};
use crate::semantic::scopes::{Binding, STAR, Scope};
use crate::syntax::ast::{Argument, Expr, ExprKind, Function, StmtKind};
use crate::syntax::lexical::{mentions, next_token, occurrences};

#[derive(Default)]
pub struct Relevant {
    /// For each setting, whether its events matter.
    pub settings: Vec<bool>,
    pub functions: FxHashSet<At>,
    /// Those of the functions.
    pub names: FxHashSet<Box<str>>,
    /// By function, and with an empty span by module.
    pub horizons: FxHashMap<At, Horizon>,
}

#[derive(Default)]
struct Search<'m> {
    found: Relevant,
    seen: FxHashSet<Lead<'m>>,
    pending: Vec<Lead<'m>>,
}

/// A name by which relevant code can be reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lead<'m> {
    name: &'m str,
    /// The module that binds it. None for a member of an object, or a local variable.
    home: Option<FileId>,
    is_function: bool,
}

impl Lead<'_> {
    fn kept_at(self, module: &Module, mention: Span) -> Keeps {
        let Some(statement) = module.place(mention).map(Place::statement) else { return Keeps::Code };
        let is_lambda = |outer: &Expr| matches!(outer.kind, ExprKind::Lambda(_));
        let is_decorated = |function: &Function| function.decorators.iter().any(|it| it.span.end() == mention.end());
        match statement.as_call() {
            _ if statement.as_import().is_some() => Keeps::Nothing,
            Some(call) if call.callee.span.end() == mention.end() => Keeps::Nothing,
            _ if !self.is_function || module.expressions_at(mention).into_iter().any(is_lambda) => Keeps::Code,
            _ if module.call_of(mention).is_some() || statement.as_function().is_some_and(is_decorated) => {
                Keeps::Results
            }
            _ => Keeps::Code,
        }
    }

    fn may_be_at(self, module: &Module, mention: Span) -> bool {
        let is_bound = |name: &str| !module.bindings_of(&Scope::MODULE, name).is_empty();
        let is_imported = |name: &str| module.bindings_named(name).iter().any(Binding::is_import);
        let is_renamed = || module.text[next_token(&module.text, mention.end())..].starts_with("as");
        let is_known = || is_renamed() || is_bound(self.name) || is_imported(self.name) || is_bound(STAR);
        let is_anywhere = self.home.is_none();
        if !is_anywhere && !module.text[..mention.start()].ends_with(['.', '"', '\'']) && !is_known() {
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
pub fn find(
    modules: &Modules,
    watch: &Watch,
    scripts: &[FileId],
    settings: Vec<bool>,
    written: impl Fn(SettingId) -> bool,
) -> Relevant {
    let files = modules.graph.with_imports(scripts.iter().copied());
    let writer_names = watch.writer_names();
    let writers = writer_names.iter().map(|name| Lead { name, home: None, is_function: false });
    let mut search = Search { pending: writers.collect(), ..Search::default() };
    for &file in &files {
        let imports_script = modules.graph.imports(file).iter().any(|other| scripts.binary_search(other).is_ok());
        let has_marked_import = imports_script || may_import_for_module(modules.text(file));
        let may_mark = has_marked_import || !modules.uses(file).is_empty();
        let Some(module) = may_mark.then(|| modules.get(file)).flatten() else { continue };
        for used in modules.uses(file) {
            let roles = watch.roles(&used.path);
            let is_written = !roles.writes.is_empty() && !sets_nothing(watch, module, used.reference.span());
            if is_written
                || roles.sets.iter().any(|&id| settings[id])
                || roles.blocks.iter().any(|&(setting, _)| written(setting))
            {
                search.mark(file, module, used.reference.span(), Keeps::Nothing);
            } else if roles.blocks.iter().any(|&(id, _)| settings[id]) {
                search.found.extend_horizon(file, &module.enclosing(used.reference.span()), Keeps::Nothing);
            }
        }
        let imports = if has_marked_import { module.imports() } else { &[] };
        for import in
            imports.iter().filter(|import| import.is_remote() || (imports_script && import.scope.is_function()))
        {
            search.mark(file, module, Span::at(import.name.start()), Keeps::Nothing);
        }
        let last = imports.iter().rfind(|import| imports_script && import.scope.is_module());
        last.into_iter()
            .for_each(|import| search.found.extend_horizon(file, &module.enclosing(import.name), Keeps::Nothing));
    }

    while let Some(lead) = search.pending.pop() {
        let importers = lead.home.map(|home| modules.graph.with_importers([home]));
        for &file in importers.as_ref().unwrap_or(&files).iter().filter(|file| files.binary_search(file).is_ok()) {
            let found = modules.occurrences(file, lead.name);
            let Some(module) = found.first().and_then(|_| modules.get(file)) else { continue };
            let found = found.into_iter().filter(|&span| lead.may_be_at(module, span));
            let is_idle = |span| writer_names.contains(lead.name) && sets_nothing(watch, module, span);
            found
                .filter(|&span| !is_idle(span))
                .for_each(|span| search.mark(file, module, span, lead.kept_at(module, span)));
        }
    }
    Relevant { settings, ..search.found }
}

/// Whether a function may bind a name outside itself by an import.
fn may_import_for_module(text: &str) -> bool {
    let last_import = occurrences(text, "import").last().unwrap_or(0);
    ["global", "nonlocal"].into_iter().any(|word| mentions(&text[..last_import], word))
}

/// Whether an assigned value can be called to run what is mentioned in it.
fn is_kept(module: &Module, value: &Expr, mention: Span) -> bool {
    let is_call =
        |part: &&Expr| part.as_call().is_some_and(|call| !module.source(call.callee.span).ends_with("partial"));
    let around = module.expressions_at(mention);
    value.span.contains(mention)
        && (matches!(value.kind, ExprKind::Lambda(_))
            || (!around.iter().any(is_call)
                && around.iter().all(|part| part.dotted().is_none() || part.span.end() == mention.end())))
}

/// Whether a writer is called here with only such keywords as no rule is about.
fn sets_nothing(watch: &Watch, module: &Module, writer: Span) -> bool {
    let may_set =
        |argument: &Argument| (0..watch.settings.len()).any(|id| watch.may_set(id, argument.keyword(&module.text)));
    module.call_of(writer).is_some_and(|call| !call.arguments.iter().any(may_set))
}

impl Relevant {
    /// `places` are a statement and those around it, outermost first.
    fn extend_horizon(&mut self, file: FileId, places: &[Place], keeps: Keeps) {
        let Some((inner, outer)) = places.split_last() else { return };
        let span =
            outer.iter().rev().find_map(|place| place.statement().as_function()).map_or(Span::default(), |it| it.span);
        let (horizon, statement) = (self.horizons.entry(At { file, span }).or_default(), inner.statement().span);
        horizon.last = Span::new(horizon.last.start().max(statement.start()), horizon.last.end().max(statement.end()));
        horizon.keeps = horizon.keeps.max(keeps);
    }
}

impl<'m> Search<'m> {
    /// Marks the functions around a mention, and queues the names by which it can be reached.
    fn mark(&mut self, file: FileId, module: &'m Module, mention: Span, keeps: Keeps) {
        let places = module.enclosing(mention);
        self.found.extend_horizon(file, &places, keeps);
        let mut names = Vec::new();
        let mut names_class = true;
        for (depth, place) in places.iter().enumerate().rev() {
            let is_anywhere = places[..depth]
                .iter()
                .any(|outer| matches!(outer.statement().kind(), StmtKind::Function(_) | StmtKind::Class(_)));
            let is_local =
                places[..depth].iter().any(|outer| matches!(outer.statement().kind(), StmtKind::Function(_)));
            let lead = |name: Span| Lead {
                name: module.source(name),
                home: (!is_anywhere && !module.text[..name.start()].ends_with('.')).then_some(file),
                is_function: place.statement().as_function().is_some(),
            };
            match place.statement().kind() {
                StmtKind::Function(function) => {
                    self.found.functions.insert(At { file, span: function.span });
                    self.found.names.insert(module.source(function.name).into());
                    // A decorator may call it at once.
                    if !function.decorators.is_empty() {
                        self.found.extend_horizon(file, &places[..=depth], Keeps::Nothing);
                    }
                    names_class = module.source(function.name).starts_with("__");
                    names.extend((!names_class).then(|| lead(function.name)));
                }
                StmtKind::Class(class) if names_class => names.push(lead(class.name)),
                StmtKind::Import(import) => {
                    let named = import
                        .names
                        .iter()
                        .filter(|name| mention.start() < mention.end() && name.span.contains(mention));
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
