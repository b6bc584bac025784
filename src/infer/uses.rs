//! The references that spell a name from outside the project.

use std::rc::Rc;

use super::context::{Infer, Use};
use super::names::Target;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::semantic::scopes::{Binding, BindingKind, Reference};

impl Use<'_> {
    /// The module that an import has loaded, and the attributes that are taken from it.
    pub fn split(&self) -> (&str, &str) {
        let path = &self.path;
        let before_written = path.rmatch_indices('.').map(|(at, _)| at).nth(self.written);
        match before_written.or_else(|| path.find('.')) {
            Some(at) => (&path[..at], &path[at + 1..]),
            None => (path, ""),
        }
    }
}

impl<'p> Infer<'p> {
    /// In the order of the text.
    pub fn uses(&self, file: FileId) -> Rc<[Use<'p>]> {
        self.uses.get(file, || {
            let Some(module) = self.program.module(file) else {
                return Rc::default();
            };
            let mut uses = Vec::new();
            for reference in module.references() {
                if module.may_lead_out(module.source(reference.root())) {
                    uses.extend(self.meanings(file, module, reference));
                }
            }
            uses.into()
        })
    }

    /// The outside name that an expression is.
    pub fn use_at(&self, file: FileId, span: Span) -> Option<Use<'p>> {
        let module = self.program.module(file)?;
        let reference = module
            .reference_of(span)
            .filter(|reference| reference.span() == span)?;
        self.meanings(file, module, reference).into_iter().next()
    }

    /// One use for each thing outside the project that a reference can mean.
    fn meanings(&self, file: FileId, module: &'p Module, reference: &'p Reference) -> Vec<Use<'p>> {
        let ((mut targets, consumed), is_reexported) = self.guards.resolve(|resolver| {
            (
                resolver.reference(file, reference),
                resolver.has_left_file(),
            )
        });
        targets.retain(|target| !self.is_placeholder(target));
        let mut paths: Vec<&str> = targets.iter().filter_map(Target::path).collect();
        let has_others = paths.len() < targets.len();
        if paths.len() > 1 {
            paths.sort_unstable();
            let start = self.plan.from.unwrap_or(self.plan.to);
            paths.dedup_by_key(|path| self.plan.pack.index.canonical(path, start));
        }
        let rest = &reference.parts[consumed..];
        let mut uses = Vec::new();
        for base in &paths {
            let by_string = attribute_by_string(module, reference);
            let mut path = (*base).to_owned();
            for name in rest
                .iter()
                .map(|&name| module.source(name))
                .chain(by_string)
            {
                path.push('.');
                path.push_str(name);
            }
            let is_certain = !has_others && paths.len() == 1 && by_string.is_none();
            uses.push(Use {
                reference,
                path,
                written: rest.len(),
                is_certain,
                is_reexported,
            });
        }
        uses
    }

    /// `None` has no attributes and cannot be called, so it is not what a use means.
    fn is_placeholder(&self, target: &Target) -> bool {
        matches!(target, Target::Local(file, Binding { kind: BindingKind::Value(value), .. }) if self.code(*file, *value) == "None")
    }
}

/// The name in `getattr(reference, "name")`. With a fallback, the author has allowed for its absence.
fn attribute_by_string<'m>(module: &'m Module, reference: &Reference) -> Option<&'m str> {
    module.occurrences("getattr").next()?;
    let call = module.parent(reference.span())?.as_call()?;
    match &call.arguments[..] {
        [owner, name]
            if module.source(call.callee.span) == "getattr" && owner.span == reference.span() =>
        {
            name.value.as_str()
        }
        _ => None,
    }
}
