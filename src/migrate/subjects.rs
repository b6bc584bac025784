//! What a plan is about, for choosing the places to parse.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::{Auditor, Standing};
use super::matcher::{Matcher, replaces_name};
use super::triggers::Trigger;
use crate::program::interest::{Spots, Subjects};
use crate::program::lexicon::{Chain, Lexicon};
use crate::program::memo::Memo;
use crate::program::names::split;
use crate::program::settings::watch::Watch;
use crate::program::sources::{FileId, SourceFile};
use crate::python::ast::Import;
use crate::python::call_shape::Mention;
use crate::python::ignores::may_hold_directive;
use crate::python::import_scan::ImportStatement;
use crate::python::lexical::{attributes, is_name_char, mentions, next_token, next_token_after_value, occurrences};
use crate::python::text::{Span, line_start};

/// A run on no more files than this parses them all in full, and so finds every syntax error.
const SMALL_RUN: usize = 1_000;
/// `always` or `never` overrides that. Tests use it to show that no other result depends on it.
const FOLD: &str = "MSMIGRATE_FOLD";

pub struct PlanSubjects<'a> {
    matcher: &'a Matcher<'a>,
    watch: &'a Watch<'a>,
    auditor: &'a Auditor<'a>,
    words: Vec<&'a str>,
    /// The top-level modules of the library, the blockers and the hazards.
    modules: Vec<&'a str>,
    files: &'a [SourceFile],
    /// Which files are parsed in full whatever they hold.
    insists: fn(&SourceFile) -> bool,
    takes_shortcuts: bool,
    /// By path, for each number of its parts that are written out.
    concerns: [Memo<String, Concern<'a>>; 16],
    /// Whether an import matters, by path: of a name in a module, and of a module.
    imports: [Memo<String, bool>; 2],
    /// By name: the members that rules are about, and the changed methods of the classes that the pack describes.
    members: std::sync::OnceLock<FxHashMap<String, Concern<'a>>>,
}

/// What can come of a use of one path.
struct Concern<'a> {
    is_always: bool,

    /// It is one of the library's arrays, or a member that only they have.
    is_of_array: bool,
    trigger: Trigger,
    standings: Vec<&'a Standing>,
    /// For a class, those that may have changed.
    methods: Option<&'a FxHashSet<String>>,
}

impl<'a> PlanSubjects<'a> {
    pub fn new(
        matcher: &'a Matcher<'a>,
        watch: &'a Watch<'a>,
        auditor: &'a Auditor<'a>,
        files: &'a [SourceFile],
    ) -> Self {
        let blockers = watch.settings.iter().filter_map(|watched| watched.conversion()).flat_map(|it| &it.blockers);
        let mut modules: Vec<&str> = blockers.flat_map(|blocker| &blocker.calls).map(|call| call.top_level()).collect();
        let hazards = watch.plan.rules.iter().filter_map(|planned| planned.rule.unsafe_beside.as_ref());
        modules.extend(hazards.flat_map(|hazard| hazard.calls.iter().chain(&hazard.only)).map(|call| call.top_level()));
        modules.push(&watch.plan.pack.library);
        modules.sort_unstable();
        modules.dedup();
        let insists: fn(&SourceFile) -> bool = match std::env::var(FOLD).as_deref() {
            Ok("never") => |_| true,
            Ok("always") => |_| false,
            _ if files.iter().filter(|file| file.selected).count() > SMALL_RUN => |_| false,
            _ => |file| file.selected,
        };
        let takes_shortcuts = std::env::var(FOLD).as_deref() != Ok("never");
        let words = watch.writer_names().iter().copied().collect();
        let (concerns, imports, members) = Default::default();
        Self { matcher, watch, auditor, words, modules, files, insists, takes_shortcuts, concerns, imports, members }
    }

