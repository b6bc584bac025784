//! A `[[class]]` of `pack.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::fields::{Text, dotted_name, each, name, optional, pattern};
use crate::pack::class::{Container, FixedDtype, KnownClass, Level, ResultDtype, Results};
use crate::pack::error::Fault;
use crate::pack::setting::NamePattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClassTable {
    name: Text,
    #[serde(default)]
    alike: Vec<Text>,
    #[serde(default)]
    made_by: Vec<Text>,
    #[serde(default)]
    made_by_calling: Vec<Text>,
    #[serde(default)]
    not_made_by: Vec<Text>,
    #[serde(default)]
    chained: Vec<Text>,
    #[serde(default)]
    array: bool,
    #[serde(default)]
    plain: Vec<Text>,
    #[serde(default)]
    likely_in: Vec<Text>,
    #[serde(default)]
    likely_under: Vec<Text>,
    #[serde(default)]
    likely_with: Vec<Text>,
    #[serde(default)]
    likely_for: Vec<Text>,
    called_method: Option<String>,
    #[serde(default)]
    containers: Vec<ContainerTable>,
    #[serde(default)]
    dtypes: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    literal_dtypes: BTreeMap<String, String>,
    #[serde(default)]
    keeps_dtype: Vec<Text>,
    #[serde(default)]
    converts: Vec<Text>,
    #[serde(default)]
    retypes: Vec<Text>,
    #[serde(default)]
    results: Vec<Spanned<ResultsTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ResultsTable {
    calls: Vec<Text>,
    dtype: Option<Text>,
    given: Option<Text>,
    #[serde(default)]
    likely: bool,
    item: Option<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ContainerTable {
    calls: Vec<Text>,
    levels: Vec<Level>,
    unless: Option<String>,
    class: Option<String>,
}

impl ContainerTable {
    fn read(&self) -> Result<Container, Fault> {
        Ok(Container {
            calls: each(&self.calls, pattern)?,
            levels: self.levels.clone(),
            unless: self.unless.clone(),
            class: self.class.clone(),
        })
    }
}

impl ClassTable {
    pub fn read(&self) -> Result<KnownClass, Fault> {
        Ok(KnownClass {
            name: dotted_name(&self.name)?,
            alike: each(&self.alike, dotted_name)?,
            made_by: each(&self.made_by, pattern)?,
            made_by_calling: each(&self.made_by_calling, pattern)?,
            not_made_by: each(&self.not_made_by, pattern)?,
            chained: each(&self.chained, name)?,
            is_array: self.array,
            plain: each(&self.plain, name)?,
            likely_in: each(&self.likely_in, name)?,
            likely_under: each(&self.likely_under, pattern)?,
            likely_with: each(&self.likely_with, name)?,
            likely_for: each(&self.likely_for, name)?,
            called_method: self.called_method.clone(),
            containers: each(&self.containers, ContainerTable::read)?,
            dtypes: self.dtypes.clone(),
            literal_dtypes: self.literal_dtypes.clone(),
            keeps_dtype: each(&self.keeps_dtype, name)?,
            converts: each(&self.converts, name)?,
            retypes: each(&self.retypes, name)?,
            results: each(&self.results, |table| self.results(table))?,
        })
    }

    fn results(&self, table: &Spanned<ResultsTable>) -> Result<Results, Fault> {
        let ResultsTable {
            calls,
            dtype,
            given,
            likely,
            item,
        } = table.get_ref();
        let read = |text: &Text| self.dtype_or_group(text);
        let dtype = match (optional(dtype, read)?, optional(given, read)?, *item) {
            (None, None, None) => ResultDtype::Kept,
            (Some(dtype), given, None) => ResultDtype::Fixed(FixedDtype {
                dtype,
                given,
                is_likely: *likely,
            }),
            (Some(dtype), None, Some(position @ (0 | 1))) => {
                ResultDtype::OfItem { position, dtype }
            }
            _ => {
                let cause = "`given` and `item` each need a `dtype`, and exclude each other; `item` is 0 or 1";
                return Err(Fault::at(table, cause));
            }
        };
        Ok(Results {
            calls: each(calls, spelled_out)?,
            dtype,
        })
    }

    fn dtype_or_group(&self, text: &Text) -> Result<String, Fault> {
        let name = text.get_ref();
        let mut groups = self.dtypes.iter();
        if groups.any(|(group, members)| group == name || members.contains(name)) {
            return Ok(name.clone());
        }
        Err(Fault::at(
            text,
            format!("`{name}` is not among the class's `dtypes`"),
        ))
    }
}

fn spelled_out(text: &Text) -> Result<NamePattern, Fault> {
    match pattern(text)? {
        NamePattern::Below(_) | NamePattern::ClassBelow(_) => {
            Err(Fault::at(text, "name each call here, as in `a.{b, c}`"))
        }
        names => Ok(names),
    }
}
