//! The list of repositories, and the name that each one's results go by.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::location::{self, Location};
use crate::project::digest;
use crate::project::error::Error;

/// The folder in the results that keeps clones with their branches.
pub(super) const CLONES: &str = "clones";
/// Of up to four bytes each, in a file name of at most 255.
const MAX_NAME_CHARACTERS: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// Safe as a file name on every system, and unlike all others in the list.
    pub name: String,
    /// As the list has it, without credentials.
    pub source: String,
    pub from: Option<String>,
    pub(super) location: Location,
}

impl Entry {
    /// Where `--branch` commits: the folder, or a clone named from the folder of results.
    pub fn checkout(&self) -> String {
        match &self.location {
            Location::Folder(folder) => folder.display().to_string(),
            _ => format!("{}/{}", CLONES, self.name),
        }
    }
}

/// The entries by name, each once.
pub fn read(path: &Path) -> Result<Vec<Entry>, Error> {
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    // A BOM overrides the encoding: PowerShell's `>` writes UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::new(
            format!("`{}` is not UTF-8 text", path.display()),
            "save the list as UTF-8",
        ));
    }
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut entries: Vec<Entry> = lines
        .map(|line| entry(line, path.parent().unwrap_or(path)))
        .collect();
    if entries.is_empty() {
        return Err(Error::new(
            format!("`{}` lists no repository", path.display()),
            "write one folder or git URL on each line",
        ));
    }
    entries
        .sort_by(|a, b| (&a.location, &a.from, &a.source).cmp(&(&b.location, &b.from, &b.source)));
    entries.dedup_by(|a, b| a.from == b.from && (a.location == b.location || a.source == b.source));
    tell_namesakes_apart(&mut entries);
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

fn entry(line: &str, list_folder: &Path) -> Entry {
    let line = [" # ", "\t# "]
        .iter()
        .fold(line, |line, mark| line.split(mark).next().unwrap_or(line))
        .trim_end();
    let own_from = line
        .rsplit_once(char::is_whitespace)
        .and_then(|(text, last)| {
            let release = last.strip_prefix("from=")?;
            Some((text.trim_end(), Some(release.to_owned())))
        });
    let (text, from) = own_from.unwrap_or((line, None));
    let text = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .unwrap_or(text);
    let location = Location::of(text, list_folder);
    Entry {
        name: file_name(&location.base_name()),
        source: location::without_credentials(text),
        from,
        location,
    }
}

fn file_name(base: &str) -> String {
    let safe = |letter: char| {
        if letter.is_alphanumeric() || "._-".contains(letter) {
            letter
        } else {
            '_'
        }
    };
    let name: String = base.chars().take(MAX_NAME_CHARACTERS).map(safe).collect();
    let name = name.trim_matches(['.', '-']);
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    let is_port = stem.len() == 4
        && ["com", "lpt"].contains(&stem.trim_end_matches(|it: char| it.is_ascii_digit()));
    // The batch's own file, and the devices of Windows.
    let is_reserved =
        is_port || ["", "summary", "con", "prn", "aux", "nul"].contains(&stem.as_str());
    if is_reserved {
        format!("_{name}")
    } else {
        name.into()
    }
}

/// The suffix comes from the entry and not from its place, so the order of the list does not matter.
fn tell_namesakes_apart(entries: &mut [Entry]) {
    let mut uses = BTreeMap::<String, usize>::new();
    for entry in &*entries {
        *uses.entry(entry.name.to_lowercase()).or_default() += 1;
    }
    for entry in entries
        .iter_mut()
        .filter(|entry| uses[&entry.name.to_lowercase()] > 1)
    {
        let digest = digest::of_parts([
            entry.source.as_str(),
            entry.from.as_deref().unwrap_or_default(),
        ]);
        entry.name = format!("{}-{}", entry.name, &digest[..10]);
    }
}
