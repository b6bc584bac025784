//! Expands summaries into all that one entry point can do, in order.
//!
//! A function that is handed over runs once where that happens, which is as early as it can, and once more at the end.
//! In such code only writes and imports keep their own paths, so most of a library costs no new condition.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::entry::Entry;
use super::substitution::{Context, Substitution};
use super::summary::{Event, Fact, Kind, Summary, Timing};
use super::term::{Cell, Term, TermId};
use super::watch::Thing;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::value::InFile;
use crate::syntax::ast::{Class, Few, Function, Stmt};
use crate::syntax::cells;

/// After this many paths, a module or a handed function is taken to run on any.
const MAX_PATHS: usize = 2;
/// An entry point that runs more writes and blockers than this is not followed.
const MAX_WRITES: usize = 4000;
const CONSTRUCTORS: [&str; 3] = ["__new__", "__init__", "__post_init__"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    InOrder,
    /// The first run of code that was handed over.
    Afloat,
    /// Its run after all else, which adds only writes and imports.
    Late,
}

struct Expansion<'e, 'a, 'p> {
    analysis: &'e mut Analysis<'a, 'p>,
    owner: At,
    /// A condition that is independent of all others.
    anywhere: TermId,
    phase: Phase,
    /// How many writes and blockers have run.
    writes: usize,
    /// The milestones and objects that are among the events, each with its condition.
    told: FxHashSet<(Fact<'p>, TermId)>,
    /// The conditions under which a value was touched since the last object was made.
    touched: FxHashSet<(Thing, TermId)>,
    stores: FxHashSet<Cell>,
    events: Vec<Event<'p>>,
    /// What can still happen after all else.
    trailing: Vec<Event<'p>>,
    /// The functions that only the library calls.
    by_library: Vec<(InFile<'p, Function>, At)>,
    /// The functions that wait for a call of something unknown. None once there has been one.
    stored: Option<Vec<(InFile<'p, Function>, At)>>,
    paths: FxHashMap<Fact<'p>, Few<TermId>>,
    /// The methods of the classes that have objects, by name.
    methods: FxHashMap<&'p str, Vec<InFile<'p, Function>>>,
    used: FxHashSet<Option<&'p str>>,
}

/// Only writes, blockers, milestones, and the two facts about unknown values are left in the result.
/// None if there are too many.
pub fn expand<'p>(analysis: &mut Analysis<'_, 'p>, entry: &Entry<'p>) -> Option<Vec<Event<'p>>> {
    let files = entry.files();
    let mut stores = FxHashSet::default();
    for &file in &files {
        stores.extend(
            analysis
                .module_summary(file)
                .iter()
                .flat_map(|summary| &summary.stores),
        );
    }
    if let Entry::Command(function) | Entry::Outside(_, Some(function)) = entry {
        stores.extend(
            analysis
                .function_summary(*function)
                .iter()
                .flat_map(|summary| &summary.stores),
        );
    }
    let owner = At {
        file: files[0],
        span: Span::at(usize::MAX),
    };
    let (events, trailing, by_library, paths, methods, used, told, touched) = Default::default();
    let mut expansion = Expansion {
        anywhere: analysis.terms.opaque(owner),
        phase: Phase::InOrder,
        writes: 0,
        told,
        touched,
        analysis,
        owner,
        stores,
        events,
        trailing,
        by_library,
        stored: Some(Vec::new()),
        paths,
        methods,
        used,
    };
    match entry {
        Entry::Script(file) => expansion.script(*file),
        Entry::Tests(files) => expansion.tests(files),
        Entry::Outside(file, None) => expansion.fact(Fact::Imports(*file), TermId::TRUE, owner),
        Entry::Command(function) | Entry::Outside(_, Some(function)) => {
            expansion.fact(Fact::Imports(function.file), TermId::TRUE, owner);
            expansion.run(*function, TermId::TRUE);
        }
    }
    expansion.finish()
}

impl<'p> Expansion<'_, '_, 'p> {
    fn maybe(&mut self, when: TermId) -> TermId {
        let test = self.analysis.terms.opaque(self.owner);
        self.analysis.terms.and(when, test)
    }

