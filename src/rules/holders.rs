//! Follows an object from where it is built to where it is called, through a variable or an attribute of `self`.

use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::{InFile, Value};
use crate::semantic::module::{Module, Place};
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{Call, Class, Expr, ExprKind};
use crate::syntax::literal::Literal;

/// All that is put into one variable or attribute, and all that is done with it.
#[derive(Default)]
pub struct Holder<'m> {
    pub builds: Vec<Build<'m>>,
    pub calls: Vec<&'m Call>,
    /// A use that may be of this holder, and cannot be rewritten with the others.
    pub doubt: Option<Obstacle>,
}

pub struct Build<'m> {
    pub call: &'m Call,
    /// The assignment and its target. None for an object that is called at once.
    pub stored: Option<(Place<'m>, &'m Expr)>,
}

struct Search<'a, 'p> {
    infer: &'a Infer<'p>,
    file: FileId,
    module: &'p Module,
    holder: Holder<'p>,
}

pub fn holder<'p>(
    infer: &Infer<'p>,
    file: FileId,
    module: &'p Module,
    build: &'p Call,
) -> Result<Holder<'p>, Obstacle> {
    if let Some(call) = module.call_of(build.span) {
        return Ok(Holder {
            builds: vec![Build {
                call: build,
                stored: None,
            }],
            calls: vec![call],
            doubt: None,
        });
    }
    let escapes =
        || Cause::Indirect.forbids("the object is passed on, so its calls cannot be found");
    let assignment = module
        .place(build.span)
        .and_then(|place| place.statement().as_assignment());
    let (target, _) = assignment
        .filter(|(_, value)| value.span == build.span)
        .ok_or_else(escapes)?;
    let mut search = Search {
        infer,
        file,
        module,
        holder: Holder::default(),
    };
    match &target.kind {
        ExprKind::Name => search.variable(target.span)?,
        ExprKind::Attribute(owner, name) => {
            search.attribute(
                module.class_of_self(owner).ok_or_else(escapes)?,
                module.source(*name),
            )?;
        }
        _ => return Err(escapes()),
    }
    Ok(search.holder)
}

impl<'p> Search<'_, 'p> {
    fn forbidden(&self, span: Span, predicate: &str) -> Obstacle {
        Cause::Indirect
            .forbids(format!("{PLACE} {predicate}"))
            .at(At {
                file: self.file,
                span,
            })
    }

    fn store(&mut self, target: Span) -> Result<(), Obstacle> {
        let place = self.module.place(target);
        let assignment = place.and_then(|place| place.statement().as_assignment());
        match place.zip(assignment.filter(|(written, _)| written.span == target)) {
            Some((_, (_, value))) if value.as_literal() == Some(&Literal::None) => {}
            Some((
                place,
                (
                    target,
                    Expr {
                        kind: ExprKind::Call(call),
                        ..
                    },
                ),
            )) => {
                self.holder.builds.push(Build {
                    call,
                    stored: Some((place, target)),
                });
            }
            _ => return Err(self.forbidden(target, "gives the same name another value")),
        }
        Ok(())
    }

    fn read(&mut self, read: Span) -> Result<(), Obstacle> {
        if let Some(call) = self.module.call_of(read) {
            self.holder.calls.push(call);
            return Ok(());
        }
        match self.module.parent(read).map(|outer| &outer.kind) {
            Some(ExprKind::Compare(_, sides)) if sides[1].as_literal() == Some(&Literal::None) => {
                Ok(())
            }
            _ => Err(self.forbidden(read, "uses the object without calling it")),
        }
    }

    /// The bindings that share a read with this one are of the same holder.
    fn variable(&mut self, target: Span) -> Result<(), Obstacle> {
        let (module, name) = (self.module, self.module.source(target));
        let mut bindings: Vec<&Binding> = module.binding_at(target).into_iter().collect();
        let mut reads: Vec<Span> = Vec::new();
        let mut next = 0;
        while let Some(&binding) = bindings.get(next) {
            next += 1;
            let is_shared = match binding.scope.is_module() {
                true => self.infer.is_exported(self.file, name),
                false => !binding.scope.is_function(),
            };
            if is_shared || binding.is_remote || !matches!(binding.kind, BindingKind::Value(_)) {
                return Err(Cause::Indirect.forbids(format!("other code can read or set `{name}`")));
            }
            self.store(binding.name)?;
            for read in module.reads_of(binding.name) {
                if reads.contains(&read.root()) {
                    continue;
                }
                reads.push(read.root());
                self.read(read.root())?;
                for other in module.bindings_read(read) {
                    if bindings.iter().all(|known| known.name != other.name) {
                        bindings.push(other);
                    }
                }
            }
        }
        Ok(())
    }

    fn attribute(&mut self, class: &'p Class, name: &'p str) -> Result<(), Obstacle> {
        let family = self.infer.family(
            InFile {
                file: self.file,
                node: class,
            },
            false,
        );
        for &attribute in self.infer.attributes_named(name).iter() {
            let Some((owner, _)) = attribute.node.as_attribute() else {
                continue;
            };
            let span = attribute.node.span;
            let own_class = self
                .infer
                .program
                .module(attribute.file)
                .and_then(|module| module.class_of_self(owner));
            match own_class.map(|class| family.contains(&attribute.with(class))) {
                Some(false) => {}
                Some(true) if attribute.file != self.file => self.suspect(attribute.at(span)),
                Some(true) if self.module.is_target(span) => self.store(span)?,
                Some(true) => self.read(span)?,
                None if self.may_be_among(attribute.with(owner), &family) => {
                    self.suspect(attribute.at(span))
                }
                None => {}
            }
        }
        Ok(())
    }

    fn may_be_among(&self, owner: InFile<'p, Expr>, family: &[InFile<'p, Class>]) -> bool {
        let program = self.infer.program;
        self.infer.values(owner).iter().any(|value| match value {
            Value::Instance { class, .. } => family.contains(class),
            Value::Unknown => program.with_importers([self.file]).contains(&owner.file),
            _ => false,
        })
    }

    fn suspect(&mut self, at: At) {
        let doubt = Cause::Indirect
            .doubts(format!("{PLACE} may use the same attribute"))
            .at(at);
        self.holder.doubt.get_or_insert(doubt);
    }
}
