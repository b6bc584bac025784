//! The state of one pass over one file: its findings, and the edits of those that are fixed.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Finding, Left, Related, Status};
use crate::base::obstacle::{Cause, Obstacle};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::edit::Rewrite;
use crate::infer::constant::Misreadings;
use crate::infer::context::Infer;
use crate::infer::refusals::Refusals;
use crate::pack::plan::Planned;
use crate::semantic::module::Module;
use crate::settings::effects::Effect;
use crate::settings::judge::{Judgement, Verdict, judge};
use crate::settings::watch::Watch;
use crate::syntax::ast::Expr;

/// What all files of a pass share.
pub struct Pass<'a, 'p> {
    pub infer: &'a Infer<'p>,
    pub watch: &'p Watch<'p>,
    pub judgement: OnceCell<Judgement<'p>>,
    pub refusals: &'a Refusals<'a>,
    pub misreadings: Misreadings,
    pub may_fix: bool,
}

pub struct Work<'a, 'p> {
    pub pass: &'a Pass<'a, 'p>,
    pub file: FileId,
    pub module: &'p Module,
    pub rewrite: Rewrite<'a>,
    /// The APIs whose fix is left, with the reason, or waits for the next pass.
    pub unsettled: Vec<(String, Option<Obstacle>)>,
    /// For each renamed API, what holds its rename up.
    pub holds: FxHashMap<String, Option<Attempt>>,
    /// For each rule, what makes its fix unsafe in this file.
    pub hazards: RefCell<FxHashMap<String, Option<Obstacle>>>,
    /// The constructor calls that were rewritten together with an earlier one.
    pub rebuilt: FxHashSet<Span>,
    pub fixed: Vec<Fixed>,
    pub left: Vec<Finding>,
}

pub struct Fixed {
    pub finding: Finding,
    /// The text that its fix edits, before any pass.
    pub touched: Vec<Span>,
}

/// What comes of trying a rule at a match.
#[derive(Clone)]
pub enum Attempt {
    Fixed,
    Left(Obstacle),
    /// The match needs nothing.
    Skipped,
    /// Its text is taken by another fix until the next pass.
    Deferred,
}

impl<'p> Pass<'_, 'p> {
    pub fn judgement(&self) -> &Judgement<'p> {
        self.judgement
            .get_or_init(|| judge(self.infer, self.watch, self.refusals))
    }

    /// Whether it makes no difference that an expression is evaluated.
    pub fn is_pure(&self, file: FileId, expression: &Expr) -> bool {
        expression.is_plain() || self.judgement().effects.of(file, expression) == Effect::None
    }

    /// What keeps a fix with this doubt from being made in this run.
    pub fn withholds(&self, doubt: Option<&Obstacle>) -> Option<Obstacle> {
        match doubt {
            Some(doubt) if doubt.is_final || !self.infer.plan.unsafe_fixes => Some(doubt.clone()),
            _ if self.may_fix => None,
            _ => Some(
                Cause::TooComplex
                    .forbids("msmigrate could not work out a valid edit here; please report this"),
            ),
        }
    }

    pub fn obstacle_to(&self, verdict: &Verdict) -> Option<Obstacle> {
        match verdict {
            Verdict::Drop { doubt } | Verdict::Convert { doubt, .. } => {
                self.withholds(doubt.as_ref())
            }
            Verdict::Leave(obstacle) => Some(Obstacle {
                is_final: true,
                ..obstacle.clone()
            }),
        }
    }

    fn related(&self, at: At) -> Related {
        let program = self.infer.program;
        let (cell, line) = program.locate(at);
        let path = program.project.sources.files()[at.file].display.clone();
        Related {
            before: At {
                span: program.original(at),
                ..at
            },
            path,
            cell,
            line,
        }
    }
}

impl<'a, 'p> Work<'a, 'p> {
    pub fn new(
        pass: &'a Pass<'a, 'p>,
        file: FileId,
        module: &'p Module,
        rewrite: Rewrite<'a>,
    ) -> Self {
        let (unsettled, holds, hazards, rebuilt, fixed, left) = Default::default();
        Self {
            pass,
            file,
            module,
            rewrite,
            unsettled,
            holds,
            hazards,
            rebuilt,
            fixed,
            left,
        }
    }

    pub fn at(&self, span: Span) -> At {
        At {
            file: self.file,
            span,
        }
    }

    /// A rule's finding, as if it were fixed.
    pub fn finding(&self, planned: &Planned, span: Span) -> Finding {
        Finding::new(
            &planned.rule.id,
            planned.api,
            &planned.rule.summary,
            planned.impact,
            Status::Fixed,
            span,
        )
    }

    /// Records findings that the edits since the last such call have fixed.
    pub fn record_fixes(&mut self, findings: impl IntoIterator<Item = Finding>) {
        let program = self.pass.infer.program;
        let touched = self.rewrite.take_touched();
        let touched: Vec<Span> = touched
            .into_iter()
            .map(|span| program.original(self.at(span)))
            .collect();
        for mut finding in findings {
            finding.before = program.original(self.at(finding.after));
            self.fixed.push(Fixed {
                finding,
                touched: touched.clone(),
            });
        }
    }

    pub fn record_left(&mut self, mut finding: Finding, obstacle: Obstacle, advice: String) {
        let left = Left {
            cause: obstacle.cause.as_str(),
            reason: obstacle.reason,
            advice,
        };
        finding.status = if obstacle.is_final {
            Status::Manual(left)
        } else {
            Status::UnsafeFix(left)
        };
        finding.before = self.pass.infer.program.original(self.at(finding.after));
        finding.related = obstacle.related.map(|at| self.pass.related(at));
        self.left.push(finding);
    }

    /// Records a rule's finding with the rule's own advice, in which `$value` is this code.
    pub fn leave(
        &mut self,
        planned: &Planned,
        span: Span,
        obstacle: Obstacle,
        value: Option<&str>,
    ) {
        let short = value.filter(|value| value.len() <= 60 && !value.contains(['\n', '\r']));
        let advice = planned
            .rule
            .advice
            .replace("$value", short.unwrap_or("..."));
        self.record_left(self.finding(planned, span), obstacle, advice);
    }
}
