//! Evaluates code on constants, with the target's version string for the library's. None means unknown.

use rustc_hash::FxHashMap;

use super::constant::{Constant, Misreading};
use super::guards::Guards;
use super::names::Target;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::pack::index::Lookup;
use crate::semantic::scopes::{Binding, BindingKind};
use crate::syntax::ast::{Comparison, Comprehension, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::lexical::last_name;

const MAX_DEPTH: usize = 200;
const MAX_SIZE: usize = 1_000;

/// The variables of a helper function, or of a comprehension.
pub(super) struct Frame<'p> {
    pub file: FileId,
    pub locals: FxHashMap<&'p str, Constant>,
}

pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Constant),
}

impl Frame<'_> {
    pub fn new(file: FileId) -> Self {
        Self {
            file,
            locals: FxHashMap::default(),
        }
    }
}

impl<'p> Guards<'p> {
    /// What a test comes to at the target, if the release decides it. Any other constant is the author's switch.
    pub fn outcome(&self, file: FileId, test: &'p Expr) -> Option<bool> {
        match &test.kind {
            ExprKind::Not(inner) => self.outcome(file, inner).map(|holds| !holds),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let deciding = matches!(test.kind, ExprKind::Or(_));
                match (self.outcome(file, &sides[0]), self.outcome(file, &sides[1])) {
                    (one, other) if one == Some(deciding) || other == Some(deciding) => {
                        Some(deciding)
                    }
                    (one, other) => one.and(other),
                }
            }
            _ => {
                let (value, reads_release) =
                    self.apart(|| self.evaluate(&mut Frame::new(file), test));
                value.filter(|_| reads_release).map(|value| value.is_true())
            }
        }
    }

    pub(super) fn misread(&self, frame: &Frame, span: Span, misreading: Misreading) {
        self.misreadings.borrow_mut().push((
            At {
                file: frame.file,
                span,
            },
            misreading,
        ));
    }

    pub(super) fn release(&self) -> Constant {
        self.reads_release.set(true);
        Constant::text(&self.plan.to.to_string(), true)
    }

    pub(super) fn evaluate(&self, frame: &mut Frame<'p>, expression: &'p Expr) -> Option<Constant> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        if self.depth.get() > MAX_DEPTH {
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let value = self.evaluate_kind(frame, expression);
        self.depth.set(self.depth.get() - 1);
        value.filter(|value| value.size() <= MAX_SIZE)
    }

    fn evaluate_kind(&self, frame: &mut Frame<'p>, expression: &'p Expr) -> Option<Constant> {
        let text = self.program.text(frame.file);
        match &expression.kind {
            ExprKind::Literal(literal) => Some(Constant::of(literal)),
            ExprKind::Name | ExprKind::Attribute(..) => self.named(frame, expression),
            ExprKind::Call(call) => self.call(frame, call),
            ExprKind::Subscript(pair) => self.subscript(frame, expression.span, &pair[0], &pair[1]),
            ExprKind::Not(inner) => Some(Constant::Bool(!self.evaluate(frame, inner)?.is_true())),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let first = self.evaluate(frame, &sides[0])?;
                let is_decided = first.is_true() == matches!(expression.kind, ExprKind::Or(_));
                if is_decided {
                    Some(first)
                } else {
                    self.evaluate(frame, &sides[1])
                }
            }
            ExprKind::Conditional(parts) => {
                let holds = self.evaluate(frame, &parts[0])?.is_true();
                self.evaluate(frame, &parts[if holds { 1 } else { 2 }])
            }
            ExprKind::Compare(comparison, sides) => {
                self.compare(frame, *comparison, &sides[0], &sides[1])
            }
            ExprKind::Operation(operator, operands) => {
                let [left, right] = &operands[..] else {
                    return None;
                };
                self.operation(frame, operator.as_str(), left, right)
            }
            ExprKind::Chain(operators, operands) => {
                let mut holds = true;
                for (operator, pair) in operators.iter().zip(operands.windows(2)) {
                    holds &= self
                        .operation(frame, operator.as_str(), &pair[0], &pair[1])?
                        .is_true();
                }
                Some(Constant::Bool(holds))
            }
            ExprKind::Sequence(items) => {
                let items = items
                    .iter()
                    .map(|item| self.evaluate(frame, item))
                    .collect::<Option<_>>()?;
                Some(if expression.span.of(text).starts_with('[') {
                    Constant::List(items)
                } else {
                    Constant::Tuple(items)
                })
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(frame, comprehension),
            _ => None,
        }
    }

    fn named(&self, frame: &mut Frame<'p>, expression: &'p Expr) -> Option<Constant> {
        let text = self.program.text(frame.file);
        if let Some(value) = frame.locals.get(expression.span.of(text)) {
            return Some(value.clone());
        }
        let is_dotted = expression.dotted().is_some();
        let targets = if is_dotted {
            self.resolve(|resolver| resolver.dotted(frame.file, expression.span))
        } else {
            Default::default()
        };
        match (&targets[..], expression.as_attribute()) {
            ([], None) => Some(Constant::Name(expression.span.of(text).into())),
            ([Target::Outside(path)], _) => Some(self.outside(path)),
            ([Target::Local(file, binding)], _) => self.variable(*file, binding),
            (_, Some((owner, name))) => {
                self.attribute(&self.evaluate(frame, owner)?, name.of(text))
            }
            _ => None,
        }
    }

    pub(super) fn outside(&self, path: &str) -> Constant {
        let is_version = self.plan.pack.is_library(path) && last_name(path) == "__version__";
        if is_version {
            self.release()
        } else {
            Constant::Name(path.into())
        }
    }

    fn attribute(&self, owner: &Constant, name: &str) -> Option<Constant> {
        let number = |numbers: &[u64], position: usize| {
            Some(Constant::Int(
                numbers
                    .get(position)
                    .copied()
                    .unwrap_or(0)
                    .try_into()
                    .ok()?,
            ))
        };
        match (owner, name) {
            (Constant::Version(numbers), "major") => number(numbers, 0),
            (Constant::Version(numbers), "minor") => number(numbers, 1),
            (Constant::Version(numbers), "micro") => number(numbers, 2),
            (Constant::Version(numbers), "release") => Some(Constant::Tuple(
                (0..3)
                    .map(|at| number(numbers, at))
                    .collect::<Option<_>>()?,
            )),
            (Constant::Version(numbers), "base_version" | "public") => {
                let parts: Vec<String> = (0..3)
                    .map(|at| numbers.get(at).copied().unwrap_or(0).to_string())
                    .collect();
                Some(Constant::text(&parts.join("."), true))
            }
            // A distribution is represented by its version.
            (Constant::Str(text), "version") if text.is_release => Some(owner.clone()),
            (Constant::Name(path), _) => Some(self.outside(&format!("{path}.{name}"))),
            _ => None,
        }
    }

    fn variable(&self, file: FileId, binding: &'p Binding) -> Option<Constant> {
        let key = At {
            file,
            span: binding.name,
        };
        let known = self.variables.borrow().get(&key).cloned();
        let entry = known.unwrap_or_else(|| {
            self.variables.borrow_mut().insert(key, None);
            let (value, reads_release) = self.apart(|| self.assigned(file, binding));
            let entry = value.map(|value| (value, reads_release));
            self.variables.borrow_mut().insert(key, entry.clone());
            entry
        });
        let (value, reads_release) = entry?;
        self.reads_release
            .set(self.reads_release.get() || reads_release);
        Some(value)
    }

    fn assigned(&self, file: FileId, binding: &'p Binding) -> Option<Constant> {
        let module = self.program.module(file)?;
        let mut frame = Frame::new(file);
        match binding.kind {
            BindingKind::Value(value) | BindingKind::Alias(value) => {
                let value = self.evaluate(&mut frame, module.expression(value)?)?;
                // A list may be changed in place by any of its methods.
                let has_method_call = || {
                    module
                        .reads_of(binding.name)
                        .any(|read| read.parts.len() > 1)
                };
                (!matches!(value, Constant::List(_)) || !has_method_call()).then_some(value)
            }
            BindingKind::Other => {
                let (target, value) = module.place(binding.name)?.statement().as_assignment()?;
                let value = self.evaluate(&mut frame, value)?;
                self.assign(&mut frame, target, value)?;
                frame.locals.remove(module.source(binding.name))
            }
            _ => None,
        }
    }

    fn compare(
        &self,
        frame: &mut Frame<'p>,
        comparison: Comparison,
        left: &'p Expr,
        right: &'p Expr,
    ) -> Option<Constant> {
        let whole = Span::new(left.span.start(), right.span.end());
        let left = self.evaluate(frame, left)?;
        let holds = match comparison {
            Comparison::Equal | Comparison::NotEqual => {
                left.equals(&self.evaluate(frame, right)?)?
            }
            Comparison::In | Comparison::NotIn => match self.listed_module(frame, right) {
                Some(module) => self.has(&module, left.as_str()?)?,
                None => match self.evaluate(frame, right)? {
                    Constant::Str(version)
                        if self.misreads_start(frame, whole, &version, &left) =>
                    {
                        return None;
                    }
                    container => container.contains(&left)?,
                },
            },
        };
        Some(Constant::Bool(
            holds == matches!(comparison, Comparison::Equal | Comparison::In),
        ))
    }

    /// The module of `dir(module)`.
    fn listed_module(&self, frame: &mut Frame<'p>, expression: &'p Expr) -> Option<Constant> {
        let call = expression
            .as_call()
            .filter(|call| call.callee.span.of(self.program.text(frame.file)) == "dir")?;
        self.evaluate(frame, &call.arguments.first()?.value)
    }

    /// Whether the target has an attribute of something of the library.
    pub(super) fn has(&self, owner: &Constant, name: &str) -> Option<bool> {
        let Constant::Name(owner) = owner else {
            return None;
        };
        self.plan.pack.is_library(owner).then_some(())?;
        self.reads_release.set(true);
        match self
            .plan
            .pack
            .index
            .lookup(&format!("{owner}.{name}"), self.plan.to)
        {
            Lookup::Present(_) => Some(true),
            Lookup::Absent { .. } => Some(false),
            Lookup::Unknown => None,
        }
    }

    /// A misread order is noted, and gives what its author meant, since that is what the repaired test will give.
    fn operation(
        &self,
        frame: &mut Frame<'p>,
        operator: &str,
        left: &'p Expr,
        right: &'p Expr,
    ) -> Option<Constant> {
        let (one, other) = (self.evaluate(frame, left)?, self.evaluate(frame, right)?);
        let holds: fn(std::cmp::Ordering) -> bool = match operator {
            "<" => std::cmp::Ordering::is_lt,
            "<=" => std::cmp::Ordering::is_le,
            ">" => std::cmp::Ordering::is_gt,
            ">=" => std::cmp::Ordering::is_ge,
            _ => return one.arithmetic(operator, &other),
        };
        let meant = holds(one.order(&other, true)?);
        if meant != holds(one.order(&other, false)?) {
            self.misread(
                frame,
                Span::new(left.span.start(), right.span.end()),
                Misreading::Order,
            );
        }
        Some(Constant::Bool(meant))
    }

    fn subscript(
        &self,
        frame: &mut Frame<'p>,
        whole: Span,
        owner: &'p Expr,
        key: &'p Expr,
    ) -> Option<Constant> {
        let owner = self.evaluate(frame, owner)?;
        let ExprKind::Slice(parts) = &key.kind else {
            return owner.item(self.evaluate(frame, key)?.as_int()?);
        };
        let [start, stop, None] = &**parts else {
            return None;
        };
        let mut bound = |part: &'p Option<Expr>| match part {
            Some(part) => self.evaluate(frame, part)?.as_int().map(Some),
            None => Some(None),
        };
        let part = owner.slice(bound(start)?, bound(stop)?)?;
        if let (Constant::Str(text), Some(cut)) = (&owner, part.as_str())
            && text.is_cut_by(cut)
        {
            self.misread(frame, whole, Misreading::Cut(cut.into()));
            return None;
        }
        Some(part)
    }

    fn comprehension(
        &self,
        frame: &mut Frame<'p>,
        comprehension: &'p Comprehension,
    ) -> Option<Constant> {
        let [(Some(target), source), tests @ ..] = &comprehension.clauses[..] else {
            return None;
        };
        let mut inner = Frame {
            file: frame.file,
            locals: frame.locals.clone(),
        };
        let mut items = Vec::new();
        'items: for item in self.evaluate(frame, source)?.items()? {
            self.assign(&mut inner, target, item)?;
            for (target, test) in tests {
                target.is_none().then_some(())?;
                if !self.evaluate(&mut inner, test)?.is_true() {
                    continue 'items;
                }
            }
            items.push(self.evaluate(&mut inner, &comprehension.result)?);
        }
        Some(Constant::List(items.into()))
    }

    fn assign(&self, frame: &mut Frame<'p>, target: &'p Expr, value: Constant) -> Option<()> {
        match &target.kind {
            ExprKind::Name => drop(
                frame
                    .locals
                    .insert(target.span.of(self.program.text(frame.file)), value),
            ),
            ExprKind::Sequence(targets) => {
                let items = value.items()?;
                let has_rest = targets.last()?.is_starred(self.program.text(frame.file));
                (items.len() == targets.len() || has_rest).then_some(())?;
                for (target, item) in targets[..targets.len() - usize::from(has_rest)]
                    .iter()
                    .zip(items)
                {
                    self.assign(frame, target, item)?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Runs the body of a helper function.
    pub(super) fn run(&self, frame: &mut Frame<'p>, block: &'p [Stmt]) -> Option<Flow> {
        for statement in block {
            match self.run_statement(frame, statement)? {
                Flow::Next => {}
                leaving => return Some(leaving),
            }
        }
        Some(Flow::Next)
    }

    fn run_statement(&self, frame: &mut Frame<'p>, statement: &'p Stmt) -> Option<Flow> {
        match statement.kind() {
            StmtKind::Return(Some(value)) => {
                return Some(Flow::Return(self.evaluate(frame, value)?));
            }
            StmtKind::Return(None) => return Some(Flow::Return(Constant::None)),
            StmtKind::Break => return Some(Flow::Break),
            StmtKind::Continue => return Some(Flow::Continue),
            StmtKind::Assign {
                targets,
                value: Some(value),
                ..
            } => {
                let value = self.evaluate(frame, value)?;
                for target in targets {
                    self.assign(frame, target, value.clone())?;
                }
            }
            StmtKind::If(arms) => {
                for arm in arms {
                    if arm.test.as_ref().map_or(Some(true), |test| {
                        Some(self.evaluate(frame, test)?.is_true())
                    })? {
                        return self.run(frame, &arm.body);
                    }
                }
            }
            StmtKind::Loop {
                target: Some(target),
                head,
                body,
                otherwise,
            } => {
                for item in self.evaluate(frame, head)?.items()? {
                    self.assign(frame, target, item)?;
                    match self.run(frame, body)? {
                        Flow::Break => return Some(Flow::Next),
                        Flow::Next | Flow::Continue => {}
                        returned => return Some(returned),
                    }
                }
                return self.run(frame, otherwise);
            }
            StmtKind::Try {
                body,
                otherwise,
                finally,
                ..
            } if otherwise.is_empty() && finally.is_empty() => {
                return self.run(frame, body);
            }
            StmtKind::Expr(value) => {
                // A docstring or a line of the log changes nothing. A method of a local variable may.
                let root = value
                    .as_call()
                    .and_then(|call| call.callee.dotted())
                    .map(|parts| parts[0]);
                if root.is_some_and(|root| {
                    frame
                        .locals
                        .contains_key(root.of(self.program.text(frame.file)))
                }) {
                    return None;
                }
            }
            StmtKind::Import(_) | StmtKind::Other(_) => {}
            _ => return None,
        }
        Some(Flow::Next)
    }
}
