//! A call that gives another result under the same name, and the usual ways to get the old one back.

use super::candidate::{ArgumentProposal, Candidate, Proposal, Signal};
use super::changes::parameters;
use super::dotted::{first_part, last_part};
use super::draft::{Draft, Observation};
use super::experiment::{Argument, Experiment};
use super::parameter::is_positional;
use super::public_surface::{Surface, entry};
use crate::base::release::Release;
use crate::pack::rule::Change;
use crate::syntax::signature::{ParameterKind, Signature};

const RISK: &str =
    "it gave the old result for one example, and other arguments may need another repair";
const USUAL_DTYPES: [&str; 3] = ["float32", "int32", "int64"];

pub enum Symptom {
    Raises,
    /// The result has another type or length. With the old length, if it was a list or a tuple.
    Structure(Option<usize>),
    /// With the old one.
    Dtype(String),
    Values,
}

pub struct ChangedCall<'e> {
    pub experiment: &'e Experiment,
    pub old: &'e Surface<'e>,
    pub new: Release,
    /// What the new release's docstring states, where the index has no signature.
    pub stated: Option<&'e Signature>,
    pub symptom: Symptom,
    /// What was seen, as a clause.
    pub difference: String,
}

impl ChangedCall<'_> {
    pub fn report(&self) -> Draft {
        self.draft(Proposal::Advice { argument: None })
    }

    /// The likeliest first. None of them has been tried.
    pub fn repairs(&self) -> Vec<Draft> {
        let mut actions = self.keywords();
        actions.extend(self.restated());
        if self.experiment.is_direct {
            actions.extend(
                self.wrappers()
                    .into_iter()
                    .map(|replace| Proposal::Wrap { replace }),
            );
            actions.extend(self.conversions());
        }
        actions
            .into_iter()
            .map(|action| self.draft(action))
            .collect()
    }

    fn draft(&self, action: Proposal) -> Draft {
        let (api, old) = (&self.experiment.api, self.old);
        let file = old
            .object(api)
            .map(|object| old.file(&object.entry))
            .unwrap_or_default();
        let evidence = Signal::ChangedExample.evidence(old.release, &file, last_part(api), None);
        let has_gap = old.index.releases().last_before(self.new) != Some(old.release);
        let observation = Observation {
            difference: self.difference.clone(),
            raises: matches!(self.symptom, Symptom::Raises),
            last_seen: has_gap.then_some(old.release),
        };
        let candidate = Candidate::new(api, Change::Meaning(self.new), action, RISK, evidence);
        Draft {
            observation: Some(observation),
            ..candidate.into()
        }
    }

    fn signature(&self, release: Release) -> Option<Signature> {
        entry(self.old.index, &self.experiment.api, release)?.signature
    }

    /// A new switch, turned the other way. A changed default is found by reading.
    fn keywords(&self) -> Vec<Proposal> {
        let mut actions = Vec::new();
        let (Some(old), Some(new)) = (self.signature(self.old.release), self.signature(self.new))
        else {
            return actions;
        };
        for parameter in &new.parameters {
            let value = match parameter.default.as_deref() {
                Some("True") => "False",
                Some("False") => "True",
                _ => continue,
            };
            if old.parameter(&parameter.name).is_none()
                && parameter.kind != ParameterKind::PositionalOnly
            {
                let edits = vec![ArgumentProposal::Add {
                    name: parameter.name.clone(),
                    value: value.into(),
                }];
                actions.push(Proposal::Arguments {
                    rename: None,
                    edits,
                });
            }
        }
        actions
    }

    fn restated(&self) -> Vec<Proposal> {
        let (Some(old), Some(new)) = (self.signature(self.old.release), self.stated) else {
            return Vec::new();
        };
        let changes = parameters::changes(&old, new, self.new);
        changes.into_iter().map(|(_, action)| action).collect()
    }

    fn wrappers(&self) -> Vec<String> {
        match &self.symptom {
            Symptom::Structure(None) => vec!["$match[0]".into(), "$match[1]".into()],
            Symptom::Structure(Some(length)) => {
                let whole =
                    ["tuple($match)", "list($match)", "($match,)", "[$match]"].map(String::from);
                whole
                    .into_iter()
                    .chain([format!("$match[:{length}]")])
                    .collect()
            }
            Symptom::Dtype(dtype) => self.cast("$match", dtype).into_iter().collect(),
            Symptom::Raises | Symptom::Values => Vec::new(),
        }
    }

    fn conversions(&self) -> Vec<Proposal> {
        let mut actions = Vec::new();
        let (Symptom::Raises, Some(signature)) = (&self.symptom, self.signature(self.old.release))
        else {
            return actions;
        };
        for (position, argument) in self.experiment.arguments.iter().enumerate() {
            let parameter = match &argument.keyword {
                Some(keyword) => signature.parameter(keyword),
                None => signature
                    .parameters
                    .get(position)
                    .filter(|parameter| is_positional(parameter)),
            };
            let Some(parameter) = parameter else { continue };
            for value in self.converted(argument, &format!("${}", parameter.name)) {
                let (parameter, when) = (parameter.name.clone(), argument.written.clone());
                actions.push(Proposal::Convert {
                    parameter,
                    when,
                    value,
                });
            }
        }
        actions
    }

    fn converted(&self, argument: &Argument, hole: &str) -> Vec<String> {
        let other_type = match argument.written.as_deref() {
            Some("int") => "float",
            Some("float" | "bool") => "int",
            Some("list") => "tuple",
            Some(_) => "list",
            None => {
                return USUAL_DTYPES
                    .iter()
                    .filter_map(|dtype| self.cast(hole, dtype))
                    .collect();
            }
        };
        let classes = self.experiment.classes.iter().map(String::as_str);
        [other_type]
            .into_iter()
            .chain(classes)
            .map(|class| format!("{class}({hole})"))
            .collect()
    }

    /// As the array API standard spells it, if the library has the dtype.
    fn cast(&self, value: &str, dtype: &str) -> Option<String> {
        let library = first_part(&self.experiment.api);
        let spellings = [format!("{library}.{dtype}_"), format!("{library}.{dtype}")];
        let path = spellings
            .into_iter()
            .find(|path| entry(self.old.index, path, self.new).is_some())?;
        Some(format!("{value}.astype({path})"))
    }
}
