//! Findings that are all left because of one place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::words::{counted, visible};
use super::{Report, Site};
use crate::base::obstacle::Cause;
use crate::pack::rule::Impact;
use crate::rules::finding::{Left, Related};
use crate::syntax::cells;

/// Fewer findings are easier to read one by one.
const MIN_SITES: usize = 3;

/// What to do at the place, for each cause that an edit there can remove.
const REMEDIES: [(Cause, &str); 8] = [
    (
        Cause::ReadBack,
        "Keep the value in a variable of your own, and use that here.",
    ),
    (
        Cause::TooLate,
        "Move this code so that it runs after the settings, or the settings so that they run before it.",
    ),
    (
        Cause::EvaluationOrder,
        "Move this setting before the others.",
    ),
    (
        Cause::Conflict,
        "Make the setting only once in each program: remove it here, or at the other places.",
    ),
    (
        Cause::UnknownWrite,
        "Write out here which keywords are set or read.",
    ),
    (
        Cause::Blocked,
        "Remove this use, or check that it does not mind the new call.",
    ),
    (
        Cause::OutsideCaller,
        "Make the settings in the script that starts the process, and not in what this reaches.",
    ),
    (
        Cause::Indirect,
        "Name the API directly here, or change this place and the others together by hand.",
    ),
];

/// A path, a cell and a line.
type Position<'a> = (&'a str, Option<usize>, usize);

pub struct CommonCause<'a> {
    /// The one place to edit.
    pub place: &'a Related,
    pub reason: &'a str,
    pub advice: &'a str,
    /// In the order of the report.
    pub sites: Vec<Site<'a>>,
}

/// The findings of one rule among those that a place holds back.
pub struct Share<'a> {
    pub first: Site<'a>,
    pub advice: &'a str,
    pub count: usize,
}

/// Those that hold back the gravest findings first, then those that hold back most.
pub fn of<'a>(report: &'a Report) -> Vec<CommonCause<'a>> {
    let mut by_position: BTreeMap<Position, Vec<Site>> = BTreeMap::new();
    for (site, _) in report.left() {
        by_position
            .entry((&site.file.name, site.cell(), site.line()))
            .or_default()
            .push(site);
    }
    let mut causes: BTreeMap<(Position, &str), CommonCause> = BTreeMap::new();
    for (site, _) in report.left() {
        let Some(cause) = root(site, &by_position) else {
            continue;
        };
        causes
            .entry((position(cause.place), cause.advice))
            .or_insert(cause)
            .sites
            .push(site);
    }
    let mut causes: Vec<_> = causes
        .into_values()
        .filter(|cause| cause.sites.len() >= MIN_SITES)
        .collect();
    causes.sort_by_key(|cause| Reverse((cause.impact(), cause.sites.len())));
    causes
}

/// A site that only waits for another one has the cause of that one.
fn root<'a>(
    mut site: Site<'a>,
    by_position: &BTreeMap<Position, Vec<Site<'a>>>,
) -> Option<CommonCause<'a>> {
    let mut seen = BTreeSet::new();
    loop {
        let (left, place) = (site.left()?, site.finding.related.as_ref()?);
        let told = |reason, advice| {
            Some(CommonCause {
                place,
                reason,
                advice,
                sites: Vec::new(),
            })
        };
        if left.cause != Cause::OtherSiteStays.as_str() {
            return told(&left.reason, remedy(left)?);
        }
        let there = by_position
            .get(&position(place))
            .map_or(&[][..], Vec::as_slice);
        let other = there
            .iter()
            .find(|other| other.finding.rule == site.finding.rule)
            .or(there.first());
        let Some(&other) = other.filter(|_| seen.insert(position(place))) else {
            return told(
                &left.reason,
                "Change this place by hand, or let msmigrate change it.",
            );
        };
        if other.finding.related.is_none() {
            let own = other.left()?;
            return told(&own.reason, &own.advice);
        }
        site = other;
    }
}

fn remedy(left: &Left) -> Option<&'static str> {
    REMEDIES
        .iter()
        .find(|(cause, _)| cause.as_str() == left.cause)
        .map(|(_, remedy)| *remedy)
}

fn position(place: &Related) -> Position<'_> {
    (&place.path, place.cell, place.line)
}

/// `path:line`, safe to print.
pub fn location(place: &Related) -> String {
    cells::describe(&visible(&place.path), (place.cell, place.line))
}

impl<'a> CommonCause<'a> {
    /// The gravest that it holds back.
    pub fn impact(&self) -> Impact {
        self.sites
            .iter()
            .map(|site| site.finding.impact)
            .max()
            .unwrap_or(Impact::Deprecated)
    }

    /// `110 findings in 40 files`.
    pub fn extent(&self) -> String {
        let files: BTreeSet<&str> = self
            .sites
            .iter()
            .map(|site| site.file.name.as_str())
            .collect();
        format!(
            "{} in {}",
            counted(self.sites.len(), "finding"),
            counted(files.len(), "file")
        )
    }

    /// The commonest rule first.
    pub fn shares(&self) -> Vec<Share<'a>> {
        let mut shares: BTreeMap<&str, Share> = BTreeMap::new();
        for &site in &self.sites {
            let advice = site.left().map_or("", |left| &left.advice);
            shares
                .entry(&site.finding.rule)
                .or_insert(Share {
                    first: site,
                    advice,
                    count: 0,
                })
                .count += 1;
        }
        let mut shares: Vec<Share> = shares.into_values().collect();
        shares.sort_by_key(|share| Reverse(share.count));
        shares
    }
}

/// For each site that a common cause holds back, the number of that cause.
pub struct Held<'a>(BTreeMap<(&'a str, usize), usize>);

impl<'a> Held<'a> {
    pub fn by(causes: &[CommonCause<'a>]) -> Self {
        let mut numbers = BTreeMap::new();
        for (number, cause) in causes.iter().enumerate() {
            for site in &cause.sites {
                numbers.insert((site.file.name.as_str(), site.number), number);
            }
        }
        Self(numbers)
    }

    pub fn cause_of(&self, site: Site<'a>) -> Option<usize> {
        self.0.get(&(site.file.name.as_str(), site.number)).copied()
    }
}
