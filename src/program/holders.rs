//! Follows an object from where it is built to where it is called, through a variable or an attribute of `self`.

use super::modules::{At, Modules};
use super::neighbours::Neighbours;
use super::settings::obstacle::{Cause, Obstacle};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::edit::Surroundings;
use crate::semantic::module::{Module, Place};
use crate::semantic::scopes::{Binding, BindingKind, Reference, Scope};
use crate::syntax::ast::{Call, Class, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::lexical::{self, is_name_char};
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

struct Search<'m> {
    modules: &'m Modules<'m>,
    file: FileId,
    module: &'m Module,
    holder: Holder<'m>,
}

pub fn holder<'m>(neighbours: &Neighbours<'m>, module: &'m Module, build: &'m Call) -> Result<Holder<'m>, Obstacle> {
    let mut search = Search { modules: neighbours.modules, file: neighbours.file, module, holder: Holder::default() };
    if let Some(call) = called(module, build.span) {
        return Ok(Holder { builds: vec![Build { call: build, stored: None }], calls: vec![call], doubt: None });
    }
    let escapes = || Cause::Indirect.forbids("the object is passed on, so its calls cannot be found");
    let (_, target, _) =
        assignment(module, build.span).filter(|(.., value)| value.span == build.span).ok_or_else(escapes)?;
    match &target.kind {
        ExprKind::Name => search.variable(target.span, neighbours)?,
        ExprKind::Attribute(owner, name) => {
            search.attribute(module.class_of_self(owner).ok_or_else(escapes)?, module.source(*name))?
        }
        _ => return Err(escapes()),
    }
    Ok(search.holder)
}

fn called(module: &Module, callee: Span) -> Option<&Call> {
    module.expressions_at(callee).into_iter().filter_map(Expr::as_call).rfind(|call| call.callee.span == callee)
}

/// The statement at a place, if it gives one value to one target.
fn assignment(module: &Module, span: Span) -> Option<(Place<'_>, &Expr, &Expr)> {
    let place = module.place(span)?;
    match place.statement().kind() {
        StmtKind::Assign { targets, value: Some(value), .. } if targets.len() == 1 => Some((place, &targets[0], value)),
        _ => None,
    }
}

impl<'m> Search<'m> {
    fn at(&self, span: Span) -> String {
        self.modules.describe(At { file: self.file, span })
    }

    fn store(&mut self, target: Span) -> Result<(), Obstacle> {
        match assignment(self.module, target).filter(|(_, written, _)| written.span == target) {
            Some((.., value)) if value.as_literal() == Some(&Literal::None) => {}
            Some((place, target, Expr { kind: ExprKind::Call(call), .. })) => {
                self.holder.builds.push(Build { call, stored: Some((place, target)) })
            }
            _ => return Err(Cause::Indirect.forbids(format!("{} gives the same name another value", self.at(target)))),
        }
        Ok(())
    }

    fn read(&mut self, read: Span) -> Result<(), Obstacle> {
        let is_tested = self.module.expressions_at(read).iter().rev().nth(1).is_some_and(
            |outer| matches!(&outer.kind, ExprKind::Compare(_, sides) if sides[1].as_literal() == Some(&Literal::None)),
        );
        match called(self.module, read) {
            Some(call) => self.holder.calls.push(call),
            None if is_tested => {}
            None => {
                return Err(Cause::Indirect.forbids(format!("{} uses the object without calling it", self.at(read))));
            }
        }
        Ok(())
    }

    fn variable(&mut self, target: Span, neighbours: &Neighbours) -> Result<(), Obstacle> {
        let (module, name) = (self.module, self.module.source(target));
        let function = module.enclosing(target).into_iter().find(|outer| outer.statement().as_function().is_some());
        let within = function.map_or(module.span(), |function| function.statement().span);
        let reads = module
            .references_at(&module.occurrences(name, within))
            .into_iter()
            .filter(|read| module.source(read.root()) == name);
        let reaching = |read: &Reference| module.reaching(name, &read.scope, read.root().start(), &|_| false).bindings;
        let mut reads: Vec<_> = reads.map(|read| (read.root(), reaching(&read))).collect();
        let beside = module.place(target).and_then(|it| module.references_in(it.statement().span).into_iter().next());
        let own = beside.iter().flat_map(|read| read.scope.chain()).flat_map(|scope| module.bindings_of(scope, name));
        let mut bindings: Vec<&Binding> = own.filter(|binding| binding.name == target).collect();
        let mut next = 0;
        while let Some(&binding) = bindings.get(next) {
            next += 1;
            let is_shared =
                if binding.scope.is_module() { neighbours.is_exported(name) } else { !binding.scope.is_function() };
            if is_shared || binding.is_remote() || !matches!(binding.kind, BindingKind::Value(_)) {
                return Err(Cause::Indirect.forbids(format!("other code can read or set `{name}`")));
            }
            self.store(binding.name)?;
            let is_reached =
                |(_, reaching): &mut (Span, Vec<&Binding>)| reaching.iter().any(|it| it.name == binding.name);
            for (read, reaching) in reads.extract_if(.., is_reached) {
                self.read(read)?;
                for other in reaching {
                    if !bindings.iter().any(|known| known.name == other.name) {
                        bindings.push(other);
                    }
                }
            }
        }
        Ok(())
    }

