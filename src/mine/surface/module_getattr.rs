//! Follows a module's `__getattr__`, once for a name that it has never heard of, and once for each name that it tests.
//!
//! ```python
//! def __getattr__(name):
//!     if name in EXPIRED:
//!         raise AttributeError(EXPIRED[name])
//!     if name == "sow":
//!         warnings.warn("…", DeprecationWarning)
//!         return plant
//!     raise AttributeError(name)
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::library::Library;
use super::objects::{Frame, Function, Id, Names, Nature};
use crate::mine::candidate::Signal;
use crate::mine::dotted::is_name;
use crate::mine::notices::{Marker, Subject, is_warning};
use crate::mine::tree;
use crate::syntax::ast::{self, Arm, Comparison, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::literal::Literal;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Raises,
    Returns(Id),
    Unknown,
}

/// What a table has under the name that is asked for.
#[derive(Clone, Copy)]
enum Item<'d> {
    Found(&'d Expr, Frame<'d>),
    Missing,
    Unknown,
}

/// One call of the function.
struct Call<'l, 'd> {
    library: &'l mut Library<'d>,
    frame: Frame<'d>,
    parameter: &'d str,
    /// None for a name that the function has never heard of.
    name: Option<&'l str>,
    /// The variables that hold an item of a table.
    items: FxHashMap<&'d str, Item<'d>>,
    /// The names that the tests and tables on the way know.
    tested: BTreeSet<String>,
    /// The strings of the items that were read, and of the warnings and errors.
    texts: Vec<String>,
    warns: bool,
}

impl<'d> Library<'d> {
    /// Adds the names that the function serves. The module is open unless it is seen to refuse all others.
    pub(super) fn resolve_getattr(&mut self, path: &str) -> Vec<Marker> {
        let mut markers = Vec::new();
        let module = self.modules[path].object;
        let Some(getattr) = self.heap.member(module, "__getattr__") else {
            return markers;
        };
        let function = match &self.heap[getattr].nature {
            Nature::Function(function) if function.definition.parameters.len() == 1 => {
                function.clone()
            }
            _ => {
                self.heap[module].is_open = true;
                return markers;
            }
        };
        let mut stranger = Call::new(self, &function, None);
        let refuses_others = stranger.block(&function.definition.body) == Flow::Raises;
        let tested = stranger.tested;
        self.heap[module].is_open |= !refuses_others;

        for name in &tested {
            if !is_name(name) || self.heap.member(module, name).is_some() {
                continue;
            }
            let mut call = Call::new(self, &function, Some(name));
            let flow = call.block(&function.definition.body);
            let Call { texts, warns, .. } = call;
            let subject = match flow {
                Flow::Raises => Some(Subject::ExpiredPath),
                Flow::Returns(object) => {
                    self.serve(module, name, object);
                    warns.then_some(Subject::DeprecatedPath)
                }
                Flow::Next | Flow::Unknown => {
                    let perhaps = self.heap.unnamed(Nature::Unknown);
                    self.serve(module, name, perhaps);
                    None
                }
            };
            let Some(subject) = subject else { continue };
            let file = &function.frame.place.file;
            let mut marker = Marker::new(
                format!("{path}.{name}"),
                subject,
                Signal::ModuleGetattr,
                file,
            );
            for text in &texts {
                marker.read(text);
            }
            markers.push(marker);
        }
        markers
    }

    fn serve(&mut self, module: Id, name: &str, object: Id) {
        self.heap.bind(module, name, object);
        self.heap[module].served.insert(name.into());
    }
}

