//! A rule's `[rule.setting]` table.

use serde::Deserialize;
use toml::Spanned;

use super::fields::{
    Context, Text, constant_template, dotted_name, each, id, literal, name, offset, optional,
    pattern, prose, value_template,
};
use super::subject::Subject;
use crate::pack::error::Fault;
use crate::pack::setting::{Blocker, Case, Conversion, Redundant, Repeat, Role, Setting};
use crate::syntax::template::Template;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SettingTable {
    pub keyword: Text,
    entry: Option<String>,
    reader: Option<Text>,
    #[serde(default)]
    ignored: bool,
    #[serde(default)]
    default: Vec<Text>,
    default_risk: Option<Text>,
    replace: Option<Text>,
    cases: Option<Spanned<Vec<CaseTable>>>,
    otherwise: Option<Text>,
    computed_risk: Option<Text>,
    repeat: Option<Spanned<RepeatWord>>,
    read_back: Option<Spanned<bool>>,
    before: Option<Text>,
    after: Option<Text>,
    blockers: Option<Spanned<Vec<BlockerTable>>>,
    leads: Option<Spanned<LeadsTable>>,
    pub joins: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseTable {
    when: Text,
    value: Option<Text>,
    no_fix: Option<Text>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RepeatWord {
    Freely,
    Equal,
    Never,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BlockerTable {
    calls: Vec<Text>,
    reason: Text,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LeadsTable {
    #[serde(default)]
    independent: Vec<Text>,
}

/// What a setting takes from its file's `[shared]` table.
#[derive(Clone, Copy)]
pub(super) struct Inherited<'t> {
    pub reader: Option<&'t Text>,
    pub blockers: &'t [BlockerTable],
}

impl SettingTable {
    pub fn read(&self, shared: Inherited, subject: &Subject) -> Result<Setting, Fault> {
        if self.replace.is_none() {
            self.check_no_conversion_keys()?;
        }
        Ok(Setting {
            keyword: subject.old_argument(&self.keyword)?,
            entry: self.entry.clone(),
            reader: self
                .reader
                .as_ref()
                .or(shared.reader)
                .map(dotted_name)
                .transpose()?,
            redundant: self.redundant()?,
            default_risk: optional(&self.default_risk, prose)?,
            conversion: optional(&self.replace, |replace| {
                self.conversion(replace, shared, subject.context)
            })?,
        })
    }

    fn check_no_conversion_keys(&self) -> Result<(), Fault> {
        let keys = [
            ("cases", offset(&self.cases)),
            ("otherwise", offset(&self.otherwise)),
            ("computed_risk", offset(&self.computed_risk)),
            ("repeat", offset(&self.repeat)),
            ("read_back", offset(&self.read_back)),
            ("before", offset(&self.before)),
            ("after", offset(&self.after)),
            ("blockers", offset(&self.blockers)),
            ("leads", offset(&self.leads)),
            ("joins", offset(&self.joins)),
        ];
        match keys
            .into_iter()
            .find_map(|(key, offset)| Some((key, offset?)))
        {
            Some((key, offset)) => Err(Fault::new(
                offset,
                format!("`{key}` means nothing in a setting with no `replace`"),
            )),
            None => Ok(()),
        }
    }

    fn redundant(&self) -> Result<Redundant, Fault> {
        match (self.ignored, self.default.first().or(self.replace.as_ref())) {
            (false, _) => Ok(Redundant::Default(each(&self.default, constant_template)?)),
            (true, None) => Ok(Redundant::Always),
            (true, Some(extra)) => Err(Fault::at(
                extra,
                "an `ignored` keyword always goes, so it has no `default` or `replace`",
            )),
        }
    }

    fn conversion(
        &self,
        replace: &Text,
        shared: Inherited,
        context: Context,
    ) -> Result<Conversion, Fault> {
        let cases = each(
            self.cases.as_ref().map_or(&[][..], |cases| cases.get_ref()),
            CaseTable::read,
        )?;
        let otherwise = match &self.otherwise {
            Some(text) => Some(value_template(text)?),
            None if cases.is_empty() => Template::parse("$value").ok(),
            None => None,
        };
        let repeat = match self.repeat.as_ref().map(Spanned::get_ref) {
            Some(RepeatWord::Freely) => Repeat::Freely,
            Some(RepeatWord::Equal) => Repeat::Equal,
            Some(RepeatWord::Never) => Repeat::Never,
            None => {
                return Err(Fault::at(
                    replace,
                    "a setting with `replace` needs `repeat`: \"freely\", \"equal\" or \"never\"",
                ));
            }
        };
        Ok(Conversion {
            replace: value_template(replace)?,
            cases,
            otherwise,
            computed_risk: optional(&self.computed_risk, prose)?,
            repeat,
            after: optional(&self.after, id)?,
            read_back: self.read_back.as_ref().is_some_and(|flag| *flag.get_ref()),
            before: optional(&self.before, |text| milestone(text, context))?,
            blockers: each(
                self.blockers
                    .as_ref()
                    .map_or(shared.blockers, |own| own.get_ref()),
                BlockerTable::read,
            )?,
            role: self.role()?,
        })
    }

    fn role(&self) -> Result<Role, Fault> {
        match (&self.leads, &self.joins) {
            (None, None) => Ok(Role::Plain),
            (Some(leads), None) => Ok(Role::Leads {
                independent: each(&leads.get_ref().independent, name)?,
            }),
            (None, Some(host)) => Ok(Role::Joins { host: id(host)? }),
            (Some(_), Some(host)) => Err(Fault::at(
                host,
                "a setting cannot have both `leads` and `joins`",
            )),
        }
    }
}

fn milestone(text: &Text, context: Context) -> Result<String, Fault> {
    let id = text.get_ref();
    if context
        .pack
        .milestones
        .iter()
        .chain(context.new_milestones)
        .all(|milestone| milestone.id != *id)
    {
        return Err(Fault::at(
            text,
            format!("unknown milestone `{id}`; pack.toml declares them"),
        ));
    }
    Ok(id.clone())
}

impl CaseTable {
    fn read(&self) -> Result<Case, Fault> {
        let when = literal(&self.when)?;
        let value = match (&self.value, &self.no_fix) {
            (value, None) => Ok(constant_template(value.as_ref().unwrap_or(&self.when))?),
            (None, Some(reason)) => Err(prose(reason)?),
            (Some(_), Some(reason)) => {
                return Err(Fault::at(
                    reason,
                    "a case cannot have both `value` and `no_fix`",
                ));
            }
        };
        Ok(Case { when, value })
    }
}

impl BlockerTable {
    pub fn read(&self) -> Result<Blocker, Fault> {
        Ok(Blocker {
            calls: each(&self.calls, pattern)?,
            reason: prose(&self.reason)?,
        })
    }
}
