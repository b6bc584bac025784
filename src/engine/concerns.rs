//! What can come of a use of a path or of a member, by the plan's rules, its settings and the index.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::{Auditor, Standing};
use super::matcher::{Matcher, replaces_name};
use super::triggers::Trigger;
use crate::base::memo::Memo;
use crate::program::names::split;
use crate::program::settings::watch::Watch;
use crate::syntax::ast::Import;
use crate::syntax::call_shape::Mention;
use crate::syntax::import_scan::ImportStatement;
use crate::syntax::lexical::top_level;
use crate::syntax::sieve::Sieve;

pub struct Concerns<'a> {
    matcher: &'a Matcher<'a>,
    watch: &'a Watch<'a>,
    auditor: &'a Auditor<'a>,
    /// For each number of a path's parts that are written out.
    paths: [Memo<Concern<'a>>; 16],
    /// Whether an import statement matters, by its source.
    imports: Memo<bool>,
    /// By name: the members that rules are about, and the changed methods of the classes that the pack describes.
    members: OnceLock<FxHashMap<String, Concern<'a>>>,
    member_sieve: OnceLock<Sieve>,
}

pub struct Concern<'a> {
    /// Every mention matters.
    pub is_always: bool,
    /// It is one of the library's arrays, or a member that only they have.
    pub is_of_array: bool,
    pub is_library: bool,
    pub names_version: bool,
    pub trigger: Trigger,
    standings: Vec<&'a Standing>,
    /// For a class, those that may have changed.
    pub methods: Option<&'a FxHashSet<String>>,
    pub method_sieve: Sieve,
}

impl Concern<'_> {
    pub fn is_about_calls(&self) -> bool {
        !self.trigger.is_empty() || !self.standings.is_empty()
    }
}

impl<'a> Concerns<'a> {
    pub fn new(matcher: &'a Matcher<'a>, watch: &'a Watch<'a>, auditor: &'a Auditor<'a>) -> Self {
        let (paths, imports, members, member_sieve) = Default::default();
        Self { matcher, watch, auditor, paths, imports, members, member_sieve }
    }

    pub fn of_member(&self, name: &str) -> Option<&Concern<'a>> {
        self.members().get(name)
    }

    pub fn member_sieve(&self) -> Sieve {
        *self.member_sieve.get_or_init(|| Sieve::new(self.members().keys()))
    }

    fn members(&self) -> &FxHashMap<String, Concern<'a>> {
        self.members.get_or_init(|| self.find_members())
    }

    pub fn method_misfits(&self, class: &str, name: &str, mention: &Mention) -> bool {
        self.misfits(self.auditor.method_standing(&format!("{class}.{name}")), mention)
    }

    pub fn of_path(&self, path: &str, written: usize) -> &Concern<'a> {
        // No path in the index has as many parts, so that further ones change nothing.
        let written = written.min(self.paths.len() - 1);
        self.paths[written].get(path, || self.find_concern(path, written))
    }

    fn find_concern(&self, path: &str, written: usize) -> Concern<'a> {
        let (roles, (module, rest)) = (self.watch.roles(path), split(path, written));
        let standing = roles.is_library.then(|| self.auditor.standing(module, rest));
        let arrays = self.watch.plan.pack.classes.iter().filter(|known| known.is_array);
        let mut arrays = arrays.flat_map(|known| known.alike.iter().chain([&known.name]));
        let methods =
            Some(self.auditor.changed_methods(path)).filter(|all| !all.is_empty() && !self.is_described(path));
        let name = path.rsplit('.').next().unwrap_or(path);
        Concern {
            is_of_array: arrays.any(|array| array.strip_suffix(name).is_some_and(|owner| owner.ends_with('.'))),
            is_library: roles.is_library,
            names_version: path.contains("version"),
            is_always: matches!(standing, Some(Standing::Gone(_)))
                || roles.makes_setting()
                || !roles.reads.is_empty()
                || !roles.blocks.is_empty(),
            trigger: Trigger::new(self.watch.plan, self.matcher.hits(path).map(|(planned, _)| planned)),
            standings: standing.into_iter().filter(|standing| !matches!(**standing, Standing::Unchanged)).collect(),
            methods,
            method_sieve: Sieve::new(methods.into_iter().flatten()),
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

    fn find_members(&self) -> FxHashMap<String, Concern<'a>> {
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
                is_library: true,
                names_version: false,
                is_of_array: true,
                trigger: Trigger::new(plan, ruled().filter(|(ruled, _)| ruled == name).map(|(_, planned)| planned)),
                standings: Vec::new(),
                methods: None,
                method_sieve: Sieve::default(),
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

    pub fn is_about_import(&self, statement: &ImportStatement) -> bool {
        *self.imports.get(&*statement.source, || self.judge_import(&statement.import))
    }

    fn judge_import(&self, import: &Import) -> bool {
        let matters = |module: &str, name: &str| {
            let path = if name.is_empty() { module } else { &[module, ".", name].concat() };
            self.matcher.hits(path).any(|(planned, _)| replaces_name(planned))
                || matches!(*self.auditor.standing(module, name), Standing::Gone(_))
        };
        let is_library = |module: &str| top_level(module) == self.watch.plan.pack.library;
        match &import.from {
            Some(from) if from.level > 0 || !is_library(&from.dotted) => false,
            Some(from) if import.names.is_empty() => matters(&from.dotted, ""),
            Some(from) => import.names.iter().any(|name| matters(&from.dotted, &name.dotted)),
            None => import.names.iter().any(|name| is_library(&name.dotted) && matters(&name.dotted, "")),
        }
    }

    pub fn is_raised(&self, concern: &Concern, mention: &Mention) -> bool {
        concern.trigger.fires(mention) || concern.standings.iter().any(|standing| self.misfits(standing, mention))
    }

    fn misfits(&self, standing: &Standing, mention: &Mention) -> bool {
        match (standing, mention) {
            (Standing::Changed(history), Mention::Call(shape, _)) => history
                .misfit(shape, self.watch.plan.start.earliest_for(crate::pack::rule::CHANGED_ARGUMENTS))
                .is_some(),
            (Standing::Unchanged, _) | (_, Mention::Idle) => false,
            _ => true,
        }
    }
}
