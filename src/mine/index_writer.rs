//! Joins the surfaces of releases into the text of an index.

use std::collections::{BTreeMap, BTreeSet};

use super::surface::Rows;
use crate::base::release::Release;
use crate::pack::index::Index;

/// Each form that a path has, with the releases in which it has it.
type History = Vec<(String, Vec<Release>)>;

/// Keeps the releases of `existing` that are not among the `described`.
pub fn write(existing: Option<&Index>, described: &[(Release, &Rows)]) -> String {
    let mined: BTreeSet<Release> = described.iter().map(|(release, _)| *release).collect();
    let mut releases = mined.clone();
    let mut histories: BTreeMap<&str, History> = BTreeMap::new();
    if let Some(index) = existing {
        let kept: Vec<Release> = index
            .releases()
            .iter()
            .filter(|release| !mined.contains(release))
            .collect();
        for row in index.all_rows() {
            let covered = kept
                .iter()
                .copied()
                .filter(|release| row.covers(*release))
                .collect();
            histories
                .entry(row.path)
                .or_default()
                .push((row.columns().to_string(), covered));
        }
        releases.extend(kept);
    }
    for &(release, rows) in described {
        for (path, columns) in rows {
            let history = histories.entry(path).or_default();
            match history.iter_mut().find(|(form, _)| form == columns) {
                Some((_, covered)) => covered.push(release),
                None => history.push((columns.clone(), vec![release])),
            }
        }
    }

    let mut text = header(&releases);
    for (path, history) in &histories {
        let mut forms = Vec::new();
        for &release in &releases {
            let found = history
                .iter()
                .find(|(_, covered)| covered.contains(&release));
            forms.push((release, found.map(|(form, _)| form.as_str())));
        }
        push_rows(&mut text, path, forms);
    }
    text
}

pub fn header(releases: &BTreeSet<Release>) -> String {
    let listed: Vec<String> = releases.iter().map(Release::to_string).collect();
    format!("format 1\nreleases {}\n", listed.join(" "))
}

/// `forms` has every release in order, with the columns that follow the range if the release has the path.
pub fn push_rows(text: &mut String, path: &str, mut forms: Vec<(Release, Option<&str>)>) {
    forms.dedup_by_key(|(_, form)| *form);
    for (position, (since, form)) in forms.iter().enumerate() {
        let Some(form) = form else { continue };
        let until = forms
            .get(position + 1)
            .map(|(until, _)| until.to_string())
            .unwrap_or_default();
        *text += &format!("{path}\t{since}..{until}\t{form}\n");
    }
}