    fn concern(&self, path: &str, written: usize) -> &Concern<'a> {
        // No path in the index has as many parts, so that further ones change nothing.
        let written = written.min(self.concerns.len() - 1);
        self.concerns[written].get(path, || self.find_concern(path, written))
    }

    fn find_concern(&self, path: &str, written: usize) -> Concern<'a> {
        let (roles, (module, rest)) = (self.watch.roles(path), split(path, written));
        let standing = roles.is_library.then(|| self.auditor.standing(module, rest));
        let arrays = self.watch.plan.pack.classes.iter().filter(|known| known.is_array);
        let mut arrays = arrays.flat_map(|known| known.alike.iter().chain([&known.name]));
        Concern {
            is_of_array: arrays.any(|array| array.rsplit('.').next() == path.rsplit('.').next()),
            is_always: roles.makes_setting() || !roles.reads.is_empty() || !roles.blocks.is_empty(),
            trigger: Trigger::new(self.watch.plan, self.matcher.hits(path).map(|(planned, _)| planned)),
            standings: standing.into_iter().filter(|standing| !matches!(**standing, Standing::Unchanged)).collect(),
            methods: Some(self.auditor.changed_methods(path)).filter(|all| !all.is_empty() && !self.is_described(path)),
        }
    }

    fn changed_methods(&self, class: &str) -> impl Iterator<Item = (String, &'a Standing)> {
        let names: Vec<String> = self.auditor.changed_methods(class).iter().cloned().collect();
        let standings = names.into_iter().map(move |name| {
            let standing = self.auditor.method_standing(&format!("{class}.{name}"));
            (name, standing)
        });
        standings.filter(|(_, standing)| !matches!(**standing, Standing::Unchanged))
    }

    fn members(&self) -> FxHashMap<String, Concern<'a>> {
        let plan = self.watch.plan;
        let ruled =
            || plan.rules.iter().filter(|it| it.is_member).filter_map(|it| Some((it.api.rsplit('.').next()?, it)));
        let is_array = |api: &str| {
            plan.pack.classes.iter().any(|it| it.is_array && api.rsplit_once('.').unzip().0 == Some(&it.name))
        };
        let changed = plan
            .pack
            .classes
            .iter()
            .flat_map(|known| self.changed_methods(&known.name).map(|(name, it)| (name, known.is_array, Some(it))));
        let mut members = FxHashMap::default();
        for (name, is_of_array, standing) in
            ruled().map(|(name, it)| (name.into(), is_array(it.api), None)).chain(changed)
        {
            let concern = members.entry(name).or_insert_with_key(|name: &String| Concern {
                is_always: false,

                is_of_array: true,
                trigger: Trigger::new(plan, ruled().filter(|(ruled, _)| ruled == name).map(|(_, planned)| planned)),
                standings: Vec::new(),
                methods: None,
            });
            concern.standings.extend(standing);
            concern.is_of_array &= is_of_array;
        }
        members
    }

    fn is_described(&self, class: &str) -> bool {
        let (pack, to) = (self.watch.plan.pack, self.watch.plan.to);
        pack.classes.iter().any(|known| pack.index.canonical(&known.name, to) == pack.index.canonical(class, to))
    }

    fn is_about_import(&self, import: &Import) -> bool {
        let matters = |module: &str, name: &str| {
            let path = if name.is_empty() { module } else { &[module, ".", name].concat() };
            let is_replaced = || self.matcher.hits(path).any(|(planned, _)| replaces_name(planned));
            let known = &self.imports[usize::from(name.is_empty())];
            *known.get(path, || is_replaced() || matches!(*self.auditor.standing(module, name), Standing::Gone(_)))
        };
        let is_library = |module: &str| module.split('.').next() == Some(&self.watch.plan.pack.library);
        match &import.from {
            Some(from) if from.level > 0 || !is_library(&from.dotted) => false,
            Some(from) if import.names.is_empty() => matters(&from.dotted, ""),
            Some(from) => import.names.iter().any(|name| matters(&from.dotted, &name.dotted)),
            None => import.names.iter().any(|name| is_library(&name.dotted) && matters(&name.dotted, "")),
        }
    }

    fn is_raised(&self, concern: &Concern, mention: &Mention) -> bool {
        concern.trigger.fires(mention) || concern.standings.iter().any(|standing| self.misfits(standing, mention))
    }

    fn misfits(&self, standing: &Standing, mention: &Mention) -> bool {
        match (standing, mention) {
            (Standing::Changed(history), Mention::Call(shape, _)) => {
                history.misfit(shape, self.watch.plan.from).is_some()
            }
            (Standing::Unchanged, _) | (_, Mention::Idle) => false,
            _ => true,
        }
    }
}

/// What a text does with the attribute that ends here. One that is not called is no method.
fn member_mention(text: &str, end: usize) -> Mention<'_> {
    let is_called = text[next_token_after_value(text, end)..].starts_with('(');
    if is_called { Mention::ending_at(text, end) } else { Mention::Idle }
}