    fn attribute(&mut self, class: &Class, name: &str) -> Result<(), Obstacle> {
        let module = self.module;
        let family = Family { heirs: vec![module.source(class.name)], bases: Vec::new() }.with(module);
        for written in lexical::attributes(&module.text).filter(|&written| module.source(written) == name) {
            let Some(Expr { span, kind: ExprKind::Attribute(owner, _) }) = module.expressions_at(written).pop() else {
                continue;
            };
            let is_target = || assignment(module, *span).is_some_and(|(_, target, _)| target.span == *span);
            match module.class_of_self(owner) {
                Some(class) if !family.has(module.source(class.name)) => {}
                Some(_) if is_target() => self.store(*span)?,
                Some(_) => self.read(*span)?,
                None => self.suspect(self.file, module, written),
            }
        }
        let (modules, own, graph) = (self.modules, self.file, self.modules.graph);
        let others = graph.with_importers([self.file]).into_iter().chain(graph.with_imports([self.file]));
        for (file, other) in others
            .filter(|&file| file != own && lexical::mentions(modules.text(file), name))
            .filter_map(|it| Some((it, modules.get(it)?)))
        {
            let kin = family.clone().with(other);
            let is_kin = |statement: &&Stmt| statement.as_class().is_some_and(|class| kin.is_reached_by(class, other));
            let related: Vec<Span> =
                other.statements_with(&other.body, "class").filter(is_kin).map(|statement| statement.span).collect();
            let names_class = family.heirs.iter().any(|class| lexical::mentions(&other.text, class));
            let may_be_ours = |written: &Span| match receiver(other, *written) {
                "self" => related.iter().any(|class| class.contains(*written)),
                _ => names_class,
            };
            let uses = lexical::attributes(&other.text).filter(|&written| other.source(written) == name);
            uses.filter(may_be_ours).for_each(|written| self.suspect(file, other, written));
        }
        Ok(())
    }

    /// An attribute of the same name on an object that may be of the class. It goes by the text, which may be folded.
    fn suspect(&mut self, file: FileId, module: &Module, name: Span) {
        let receiver = receiver(module, name);
        let is_imported = module.bindings_of(&Scope::MODULE, receiver).iter().any(Binding::is_import);
        if !is_imported && self.holder.doubt.is_none() {
            let place = self.modules.describe(At { file, span: name });
            self.holder.doubt = Some(Cause::Indirect.doubts(format!("{place} may use the same attribute")));
        }
    }
}

/// The name before the dot of an attribute.
fn receiver(module: &Module, name: Span) -> &str {
    let before = module.source(Span::new(0, name.start())).trim_end().trim_end_matches('.').trim_end();
    &before[before.trim_end_matches(is_name_char).len()..]
}

fn bases<'m>(class: &'m Class, module: &'m Module) -> impl Iterator<Item = &'m str> {
    class.bases.iter().filter_map(|base| Some(module.source(base.dotted()?.pop()?)))
}

/// The names of the classes whose methods can run on one object.
#[derive(Clone)]
struct Family<'m> {
    heirs: Vec<&'m str>,
    bases: Vec<&'m str>,
}

impl<'m> Family<'m> {
    /// With the classes of one more file, which defines a base before its heirs.
    fn with(mut self, module: &'m Module) -> Self {
        let classes: Vec<&Class> = module.classes().collect();
        for class in &classes {
            if bases(class, module).any(|base| self.heirs.contains(&base)) {
                self.heirs.push(module.source(class.name));
            }
        }
        for class in classes.iter().rev() {
            if self.has(module.source(class.name)) {
                self.bases.extend(bases(class, module));
            }
        }
        self
    }

    /// Whether a class of another file derives from one of them or is a base. Its name alone may be a copy's.
    fn is_reached_by(&self, class: &Class, module: &Module) -> bool {
        let is_heir = bases(class, module).any(|base| self.heirs.contains(&base));
        is_heir || self.bases.contains(&module.source(class.name))
    }

    fn has(&self, class: &str) -> bool {
        self.heirs.contains(&class) || self.bases.contains(&class)
    }
}
