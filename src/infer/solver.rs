//! Remembers answers, and iterates those that depend on each other until they stop growing.
//!
//! In `while more: x = x.next()`, what `x` can be depends on itself. A question that is already open gives its answer
//! so far, and the outermost question is asked again until no open answer has grown.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::value::Values;
use crate::base::sources::At;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question<'p> {
    Binding(At),
    /// What the function with this span returns.
    Result(At),
    /// What is assigned to an attribute of `self` in the class with this name.
    Attribute(At, &'p str),
    /// What is assigned to an attribute of the class with this name itself.
    ClassAttribute(At, &'p str),
    /// A member of the objects of the class with this name.
    Member {
        class: At,
        is_exact: bool,
        name: &'p str,
        is_called: bool,
    },
    /// What the container that this expression makes can hold.
    Items(At),
    /// What calling the result of this `partial` gives.
    Partial(At),
}

struct Answer<'p> {
    values: Values<'p>,
    /// The round in which it was last asked. None once it is final.
    round: Option<usize>,
}

#[derive(Default)]
pub struct Solver<'p> {
    answers: RefCell<FxHashMap<Question<'p>, Answer<'p>>>,
    open: RefCell<Vec<Question<'p>>>,
    round: Cell<usize>,
    is_busy: Cell<bool>,
    has_grown: Cell<bool>,
    /// The answer that is being computed has used one that is not final.
    is_provisional: Cell<bool>,
}

impl<'p> Solver<'p> {
    pub fn solve(&self, question: Question<'p>, compute: &dyn Fn() -> Values<'p>) -> Values<'p> {
        if self.is_busy.replace(true) {
            return self.visit(question, compute);
        }
        let values = loop {
            self.round.set(self.round.get() + 1);
            self.has_grown.set(false);
            self.is_provisional.set(false);
            let values = self.visit(question, compute);
            if !(self.is_provisional.get() && self.has_grown.get()) {
                break values;
            }
        };
        for open in self.open.take() {
            self.answers
                .borrow_mut()
                .entry(open)
                .and_modify(|answer| answer.round = None);
        }
        self.is_busy.set(false);
        values
    }

    /// The result of some work, and whether all the answers that it used are final.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let outer = self.is_provisional.replace(false);
        let result = work();
        // Outside a question, each answer has been iterated to its end.
        let is_provisional = self.is_provisional.get() && self.is_busy.get();
        self.is_provisional.set(outer || is_provisional);
        (result, !is_provisional)
    }

    fn visit(&self, question: Question<'p>, compute: &dyn Fn() -> Values<'p>) -> Values<'p> {
        let round = Some(self.round.get());
        let mut values = {
            let mut answers = self.answers.borrow_mut();
            let answer = answers.entry(question).or_insert_with(|| {
                self.open.borrow_mut().push(question);
                Answer {
                    values: Values::default(),
                    round: Some(0),
                }
            });
            if answer.round.is_none() {
                return answer.values.clone();
            }
            if std::mem::replace(&mut answer.round, round) == round {
                self.is_provisional.set(true);
                return answer.values.clone();
            }
            answer.values.clone()
        };
        let outer_is_provisional = self.is_provisional.replace(false);
        let before = values.len();
        values.join(compute());
        let is_provisional = self.is_provisional.get();
        self.is_provisional
            .set(outer_is_provisional || is_provisional);
        self.has_grown
            .set(self.has_grown.get() || values.len() > before);
        self.answers.borrow_mut().insert(
            question,
            Answer {
                values: values.clone(),
                round: round.filter(|_| is_provisional),
            },
        );
        values
    }
}
