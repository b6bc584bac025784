//! What is wrong with a pin of the library, and the edits that put it right.

use super::pin::{Obstacle, Pin, Subject};
use super::range::{Clause, Operator};
use super::target::{self, Target};
use crate::base::release::Release;
use crate::base::text::Edit;
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, PINNED_RELEASE, RENAMED_DISTRIBUTION};
use crate::rules::finding::Left;

/// A pin that cannot stay as it is.
pub struct Fault {
    pub rule: &'static str,
    pub impact: Impact,
    pub message: String,
    /// A requirement that would do.
    pub wanted: String,
    pub fix: Result<Vec<Edit>, Left>,
}

pub struct Update<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a Target,
    pub text: &'a str,
    /// All the pins of the file.
    pub pins: &'a [Pin],
    /// The oldest release that the rewritten code runs on, unless every known one will do.
    pub floor: Option<Release>,
}

/// Why a pin is left to a person. In the advice, `$pin` stands for `wanted`.
pub fn left((cause, reason, advice): (&'static str, &str, &str), wanted: &str) -> Left {
    Left {
        cause,
        reason: reason.into(),
        advice: advice.replace("$pin", &format!("`{wanted}`")),
    }
}

impl Update<'_> {
    /// None if the pin can stay.
    pub fn of(&self, pin: &Pin) -> Option<Fault> {
        let written = pin.name.of(self.text);
        let is_opaque = pin.clauses.is_empty()
            && matches!(
                pin.obstacle,
                Some(Obstacle::Location | Obstacle::Computed | Obstacle::Unparsed)
            );
        let (mut rule, mut impact) = (PINNED_RELEASE, Impact::Breaks);
        let message = if let Some(last) = self.ended(pin) {
            rule = RENAMED_DISTRIBUTION;
            format!(
                "`{written}` ended at {}, and is now `{}`",
                last.short(),
                self.plan.pack.distribution.name
            )
        } else if is_opaque {
            impact = Impact::Unchecked;
            format!("the versions that this pin of `{written}` allows could not be checked")
        } else if !self.allows_target(pin) {
            format!("the pin of `{written}` excludes {}", self.target.version)
        } else {
            let floor = self.floor.filter(|floor| self.allows_below(pin, *floor))?;
            format!(
                "the code is rewritten for {}, and the pin of `{written}` allows older releases",
                floor.short()
            )
        };
        let wanted = self.wanted(pin);
        let fix = match self.obstacle(pin) {
            Some(explanation) => Err(left(explanation, &wanted)),
            None => Ok(self.edits(pin)),
        };
        Some(Fault {
            rule,
            impact,
            message,
            wanted,
            fix,
        })
    }

    fn wanted(&self, pin: &Pin) -> String {
        let name = &self.plan.pack.distribution.name;
        match self.floor {
            Some(floor) if !pin.is_exact() => format!("{name}>={}", floor.short()),
            _ => format!("{name}=={}", self.target.version),
        }
    }

    fn ended(&self, pin: &Pin) -> Option<Release> {
        match pin.subject {
            Subject::Library { ended, .. } => ended.filter(|last| *last < self.plan.to),
            Subject::Companion(_) => None,
        }
    }

    fn needs_new_name(&self, pin: &Pin) -> bool {
        self.ended(pin).is_some()
            || matches!(
                pin.subject,
                Subject::Library {
                    is_nightly: true,
                    ..
                }
            )
    }

    fn allows_target(&self, pin: &Pin) -> bool {
        if pin.allows(&self.target.version) {
            return true;
        }
        let Some(bound) = pin.lower_bound().filter(|bound| pin.allows(&bound.version)) else {
            return false;
        };
        if bound.version < self.target.version {
            return false;
        }
        // A post-release is the release, and a patch release that the index lacks counts as the nearest one.
        let nearest = self.plan.pack.index.releases().nearest(bound.release());
        bound.release() == self.target.release()
            || !self.target.is_exact && nearest == Some(self.plan.to)
    }

    fn allows_below(&self, pin: &Pin, floor: Release) -> bool {
        if pin.is_argument
            && pin
                .lower_bound()
                .is_none_or(|bound| bound.operator == Operator::Prefix)
        {
            return false;
        }
        let releases = self
            .plan
            .pack
            .index
            .releases()
            .iter()
            .chain(pin.lower_bound().map(Clause::release));
        releases
            .filter(|release| *release < floor)
            .any(|release| pin.allows(&release.version()))
    }

    fn obstacle(&self, pin: &Pin) -> Option<(&'static str, &'static str, &'static str)> {
        if pin
            .lower_bound()
            .is_some_and(|bound| bound.release() > self.target.release())
        {
            let reason = "it asks for a later release, and a pin is never lowered";
            return Some((
                "pin-above-target",
                reason,
                "Give the pinned release as `--to`, or write $pin.",
            ));
        }
        match pin.obstacle {
            Some(Obstacle::NamedElsewhere) if !self.needs_new_name(pin) => {}
            Some(obstacle) => return Some(obstacle.explain()),
            None => {}
        }
        if pin
            .clauses
            .iter()
            .any(|clause| clause.operator == Operator::Not && !clause.allows(&self.target.version))
        {
            let advice = "Find out why, then remove the `!=` clause or choose another `--to`.";
            return Some((
                "pin-forbids-target",
                "it rules the target out on purpose",
                advice,
            ));
        }
        if self.is_duplicate(pin) && (pin.removal.is_none() || pin.has_extras) {
            let reason = "under its new name, the list would have it twice";
            return Some((
                "pin-duplicate",
                reason,
                "Merge the two into one, such as $pin.",
            ));
        }
        None
    }

    fn edits(&self, pin: &Pin) -> Vec<Edit> {
        if self.is_duplicate(pin) {
            return pin.removal.map(Edit::delete).into_iter().collect();
        }
        let mut floor = self.floor;
        if let (Some(last), Some(_)) = (self.ended(pin), pin.lower_bound()) {
            // Up to the last release of a former name, the present one was another build.
            floor = floor.max(
                self.plan
                    .pack
                    .index
                    .releases()
                    .iter()
                    .find(|release| *release > last),
            );
        }
        let mut edits = self.range_edits(pin, floor.map(|floor| floor.min(self.target.release())));
        if self.needs_new_name(pin) {
            edits.push(Edit::replace(pin.name, &self.plan.pack.distribution.name));
        }
        edits.sort_by_key(|edit| edit.span);
        edits
    }

    /// The line with the present name stays, or else the first.
    fn is_duplicate(&self, pin: &Pin) -> bool {
        if !self.needs_new_name(pin) {
            return false;
        }
        self.pins.iter().any(|other| {
            let is_beside = other.list == pin.list && other.marker == pin.marker;
            let is_kept = !self.needs_new_name(other) || other.span.start() < pin.span.start();
            is_beside && is_kept && matches!(other.subject, Subject::Library { .. })
        })
    }

    fn range_edits(&self, pin: &Pin, floor: Option<Release>) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut lowest = None;
        for clause in &pin.clauses {
            let moves = self.clause_edits(clause, floor);
            if clause.is_lower_bound() {
                let written = moves.last().and_then(|edit| edit.text.parse().ok());
                lowest = lowest.max(Some(Release::of(
                    written.as_ref().unwrap_or(&clause.version),
                )));
            }
            edits.extend(moves);
        }
        let Some(floor) = floor else { return edits };
        let reaches_below = !pin.allows(&self.target.version) || self.allows_below(pin, floor);
        if pin.is_argument || !reaches_below || lowest >= Some(floor) {
            return edits;
        }
        edits.push(match pin.clauses.last() {
            Some(last) => Edit::insert(last.end, format!(",>={}", floor.short())),
            None => Edit::replace(pin.vacancy, format!(">={}", floor.short())),
        });
        edits
    }

    fn clause_edits(&self, clause: &Clause, floor: Option<Release>) -> Vec<Edit> {
        if !clause.allows(&self.target.version) {
            return self.target.admit(clause);
        }
        let Some(floor) = floor.filter(|floor| clause.release() < *floor) else {
            return Vec::new();
        };
        match clause.operator {
            Operator::AtLeast | Operator::Above => target::raise_bound(clause, floor),
            Operator::Series(_) => target::with_version(
                clause,
                target::spelled(floor, clause.version.release().len()),
            ),
            _ => Vec::new(),
        }
    }
}
