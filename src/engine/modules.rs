//! Guards the move of a module: all that a file takes from it must be fit for the new place first.

use super::fixes::Attempt;
use super::matcher::Match;
use super::pass::Work;
use crate::pack::index::Lookup;
use crate::program::settings::obstacle::{Cause, Obstacle};

impl Work<'_> {
    /// What comes of a rename in place of the fix, if something inside the renamed name holds it up.
    pub fn held_by_members(&mut self, found: &Match, matches: &[Match], to: &str) -> Option<Attempt> {
        let old = &found.path[..found.api_length];
        if !self.holds.contains_key(old) {
            self.holds.insert(old.into(), self.find_hold(found, matches, to));
        }
        self.holds.get(old).cloned().flatten()
    }

    fn find_hold(&self, found: &Match, matches: &[Match], to: &str) -> Option<Attempt> {
        let (modules, plan) = (self.pass.modules, self.pass.modules.plan);
        let old = &found.path[..found.api_length];
        let inside = |path: &str| path.strip_prefix(old).filter(|rest| rest.starts_with('.')).map(String::from);
        let unsettled = self.unsettled.iter().filter(|(path, _)| inside(path).is_some());
        match unsettled.max_by_key(|(_, obstacle)| obstacle) {
            Some((_, None)) => return Some(Attempt::Deferred),
            Some((path, Some(obstacle))) => {
                let reason = format!("this file's use of `{path}` has to be repaired first");
                return Some(Attempt::Left(Obstacle { cause: Cause::OtherSiteStays, reason, ..obstacle.clone() }));
            }
            None => {}
        }
        let is_lost =
            |rest: &String| matches!(plan.pack.index.lookup(&format!("{to}{rest}"), plan.to), Lookup::Absent { .. });
        let is_renamed = |other: &&Match| {
            matches.iter().any(|own| own.name.start() == other.name.start() && own.api_length > found.api_length)
        };
        let mut lost = matches.iter().filter(|other| inside(&other.path).as_ref().is_some_and(is_lost));
        if let Some(rest) = lost.find(|other| !is_renamed(other)).and_then(|other| inside(&other.path)) {
            return Some(Attempt::Left(
                Cause::NoReplacement.forbids(format!("this file uses `{old}{rest}`, and there is no `{to}{rest}`")),
            ));
        }
        let has_own_rule = |path: &str| {
            inside(path).is_some()
                && plan.rules.iter().any(|other| inside(other.api).is_some() && path.starts_with(other.api))
        };
        let importers = modules.graph.with_importers([self.file]).into_iter().filter(|&other| other != self.file);
        let taken = importers
            .flat_map(|other| modules.uses(other))
            .find(|used| used.is_reexported && has_own_rule(&used.path))?;
        let doubt = Cause::Indirect.doubts(format!("another file may take `{}` through this one", taken.path));
        self.pass.withholds(Some(&doubt)).map(Attempt::Left)
    }
}
