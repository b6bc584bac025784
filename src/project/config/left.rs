//! Adds the rules that a run leaves to `left` in a configuration, and keeps every other byte of the file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::file::{self, ConfigFile, FORMAT, OWN_FILE};
use crate::base::release::Release;
use crate::base::text::{Edit, Span, apply, line_end, line_ending, line_start};
use crate::project::paths::WorkingDirectory;

const COMMENT: &str = "# Changes of behaviour that msmigrate left to you. Each is reported until you remove its line.";

/// The file in `folder` that takes the entries. It need not exist.
pub fn file_in(folder: &Path, working: &WorkingDirectory) -> PathBuf {
    let files = ConfigFile::all_in(folder, working, None).unwrap_or_default();
    files
        .into_iter()
        .next()
        .map_or(folder.join(OWN_FILE), |file| file.path)
}

/// None if the file is laid out in a way that does not take them.
pub fn edit(path: &Path, text: &str, rules: &BTreeMap<String, Release>) -> Option<Edit> {
    let ending = line_ending(text, 0);
    let mut items = String::new();
    for (rule, from) in rules {
        items += &format!(
            "{ending}    {{ rule = {rule:?}, from = \"{}\" }},",
            from.short()
        );
    }
    let document = DeTable::parse(text).ok()?;
    let table = file::options(document.get_ref(), path)?;
    let key = format!("left = [{items}{ending}]");
    let last = table.iter().max_by_key(|(_, value)| value.span().end);
    let edit = match (table.get("left"), last) {
        (Some(list), _) => Edit::insert(list.span().start + 1, items),
        (None, Some((last_key, last_value))) => {
            // The keys may be dotted, as in `msmigrate.to`, or stand in braces.
            let start = last_key.span().start;
            let prefix = Span::new(line_start(text, start), start).of(text);
            if prefix.contains('{') {
                Edit::insert(last_value.span().end, format!(", {key}"))
            } else {
                Edit::insert(
                    line_end(text, last_value.span().end),
                    format!("{ending}{COMMENT}{ending}{prefix}{key}"),
                )
            }
        }
        (None, None) if path.ends_with(OWN_FILE) => Edit::insert(
            0,
            format!("format-version = {FORMAT}{ending}{COMMENT}{ending}{key}{ending}"),
        ),
        (None, None) => {
            let header = document
                .get_ref()
                .get("tool")?
                .get_ref()
                .get("msmigrate")?
                .span();
            Edit::insert(
                line_end(text, header.start),
                format!("{ending}{COMMENT}{ending}{key}"),
            )
        }
    };
    let edited = apply(text, std::slice::from_ref(&edit));
    (count(path, &edited)? == count(path, text).unwrap_or(0) + rules.len()).then_some(edit)
}

fn count(path: &Path, text: &str) -> Option<usize> {
    let document = DeTable::parse(text).ok()?;
    Some(
        file::options(document.get_ref(), path)?
            .get("left")?
            .get_ref()
            .as_array()?
            .len(),
    )
}
