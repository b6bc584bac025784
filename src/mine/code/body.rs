//! A function's body as one expression, which can stand where the function was called.

use rustc_hash::FxHashMap;

use super::forward::{Piece, Scope};
use crate::mine::distribution::ModulePath;
use crate::mine::dotted::last_part;
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{Expr, ExprKind, Function, StmtKind};

/// ```python
/// def sow(seed, depth=1):
///     drill = Drill(2 * depth)
///     return drill(seed)           # Drill(2 * $depth)($seed)
/// ```
pub fn of(
    function: &Function,
    is_member: bool,
    module: &Module,
    place: &ModulePath,
) -> Option<Vec<Piece>> {
    let (last, before) = function.body.split_last()?;
    let StmtKind::Return(Some(result)) = last.kind() else {
        return None;
    };
    let (mut scope, is_exact) = Scope::of(function, is_member, module, place)?;
    let mut locals = FxHashMap::default();
    for statement in before {
        if !scope.skips(statement) {
            let (target, value) = statement.as_assignment()?;
            let name = tree::name(target, module)?;
            // A variable that is bound twice, or is a parameter too, has no one value.
            let own = module.bindings_named(name).iter();
            (own.filter(|it| function.span.contains(it.name)).count() == 1).then_some(())?;
            locals.insert(name, value);
        }
    }
    let mut inlining = Inlining {
        scope: &scope,
        module,
        locals,
        pieces: Vec::new(),
    };
    inlining.add(result, true)?;
    let is_primary = matches!(
        result.kind,
        ExprKind::Call(_) | ExprKind::Attribute(..) | ExprKind::Name
    );
    (is_exact && is_primary && inlining.locals.is_empty()).then_some(inlining.pieces)
}

struct Inlining<'m> {
    scope: &'m Scope<'m>,
    module: &'m Module,
    /// Those that have not been read. One that is read twice is then taken for a name of the module, and is not found.
    locals: FxHashMap<&'m str, &'m Expr>,
    pieces: Vec<Piece>,
}

impl Inlining<'_> {
    /// `stands_alone` says that no operator or dot binds to the expression.
    fn add(&mut self, expression: &Expr, stands_alone: bool) -> Option<()> {
        let module = self.module;
        if let Some(value) =
            tree::name(expression, module).and_then(|name| self.locals.remove(name))
        {
            (stands_alone || value.as_call().is_some()).then_some(())?;
            return self.add(value, stands_alone);
        }
        if let Some(piece) = self.scope.meaning(expression) {
            self.pieces.push(piece);
            return Some(());
        }
        self.scope.can_move(expression).then_some(())?;
        let callee = expression.as_call().map(|call| &call.callee);
        let mut copied = expression.span.start();
        for part in expression.children() {
            self.copy(copied, part.span.start())?;
            copied = part.span.end();
            match callee {
                Some(callee) if callee.span == part.span => {
                    self.add(self.unwrapped(part), false)?
                }
                _ => self.add(part, callee.is_some())?,
            }
        }
        self.copy(copied, expression.span.end())
    }

    /// In `_cached(Drill)(depth)`, the private helper is taken to stand for the class.
    fn unwrapped<'e>(&self, callee: &'e Expr) -> &'e Expr {
        let Some(call) = callee.as_call() else {
            return callee;
        };
        let is_class = |value: &Expr| {
            value.dotted().is_some()
                && last_part(self.module.source(value.span)).starts_with(char::is_uppercase)
        };
        match &call.arguments[..] {
            [only]
                if is_class(&only.value)
                    && tree::called_name(callee, self.module).starts_with('_') =>
            {
                &only.value
            }
            _ => callee,
        }
    }

    fn copy(&mut self, start: usize, end: usize) -> Option<()> {
        let code = self.module.text.get(start..end)?;
        // A template is one line, in which a dollar starts a hole.
        if code.contains(['\n', '\r', '$']) {
            return None;
        }
        self.pieces.push(Piece::Code(code.into()));
        Some(())
    }
}