    fn script(&mut self, file: FileId) {
        let infer = self.analysis.infer;
        if infer
            .uses(file)
            .iter()
            .any(|used| infer.plan.pack.packages.reruns_scripts(&used.path))
        {
            return self.fact(
                Fact::Runs {
                    file,
                    is_main: true,
                },
                TermId::TRUE,
                self.owner,
            );
        }
        self.module(file, TermId::TRUE, true);
        if cells::is_joined(self.analysis.infer.program.text(file)) {
            // Each cell can be run again.
            let twice = |event: Event<'p>| {
                let again = matches!(event.kind, Kind::Setting(..)).then(|| event.clone());
                [Some(event), again]
            };
            self.events = std::mem::take(&mut self.events)
                .into_iter()
                .flat_map(twice)
                .flatten()
                .collect();
        }
    }

    fn tests(&mut self, files: &[FileId]) {
        for &file in files {
            let when = self.maybe(TermId::TRUE);
            self.fact(Fact::Imports(file), when, self.owner);
        }
        if files.len() > 1 {
            // Any of the files can be the first.
            let facts: Vec<Event> = self
                .events
                .iter()
                .filter(|event| matches!(event.kind, Kind::Fact(_)))
                .cloned()
                .collect();
            self.events.splice(0..0, facts);
        }
        for &file in files {
            let Some(module) = self.analysis.infer.program.module(file) else {
                continue;
            };
            let methods = module
                .body
                .iter()
                .filter_map(Stmt::as_class)
                .flat_map(Class::methods);
            for node in module
                .body
                .iter()
                .filter_map(Stmt::as_function)
                .chain(methods)
            {
                let at = At {
                    file,
                    span: node.name,
                };
                self.fact(
                    Fact::Hands(InFile { file, node }, Timing::AtOnce),
                    TermId::TRUE,
                    at,
                );
            }
        }
    }

    fn finish(mut self) -> Option<Vec<Event<'p>>> {
        let mut early = std::mem::take(&mut self.events);
        early.append(&mut self.trailing);
        while let Some((function, at)) = self.by_library.pop() {
            for id in 0..self.analysis.infer.plan.pack.milestones.len() {
                self.events.push(Event {
                    when: TermId::TRUE,
                    at,
                    kind: Kind::Fact(Fact::Milestone(id)),
                });
            }
            self.fact(Fact::Hands(function, Timing::AtOnce), TermId::TRUE, at);
        }
        (self.writes <= MAX_WRITES).then(|| [early, self.events, self.trailing].concat())
    }

    fn module(&mut self, file: FileId, when: TermId, is_main: bool) {
        if let Some(summary) = self.analysis.module_summary(file) {
            self.unfold(&summary, when, None, is_main.then_some(file), |_| true);
        }
    }

    fn run(&mut self, function: InFile<'p, Function>, when: TermId) {
        let Some(summary) = self.analysis.function_summary(function) else {
            return;
        };
        self.unfold(
            &summary,
            when,
            Some(function.at(function.node.span)),
            None,
            |_| true,
        );
        // Whoever calls it gets the functions that it returns.
        if self.phase == Phase::Late {
            return;
        }
        for leaf in self.analysis.terms.leaves(summary.result) {
            if let Term::Function(returned, _) = *self.analysis.terms.get(leaf) {
                self.fact(
                    Fact::Hands(returned, Timing::AtOnce),
                    when,
                    returned.at(returned.node.name),
                );
            }
        }
    }

    fn unfold(
        &mut self,
        summary: &Summary<'p>,
        when: TermId,
        renamed: Option<At>,
        main: Option<FileId>,
        wanted: fn(&Kind) -> bool,
    ) {
        let mut substitution = Substitution::new(renamed, self.owner, []);
        for event in summary.events.iter().filter(|event| wanted(&event.kind)) {
            if self.writes > MAX_WRITES {
                return;
            }
            let (terms, context) = (
                &mut self.analysis.terms,
                Context::Entry {
                    stores: &self.stores,
                    main,
                },
            );
            let when = match self.phase {
                Phase::Afloat if !event.kind.is_ordered() => when,
                Phase::Late if !event.kind.is_ordered() => continue,
                _ => substitution.path(terms, &context, when, event.when),
            };
            if when == TermId::FALSE {
                continue;
            }
            match &event.kind {
                Kind::Setting(..) => {
                    self.writes += 1;
                    let kind = substitution.kind(terms, &context, &event.kind);
                    self.events.push(Event {
                        when,
                        at: event.at,
                        kind,
                    });
                }
                Kind::Fact(fact) => self.fact(*fact, when, event.at),
                Kind::Calls(..) => {
                    self.fact(Fact::CallsUnknown, when, event.at);
                    self.fact(Fact::Touches(Thing::Callable), when, event.at);
                }
            }
        }
    }

    /// The condition under which a fact is news, and whether it stands for all later paths too.
    fn news(&mut self, fact: Fact<'p>, when: TermId) -> Option<(TermId, bool)> {
        let terms = &mut self.analysis.terms;
        let paths = self.paths.entry(fact).or_default();
        if paths.iter().any(|&path| terms.covers(path, when)) {
            return None;
        }
        let is_import = matches!(fact, Fact::Imports(_));
        let is_last = paths.len() >= MAX_PATHS || (when == self.anywhere && !is_import);
        let mut news = match (is_last, is_import) {
            (false, _) => when,
            (true, false) => self.anywhere,
            (true, true) => terms.opaque(self.owner),
        };
        for &path in paths.iter().filter(|_| is_import) {
            let not_yet = terms.not(path);
            news = terms.and(news, not_yet);
        }
        paths.push(if is_last { TermId::TRUE } else { when });
        Some((news, is_last))
    }

    fn fact(&mut self, fact: Fact<'p>, when: TermId, at: At) {
        if matches!(fact, Fact::Milestone(_) | Fact::Makes(_) | Fact::Touches(_)) {
            return self.tell(fact, when, at);
        }
        if self.writes > MAX_WRITES {
            return;
        }
        let Some((when, is_last)) = self.news(fact, when) else {
            return;
        };
        match fact {
            Fact::Imports(file) => {
                let first = self.events.len();
                self.module(file, when, false);
                if is_last {
                    self.trailing.extend(
                        self.events[first..]
                            .iter()
                            .filter(|event| matches!(event.kind, Kind::Setting(..)))
                            .cloned(),
                    );
                }
            }
            Fact::Runs { file, is_main } => self.float(when, |expansion, when| {
                if let Some(summary) = expansion.analysis.module_summary(file) {
                    expansion.unfold(
                        &summary,
                        when,
                        Some(At {
                            file,
                            span: Span::default(),
                        }),
                        is_main.then_some(file),
                        |_| true,
                    );
                }
            }),
            Fact::Hands(function, Timing::AtOnce)
                if self.phase != Phase::InOrder && !self.is_ordered(function) =>
            {
                self.run(function, when)
            }
            Fact::Hands(function, Timing::AtOnce) => {
                self.float(when, |expansion, when| expansion.run(function, when))
            }
            Fact::Hands(function, Timing::ByLibrary) => self.by_library.push((function, at)),
            Fact::Hands(function, Timing::Stored) => match &mut self.stored {
                Some(waiting) => waiting.push((function, at)),
                None => self.fact(Fact::Hands(function, Timing::AtOnce), when, at),
            },
            Fact::CallsUnknown => {
                for (function, at) in self.stored.take().unwrap_or_default() {
                    self.fact(Fact::Hands(function, Timing::AtOnce), TermId::TRUE, at);
                }
            }
            Fact::Creates(class) => self.create(class, when, at),
            Fact::Uses(name) => self.use_member(name, when, at),
            Fact::Includes(function) if self.phase == Phase::InOrder => {
                self.float(when, |expansion, when| expansion.include(function, when))
            }
            Fact::Includes(function) => self.include(function, when),
            Fact::Milestone(_) | Fact::Makes(_) | Fact::Touches(_) | Fact::HandsParameter(..) => {}
        }
    }

    fn include(&mut self, function: InFile<'p, Function>, when: TermId) {
        if let Some(summary) = self.analysis.function_summary(function) {
            let floats = |kind: &Kind| matches!(kind, Kind::Fact(fact) if fact.sets_afloat());
            self.unfold(&summary, when, None, None, floats);
        }
    }

    /// Runs something that may run any number of times from now on.
    fn float(&mut self, when: TermId, run: impl Fn(&mut Self, TermId)) {
        let outer = std::mem::replace(&mut self.phase, Phase::Afloat);
        let (first, early) = (self.events.len(), self.maybe(when));
        run(self, early);
        let end = self.events.len();
        if self.events[first..]
            .iter()
            .any(|event| matches!(event.kind, Kind::Setting(..)))
        {
            self.phase = Phase::Late;
            let late = self.maybe(when);
            run(self, late);
            self.trailing.extend(self.events.drain(end..));
        }
        self.phase = outer;
    }

    fn is_ordered(&mut self, function: InFile<'p, Function>) -> bool {
        self.analysis
            .function_summary(function)
            .is_some_and(|summary| summary.is_ordered)
    }

    fn tell(&mut self, fact: Fact<'p>, when: TermId, at: At) {
        let is_news = match fact {
            Fact::Touches(thing) => self.touched.insert((thing, when)),
            _ => !self.told.contains(&(fact, TermId::TRUE)) && self.told.insert((fact, when)),
        };
        if !is_news {
            return;
        }
        if matches!(fact, Fact::Makes(_)) {
            self.touched.clear();
        }
        self.events.push(Event {
            when,
            at,
            kind: Kind::Fact(fact),
        });
    }

    fn create(&mut self, class: InFile<'p, Class>, when: TermId, at: At) {
        let lineage = self.analysis.infer.lineage(class);
        let has_other_base = !lineage.others.is_empty() || lineage.has_unknown;
        for method in lineage
            .own
            .iter()
            .flat_map(|own| own.node.methods().map(|method| own.with(method)))
        {
            let name = self.analysis.infer.code(method.file, method.node.name);
            if CONSTRUCTORS.contains(&name) {
                continue;
            }
            let known = self.methods.entry(name).or_default();
            known.extend((!known.contains(&method)).then_some(method));
            // Python calls the special methods, and a base class from outside may call any.
            let is_special = name.starts_with("__") && name.ends_with("__");
            if is_special
                || has_other_base
                || self.used.contains(&Some(name))
                || self.used.contains(&None)
            {
                self.fact(Fact::Hands(method, Timing::AtOnce), when, at);
            } else if lineage.library.is_some()
                && !name.starts_with('_')
                && !self.is_called_by_project(method)
            {
                self.fact(Fact::Hands(method, Timing::ByLibrary), when, at);
            }
        }
    }

    /// A method that the project calls itself is its own, unless the library's base class has one of that name.
    fn is_called_by_project(&self, method: InFile<'p, Function>) -> bool {
        let infer = self.analysis.infer;
        let class = infer
            .program
            .module(method.file)
            .and_then(|module| module.class_of(method.node));
        let base = class.and_then(|class| infer.lineage(method.with(class)).library.clone());
        let overrides = base.is_some_and(|base| {
            infer
                .plan
                .kind_of(&format!(
                    "{base}.{}",
                    infer.code(method.file, method.node.name)
                ))
                .is_some()
        });
        !overrides
            && self
                .analysis
                .summaries
                .contains_key(&method.at(method.node.span))
    }

    fn use_member(&mut self, name: Option<&'p str>, when: TermId, at: At) {
        self.used.insert(name);
        let mut methods: Vec<InFile<Function>> = match name {
            Some(name) => self.methods.get(name).cloned().unwrap_or_default(),
            None => self.methods.values().flatten().copied().collect(),
        };
        methods.sort_by_key(|method| method.at(method.node.span));
        for method in methods {
            self.fact(Fact::Hands(method, Timing::AtOnce), when, at);
        }
    }
}
