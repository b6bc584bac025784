//! What the names in a cluster's texts may mean outside the project, told without a parse.
//!
//! It errs towards too much: scopes and order do not count, and neither does it matter that a name stands in a comment.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::Graph;
use super::layout::NodeId;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::syntax::import_scan::{ImportStatement, Targets, plain_assignments};
use crate::syntax::lexical::{chains, occurrences, top_level, words};

/// Past so many meanings of a name, or steps from one name to the next, the texts are taken to show nothing.
const MAX_STEPS: usize = 32;

/// The rest of a longer chain cannot be part of an API.
const MAX_LENGTH: usize = 500;

#[derive(Clone)]
pub struct Lexicon<'a> {
    graph: &'a Graph,
    /// The top-level modules whose names are followed.
    followed: &'a [&'a str],
    files: FxHashMap<FileId, Arc<Names>>,
    is_opaque: bool,
}

#[derive(Clone, Default)]
struct Names {
    known: FxHashMap<Box<str>, SmallVec<[Meaning; 1]>>,
    /// The names that mean whatever a chain of names does: one in another module, or with none in this file.
    links: Vec<(Box<str>, Option<NodeId>, Box<str>)>,
    stars: Vec<Meaning>,
}

#[derive(Clone, PartialEq)]
enum Meaning {
    Outside(String),
    Module(NodeId),
}

/// A chain of attributes in a text, with one thing that it may mean.
pub struct Chain<'p> {
    pub span: Span,
    pub path: &'p str,
    /// How many of its last parts stand in `path` as they are written.
    pub written: usize,
}

impl Chain<'_> {
    /// Its first byte.
    pub fn root(&self) -> Span {
        Span::new(self.span.start(), self.span.start() + 1)
    }
}

