//! Joins a review to the mined rule that it names. The review has the last word on each key that it gives.

use rustc_hash::FxHashMap;

use super::tables::{RuleFile, RuleTable};
use crate::pack::error::Fault;
use crate::pack::rule::Origin;

/// The ids of the mined rules that a file reviews.
pub fn named(file: &RuleFile) -> impl Iterator<Item = String> {
    file.rule
        .iter()
        .filter_map(|table| Some(table.mined.as_ref()?.get_ref().clone()))
}

pub fn leave_out(file: &mut RuleFile) {
    file.rule.retain(|table| table.mined.is_none());
}

/// The mined rules that have a review, by id.
#[derive(Default)]
pub struct Reviewed(FxHashMap<String, RuleTable>);

impl Reviewed {
    /// `file` is one that mining wrote.
    pub fn take_from(&mut self, file: &mut RuleFile, ids: &[String]) {
        for table in file
            .rule
            .extract_if(.., |table| ids.contains(table.id.get_ref()))
        {
            self.0.insert(table.id.get_ref().clone(), table);
        }
        for table in &mut file.rule {
            table.origin = Origin::Mined;
        }
    }

    pub fn complete(&mut self, file: &mut RuleFile) -> Result<(), Fault> {
        for review in &mut file.rule {
            let Some(id) = &review.mined else { continue };
            let Some(mined) = self.0.remove(id.get_ref()) else {
                return Err(Fault::at(
                    id,
                    format!("`{id}` is not the id of a mined rule, or has another review"),
                ));
            };
            review.inherit(mined);
        }
        Ok(())
    }
}

impl RuleTable {
    fn inherit(&mut self, mined: Self) {
        let is_dated = self.deprecated.or(self.removed).or(self.changed).is_some();
        let acts = self.acts();
        let is_changed = is_dated || acts || self.api.is_some() || self.is_narrowed();
        self.origin = Origin::Reviewed {
            mined: mined.id.into_inner(),
            is_changed,
        };
        self.api = self.api.take().or(mined.api);
        self.summary = self.summary.take().or(mined.summary);
        self.advice = self.advice.take().or(mined.advice);
        self.evidence = self.evidence.take().or(mined.evidence);
        if self.safety.is_none() {
            self.safety = mined.safety;
            self.risk = self.risk.take().or(mined.risk);
        }
        if !is_dated {
            (self.deprecated, self.removed, self.changed) =
                (mined.deprecated, mined.removed, mined.changed);
            self.last_seen = self.last_seen.or(mined.last_seen);
            self.impact = self.impact.take().or(mined.impact);
        }
        if !acts {
            (self.argument, self.rename, self.arguments) =
                (mined.argument, mined.rename, mined.arguments);
            (self.replace, self.convert, self.setting) =
                (mined.replace, mined.convert, mined.setting);
            self.code = self.code.take().or(mined.code);
            if self.when.is_empty() {
                self.when = mined.when;
            }
        }
    }

    fn acts(&self) -> bool {
        let texts = [&self.argument, &self.rename, &self.replace, &self.append];
        let others = [
            self.arguments.is_some(),
            self.convert.is_some(),
            self.setting.is_some(),
            self.delete.is_some(),
        ];
        texts.iter().any(|text| text.is_some()) || others.contains(&true) || self.called.is_some()
    }

    fn is_narrowed(&self) -> bool {
        let are_empty = [
            self.when.is_empty(),
            self.needs.is_empty(),
            self.unless.is_empty(),
            self.inside.is_empty(),
        ];
        self.code.is_some() || are_empty.contains(&false)
    }
}
