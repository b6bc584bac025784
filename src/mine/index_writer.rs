//! Joins the surfaces of releases into the text of an index.

use std::collections::{BTreeMap, BTreeSet};

use super::distribution::Distribution;
use super::surface;
use crate::base::release::Release;
use crate::pack::index::Index;

/// Each form that a path has, with the releases in which it has it.
type History = Vec<(String, Vec<Release>)>;

/// Keeps the releases of `existing` that are not among the `distributions`.
pub fn write(existing: Option<&Index>, distributions: &[Distribution]) -> String {
    let mined: BTreeMap<Release, &Distribution> = distributions.iter().map(|one| (one.release, one)).collect();
    let known = existing.into_iter().flat_map(|index| index.releases().iter());
    let kept: Vec<Release> = known.filter(|release| !mined.contains_key(release)).collect();
    let releases: BTreeSet<Release> = kept.iter().chain(mined.keys()).copied().collect();

    let mut histories: BTreeMap<String, History> = BTreeMap::new();
    for row in existing.into_iter().flat_map(Index::all_rows) {
        let covered = kept.iter().copied().filter(|release| row.covers(*release)).collect();
        histories.entry(row.path.into()).or_default().push((row.columns().to_string(), covered));
    }
    for (release, distribution) in mined {
        for (path, columns) in surface::describe(distribution) {
            let history = histories.entry(path).or_default();
            match history.iter_mut().find(|(form, _)| *form == columns) {
                Some((_, covered)) => covered.push(release),
                None => history.push((columns, vec![release])),
            }
        }
    }

    let listed: Vec<String> = releases.iter().map(Release::to_string).collect();
    let mut text = format!("format 1\nreleases {}\n", listed.join(" "));
    for (path, history) in &histories {
        let form_at = |release| history.iter().find(|(_, covered)| covered.contains(release)).map(|(form, _)| form);
        let forms: Vec<Option<&String>> = releases.iter().map(form_at).collect();
        let mut start = 0;
        for run in forms.chunk_by(|a, b| a == b) {
            let end = start + run.len();
            if let [Some(form), ..] = run {
                let until = listed.get(end).map_or("", String::as_str);
                text.extend([path, "\t", &listed[start], "..", until, "\t", form, "\n"]);
            }
            start = end;
        }
    }
    text
}
