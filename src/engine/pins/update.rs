//! What is wrong with a pin, and the edits that put it right.

use super::pin::{Obstacle, Pin};
use super::range::{Clause, Operator};
use crate::base::release::Release;
use crate::base::text::{Edit, Span};
use crate::engine::finding::{Finding, Left, Status};
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, PINNED_RELEASE, RENAMED_DISTRIBUTION};

pub struct Update<'a> {
    pub plan: &'a Plan<'a>,
    pub text: &'a str,
    /// All the pins of the file.
    pub pins: &'a [Pin],
    /// The oldest release that the rewritten code runs on, unless every known one will do.
    pub floor: Option<Release>,
}

impl Update<'_> {
    /// None if the pin can stay.
    pub fn of(&self, pin: &Pin) -> Option<(Finding, Vec<Edit>)> {
        let (to, name) = (self.plan.to, &self.plan.pack.distribution.name);
        let (written, ended) = (pin.name.of(self.text), self.ended(pin));
        let is_opaque = pin.clauses.is_empty()
            && matches!(pin.obstacle, Some(Obstacle::Location | Obstacle::Computed | Obstacle::Unparsed));
        let (impact, message) = if let Some(last) = ended {
            (Impact::Breaks, format!("`{written}` ended at {}, and is now `{name}`", last.short()))
        } else if is_opaque {
            (Impact::Unchecked, format!("the versions that this pin of `{written}` allows could not be checked"))
        } else if !self.allows_target(pin) {
            (Impact::Breaks, format!("the pin of `{written}` excludes {to}"))
        } else {
            let floor = self.floor.filter(|floor| self.allows_below(pin, *floor))?.short();
            (
                Impact::Breaks,
                format!("the code is rewritten for {floor}, and the pin of `{written}` allows older releases"),
            )
        };
        let rule = if ended.is_some() { RENAMED_DISTRIBUTION } else { PINNED_RELEASE };
        let (status, edits) = match self.edits(pin) {
            Ok(edits) => (Status::Fixed, edits),
            Err(left) => (Status::Manual(left), Vec::new()),
        };
        let (api, before, after) = (self.plan.pack.library.clone(), pin.span, pin.span);
        let finding = Finding { rule: rule.into(), api, message, impact, status, before, after };
        self.plan.reports(rule).then_some((finding, edits))
    }

    /// A requirement that would do.
    pub fn wanted(&self, pin: &Pin) -> String {
        let name = &self.plan.pack.distribution.name;
        match self.floor.filter(|_| !pin.is_exact()) {
            Some(floor) => format!("{name}>={}", floor.short()),
            None => format!("{name}=={}", self.plan.to),
        }
    }

    fn ended(&self, pin: &Pin) -> Option<Release> {
        pin.ended.filter(|last| *last < self.plan.to)
    }

    /// A patch release that the index lacks counts as the nearest one that it has.
    fn allows_target(&self, pin: &Pin) -> bool {
        let bound = pin.lower_bound().map(Clause::release).filter(|bound| pin.allows(*bound));
        let known = bound.and_then(|bound| self.plan.pack.index.releases().start(&bound.to_string()).ok());
        pin.allows(self.plan.to) || known == Some(self.plan.to) && bound > known
    }

    fn allows_below(&self, pin: &Pin, floor: Release) -> bool {
        let releases = self.plan.pack.index.releases().iter().chain(pin.lower_bound().map(Clause::release));
        releases.filter(|release| *release < floor).any(|release| pin.allows(release))
    }

    fn edits(&self, pin: &Pin) -> Result<Vec<Edit>, Left> {
        let (to, ended) = (self.plan.to, self.ended(pin));
        let left = |cause, reason: &str, advice: &str| {
            Err(Left {
                cause,
                reason: reason.into(),
                advice: advice.replace("$pin", &format!("`{}`", self.wanted(pin))),
            })
        };
        if pin.lower_bound().is_some_and(|bound| bound.release() > to) {
            let advice = "Give the pinned release as `--to`, or write $pin.";
            return left("pin-above-target", "it asks for a later release, and a pin is never lowered", advice);
        }
        if let Some(obstacle) = pin.obstacle.filter(|it| *it != Obstacle::NamedElsewhere || ended.is_some()) {
            let (cause, reason, advice) = explain(obstacle);
            return left(cause, reason, advice);
        }
        if pin.clauses.iter().any(|clause| clause.operator == Operator::Not && !clause.allows(to)) {
            let advice = "Find out why, then remove the `!=` clause or choose another `--to`.";
            return left("pin-forbids-target", "it rules the target out on purpose", advice);
        }
        let mut edits = Vec::new();
        if ended.is_some() {
            if self.is_duplicate(pin) {
                let reason = "under its new name, the list would have it twice";
                return match pin.removal.filter(|_| !pin.has_extras) {
                    Some(span) => Ok(vec![Edit::delete(span)]),
                    None => left("pin-duplicate", reason, "Merge the two into one, such as $pin."),
                };
            }
            edits.push(Edit::replace(pin.name, &self.plan.pack.distribution.name));
        }
        // Up to the last release of a former name, the present one was another build.
        let merged = ended.filter(|_| pin.lower_bound().is_some());
        let merged = merged.and_then(|last| self.plan.pack.index.releases().iter().find(|release| *release > last));
        edits.extend(self.range_edits(pin, self.floor.max(merged)));
        edits.sort_by_key(|edit| edit.span);
        Ok(edits)
    }

    /// The line with the present name stays, or else the first.
    fn is_duplicate(&self, pin: &Pin) -> bool {
        let mut beside = self.pins.iter().filter(|it| (it.list, &it.marker) == (pin.list, &pin.marker));
        beside.any(|other| other.ended.is_none() || other.span.start() < pin.span.start())
    }

    fn range_edits(&self, pin: &Pin, floor: Option<Release>) -> Vec<Edit> {
        let mut edits = Vec::new();
        let mut lowest = None;
        for clause in &pin.clauses {
            let moved = self.moved(clause, floor);
            if let Some((release, numbers)) = moved {
                if clause.operator == Operator::Above {
                    edits.push(Edit::replace(clause.operator_span, ">="));
                }
                edits.push(Edit::replace(clause.version_span, spelled(release, numbers)));
            }
            if clause.is_lower_bound() {
                lowest = lowest.max(Some(moved.map_or(clause.release(), |(release, numbers)| cut(release, numbers))));
            }
        }
        let is_open = |floor: &Release| {
            lowest.is_none_or(|lowest| lowest < *floor) && (!pin.allows(self.plan.to) || self.allows_below(pin, *floor))
        };
        if let Some(floor) = floor.filter(is_open).map(Release::short) {
            let end = pin.clauses.last().map(|last| {
                let rest = &self.text[last.version_span.end()..];
                self.text.len() - rest.trim_start_matches(['.', '*']).len()
            });
            edits.push(match end {
                Some(end) => Edit::replace(Span::at(end), format!(",>={floor}")),
                None => Edit::replace(pin.vacancy, format!(">={floor}")),
            });
        }
        edits
    }

    /// The clause's new version, and how many of its numbers to write.
    fn moved(&self, clause: &Clause, floor: Option<Release>) -> Option<(Release, usize)> {
        let (to, numbers) = (self.plan.to, clause.version.release().len());
        let exactly = |release: Release| (release, numbers.max(if release.patch == 0 { 2 } else { 3 }));
        let raised = floor.filter(|floor| clause.release() < *floor);
        match clause.operator {
            Operator::AtLeast | Operator::Above if clause.allows(to) => raised.map(exactly),
            Operator::Series(_) if clause.allows(to) => raised.map(|floor| (floor, numbers)),
            _ if clause.allows(to) => None,
            Operator::Exact | Operator::AtMost => Some((to, 3)),
            Operator::Prefix | Operator::Series(_) => Some((to, numbers)),
            Operator::AtLeast | Operator::Above => Some(exactly(to)),
            Operator::Below if numbers == 1 => Some((Release { major: to.major + 1, ..to }, 1)),
            Operator::Below => Some((Release { minor: to.minor + 1, patch: 0, ..to }, numbers)),
            Operator::Not => None,
        }
    }
}

