//! What a maintainer has already decided, and so is not proposed again.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::pack::Pack;
use crate::pack::index::Index;
use crate::pack::rule::{Action, ArgumentEdit, Change, Rule};

pub struct Curation {
    rejected: FxHashSet<String>,
    /// The positions of the curated rules in the pack, by the object that they are about.
    reviewed: FxHashMap<String, Vec<usize>>,
}

impl Curation {
    /// `pack` holds only curated rules so far. `rejected` has an id a line, and comments after `#`.
    pub fn new(pack: &Pack, rejected: &str) -> Self {
        let mut curation = Self {
            rejected: FxHashSet::default(),
            reviewed: FxHashMap::default(),
        };
        for line in rejected.lines() {
            let id = line.split('#').next().unwrap_or_default();
            curation.rejected.insert(id.trim().into());
        }
        for (position, rule) in pack.rules.iter().enumerate() {
            curation.rejected.insert(rule.id.clone());
            for object in objects(rule, &pack.index) {
                curation.reviewed.entry(object).or_default().push(position);
            }
        }
        curation
    }

    /// Whether the id is rejected, or is that of a curated rule.
    pub fn has_id(&self, id: &str) -> bool {
        self.rejected.contains(id)
    }

    pub fn covers(&self, mined: &Rule, pack: &Pack) -> bool {
        objects(mined, &pack.index).all(|object| self.covers_object(&object, mined, pack))
    }

    fn covers_object(&self, object: &str, mined: &Rule, pack: &Pack) -> bool {
        let Some(positions) = self.reviewed.get(object) else {
            return false;
        };
        positions
            .iter()
            .any(|&position| decides(&pack.rules[position], mined))
    }
}

/// Both rules are about one object.
fn decides(curated: &Rule, mined: &Rule) -> bool {
    match (keywords(curated), keywords(mined)) {
        // Once the whole object is replaced, its parameters no longer matter.
        (None, Some(_)) => curated.change.release() <= mined.change.release(),
        (None, None) => true,
        (Some(_), None) => false,
        (Some(decided), Some(proposed)) => {
            // A default can change more than once, and positions can shift again.
            let is_recurring = proposed.is_empty() || matches!(mined.change, Change::Meaning(_));
            proposed.iter().all(|keyword| decided.contains(keyword))
                && (!is_recurring || curated.change.release() == mined.change.release())
        }
    }
}

fn objects(rule: &Rule, index: &Index) -> impl Iterator<Item = String> {
    rule.apis()
        .map(|api| index.canonical(api, rule.change.old_release(index.releases())))
}

/// The parameters that a rule is about; none if it is about the whole object.
fn keywords(rule: &Rule) -> Option<Vec<&str>> {
    match &rule.action {
        Action::Report => Some(vec![rule.reported_argument()?]),
        Action::Setting(setting) => Some(vec![&setting.keyword]),
        Action::Arguments {
            rename: None,
            edits,
        } => Some(edits.iter().map(ArgumentEdit::subject).collect()),
        _ => None,
    }
}
