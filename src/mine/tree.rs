//! What several signals ask of a parsed file.

use super::distribution::ModulePath;
use super::dotted::last_part;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Expr, ExprKind, Import, Stmt, StmtKind};

/// One file of a release. A file that is not valid Python has no module.
pub struct ParsedFile {
    pub place: ModulePath,
    pub module: Option<Module>,
}

/// Every expression of a block, at any depth.
pub fn expressions(block: &[Stmt]) -> impl Iterator<Item = &Expr> {
    ast::statements(block)
        .flat_map(Stmt::expressions)
        .flat_map(Expr::descendants)
}

/// The statements that run in the scope of this block: those under an `if` or a `try`, but none inside a definition.
pub fn own_statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut found = Vec::new();
    for statement in block {
        found.push(statement);
        if matches!(statement.kind(), StmtKind::Function(_) | StmtKind::Class(_)) {
            continue;
        }
        for inner in statement.blocks() {
            found.extend(own_statements(inner));
        }
    }
    found
}

/// The name that the expression is, if it is a bare one.
pub fn name<'m>(expression: &Expr, module: &'m Module) -> Option<&'m str> {
    matches!(expression.kind, ExprKind::Name).then(|| module.source(expression.span))
}

/// The last name of `a.b` or of `a.b(…)`.
pub fn called_name<'m>(expression: &Expr, module: &'m Module) -> &'m str {
    let callee = expression.as_call().map_or(expression, |call| &call.callee);
    match &callee.kind {
        ExprKind::Name | ExprKind::Attribute(..) => last_part(module.source(callee.span)),
        ExprKind::Call(_) => called_name(callee, module),
        _ => "",
    }
}

/// What stands between the quotes of one string, with its escapes and fields as they are written.
fn string_content<'m>(expression: &'m Expr, module: &'m Module) -> Option<&'m str> {
    let ExprKind::Other(parts) = &expression.kind else {
        return expression.as_str();
    };
    let is_concatenation = parts
        .first()
        .is_some_and(|first| first.span.start() == expression.span.start());
    if is_concatenation {
        return None;
    }
    let quoted = module
        .source(expression.span)
        .trim_start_matches(['r', 'R', 'u', 'U', 'f', 'F']);
    let quote = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|quote| quoted.starts_with(quote))?;
    quoted.strip_prefix(quote)?.strip_suffix(quote)
}

/// The words of all strings in an expression, on one line.
pub fn text(expression: &Expr, module: &Module) -> String {
    let mut joined = String::new();
    for part in expression.descendants() {
        joined += string_content(part, module).unwrap_or_default();
    }
    let joined = joined.replace("\\n", " ");
    let words: Vec<&str> = joined.split_whitespace().collect();
    words.join(" ")
}

/// The content of a statement that is only a string.
pub fn documentation<'m>(statement: &'m Stmt, module: &'m Module) -> Option<&'m str> {
    match statement.kind() {
        StmtKind::Expr(value) => string_content(value, module),
        _ => None,
    }
}

/// The names that an import binds, each with the path that it stands for. A star import binds `*`.
pub fn imported(import: &Import, module: &Module, place: &ModulePath) -> Vec<(String, String)> {
    let mut bindings = Vec::new();
    let Some(from) = &import.from else {
        for name in &import.names {
            let bound = module.source(name.bound());
            let target = if name.alias.is_some() {
                &name.dotted
            } else {
                bound
            };
            bindings.push((bound.into(), target.into()));
        }
        return bindings;
    };
    let Some(source) = place.absolute(from.level, &from.dotted) else {
        return bindings;
    };
    for name in &import.names {
        bindings.push((
            module.source(name.bound()).into(),
            format!("{source}.{}", name.dotted),
        ));
    }
    if import.names.is_empty() {
        bindings.push(("*".into(), source));
    }
    bindings
}
