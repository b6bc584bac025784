//! A function whose body, apart from a warning, only calls another.

use std::collections::BTreeMap;

use crate::mine::distribution::ModulePath;
use crate::mine::notices::{is_warning, says_deprecated};
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{Argument, Expr, ExprKind, Function, Passed, Stmt, StmtKind};

/// ```python
/// def sow(seed):
///     warnings.warn("…", DeprecationWarning)
///     return plant(seed, depth=2)
/// ```
pub struct Forward {
    pub callee: Callee,
    /// None for a property, which reads its successor and does not call it.
    pub arguments: Option<Vec<ForwardedArgument>>,
    /// The result is returned, and no decorator does more than warn.
    pub is_exact: bool,
}

pub enum Callee {
    /// A dotted path as the function's module reaches it, such as `garden.beds.plant`.
    Name(String),
    /// A member of `self`.
    Member(String),
}

pub struct ForwardedArgument {
    /// What stands before the value: nothing, `keyword=`, `*` or `**`.
    pub prefix: String,
    pub value: Vec<Piece>,
}

#[derive(PartialEq, Eq)]
pub enum Piece {
    Code(String),
    Parameter(String),
    Receiver,
    Name(String),
}

impl Forward {
    pub fn of(
        function: &Function,
        is_member: bool,
        module: &Module,
        place: &ModulePath,
    ) -> Option<Self> {
        let (last, before) = function.body.split_last()?;
        let (result, mut is_exact) = match last.kind() {
            StmtKind::Return(Some(result)) => (result, true),
            StmtKind::Expr(result) if !is_warning(result, module) => (result, false),
            _ => return None,
        };
        let (mut scope, is_undecorated) = Scope::of(function, is_member, module, place)?;
        is_exact &= is_undecorated;
        if !before.iter().all(|statement| scope.skips(statement)) {
            return None;
        }
        let mut decorators = function.decorators.iter();
        if decorators.any(|it| tree::called_name(it, module).ends_with("property")) {
            return Some(Self {
                callee: scope.callee(result)?,
                arguments: None,
                is_exact,
            });
        }
        let call = result.as_call()?;
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            arguments.push(scope.argument(argument)?);
        }
        Some(Self {
            callee: scope.callee(&call.callee)?,
            arguments: Some(arguments),
            is_exact,
        })
    }
}

/// What the names in a function's last statement mean.
pub(super) struct Scope<'m> {
    function: &'m Function,
    has_receiver: bool,
    imports: BTreeMap<String, String>,
    module: &'m Module,
    place: &'m ModulePath,
}

impl<'m> Scope<'m> {
    /// With whether no decorator does more than warn. None for a coroutine, whose call runs nothing yet.
    pub fn of(
        function: &'m Function,
        is_member: bool,
        module: &'m Module,
        place: &'m ModulePath,
    ) -> Option<(Self, bool)> {
        if function.is_deferred(&module.text) {
            return None;
        }
        let mut scope = Self {
            function,
            has_receiver: is_member,
            imports: BTreeMap::new(),
            module,
            place,
        };
        let mut is_undecorated = true;
        for decorator in &function.decorators {
            match tree::called_name(decorator, module) {
                "staticmethod" => scope.has_receiver = false,
                name if name.ends_with("property") => {}
                name => is_undecorated &= says_deprecated(name),
            }
        }
        Some((scope, is_undecorated))
    }

    /// Whether a statement only imports, warns or documents.
    pub fn skips(&mut self, statement: &Stmt) -> bool {
        match statement.kind() {
            StmtKind::Import(import) => {
                self.imports
                    .extend(tree::imported(import, self.module, self.place));
                true
            }
            StmtKind::Expr(value) if is_warning(value, self.module) => true,
            _ => tree::documentation(statement, self.module).is_some(),
        }
    }

    /// False if the expression has a scope or a meaning of its own.
    pub fn can_move(&self, expression: &Expr) -> bool {
        match &expression.kind {
            ExprKind::Lambda(_)
            | ExprKind::Comprehension(_)
            | ExprKind::Walrus(..)
            | ExprKind::Other(_) => false,
            ExprKind::Operation(operator, _) => !operator.suspends(),
            // Only one arm is evaluated here, while a caller evaluates every argument.
            ExprKind::Conditional(_) | ExprKind::And(_) | ExprKind::Or(_) => false,
            ExprKind::Attribute(_, name) => !self.module.source(*name).starts_with('_'),
            _ => true,
        }
    }

    fn callee(&self, callee: &Expr) -> Option<Callee> {
        if let ExprKind::Attribute(owner, member) = &callee.kind
            && self.meaning(owner) == Some(Piece::Receiver)
        {
            return Some(Callee::Member(self.module.source(*member).into()));
        }
        match self.meaning(callee)? {
            Piece::Name(path) => Some(Callee::Name(path)),
            _ => None,
        }
    }

    fn argument(&self, argument: &Argument) -> Option<ForwardedArgument> {
        let (prefix, value) = match argument.passed {
            Passed::Position => (String::new(), &argument.value),
            Passed::Keyword(name) => (format!("{}=", self.module.source(name)), &argument.value),
            Passed::Star => ("*".into(), *argument.value.children().first()?),
            Passed::DoubleStar => ("**".into(), &argument.value),
        };
        // A template is one line, in which a dollar starts a hole.
        if self.module.source(value.span).contains(['\n', '\r', '$']) {
            return None;
        }
        let mut pieces = Vec::new();
        let mut copied = value.span.start();
        self.split(value, &mut copied, &mut pieces)?;
        self.copy(copied, value.span.end(), &mut pieces);
        Some(ForwardedArgument {
            prefix,
            value: pieces,
        })
    }

    /// Adds each name of the expression, and the code before it.
    fn split(&self, expression: &Expr, copied: &mut usize, pieces: &mut Vec<Piece>) -> Option<()> {
        if let Some(piece) = self.meaning(expression) {
            self.copy(*copied, expression.span.start(), pieces);
            pieces.push(piece);
            *copied = expression.span.end();
            return Some(());
        }
        self.can_move(expression).then_some(())?;
        for part in expression.children() {
            self.split(part, copied, pieces)?;
        }
        Some(())
    }

    fn copy(&self, start: usize, end: usize, pieces: &mut Vec<Piece>) {
        if let Some(code) = self
            .module
            .text
            .get(start..end)
            .filter(|code| !code.is_empty())
        {
            pieces.push(Piece::Code(code.into()));
        }
    }

    /// Of a parameter, or of a chain of attributes that starts with any other name.
    pub fn meaning(&self, expression: &Expr) -> Option<Piece> {
        let parts = expression.dotted()?;
        let (root, rest) = parts.split_first()?;
        let root = self.module.source(*root);
        let position = self
            .function
            .parameters
            .iter()
            .position(|own| self.module.source(own.name) == root);
        let mut path = match (position, self.imports.get(root)) {
            (Some(_), _) if !rest.is_empty() => return None,
            (Some(0), _) if self.has_receiver => return Some(Piece::Receiver),
            (Some(_), _) => return Some(Piece::Parameter(root.into())),
            (None, Some(imported)) => imported.clone(),
            (None, None) => format!("{}.{root}", self.place.dotted),
        };
        for part in rest {
            path.extend([".", self.module.source(*part)]);
        }
        Some(Piece::Name(path))
    }
}
