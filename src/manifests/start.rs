//! The starting release that the pins of one folder give.

use super::pin::{Obstacle, Pin};
use super::pin_file::PinFile;
use crate::base::release::{Release, Releases};
use crate::pack::plan::Plan;
use crate::pack::start::StartRange;

/// Where the plan's own start, if it has one, comes from.
#[derive(Clone, Copy)]
pub enum Stated<'a> {
    /// It outranks every pin.
    OnTheCommandLine,
    /// At this place. It may be stale, so a pin can contradict it.
    InTheConfiguration(&'a str),
}

pub struct PinnedStart {
    pub range: StartRange,
    /// Where it comes from, in a sentence or two. None if the configuration has it, and no pin objects.
    pub note: Option<String>,
    pub is_disputed: bool,
}

/// What one pin, or the configuration, says of the start.
struct Evidence {
    /// Known releases.
    range: StartRange,
    /// The lower bound as it is written.
    written: Release,
    place: String,
    is_configured: bool,
}

impl PinnedStart {
    /// A narrow range outranks the wider ones that hold it. If several remain, the start may be in any of them.
    pub fn of(files: &[&PinFile], plan: &Plan, stated: Stated) -> Option<Self> {
        let known = plan.pack.index.releases();
        let mut all = Vec::new();
        for file in files {
            all.extend(
                file.library_pins()
                    .filter_map(|pin| Evidence::of(file, pin, known)),
            );
        }
        match (plan.from, stated) {
            _ if all.is_empty() => return None,
            (Some(_), Stated::OnTheCommandLine) => return None,
            (Some(from), Stated::InTheConfiguration(place)) => {
                add_configured(&mut all, from, place)
            }
            (None, _) => {}
        }
        let is_outranked = |wide: &Evidence| {
            all.iter()
                .any(|narrow| narrow.outranks(wide, known.newest()))
        };
        let mut kept: Vec<&Evidence> = all
            .iter()
            .filter(|evidence| !is_outranked(evidence))
            .collect();
        kept.sort_by_key(|evidence| {
            (
                evidence.range.earliest,
                !evidence.is_configured,
                evidence.written,
            )
        });
        let first = *kept.first()?;
        let latest = kept.iter().map(|evidence| evidence.range.latest).max()?;
        let range = StartRange {
            earliest: first.range.earliest.min(plan.to),
            latest: latest.min(plan.to),
        };
        kept.retain(|other| other.written != first.written && other.range != first.range);
        let is_disputed = !kept.is_empty();
        let note = (is_disputed || !first.is_configured).then(|| note(first, &kept, range));
        Some(Self {
            range,
            note,
            is_disputed,
        })
    }
}

fn add_configured(all: &mut Vec<Evidence>, from: Release, place: &str) {
    for evidence in all.iter_mut() {
        // `from = "2.4"` and `>=2.4.1` agree but for the patch release.
        let earliest = evidence.range.earliest;
        if (earliest.major, earliest.minor) == (from.major, from.minor) {
            evidence.range.latest = earliest.max(from.min(evidence.range.latest));
        }
    }
    let range = StartRange {
        earliest: from,
        latest: from,
    };
    all.push(Evidence {
        range,
        written: from,
        place: place.into(),
        is_configured: true,
    });
}

fn note(first: &Evidence, others: &[&Evidence], range: StartRange) -> String {
    let mut note = format!("Starting release {}, from {}", range.earliest, first.place);
    if first.range.earliest > range.earliest {
        note += &format!(", whose {} is past the target", first.written);
    } else if first.range.earliest != first.written {
        note += &format!(", as the nearest known release to its {}", first.written);
    }
    if !others.is_empty() {
        let claims: Vec<String> = others
            .iter()
            .map(|other| format!("{} has {}", other.place, other.written))
            .collect();
        note += &format!(
            ". The pins disagree: {}; `--from` settles it",
            claims.join(", ")
        );
    } else if range.earliest < range.latest {
        note += ". That is a lower bound, so a meaning that the code may already have is only reported; give `--from`";
    }
    note + "."
}

impl Evidence {
    fn of(file: &PinFile, pin: &Pin, known: &Releases) -> Option<Self> {
        if matches!(
            pin.obstacle,
            Some(Obstacle::Computed | Obstacle::Unparsed | Obstacle::Image)
        ) {
            return None;
        }
        let written = pin.lower_bound()?.release();
        let earliest = known
            .nearest(written)
            .or(known.last_before(written))
            .unwrap_or(known.oldest());
        let last_allowed = known.iter().rfind(|release| pin.allows(&release.version()));
        let range = StartRange {
            earliest,
            latest: last_allowed.unwrap_or(earliest).max(earliest),
        };
        Some(Self {
            range,
            written,
            place: file.place(pin),
            is_configured: false,
        })
    }

    /// Of two lower bounds the older counts, since either may be the one that is installed.
    fn outranks(&self, wide: &Self, newest: Release) -> bool {
        let StartRange { earliest, latest } = self.range;
        let is_bounded = earliest == latest || latest < newest;
        is_bounded
            && self.range != wide.range
            && wide.range.earliest <= earliest
            && latest <= wide.range.latest
    }
}