fn spelled(release: Release, numbers: usize) -> String {
    let all = [release.major, release.minor, release.patch].into_iter().chain(std::iter::repeat(0));
    all.take(numbers).map(|number| number.to_string()).collect::<Vec<_>>().join(".")
}

/// The release that the first `numbers` of this one spell.
fn cut(release: Release, numbers: usize) -> Release {
    let kept = |position, number| if position < numbers { number } else { 0 };
    Release { minor: kept(1, release.minor), patch: kept(2, release.patch), ..release }
}

/// The cause, the reason and the advice.
fn explain(obstacle: Obstacle) -> (&'static str, &'static str, &'static str) {
    match obstacle {
        Obstacle::Hashes => ("pin-hashes", "its hashes belong to one release", "Write $pin, and renew the hashes."),
        Obstacle::Location => {
            ("pin-location", "it names a URL or a file", "Point it at the new release, or write $pin.")
        }
        Obstacle::Locked => ("pin-locked", "a tool writes this file", "Lock again, with $pin among the requirements."),
        Obstacle::Build => {
            ("pin-build", "its build string belongs to one release", "Write $pin, with no build string.")
        }
        Obstacle::Computed => ("pin-computed", "the string is computed", "Make it come out as $pin."),
        Obstacle::Unparsed => {
            ("pin-unparsed", "it is not a plain requirement", "Write it as $pin, on a line of its own.")
        }
        Obstacle::NamedElsewhere => {
            ("pin-shared-name", "other entries depend on its name", "Rename it there too, and require $pin.")
        }
    }
}
