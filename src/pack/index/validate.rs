//! The full check of an index. A lookup takes for granted what is checked here.

use rustc_hash::FxHashSet;

use super::row::{Meaning, Row};
use super::{Index, Kind};
use crate::pack::error::Fault;
use crate::pack::spelling::is_dotted_name;
use crate::syntax::signature::Signature;

impl Index {
    pub(in crate::pack) fn validate(&self) -> Result<(), Fault> {
        let mut offset = self.table.body_start;
        let mut previous = None;
        let mut signatures = FxHashSet::default();
        for line in self.table.body().split_terminator('\n') {
            let fault = |cause| Fault::new(offset, cause);
            let row = Row::parse(line).map_err(fault)?;
            self.check_range(&row).map_err(fault)?;
            check_columns(&row).map_err(fault)?;
            if let Some(previous) = &previous {
                check_order(previous, &row).map_err(fault)?;
            }
            if !row.signature.is_empty() && signatures.insert(row.signature) {
                Signature::parse(row.signature).map_err(fault)?;
            }
            previous = Some(row);
            offset += line.len() + 1;
        }
        Ok(())
    }

    fn check_range(&self, row: &Row) -> Result<(), String> {
        if let Some(stranger) = [row.since]
            .into_iter()
            .chain(row.until)
            .find(|end| !self.releases.contains(*end))
        {
            return Err(format!("release {stranger} is not in the header"));
        }
        if !row.covers(row.since) {
            return Err(
                "the range is empty; its end is the first release for which the line does not hold"
                    .into(),
            );
        }
        Ok(())
    }
}

fn check_columns(row: &Row) -> Result<(), String> {
    let target = if let Meaning::Alias(target) = row.meaning {
        Some(target)
    } else {
        None
    };
    let mut names = [row.path]
        .into_iter()
        .chain(target)
        .chain(row.bases.split_whitespace());
    if let Some(name) = names.find(|name| !is_dotted_name(name)) {
        return Err(format!("`{name}` is not a dotted name"));
    }
    if !row.signature.is_empty()
        && !matches!(row.meaning, Meaning::Object(Kind::Class | Kind::Function))
    {
        return Err("only a class or a function has a signature".into());
    }
    if !row.bases.is_empty() && row.meaning != Meaning::Object(Kind::Class) {
        return Err("only a class has bases".into());
    }
    Ok(())
}

fn check_order(previous: &Row, row: &Row) -> Result<(), String> {
    if row.path < previous.path {
        return Err(format!(
            "lines are sorted by the bytes of their paths, so `{}` goes before `{}`",
            row.path, previous.path
        ));
    }
    if row.path == previous.path && previous.until.is_none_or(|until| row.since < until) {
        return Err(format!(
            "the ranges of `{}` overlap, or are not listed oldest first",
            row.path
        ));
    }
    Ok(())
}
