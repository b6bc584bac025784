//! The strings of a `setup.py` that reach its lists of requirements. The file is never run.

use rustc_hash::FxHashSet;

use crate::manifests::pin::{Obstacle, Pin};
use crate::pack::Pack;
use crate::semantic::module::Module;
use crate::syntax::ast::{Expr, ExprKind, StmtKind};

const KEYWORDS: [&str; 4] = [
    "install_requires",
    "extras_require",
    "setup_requires",
    "tests_require",
];
const PYTHON_KEYWORD: &str = "python_requires";

/// The engine reports a file that does not parse.
pub fn pins(text: &str, pack: &Pack) -> Vec<Pin> {
    if !text.contains("require") {
        return Vec::new();
    }
    let Ok(module) = Module::parse(text) else {
        return Vec::new();
    };
    let given = givings(&module);
    let values = |name: &str| {
        given
            .iter()
            .filter(|it| it.0 == name)
            .map(|it| it.1)
            .collect::<Vec<_>>()
    };
    // Each expression, and whether it is only a part of a string.
    let mut pending: Vec<(&Expr, bool)> = KEYWORDS
        .into_iter()
        .flat_map(values)
        .map(|it| (it, false))
        .collect();
    let (mut followed, mut pins) = (FxHashSet::default(), Vec::new());
    pins.extend(
        values(PYTHON_KEYWORD)
            .iter()
            .filter_map(|it| Some(Pin::python(text, quoted(it.span.of(text))?))),
    );
    while let Some((expr, is_part)) = pending.pop() {
        let source = expr.span.of(text);
        let (next, is_part) = match &expr.kind {
            ExprKind::Name if followed.insert(source) => (values(source), is_part),
            ExprKind::Sequence(items) => {
                let found = items.iter().filter_map(|item| string(text, item, pack));
                pins.extend(found.map(|pin| Pin {
                    list: expr.span.start(),
                    ..pin
                }));
                (
                    items
                        .iter()
                        .filter(|item| quoted(item.span.of(text)).is_none())
                        .collect(),
                    false,
                )
            }
            ExprKind::Dict(entries) => (entries.iter().map(|entry| &entry.value).collect(), false),
            ExprKind::Conditional(parts) => (parts[1..].iter().collect(), is_part),
            ExprKind::Subscript(parts) => (vec![&parts[0]], is_part),
            ExprKind::Call(call) => {
                let arguments = call
                    .arguments
                    .iter()
                    .map(|it| &it.value)
                    .filter(|it| it.as_str().is_none());
                let owner =
                    matches!(call.callee.kind, ExprKind::Attribute(..)).then_some(&call.callee);
                (arguments.chain(owner).collect(), true)
            }
            ExprKind::Operation(..) | ExprKind::Attribute(..) => (expr.children().into_vec(), true),
            _ if quoted(source).is_some() => {
                let pin = string(text, expr, pack).map(|pin| Pin {
                    list: expr.span.start(),
                    ..pin
                });
                pins.extend(pin.map(|pin| if is_part { computed(pin) } else { pin }));
                continue;
            }
            _ => (expr.children().into_vec(), is_part),
        };
        pending.extend(next.into_iter().map(|it| (it, is_part)));
    }
    pins
}

/// Each value that is given to a variable, a keyword or a key, or added to a list, with that name.
fn givings(module: &Module) -> Vec<(&str, &Expr)> {
    let mut given = Vec::new();
    let names = |target: &Expr| -> Vec<&str> {
        let parts = target
            .descendants()
            .filter(|it| matches!(it.kind, ExprKind::Name) || it.as_str().is_some());
        parts
            .map(|it| module.source(it.span).trim_matches(['"', '\'']))
            .collect()
    };
    for statement in module.statements() {
        match statement.kind() {
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => {
                given.extend(targets.iter().flat_map(names).map(|name| (name, value)));
            }
            StmtKind::Update { target, value } => {
                given.extend(names(target).into_iter().map(|name| (name, value)))
            }
            _ => {}
        }
        for expr in statement
            .expressions()
            .into_iter()
            .flat_map(Expr::descendants)
        {
            if let ExprKind::Dict(entries) = &expr.kind {
                let keyed = entries
                    .iter()
                    .filter_map(|it| Some((it.key.as_ref()?.as_str()?, &it.value)));
                given.extend(
                    keyed.filter(|(key, _)| KEYWORDS.contains(key) || *key == PYTHON_KEYWORD),
                );
            }
            let Some(call) = expr.as_call() else { continue };
            let keyed = call
                .arguments
                .iter()
                .filter_map(|it| Some((it.keyword(&module.text)?, &it.value)));
            given.extend(keyed.filter(|(key, _)| KEYWORDS.contains(key) || *key == PYTHON_KEYWORD));
            if let (ExprKind::Attribute(list, method), Some(last)) =
                (&call.callee.kind, call.arguments.last())
                && ["append", "extend", "insert", "update"].contains(&module.source(*method))
            {
                given.extend(names(list).into_iter().map(|name| (name, &last.value)));
            }
        }
    }
    given
}

fn string(text: &str, expr: &Expr, pack: &Pack) -> Option<Pin> {
    let content = quoted(expr.span.of(text))?;
    let pin = Pin::requirement(text, content, pack)?;
    Some(if expr.as_str().is_some() {
        pin
    } else {
        computed(pin)
    })
}

fn computed(pin: Pin) -> Pin {
    Pin {
        clauses: Vec::new(),
        ..pin
    }
    .held_by(Obstacle::Computed)
}

/// The content of the string that `source` starts with.
fn quoted(source: &str) -> Option<&str> {
    let source = source.trim_start_matches(['r', 'R', 'u', 'U', 'f', 'F']);
    let quote = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|quote| source.starts_with(quote))?;
    source[quote.len()..].split(quote).next()
}
