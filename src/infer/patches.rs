//! The names that the project replaces while it runs: by `mock.patch` and its kin, or by assigning to a module.

use rustc_hash::FxHashMap;

use super::context::{Infer, Patched, Use};
use super::loads::{calls_named, longest_module};
use super::names::{Target, Targets};
use crate::base::sources::{At, FileId};
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Expr};
use crate::syntax::query::NodeKind;

impl<'p> Infer<'p> {
    /// Where the project replaces a name of the library, or something that it is reached through.
    pub fn patch_of(&self, path: &str) -> Option<At> {
        let patches = self.patches();
        if patches.is_empty() {
            return None;
        }
        let mut ends = path
            .match_indices('.')
            .map(|(at, _)| at)
            .chain([path.len()]);
        ends.find_map(|end| patches.get(&self.library_key(&path[..end])).copied())
    }

    /// Where the project replaces what a reference means, or the name that it starts with.
    pub fn patch_of_use(&self, file: FileId, used: &Use) -> Option<At> {
        self.patch_of(&used.path)
            .or_else(|| self.patch_of_global(file, self.code(file, used.reference.root())))
    }

    /// Where other code replaces a module-level name.
    pub fn patch_of_global(&self, file: FileId, name: &str) -> Option<At> {
        let patches = self.patches();
        if patches.is_empty() {
            return None;
        }
        patches.get(&Patched::Global(file, name.into())).copied()
    }

    fn library_key(&self, path: &str) -> Patched {
        Patched::Library(
            self.plan
                .pack
                .index
                .canonical(path, self.plan.from.unwrap_or(self.plan.to)),
        )
    }

    fn patches(&self) -> &FxHashMap<Patched, At> {
        self.patches.get_or_init(|| {
            let mut patches = FxHashMap::default();
            for (file, module) in self.program.modules() {
                for (owners, name, at) in self.replaced_in(file, module) {
                    for owner in &owners {
                        let key = match owner {
                            Target::Outside(path) if self.is_library(path) => {
                                Some(self.library_key(&format!("{path}.{name}")))
                            }
                            Target::Module(node) => self
                                .program
                                .file_of(*node)
                                .map(|home| Patched::Global(home, name.into())),
                            _ => None,
                        };
                        if let Some(key) = key.filter(|_| !self.guards.rules_out(at)) {
                            patches.entry(key).or_insert(at);
                        }
                    }
                }
            }
            patches
        })
    }

    /// For each replacement: what may own the name, the name, and the place.
    fn replaced_in(&self, file: FileId, module: &'p Module) -> Vec<(Targets<'p>, &'p str, At)> {
        let mut found = Vec::new();
        for patcher in ["patch", "object", "setattr"] {
            for call in calls_named(module, patcher) {
                let at = At {
                    file,
                    span: call.span,
                };
                found.extend(
                    self.patched_by(file, call)
                        .map(|(owners, name)| (owners, name, at)),
                );
            }
        }
        for &store in self
            .program
            .source(file)
            .map_or(&[][..], |source| source.nodes.of(NodeKind::Store))
        {
            let target = module
                .place(store)
                .and_then(|place| place.statement().as_assignment());
            if let Some((owner, name)) = target.and_then(|(target, _)| target.as_attribute()) {
                found.push((
                    self.owners(file, owner),
                    module.source(name),
                    At { file, span: store },
                ));
            }
        }
        found
    }

    fn owners(&self, file: FileId, owner: &Expr) -> Targets<'p> {
        match owner.dotted() {
            Some(_) => self
                .guards
                .resolve(|resolver| resolver.dotted(file, owner.span)),
            None => Targets::new(),
        }
    }

    /// Reads `patch("a.b.name")` and `patch.object(a.b, "name")`.
    fn patched_by(&self, file: FileId, call: &'p Call) -> Option<(Targets<'p>, &'p str)> {
        let first = &call.arguments.first()?.value;
        let Some(dotted) = first.as_str() else {
            return Some((
                self.owners(file, first),
                call.arguments.get(1)?.value.as_str()?,
            ));
        };
        let (owner, name) = dotted.rsplit_once('.')?;
        let (chain, rest) = longest_module(
            &self.program.project.layout,
            &self.program.source(file)?.importer,
            owner,
        );
        let Some(&node) = chain.last() else {
            return Some(([Target::Outside(owner.into())].into_iter().collect(), name));
        };
        let mut owners: Targets = [Target::Module(node)].into_iter().collect();
        for part in rest.split_terminator('.') {
            owners = self.guards.resolve(|resolver| {
                owners
                    .iter()
                    .flat_map(|owner| resolver.member(owner, part))
                    .collect()
            });
        }
        Some((owners, name))
    }
}
