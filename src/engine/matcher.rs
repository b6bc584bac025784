//! Finds the places that rules apply to. Name resolution gives the API, and a call or the rule's query the shape.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::queries::Queries;
use crate::base::memo::Memo;
use crate::base::release::Release;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::index::Lookup;
use crate::pack::plan::{Plan, Planned};
use crate::pack::rule::{Action, ArgumentEdit};
use crate::program::modules::{At, Modules};
use crate::program::names::Use;
use crate::program::objects::Objects;
use crate::program::settings::WriterCall;
use crate::semantic::module::Module;

pub struct Match<'p> {
    pub planned: &'p Planned<'p>,
    /// The dotted path that is used, and the length of the start of it that is the rule's API.
    pub path: String,
    pub api_length: usize,
    /// The text that names the API.
    pub name: Span,
    pub is_certain: bool,
    pub shape: Shape,
}

pub enum Shape {
    /// The API is called here, or the rule's query matches with this `@site` and these other captures.
    Query { site: Span, captures: Vec<(String, Span)> },
    /// A reference that spells the API's own name.
    Spelled,
    /// A reference to a name that was imported or assigned as the API, or as something inside it.
    Bound,
    /// A member of an object, or with no receiver a constructor that a subclass reaches.
    Object { receiver: Option<Span>, call: Option<Span>, is_sure: bool },
    /// The name at this position of an import.
    Import(usize),
}

impl Match<'_> {
    pub fn writer_call(&self, file: FileId) -> Option<WriterCall> {
        let (Shape::Query { site, .. }, Action::Setting(_)) = (&self.shape, &self.planned.rule.action) else {
            return None;
        };
        Some(WriterCall { at: At { file, span: *site }, path: self.path.clone(), is_certain: self.is_certain })
    }
}

/// A rule whose API is the start of a path, and the length of that start.
type Hit<'p> = (&'p Planned<'p>, usize);

pub struct Matcher<'p> {
    plan: &'p Plan<'p>,
    /// The rules by the release that they start from, and by the canonical path of their API there.
    apis: BTreeMap<Release, FxHashMap<String, Vec<usize>>>,
    /// Each with the position of its rule in the plan.
    hits: Memo<Vec<(usize, usize)>>,
    /// The names of the members that rules are about.
    members: FxHashSet<&'p str>,
}