impl Subjects for PlanSubjects<'_> {
    fn insists_on(&self, file: FileId) -> bool {
        (self.insists)(&self.files[file])
    }

    fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    fn modules(&self) -> &[&str] {
        &self.modules
    }

    fn spots(&self, lexicon: &Lexicon, file: FileId, text: &str, imports: &[Arc<ImportStatement>]) -> Spots {
        let library = &self.watch.plan.pack.library;
        let mut spots = Spots {
            has_word: self.words.iter().any(|word| mentions(text, word)) || may_hold_directive(text),
            has_import: imports.iter().any(|statement| self.is_about_import(&statement.import)),
            may_check_release: occurrences(text, library).any(|at| text[..at].ends_with(['"', '\''])),
            ..Spots::default()
        };
        let mut classes: Vec<(String, Span, &Concern)> = Vec::new();
        lexicon.visit_chains(file, text, |chain| {
            let concern = self.concern(chain.path, chain.written);
            spots.may_check_release |= may_check_release(text, &chain);
            let is_raised = concern.is_always
                || concern.trigger.fires_in(text)
                || concern.standings.iter().any(|standing| matches!(**standing, Standing::Gone(_)))
                || (!concern.trigger.is_empty() || !concern.standings.is_empty())
                    && self.is_raised(&concern, &Mention::ending_at(text, chain.span.end));
            if is_raised {
                spots.references.push(chain.root());
            }
            spots.has_heir |= (is_raised || concern.is_of_array) && may_be_base(text, chain.span);
            if concern.methods.is_some() {
                classes.push((chain.path.into(), chain.root(), concern));
            }
        });
        classes.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        let mut classes: Vec<_> = classes.chunk_by(|one, other| one.0 == other.0).map(|named| (named, false)).collect();
        let members = self.members.get_or_init(|| self.members());
        for attribute in attributes(text) {
            let (name, mention) = (attribute.of(text), || member_mention(text, attribute.end));
            let concern = members.get(name).filter(|it| self.is_raised(it, &mention()));
            let mut is_raised = match concern.map(|concern| (concern.is_of_array, receiver(text, attribute))) {
                Some((true, Some("self"))) => {
                    spots.own_members.push(attribute);
                    false
                }
                Some((_, Some(name))) => !imports.iter().any(|import| import.binds(name)) || is_assigned(text, name),
                other => other.is_some(),
            };
            for (named, is_needed) in
                classes.iter_mut().filter(|(named, _)| named[0].2.methods.is_some_and(|all| all.contains(name)))
            {
                if self.misfits(self.auditor.method_standing(&format!("{}.{name}", named[0].0)), &mention()) {
                    (is_raised, *is_needed) = (true, true);
                }
            }
            spots.members.extend(is_raised.then_some(attribute));
        }
        // The methods of a class are checked where the file names it.
        spots
            .references
            .extend(classes.iter().filter(|(_, is_needed)| *is_needed).flat_map(|(named, _)| *named).map(|it| it.1));
        spots.references.sort_unstable();
        spots.references.dedup();
        spots
    }
}

/// What an attribute is taken from, if that is a plain name.
fn receiver(text: &str, attribute: Span) -> Option<&str> {
    let before = text[..attribute.start].trim_end().trim_end_matches('.');
    let owner = before.trim_end_matches(is_name_char);
    Some(&before[owner.len()..]).filter(|name| !name.is_empty() && !owner.ends_with('.'))
}

fn is_assigned(text: &str, name: &str) -> bool {
    occurrences(text, name).any(|at| text[next_token(text, at + name.len())..].starts_with('='))
}

fn may_check_release(text: &str, chain: &Chain) -> bool {
    let before = text[..chain.span.start].trim_end();
    chain.path.contains("version")
        || before.strip_suffix('(').is_some_and(|callee| callee.ends_with("attr") || callee.ends_with("dir"))
}

/// Whether a name stands in the first two lines of the header of a class.
fn may_be_base(text: &str, name: Span) -> bool {
    let before = || text[line_start(text, name.start)..name.start].trim_start();
    let follows_class = || {
        text[..name.start]
            .trim_end()
            .lines()
            .next_back()
            .is_some_and(|line| line.trim_start().starts_with("class ") && !line.ends_with(':'))
    };
    text[next_token(text, name.end)..].starts_with([',', ')'])
        && (before().starts_with("class ") || before().is_empty() && follows_class())
}