impl<'l, 'd> Call<'l, 'd> {
    fn new(library: &'l mut Library<'d>, function: &Function<'d>, name: Option<&'l str>) -> Self {
        let scope = library.heap.unnamed(Nature::Unknown);
        let frame = Frame {
            scope,
            is_conditional: true,
            ..function.frame
        };
        let parameter = function
            .definition
            .parameters
            .first()
            .map_or("", |first| frame.source.source(first.name));
        let text = name
            .map(|name| Names::exactly([name.into()]))
            .unwrap_or_default();
        let argument = library.heap.unnamed(Nature::Text(text));
        library.heap.bind(scope, parameter, argument);
        let (items, tested, texts) = Default::default();
        Self {
            library,
            frame,
            parameter,
            name,
            items,
            tested,
            texts,
            warns: false,
        }
    }

    fn block(&mut self, block: &'d [Stmt]) -> Flow {
        for statement in block {
            let flow = self.statement(statement);
            if flow != Flow::Next {
                return flow;
            }
        }
        Flow::Next
    }

    fn statement(&mut self, statement: &'d Stmt) -> Flow {
        match statement.kind() {
            StmtKind::If(arms) => return self.branch(arms),
            StmtKind::Try {
                body,
                handlers,
                otherwise,
                ..
            } => {
                return match (self.block(body), handlers.first()) {
                    (Flow::Next, _) => self.block(otherwise),
                    (Flow::Raises, Some(handler)) => self.block(&handler.body),
                    (flow, _) => flow,
                };
            }
            _ if !statement.is_simple() => {
                return if may_return(std::slice::from_ref(statement)) {
                    Flow::Unknown
                } else {
                    Flow::Next
                };
            }
            _ => {}
        }
        if !self.read_items(statement) {
            return Flow::Raises;
        }
        let source = self.frame.source;
        match statement.kind() {
            StmtKind::Return(Some(result)) => return Flow::Returns(self.value(result)),
            StmtKind::Return(None) => return Flow::Unknown,
            StmtKind::Raise(parts) => {
                self.texts
                    .extend(parts.first().map(|error| tree::text(error, source)));
                return Flow::Raises;
            }
            StmtKind::Expr(value) if is_warning(value, source) => {
                self.warns = true;
                self.texts.push(tree::text(value, source));
            }
            StmtKind::Import(import) => self.library.run_import(import, self.frame),
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => return self.assign(targets, value),
            _ => {}
        }
        Flow::Next
    }

    fn assign(&mut self, targets: &'d [Expr], value: &'d Expr) -> Flow {
        let (item, object) = (self.item(value), self.value(value));
        for target in targets {
            match tree::name(target, self.frame.source) {
                Some(name) if name == self.parameter => return Flow::Unknown,
                Some(name) => {
                    self.items.insert(name, item.unwrap_or(Item::Unknown));
                    self.library.heap.bind(self.frame.scope, name, object);
                }
                None if matches!(target.kind, ExprKind::Sequence(_)) => {
                    self.library.assign_values(target, self.frame)
                }
                None => {}
            }
        }
        Flow::Next
    }

    fn branch(&mut self, arms: &'d [Arm]) -> Flow {
        for arm in arms {
            let verdict = match &arm.test {
                Some(test) => self.verdict(test),
                None => Some(true),
            };
            match verdict {
                Some(true) => return self.block(&arm.body),
                None if may_return(&arm.body) => return Flow::Unknown,
                // An arm that can only raise adds no name.
                Some(false) | None => {}
            }
        }
        Flow::Next
    }