impl<'p> Matcher<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let mut apis: BTreeMap<Release, FxHashMap<String, Vec<usize>>> = BTreeMap::new();
        for (position, planned) in plan.rules.iter().enumerate() {
            let canonical = plan.pack.index.canonical(planned.api, planned.old);
            apis.entry(planned.old).or_default().entry(canonical).or_default().push(position);
        }
        let members = plan.rules.iter().filter(|it| it.is_member).filter_map(|it| it.api.rsplit('.').next()).collect();
        Self { plan, apis, hits: Memo::default(), members }
    }

    /// The more specific rules come first.
    pub fn matches(&self, modules: &Modules, file: FileId) -> Vec<Match<'p>> {
        let Some(module) = modules.checked(file) else { return Vec::new() };
        let mut found = if modules.may_import_subject(file) { self.imports(module) } else { Vec::new() };
        let mut queries = Queries::new(module, modules.takes_shortcuts());
        for used in modules.uses(file).iter().filter(|used| modules.is_library(&used.path)) {
            for (planned, api_length) in self.hits(&used.path) {
                let candidate = reference(module, used, planned, api_length);
                let is_whole = !matches!(candidate.shape, Shape::Bound) || api_length == used.path.len();
                let captured = match &planned.rule.action {
                    Action::Rename { .. } | Action::Advice { argument: None } => None,
                    _ if !is_whole => None,
                    Action::Query { query, .. } => queries.at(planned.rule, query, candidate.name),
                    _ => module
                        .call_of(candidate.name)
                        .filter(|call| call.callee.span == candidate.name)
                        .map(|call| (call.span, Vec::new())),
                };
                match captured {
                    Some((site, captures)) => found.push(Match { shape: Shape::Query { site, captures }, ..candidate }),
                    None if replaces_name(planned) || self.is_out_of_sight(module, &candidate) => found.push(candidate),
                    None => {}
                }
            }
        }
        found.extend(Objects::new(modules, file).map(|objects| self.through(&objects, module)).unwrap_or_default());
        let depth = |path: &str| std::cmp::Reverse(path.matches('.').count());
        found.sort_by_key(|one| (depth(&one.path[..one.api_length]), depth(one.planned.api), one.name));
        found
    }

    /// The matches of members and of inherited constructors.
    fn through(&self, objects: &Objects, module: &Module) -> Vec<Match<'p>> {
        let mut found = Vec::new();
        for used in objects.members(|name| self.members.contains(name)).into_iter().chain(objects.constructors()) {
            let path = used.path(&module.text);
            let applies = |planned: &Planned| match (&planned.rule.action, used.receiver) {
                (Action::Query { .. } | Action::Setting(_), _) => false,
                (Action::Arguments { rename: None, .. } | Action::Advice { argument: Some(_) }, _) => {
                    used.call.is_some()
                }
                (_, receiver) => receiver.is_some() && (used.call.is_some() || used.is_sure && replaces_name(planned)),
            };
            let (receiver, call) = (used.receiver.map(|it| it.span), used.call.map(|it| it.span));
            for (planned, api_length) in self.hits(&path).filter(|hit| hit.1 == path.len() && applies(hit.0)) {
                let shape = Shape::Object { receiver, call, is_sure: used.is_sure };
                found.push(Match { planned, path: path.clone(), api_length, name: used.name, is_certain: true, shape });
            }
        }
        found
    }

    fn imports(&self, module: &Module) -> Vec<Match<'p>> {
        let mut found = Vec::new();
        for import in module.import_statements() {
            let prefix = match &import.from {
                Some(from) if from.level > 0 => continue,
                Some(from) => format!("{}.", from.dotted),
                None => String::new(),
            };
            let named = import.names.iter().map(|name| (format!("{prefix}{}", name.dotted), name.dotted_span));
            let starred =
                import.from.iter().filter(|_| import.names.is_empty()).map(|from| (from.dotted.clone(), from.span));
            for (position, (path, name)) in named.chain(starred).enumerate() {
                let hits = self.hits(&path);
                found.extend(hits.filter(|(planned, _)| replaces_name(planned)).map(|(planned, api_length)| Match {
                    planned,
                    path: path.clone(),
                    api_length,
                    name,
                    is_certain: true,
                    shape: Shape::Import(position),
                }));
            }
        }
        found
    }

    pub fn hits(&self, path: &str) -> impl Iterator<Item = Hit<'p>> + use<'_, 'p> {
        self.known_hits(path).iter().map(|&(position, length)| (&self.plan.rules[position], length))
    }

    fn known_hits(&self, path: &str) -> &Vec<(usize, usize)> {
        self.hits.get(path, || self.find_hits(path))
    }

    fn find_hits(&self, path: &str) -> Vec<(usize, usize)> {
        let mut hits = path.rsplit_once('.').map(|(owner, _)| self.known_hits(owner).clone()).unwrap_or_default();
        let by_release = self.apis.iter();
        let found = by_release.filter_map(|(&old, apis)| apis.get(&self.plan.pack.index.canonical(path, old)));
        let mut found: Vec<usize> = found.flatten().copied().collect();
        found.sort_unstable();
        for position in found {
            let planned = &self.plan.rules[position];
            // One match for a writer serves all its settings.
            let is_repeat = planned.rule.setting().is_some()
                && hits.iter().any(|&(other, _)| self.plan.rules[other].rule.setting().is_some());
            if !is_repeat && !self.survives(planned, path) {
                hits.push((position, path.len()));
            }
        }
        hits
    }

    /// Whether a reference that is no call leads to calls that the rule cannot see.
    fn is_out_of_sight(&self, module: &Module, candidate: &Match) -> bool {
        let rule = candidate.planned.rule;
        // With its module it will become another function, which takes the old arguments in another sense.
        let moves = matches!(rule.action, Action::Arguments { .. })
            && matches!(self.plan.pack.index.lookup(candidate.planned.api, self.plan.to), Lookup::Absent { .. });
        moves || is_passed_on(module, candidate)
    }

    /// Whether the rule is about another path of the same object, and this one stays good.
    fn survives(&self, planned: &Planned, path: &str) -> bool {
        let (index, to) = (&self.plan.pack.index, self.plan.to);
        let Lookup::Present(entry) = index.lookup(path, to) else { return false };
        match &planned.rule.action {
            _ if path == planned.api => false,
            Action::Rename { to: new } if index.canonical(new, to) == entry.canonical => true,
            _ => replaces_name(planned) && matches!(index.lookup(planned.api, to), Lookup::Absent { .. }),
        }
    }
}

/// Whether the rule is about the name itself, so that every mention of it matters, and not only a call.
pub fn replaces_name(planned: &Planned) -> bool {
    match &planned.rule.action {
        Action::Rename { .. } | Action::Advice { argument: None } | Action::Arguments { rename: Some(_), .. } => true,
        Action::Called(_) => true,
        Action::Call { replace } => !replace.names().any(|name| name == planned.api),
        _ => false,
    }
}

/// Whether a function whose parameters have changed is given to other code, which calls it out of sight.
fn is_passed_on(module: &Module, candidate: &Match) -> bool {
    let Action::Arguments { edits, .. } = &candidate.planned.rule.action else { return false };
    let outer = module.expressions_at(candidate.name).into_iter().rfind(|outer| outer.span != candidate.name);
    candidate.api_length == candidate.path.len()
        && !edits.iter().all(|edit| matches!(edit, ArgumentEdit::Add { .. } | ArgumentEdit::Rename { .. }))
        && outer
            .and_then(|outer| outer.as_call())
            .is_some_and(|call| !matches!(module.source(call.callee.span), "isinstance" | "issubclass"))
}

fn reference<'p>(module: &Module, used: &Use, planned: &'p Planned<'p>, api_length: usize) -> Match<'p> {
    let reference = &used.reference;
    let beyond = used.path[api_length..].matches('.').count();
    let last = reference.parts[reference.parts.len() - 1 - beyond.min(used.written)];
    let shape = if beyond < used.written { Shape::Spelled } else { Shape::Bound };
    let mut name = Span::new(reference.root().start(), last.end());
    // In `(a.b).c` the name starts at the parenthesis.
    if reference.span().start() < name.start() {
        name = module.expressions_at(name).pop().map_or(name, |whole| whole.span);
    }
    Match { planned, path: used.path.clone(), api_length, name, is_certain: used.is_certain, shape }
}
