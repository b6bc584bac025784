//! The summary of a batch: a table, JSON and a page. None of them depends on the order or the timing of the work.

pub mod json;
pub mod page;
pub mod table;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::batch::list::Entry;
use crate::batch::outcome::{Cause, Outcome};

pub struct Summary<'a> {
    to: &'a str,
    /// The worst first, then by name.
    rows: Vec<Row<'a>>,
    /// Those in most repositories first.
    causes: Vec<CommonCause<'a>>,
}

struct Row<'a> {
    entry: &'a Entry,
    outcome: &'a Outcome,
    status: Status,
}

#[derive(Clone, Copy, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Failed,
    NeedsPerson,
    Fixed,
    Clean,
}

#[derive(Serialize)]
struct CommonCause<'a> {
    #[serde(flatten)]
    cause: &'a Cause,
    repositories: usize,
    findings: usize,
}

impl Status {
    const ALL: [Self; 4] = [Self::Clean, Self::Fixed, Self::NeedsPerson, Self::Failed];

    fn of(outcome: &Outcome) -> Self {
        match outcome {
            Err(_) => Self::Failed,
            Ok(tally) if tally.left() > 0 => Self::NeedsPerson,
            Ok(tally) if tally.files_changed > 0 => Self::Fixed,
            Ok(_) => Self::Clean,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::NeedsPerson => "needs a person",
            Self::Fixed => "fully fixed",
            Self::Clean => "clean",
        }
    }

    fn label_after(self, count: usize) -> &'static str {
        if self == Self::NeedsPerson && count != 1 {
            "need a person"
        } else {
            self.label()
        }
    }
}

impl<'a> Summary<'a> {
    pub fn new(to: &'a str, results: &'a [(&'a Entry, Outcome)]) -> Self {
        let mut rows: Vec<_> = results
            .iter()
            .map(|(entry, outcome)| Row {
                entry,
                outcome,
                status: Status::of(outcome),
            })
            .collect();
        rows.sort_by_key(|row| (row.status, &row.entry.name));
        let mut causes = BTreeMap::new();
        for (cause, count) in results
            .iter()
            .flat_map(|(_, outcome)| outcome)
            .flat_map(|tally| &tally.causes)
        {
            let common = causes.entry(cause).or_insert(CommonCause {
                cause,
                repositories: 0,
                findings: 0,
            });
            common.repositories += 1;
            common.findings += count;
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by_key(|common| Reverse((common.repositories, common.findings)));
        Self { to, rows, causes }
    }

    fn count(&self, status: Status) -> usize {
        self.rows.iter().filter(|row| row.status == status).count()
    }

    fn repositories(&self) -> String {
        format!(
            "{} {}",
            self.rows.len(),
            if self.rows.len() == 1 {
                "repository"
            } else {
                "repositories"
            }
        )
    }
}

impl Row<'_> {
    const FIGURES: [&'static str; 5] = ["files", "changed", "fixed", "left", "breaks"];

    fn figures(&self) -> [String; 5] {
        match self.outcome {
            Ok(it) => [
                it.files_checked,
                it.files_changed,
                it.fixed,
                it.left(),
                it.breaks(),
            ]
            .map(|it| it.to_string()),
            Err(_) => ["-"; 5].map(String::from),
        }
    }

    fn branch(&self) -> Option<&str> {
        self.outcome.as_ref().ok()?.branch.as_deref()
    }
}
