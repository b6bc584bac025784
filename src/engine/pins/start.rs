//! The starting release that the pins of one folder give.

use super::PinFile;
use super::pin::Pin;
use crate::base::release::Release;
use crate::base::text::Lines;
use crate::pack::plan::Plan;

pub struct Start {
    pub release: Release,
    /// Where it comes from, in a sentence or two.
    pub note: String,
    pub is_disputed: bool,
}

impl Start {
    /// An exact pin tells what is installed, and so outranks a lower bound. Among equals the oldest counts.
    pub fn of<'f>(files: impl Iterator<Item = &'f PinFile>, plan: &Plan) -> Option<Self> {
        let bound = |file: &'f PinFile, pin: &'f Pin| Some((pin.lower_bound()?.release(), file, pin));
        let bounds: Vec<_> =
            files.flat_map(|file| file.pins().iter().filter_map(move |pin| bound(file, pin))).collect();
        let &(pinned, file, pin) = bounds.iter().min_by_key(|(release, _, pin)| (!pin.is_exact(), *release))?;
        let known = plan.pack.index.releases();
        let release = known.start(&pinned.to_string()).ok().or(known.last_before(pinned)).unwrap_or(known.oldest());
        let mut note = format!("Starting release {}, from {}", release.min(plan.to), place(file, pin));
        if release > plan.to {
            note += &format!(", whose {pinned} is past the target");
        } else if release != pinned {
            note += &format!(", as the nearest known release to its {pinned}");
        }
        let others = bounds.iter().filter(|(other, _, rival)| {
            *other != pinned && (rival.is_exact() || !pin.is_exact() || !rival.allows(pinned))
        });
        let others: Vec<_> = others.map(|(other, file, pin)| format!("{} has {other}", place(file, pin))).collect();
        if !others.is_empty() {
            note += &format!(". The pins disagree: {}; `--from` settles it", others.join(", "));
        }
        Some(Self { release: release.min(plan.to), note: note + ".", is_disputed: !others.is_empty() })
    }
}

pub fn place(file: &PinFile, pin: &Pin) -> String {
    format!("{}:{}", file.source.display, Lines::new(&file.text).line(pin.span.start()))
}
