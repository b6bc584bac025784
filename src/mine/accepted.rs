//! `mined-accepted.toml`: the mined rules that a review names.

use std::collections::BTreeMap;

use crate::engine::examples;
use crate::pack::rule::Origin;
use crate::pack::{Pack, PackError};

const PREAMBLE: &str = "\
# Written by `msmigrate mine`. Each rule has a review in another file, which names it with `mined`; edit that.
format = 1
";

/// The texts of rules, by id.
#[derive(Default)]
pub struct Accepted {
    pub earlier: BTreeMap<String, String>,
    pub renewed: BTreeMap<String, String>,
    /// The ids of those that stay as they were, although mining no longer gives them so.
    pub doubtful: Vec<String>,
}

impl Accepted {
    /// Gives the file. A review's examples decide whether it still holds for a renewed rule.
    /// `load` gives the whole pack with such a file.
    pub fn settle(
        &mut self,
        load: impl Fn(&str) -> Result<Pack, PackError>,
    ) -> Result<String, PackError> {
        let pack = load(&self.text())?;
        for rule in &pack.rules {
            let Origin::Reviewed { mined, .. } = &rule.origin else {
                continue;
            };
            let Some((earlier, renewed)) = self.earlier.get(mined).zip(self.renewed.get(mined))
            else {
                continue;
            };
            if earlier != renewed && !examples::check(&pack, rule).is_empty() {
                self.renewed.remove(mined);
                self.doubtful.push(mined.clone());
            }
        }
        Ok(self.text())
    }

    fn text(&self) -> String {
        let rules: BTreeMap<&String, &String> = self.earlier.iter().chain(&self.renewed).collect();
        rules
            .into_values()
            .fold(PREAMBLE.into(), |text: String, rule| text + rule)
    }
}
