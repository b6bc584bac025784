//! Pins of the library under `--compatible-with`, where requirements have to allow an older release too.

use super::pin::{Pin, Subject};
use super::range::Operator;
use super::update::{Fault, Update, left};
use crate::base::release::Release;
use crate::pack::rule::{Impact, PINNED_RELEASE};

/// As [`Update::of`], but the pin goes on allowing the plan's older release.
pub fn fault(update: &Update, pin: &Pin) -> Option<Fault> {
    let Some(oldest) = update.plan.compatible else {
        return update.of(pin);
    };
    let allows_oldest =
        pin.allows(&oldest.version()) || pin.lower_bound().is_some_and(|it| it.release() == oldest);
    if pin.is_one_environment() {
        return update.of(pin).filter(|_| !allows_oldest);
    }
    let usual = update.of(pin);
    if usual.is_none() && allows_oldest {
        return None;
    }
    let wanted = format!("{}>={}", update.plan.pack.distribution.name, oldest.short());
    let mut fault = usual.unwrap_or_else(|| Fault {
        rule: PINNED_RELEASE,
        impact: Impact::Breaks,
        message: format!(
            "the pin of `{}` excludes {oldest}",
            pin.name.of(update.text)
        ),
        wanted: wanted.clone(),
        fix: pin.obstacle.map_or(Ok(Vec::new()), |obstacle| {
            Err(left(obstacle.explain(), &wanted))
        }),
    });
    if let Some(reason) = obstacle(pin, oldest) {
        fault.fix = Err(left(
            (
                "pin-compatible",
                reason,
                "Make it allow both releases, as $pin does.",
            ),
            &wanted,
        ));
    }
    if let Ok(edits) = &mut fault.fix {
        for clause in pin.clauses.iter().filter(|clause| clause.is_narrow()) {
            let widened = update.target.widen(clause, oldest);
            if edits
                .iter()
                .all(|edit| !edit.span.contains(pin.span) || !edit.text.is_empty())
            {
                edits.retain(|edit| !widened.span.contains(edit.span));
                edits.push(widened);
            }
        }
        edits.sort_by_key(|edit| edit.span);
    }
    Some(Fault { wanted, ..fault })
}

fn obstacle(pin: &Pin, oldest: Release) -> Option<&'static str> {
    if matches!(pin.subject, Subject::Library { ended: Some(last), is_nightly: false } if oldest <= last)
    {
        return Some("the two releases are published under different names");
    }
    let mut bounds = pin.clauses.iter().filter(|clause| !clause.is_narrow());
    let is_floor = |operator| {
        matches!(
            operator,
            Operator::AtLeast | Operator::Above | Operator::Not
        )
    };
    let excludes =
        bounds.any(|clause| is_floor(clause.operator) && !clause.allows(&oldest.version()));
    excludes.then_some("it rules the older release out, and the code may need what came later")
}
