//! A rule file, and what all rules have whatever their action.

use super::fields::{Context, Text, document, dotted_name, each, id, offset, prose};
use super::hazard::HazardTable;
use super::lower::{Core, lower};
use super::subject::Subject;
use super::tables::{EvidenceTable, ExampleTable, RuleFile, RuleTable, SafetyWord, Shared};
use crate::pack::error::Fault;
use crate::pack::rule::{Change, Evidence, Example, Rule, Run, Safety, is_engine_id};

/// Where a rule says the things that can only be checked once all rules are read.
#[derive(Clone, Copy)]
pub struct Place {
    id: usize,
    host: Option<usize>,
}

pub fn rule_file(text: &str) -> Result<RuleFile, Fault> {
    document(text, |file: &RuleFile| &file.format)
}

pub fn rules(file: &RuleFile, context: Context) -> Result<Vec<(Rule, Place)>, Fault> {
    each(&file.rule, |table| {
        let host = table
            .setting
            .as_ref()
            .and_then(|setting| offset(&setting.joins));
        Ok((
            table.read(&file.shared, context)?,
            Place {
                id: table.id.span().start,
                host,
            },
        ))
    })
}

pub fn check_links(
    rule: &Rule,
    place: Place,
    earlier: &[&Rule],
    all: &[&Rule],
) -> Result<(), Fault> {
    if earlier.iter().any(|other| other.id == rule.id) {
        return Err(Fault::new(
            place.id,
            format!("another rule has the id `{}`", rule.id),
        ));
    }
    if let Some(after) = rule
        .conversion()
        .and_then(|conversion| conversion.after.as_ref())
        && !all
            .iter()
            .any(|other| other.id == *after && other.setting().is_some())
    {
        return Err(Fault::new(
            place.id,
            format!("`after` names `{after}`, which is not the id of a setting"),
        ));
    }
    let Some(host_id) = rule.host() else {
        return Ok(());
    };
    let cause = match all.iter().find(|other| other.id == host_id) {
        None => format!("unknown host: no rule has the id `{host_id}`"),
        Some(host) if host.conversion().is_none() || host.host().is_some() => {
            format!(
                "`{host_id}` cannot be a host, since it is not a setting with a statement of its own"
            )
        }
        Some(_) => return Ok(()),
    };
    Err(Fault::new(place.host.unwrap_or(place.id), cause))
}

impl RuleTable {
    fn read(&self, shared: &Shared, context: Context) -> Result<Rule, Fault> {
        let id = id(&self.id)?;
        if is_engine_id(&id) {
            return Err(self.fault("has an id that msmigrate keeps for its own findings"));
        }
        let written_summary = self
            .summary
            .as_ref()
            .ok_or_else(|| self.fault("has no `summary`"))?;
        let advice = self
            .advice
            .as_ref()
            .ok_or_else(|| self.fault("has no `advice`"))?;
        let summary = prose(written_summary)?;
        if summary.contains('\n') {
            return Err(Fault::at(written_summary, "a summary is one line"));
        }
        if self.example.is_empty() {
            return Err(self.fault("has no example; add a `[[rule.example]]`"));
        }
        let api = self.api(shared, &context.pack.library)?;
        let change = self.change(shared)?;
        if self.last_seen.is_some_and(|last| last >= change.release()) {
            return Err(self.fault("must be `last_seen` before the release that changes it"));
        }
        if self
            .restored
            .is_some_and(|restored| restored <= change.release())
        {
            return Err(self.fault("must be `restored` after the release that changes it"));
        }
        if self.impact.is_some() && !matches!(change, Change::Meaning(_)) {
            return Err(self.fault("can have an `impact` only beside `changed`"));
        }
        let lowered = |api: &str| {
            lower(
                self,
                shared,
                &Subject::new(api, change, self.last_seen, context),
            )
        };
        let Core {
            pattern,
            conditions,
            action,
        } = lowered(&api)?;
        let also = each(&self.also, |text| {
            let other = library_name(text, &context.pack.library)?;
            if self.setting.is_some() {
                return Err(Fault::at(text, "a setting has one `api`"));
            }
            if context.pack.is_trusted {
                return Ok(other);
            }
            lowered(&other).map(|_| other.clone())
        })?;
        let evidence = self
            .evidence
            .as_ref()
            .unwrap_or(&shared.evidence)
            .iter()
            .map(EvidenceTable::read)
            .collect();
        let examples: Vec<Example> = self
            .example
            .iter()
            .map(|example| example.read(shared))
            .collect();
        let is_run = examples.iter().any(|example| example.run.is_some());
        let not_run = self
            .not_run
            .as_ref()
            .or(shared.not_run.as_ref())
            .filter(|_| !is_run)
            .map(prose)
            .transpose()?;
        Ok(Rule {
            id,
            topic: context.topic.into(),
            origin: self.origin.clone(),
            is_built_in: context.pack.is_trusted,
            summary,
            advice: prose(advice)?,
            api,
            also,
            not_run,
            change,
            safety: self.safety()?,
            opt_in: self.opt_in,
            any_receiver: self.any_receiver,
            last_seen: self.last_seen,
            fix_since: self.fix_since,
            name_reused: self.name_reused,
            restored: self.restored,
            raises: self.impact.is_some(),
            pattern,
            conditions,
            unsafe_beside: self
                .unsafe_beside
                .as_ref()
                .map(HazardTable::read)
                .transpose()?,
            action,
            evidence,
            examples,
        })
    }

