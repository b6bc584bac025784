//! Pins of Python and of the packages that the library needs, where the target needs other versions.

use pep440_rs::{Version, VersionSpecifiers};

use super::pin::{Obstacle, PYTHON, Pin, Subject};
use super::pin_file::PinFile;
use super::range::{Clause, Operator};
use super::target::Target;
use super::update::{Fault, left};
use crate::base::release::Release;
use crate::base::text::Edit;
use crate::pack::Pack;
use crate::pack::plan::Plan;
use crate::pack::rule::{Impact, PINNED_RELEASE};

/// None if the pin allows a version of `name` that the target runs with.
pub(super) fn fault(pin: &Pin, name: &str, plan: &Plan) -> Option<Fault> {
    let needed = plan.pack.distribution.needs(name, plan.to)?;
    let written: Vec<&Version> = pin.clauses.iter().map(|clause| &clause.version).collect();
    if overlaps(needed, &written, &|version| pin.allows(version))
        || is_for_another_python(pin, plan)
    {
        return None;
    }
    let older = plan
        .compatible
        .and_then(|release| plan.pack.distribution.needs(name, release));
    let serves_older =
        older.is_some_and(|older| overlaps(older, &written, &|version| pin.allows(version)));
    if serves_older
        && (pin.is_one_environment() || name == PYTHON && pin.clauses.iter().any(Clause::is_narrow))
    {
        return None;
    }
    let range = needed.to_string().replace(' ', "");
    let wanted = format!("{name}{range}");
    let message = format!(
        "{} {} needs `{wanted}`, which this pin excludes",
        plan.pack.name,
        plan.to.short()
    );
    let fix =
        raise(pin, name, plan, serves_older).map_err(|explanation| left(explanation, &wanted));
    Some(Fault {
        rule: PINNED_RELEASE,
        impact: Impact::Breaks,
        message,
        wanted,
        fix,
    })
}

/// A note if the upgrade lets a fresh install take a major version of the package that its pack knows nothing of.
pub fn unchecked_major(
    plan: &Plan,
    package: &Pack,
    start: Option<Release>,
    files: &[PinFile],
) -> Option<String> {
    let (distribution, name) = (&plan.pack.distribution, &package.distribution.name);
    let major = package.index.releases().newest().major.saturating_add(1);
    let version = Version::new([u64::from(major)]);
    let admits = |release| {
        distribution
            .needs(name, release)
            .is_none_or(|needed| needed.contains(&version))
    };
    let mut since_start = plan
        .pack
        .index
        .releases()
        .iter()
        .filter(|it| Some(*it) >= start && *it < plan.to);
    if !admits(plan.to) || since_start.all(admits) {
        return None;
    }
    let pins: Vec<&Pin> = files.iter().flat_map(PinFile::pins).collect();
    let is_cap = |pin: &&Pin| {
        matches!(&pin.subject, Subject::Companion(own) if own == name) && !pin.allows(&version)
    };
    if pins.is_empty() || pins.iter().any(is_cap) {
        return None;
    }
    Some(format!(
        "With {} {}, a fresh install takes {} {major}, whose changes were not checked. To avoid it, require `{name}<{major}`.",
        plan.pack.name,
        plan.to.short(),
        package.name
    ))
}

/// Moves the pin to the oldest version that will do, which changes least.
fn raise(
    pin: &Pin,
    name: &str,
    plan: &Plan,
    keeps_own: bool,
) -> Result<Vec<Edit>, (&'static str, &'static str, &'static str)> {
    if name == PYTHON {
        let reason = "another Python needs other builds of every package, so it is yours to choose";
        return Err(("pin-python", reason, "Choose a version within $pin."));
    }
    if let Some(obstacle) = pin
        .obstacle
        .filter(|obstacle| *obstacle != Obstacle::NamedElsewhere)
    {
        return Err(obstacle.explain());
    }
    let oldest = plan.pack.distribution.oldest_needed(name, plan.to);
    let is_raised = |oldest: &Release| {
        pin.lower_bound()
            .is_none_or(|bound| bound.release() < *oldest)
    };
    let Some(oldest) = oldest.filter(is_raised) else {
        return Err((
            "pin-above-target",
            "it asks for a later version, and a pin is never lowered",
            "Write $pin.",
        ));
    };
    let target = Target::nearest(oldest);
    let mut edits = Vec::new();
    for clause in pin
        .clauses
        .iter()
        .filter(|clause| !clause.allows(&target.version))
    {
        if clause.operator == Operator::Not {
            let advice = "Find out why, then write $pin.";
            return Err((
                "pin-forbids-target",
                "it rules that version out on purpose",
                advice,
            ));
        }
        if keeps_own && clause.is_narrow() {
            edits.push(target.widen(clause, clause.release()));
        } else {
            edits.extend(target.admit(clause));
        }
    }
    Ok(edits)
}

/// Two ranges that share a version share one of their bounds, or what comes just after one.
fn overlaps(
    needed: &VersionSpecifiers,
    written: &[&Version],
    allows: &dyn Fn(&Version) -> bool,
) -> bool {
    let mut candidates = vec![Version::new([0])];
    for bound in needed
        .iter()
        .map(|clause| clause.version())
        .chain(written.iter().copied())
    {
        let Release {
            major,
            minor,
            patch,
        } = Release::of(bound);
        candidates.push(bound.clone());
        candidates.push(Version::new([major, minor, patch, 1].map(u64::from)));
    }
    candidates
        .iter()
        .any(|version| needed.contains(version) && allows(version))
}

/// `numpy==1.19.5; python_version < "3.8"` is not installed beside a target that needs 3.9.
fn is_for_another_python(pin: &Pin, plan: &Plan) -> bool {
    let Some(needed) = plan.pack.distribution.needs(PYTHON, plan.to) else {
        return false;
    };
    if pin.marker.contains("\"or") || pin.marker.contains('(') {
        return false;
    }
    for test in pin.marker.split("\"and") {
        let comparison = test
            .strip_prefix("python_version")
            .or(test.strip_prefix("python_full_version"));
        let Some(comparison) = comparison else {
            continue;
        };
        let Ok(allowed) = comparison.replace('"', "").parse::<VersionSpecifiers>() else {
            continue;
        };
        let written: Vec<&Version> = allowed.iter().map(|clause| clause.version()).collect();
        if !overlaps(needed, &written, &|version| allowed.contains(version)) {
            return true;
        }
    }
    false
}