impl<'a> Lexicon<'a> {
    pub fn new(graph: &'a Graph, followed: &'a [&'a str]) -> Self {
        Self { graph, followed, files: FxHashMap::default(), is_opaque: false }
    }

    /// Whether the aliases were too tangled to follow.
    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    /// Takes in a file's imports, and the assignments in some lines of its text. What its names meant in an earlier text stays possible.
    pub fn learn(&mut self, file: FileId, text: &str, lines: &[Span], imports: &[Arc<ImportStatement>]) {
        let (layout, followed) = (&self.graph.layout, self.followed);
        let is_followed = |path: &str| followed.contains(&top_level(path));
        let names = Arc::make_mut(self.files.entry(file).or_default());
        names.known.reserve(imports.len());
        for ImportStatement { source, import } in imports.iter().map(Arc::as_ref) {
            let Some(from) = &import.from else {
                for name in &import.names {
                    let bound = name.bound().of(source);
                    let path = if name.alias.is_some() { &name.dotted } else { bound };
                    match layout.find_dotted(file, 0, &name.dotted) {
                        Some(nodes) => names.add(bound, Meaning::Module(nodes[path.matches('.').count()])),
                        None if is_followed(path) => names.add(bound, Meaning::Outside(path.into())),
                        None => {}
                    }
                }
                continue;
            };
            let node = layout.find(file, from).and_then(|mut nodes| nodes.pop());
            if node.is_none() && (from.level > 0 || !is_followed(&from.dotted)) {
                continue;
            }
            if import.names.is_empty() {
                names.stars.push(node.map_or_else(|| Meaning::Outside(from.dotted.clone()), Meaning::Module));
            }
            for name in &import.names {
                let bound = name.bound().of(source);
                match node {
                    Some(_) => names.links.push((bound.into(), node, name.dotted.as_str().into())),
                    None => names.add(bound, Meaning::Outside([&from.dotted, ".", &name.dotted].concat())),
                }
            }
        }
        if !(names.known.is_empty() && names.links.is_empty() && names.stars.is_empty()) {
            names.link(lines.iter().flat_map(|lines| plain_assignments(lines.of(text))).collect());
        }
        names.links.sort_unstable();
        names.links.dedup();
        names.stars.dedup();
    }

    /// Follows the links between all that was learnt.
    pub fn settle(&mut self) {
        for _ in 0..MAX_STEPS {
            let mut found = Vec::new();
            for (&file, names) in &self.files {
                for (name, module, chain) in &names.links {
                    let mut parts = chain.split('.');
                    let start = match module {
                        Some(node) => vec![Meaning::Module(*node)],
                        None => self.meanings(file, parts.next().unwrap_or_default(), &mut Vec::new()),
                    };
                    let meanings = parts.fold(start, |owners, part| self.members(&owners, part, &mut Vec::new()));
                    let is_new = |new: &Meaning| names.known.get(name).is_none_or(|known| !known.contains(new));
                    found.extend(meanings.into_iter().filter(is_new).map(|meaning| (file, name.clone(), meaning)));
                }
            }
            if found.is_empty() {
                return;
            }
            for (file, name, meaning) in found {
                let names = Arc::make_mut(self.files.entry(file).or_default());
                names.add(&name, meaning);
                if names.known[&name].len() > MAX_STEPS {
                    self.is_opaque = true;
                    return;
                }
            }
        }
        self.is_opaque = true;
    }

    /// `starred` are the files whose star imports have been followed.
    fn meanings(&self, file: FileId, name: &str, starred: &mut Vec<FileId>) -> Vec<Meaning> {
        let Some(names) = self.files.get(&file) else { return Vec::new() };
        let mut meanings = names.known.get(name).map_or_else(Vec::new, |known| known.to_vec());
        if !names.stars.is_empty() && !starred.contains(&file) {
            starred.push(file);
            meanings.extend(self.members(&names.stars, name, starred));
        }
        meanings
    }

    fn members(&self, owners: &[Meaning], name: &str, starred: &mut Vec<FileId>) -> Vec<Meaning> {
        let (layout, mut members) = (&self.graph.layout, Vec::new());
        for owner in owners {
            match *owner {
                Meaning::Outside(ref path) => members.push(Meaning::Outside([path, ".", name].concat())),
                Meaning::Module(node) => {
                    members.extend(layout.child(node, name).map(Meaning::Module));
                    members.extend(layout.file(node).into_iter().flat_map(|file| self.meanings(file, name, starred)));
                }
            }
        }
        members
    }

    /// Visits each chain of a file's text, or of some of its lines, that may mean something in a followed module,
    /// once for each meaning.
    pub fn visit_chains(&self, file: FileId, text: &str, lines: Option<&[Span]>, mut visit: impl FnMut(Chain)) {
        let Some(names) = self.files.get(&file) else { return };
        let mut path = String::new();
        let mut visit_name = |name: &str, roots: &mut dyn Iterator<Item = usize>, meanings: &[Meaning]| {
            for root in roots.filter(|&root| !text[..root].ends_with('.')) {
                for (chain, end) in chains(text, root).take(MAX_STEPS) {
                    let chain = &chain[..chain.floor_char_boundary(MAX_LENGTH)];
                    self.follow(meanings, chain.get(name.len()..).unwrap_or_default(), &mut |base, rest| {
                        path.clear();
                        path.extend([base, rest]);
                        let written = rest.bytes().filter(|&byte| byte == b'.').count();
                        visit(Chain { span: Span::new(root, end), path: &path, written });
                    });
                }
            }
        };
        if names.stars.is_empty() && lines.is_none() {
            names.known.iter().for_each(|(name, meanings)| visit_name(name, &mut occurrences(text, name), meanings));
            return;
        }
        let (mut all, whole) = (FxHashMap::default(), [Span::new(0, text.len())]);
        for (_, word) in lines.unwrap_or(&whole).iter().flat_map(|part| words(part.of(text))) {
            let meanings = all.entry(word).or_insert_with(|| self.meanings(file, word, &mut Vec::new()));
            if !meanings.is_empty() {
                visit_name(word, &mut [Span::of_part(text, word).start()].into_iter(), meanings);
            }
        }
    }

    /// Goes along `rest`, which is empty or starts with a dot, until it leaves the project.
    fn follow(&self, meanings: &[Meaning], rest: &str, leave: &mut dyn FnMut(&str, &str)) {
        for meaning in meanings {
            match (meaning, rest.strip_prefix('.')) {
                (Meaning::Outside(path), _) => leave(path, rest),
                (Meaning::Module(_), Some(rest)) => {
                    let (name, rest) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
                    self.follow(&self.members(std::slice::from_ref(meaning), name, &mut Vec::new()), rest, leave);
                }
                (Meaning::Module(_), None) => {}
            }
        }
    }
}

impl Names {
    /// Keeps the assignments whose value can go back to an import.
    fn link(&mut self, mut assignments: Vec<(Targets, &str)>) {
        for round in 0..=MAX_STEPS {
            let linked: FxHashSet<&str> = self.links.iter().map(|(name, ..)| &**name).collect();
            let is_bound = |root: &str| self.known.contains_key(root) || linked.contains(root);
            let takes_all = round == MAX_STEPS || !self.stars.is_empty();
            let leads_out = |(_, value): &mut (Targets, &str)| takes_all || is_bound(top_level(value));
            let found: Vec<_> = assignments.extract_if(.., leads_out).collect();
            if found.is_empty() {
                return;
            }
            for (targets, value) in found {
                self.links.extend(targets.names().map(|name| (name.into(), None, value.into())));
            }
        }
    }

    fn add(&mut self, name: &str, meaning: Meaning) {
        let known = self.known.entry(name.into()).or_default();
        if !known.contains(&meaning) {
            known.push(meaning);
        }
    }
}