    fn verdict(&mut self, test: &'d Expr) -> Option<bool> {
        match &test.kind {
            ExprKind::Not(inner) => return self.verdict(inner).map(|holds| !holds),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let decisive = Some(matches!(test.kind, ExprKind::Or(_)));
                let (left, right) = (self.verdict(&sides[0]), self.verdict(&sides[1]));
                return if left == decisive || right == decisive {
                    decisive
                } else {
                    left.and(right)
                };
            }
            _ => {}
        }
        let ExprKind::Compare(comparison, sides) = &test.kind else {
            return self.is_found(test);
        };
        let is_positive = matches!(comparison, Comparison::Equal | Comparison::In);
        if sides[1].as_literal() == Some(&Literal::None) {
            return Some(self.is_found(&sides[0])? != is_positive);
        }
        if tree::name(&sides[0], self.frame.source) != Some(self.parameter) {
            return None;
        }
        let names = match comparison {
            Comparison::Equal | Comparison::NotEqual => {
                self.library.one_name(&sides[1], self.frame)
            }
            Comparison::In | Comparison::NotIn => self.library.names(&sides[1], self.frame),
        };
        let is_listed = self.name.is_some_and(|name| names.known.contains(name));
        self.tested.extend(names.known);
        (is_listed || names.is_complete).then_some(is_listed == is_positive)
    }

    fn is_found(&mut self, expression: &'d Expr) -> Option<bool> {
        match self.item(expression)? {
            Item::Found(..) => Some(true),
            Item::Missing => Some(false),
            Item::Unknown => None,
        }
    }

    /// Of `TABLE[name]`, `TABLE.get(name)`, or a variable that was given one of them.
    fn item(&mut self, expression: &'d Expr) -> Option<Item<'d>> {
        let source = self.frame.source;
        let (table, key) = match &expression.kind {
            ExprKind::Name => return self.items.get(source.source(expression.span)).copied(),
            ExprKind::Walrus(variable, value) => {
                let item = self.item(value)?;
                self.items.insert(source.source(*variable), item);
                return Some(item);
            }
            ExprKind::Subscript(parts) => (&parts[0], &parts[1]),
            ExprKind::Call(call) => match (&call.callee.kind, &call.arguments[..]) {
                (ExprKind::Attribute(table, method), [key]) if source.source(*method) == "get" => {
                    (&**table, &key.value)
                }
                _ => return None,
            },
            _ => return None,
        };
        if tree::name(key, source) != Some(self.parameter) {
            return None;
        }
        let table = self.library.evaluate(table, self.frame);
        let keys = self.library.names_in(table);
        let is_missing =
            keys.is_complete && self.name.is_none_or(|name| !keys.known.contains(name));
        self.tested.extend(keys.known);
        let (Some(name), Some((entries, frame))) = (self.name, self.library.heap[table].entries)
        else {
            return Some(if is_missing {
                Item::Missing
            } else {
                Item::Unknown
            });
        };
        Some(
            match entries
                .iter()
                .rfind(|entry| entry.key.as_ref().and_then(Expr::as_str) == Some(name))
            {
                Some(entry) => {
                    self.note_texts(&entry.value, frame);
                    Item::Found(&entry.value, frame)
                }
                None if is_missing => Item::Missing,
                None => Item::Unknown,
            },
        )
    }

    fn note_texts(&mut self, item: &Expr, frame: Frame) {
        let parts = match &item.kind {
            ExprKind::Sequence(parts) => &parts[..],
            _ => std::slice::from_ref(item),
        };
        self.texts
            .extend(parts.iter().map(|part| tree::text(part, frame.source)));
    }

    /// False if the statement takes an item that is missing, and so raises.
    fn read_items(&mut self, statement: &'d Stmt) -> bool {
        let is_read =
            |part: &&Expr| matches!(part.kind, ExprKind::Subscript(_) | ExprKind::Call(_));
        let expressions = match statement.kind() {
            StmtKind::Assign { value, .. } => value.iter().collect(),
            _ => statement.expressions(),
        };
        for part in expressions
            .into_iter()
            .flat_map(Expr::descendants)
            .filter(is_read)
        {
            if matches!(
                (self.item(part), &part.kind),
                (Some(Item::Missing), ExprKind::Subscript(_))
            ) {
                return false;
            }
        }
        true
    }

    fn value(&mut self, expression: &'d Expr) -> Id {
        match self.item(expression) {
            Some(Item::Found(value, frame)) => self.library.evaluate(value, frame),
            _ => self.library.evaluate(expression, self.frame),
        }
    }
}

fn may_return(block: &[Stmt]) -> bool {
    ast::statements(block).any(|statement| matches!(statement.kind(), StmtKind::Return(_)))
}