    fn api(&self, shared: &Shared, library: &str) -> Result<String, Fault> {
        let text = self
            .api
            .as_ref()
            .or(shared.api.as_ref())
            .ok_or_else(|| self.fault("has no `api`"))?;
        library_name(text, library)
    }

    fn change(&self, shared: &Shared) -> Result<Change, Fault> {
        let releases = match (self.deprecated, self.removed, self.changed) {
            (None, None, None) => (shared.deprecated, shared.removed, shared.changed),
            own => own,
        };
        match releases {
            (Some(since), Some(removed), None) if removed <= since => {
                Err(self.fault("must be `removed` in a later release than it is `deprecated`"))
            }
            (Some(since), removed, None) => Ok(Change::Deprecated { since, removed }),
            (None, Some(removed), None) => Ok(Change::Removed(removed)),
            (None, None, Some(changed)) => Ok(Change::Meaning(changed)),
            (None, None, None) => {
                Err(self.fault("names no release; give `deprecated`, `removed` or `changed`"))
            }
            (_, _, Some(_)) => {
                Err(self.fault("cannot have `changed` beside `deprecated` or `removed`"))
            }
        }
    }

    fn safety(&self) -> Result<Safety, Fault> {
        match (self.safety.unwrap_or_default(), &self.risk) {
            (SafetyWord::Safe, None) => Ok(Safety::Safe),
            (SafetyWord::Safe, Some(risk)) => Err(Fault::at(
                risk,
                "a rule with a `risk` needs `safety = \"unsafe\"`",
            )),
            (SafetyWord::Unsafe, Some(risk)) => Ok(Safety::Unsafe { risk: prose(risk)? }),
            (SafetyWord::Unsafe, None) => {
                Err(self.fault("is unsafe, so it needs a `risk` that says what could differ"))
            }
        }
    }

    fn fault(&self, predicate: &str) -> Fault {
        Fault::at(
            &self.id,
            format!("rule `{}` {predicate}", self.id.get_ref()),
        )
    }
}

fn library_name(text: &Text, library: &str) -> Result<String, Fault> {
    let api = dotted_name(text)?;
    if api.split('.').next() != Some(library) {
        return Err(Fault::at(
            text,
            format!("`{api}` is not a full dotted name that starts with `{library}`"),
        ));
    }
    Ok(api)
}

impl EvidenceTable {
    fn read(&self) -> Evidence {
        let Self {
            release,
            file,
            signal,
            symbol,
            hunks,
        } = self;
        Evidence {
            release: *release,
            file: file.clone(),
            signal: signal.clone(),
            symbol: symbol.clone(),
            hunks: *hunks,
        }
    }
}

impl ExampleTable {
    fn read(&self, shared: &Shared) -> Example {
        let run = self.result.clone().map(|result| Run {
            given: format!("{}\n{}", shared.given, self.given),
            result,
        });
        Example {
            before: self.before.clone(),
            after: self.after.clone(),
            run,
        }
    }
}
