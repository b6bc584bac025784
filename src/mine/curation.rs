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
        let ids = rejected.lines().filter_map(|line| line.split('#').next()).map(|id| id.trim().to_owned());
        let mut reviewed: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, rule) in pack.rules.iter().enumerate() {
            for object in objects(rule, &pack.index) {
                reviewed.entry(object).or_default().push(position);
            }
        }
        Self { rejected: ids.chain(pack.rules.iter().map(|rule| rule.id.clone())).collect(), reviewed }
    }

    /// Whether the id is rejected, or is that of a curated rule.
    pub fn has_id(&self, id: &str) -> bool {
        self.rejected.contains(id)
    }

    pub fn covers(&self, mined: &Rule, pack: &Pack) -> bool {
        objects(mined, &pack.index).all(|object| self.covers_object(&object, mined, pack))
    }

    fn covers_object(&self, object: &str, mined: &Rule, pack: &Pack) -> bool {
        let positions = self.reviewed.get(object).into_iter().flatten();
        positions.map(|&position| &pack.rules[position]).any(|curated| match (keywords(curated), keywords(mined)) {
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
        })
    }
}

fn objects(rule: &Rule, index: &Index) -> impl Iterator<Item = String> {
    rule.apis().map(|api| index.canonical(api, rule.change.old_release(index.releases())))
}

/// The parameters that a rule is about; none if it is about the whole object.
fn keywords(rule: &Rule) -> Option<Vec<&str>> {
    match &rule.action {
        Action::Advice { argument: Some(keyword) } => Some(vec![keyword]),
        Action::Setting(setting) => Some(vec![&setting.keyword]),
        Action::Arguments { rename: None, edits } => Some(edits.iter().map(ArgumentEdit::subject).collect()),
        _ => None,
    }
}
