//! Makes a pack of its files.

use std::borrow::Cow;

use super::error::{Fault, PackError};
use super::format::review::{self, Reviewed};
use super::format::{self, Context, RuleFile};
use super::index::Index;
use super::rule::Rule;
use super::setting::Milestone;
use super::{ACCEPTED, PROPOSED, Pack, PackFile};

const MANIFEST: &str = "pack.toml";
const INDEX: &str = "index.txt";
const HOOK: &str = "hook.py";
/// The paths and texts of the built-in pack, and then those of each of its companions.
const BUILTIN: &[&[(&str, &str)]] = include!(concat!(env!("OUT_DIR"), "/builtin_packs.rs"));

type RuleFiles<'f> = Vec<(&'f PackFile, RuleFile)>;

impl Pack {
    /// Reads and checks a whole pack. Files that have no role in one are passed over.
    pub fn load(files: Vec<PackFile>) -> Result<Self, PackError> {
        let files = normalized(files);
        Self::assemble(&files, checked_index(&files)?, reviewed(&files)?, false)
    }

    /// Leaves the reviews out, since the rules that they name may not have been mined yet. Gives the ids of those.
    pub fn load_written(files: Vec<PackFile>) -> Result<(Self, Vec<String>), PackError> {
        let files = normalized(files);
        let mut rule_files = rule_files(&files)?;
        let mut named = Vec::new();
        for (_, tables) in &mut rule_files {
            named.extend(review::named(tables));
            review::leave_out(tables);
        }
        Ok((
            Self::assemble(&files, checked_index(&files)?, rule_files, false)?,
            named,
        ))
    }

    /// The embedded pack. A test checks its index line by line, so that no run has to.
    pub fn builtin() -> Result<Self, PackError> {
        let mut pack = Self::trusted(builtin_files(0))?;
        for position in 1..BUILTIN.len() {
            pack.companions
                .push(Self::trusted(builtin_files(position))?);
        }
        Ok(pack)
    }

    fn trusted(files: Vec<PackFile>) -> Result<Self, PackError> {
        let files = normalized(files);
        let index_file = required(&files, INDEX)?;
        Self::assemble(
            &files,
            index_file.read(|_| Index::open(index_file.text.clone()))?,
            reviewed(&files)?,
            true,
        )
    }

    /// Adds rule files, and the milestones and classes of a `pack.toml` if there is one. An error leaves the pack as it was.
    pub fn extend(&mut self, files: Vec<PackFile>) -> Result<(), PackError> {
        let files = normalized(files);
        if let Some(index) = single(&files, INDEX)? {
            return Err(index.error(
                "an extension cannot bring an index; load this folder as a pack of its own",
            ));
        }
        let (mut milestones, mut classes) = (Vec::new(), Vec::new());
        if let Some(file) = single(&files, MANIFEST)? {
            format::Manifest {
                milestones,
                classes,
                ..
            } = file.read(|text| format::manifest(text, Some(self)))?;
        }
        let rules = self.read_rules(&reviewed(&files)?, &milestones)?;
        self.milestones.extend(milestones);
        self.classes.extend(classes);
        self.rules.extend(rules);
        Ok(())
    }

    fn assemble(
        files: &[PackFile],
        index: Index,
        rule_files: RuleFiles,
        is_trusted: bool,
    ) -> Result<Self, PackError> {
        let format::Manifest {
            library,
            name,
            alias,
            seed,
            distribution,
            milestones,
            classes,
            notes,
            packages,
            reads_keywords,
        } = required(files, MANIFEST)?.read(|text| format::manifest(text, None))?;
        let mut pack = Self {
            library,
            name,
            alias,
            seed,
            hook: single(files, HOOK)?.map(|file| file.text.clone()),
            distribution,
            index,
            rules: Vec::new(),
            companions: Vec::new(),
            milestones,
            classes,
            notes,
            packages,
            reads_keywords,
            is_trusted,
        };
        pack.rules = pack.read_rules(&rule_files, &[])?;
        pack.is_trusted = false;
        Ok(pack)
    }

    fn read_rules(
        &self,
        files: &RuleFiles,
        new_milestones: &[Milestone],
    ) -> Result<Vec<Rule>, PackError> {
        let mut rules = Vec::new();
        let mut places = Vec::new();
        for (file, tables) in files {
            let context = Context {
                pack: self,
                topic: file.name().trim_end_matches(".toml"),
                new_milestones,
            };
            for (rule, place) in file.read(|_| format::rules(tables, context))? {
                rules.push(rule);
                places.push((file, place));
            }
        }
        let all: Vec<&Rule> = self.rules.iter().chain(&rules).collect();
        for (position, (file, place)) in (self.rules.len()..).zip(places) {
            file.read(|_| format::check_links(all[position], place, &all[..position], &all))?;
        }
        Ok(rules)
    }
}

fn checked_index(files: &[PackFile]) -> Result<Index, PackError> {
    let file = required(files, INDEX)?;
    let index = file.read(|_| Index::open(file.text.clone()))?;
    file.read(|_| index.validate())?;
    Ok(index)
}

fn rule_files(files: &[PackFile]) -> Result<RuleFiles<'_>, PackError> {
    let with_rules = files
        .iter()
        .filter(|file| file.name() != MANIFEST && file.name().ends_with(".toml"));
    with_rules
        .map(|file| Ok((file, file.read(format::rule_file)?)))
        .collect()
}

/// The rule files, in which each review has taken in its mined rule.
fn reviewed(files: &[PackFile]) -> Result<RuleFiles<'_>, PackError> {
    let mut rule_files = rule_files(files)?;
    let named: Vec<String> = rule_files
        .iter()
        .flat_map(|(_, tables)| review::named(tables))
        .collect();
    let mut reviewed = Reviewed::default();
    for (file, tables) in &mut rule_files {
        if [PROPOSED, ACCEPTED].contains(&file.name()) {
            reviewed.take_from(tables, &named);
        }
    }
    for (file, tables) in &mut rule_files {
        file.read(|_| reviewed.complete(tables))?;
    }
    Ok(rule_files)
}

pub(super) fn builtin_files(position: usize) -> Vec<PackFile> {
    BUILTIN[position]
        .iter()
        .map(|&(path, text)| PackFile {
            path: path.into(),
            text: text.into(),
        })
        .collect()
}

impl PackFile {
    fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn read<T>(&self, reader: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T, PackError> {
        reader(&self.text).map_err(|fault| fault.locate(&self.path, &self.text))
    }

    fn error(&self, cause: impl Into<String>) -> PackError {
        PackError {
            file: self.path.clone(),
            line: None,
            cause: cause.into(),
        }
    }
}

/// Sorts the files, and undoes what an editor or a checkout on Windows may have added.
fn normalized(mut files: Vec<PackFile>) -> Vec<PackFile> {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    for file in &mut files {
        if file.text.starts_with('\u{feff}')
            || memchr::memchr(b'\r', file.text.as_bytes()).is_some()
        {
            file.text = Cow::Owned(
                file.text
                    .trim_start_matches('\u{feff}')
                    .replace("\r\n", "\n"),
            );
        }
    }
    files
}

fn single<'f>(files: &'f [PackFile], name: &str) -> Result<Option<&'f PackFile>, PackError> {
    let mut named = files.iter().filter(|file| file.name() == name);
    match (named.next(), named.next()) {
        (Some(first), Some(second)) => Err(second.error(format!(
            "a pack has one {name}, and {} is that one",
            first.path
        ))),
        (first, _) => Ok(first),
    }
}

fn required<'f>(files: &'f [PackFile], name: &str) -> Result<&'f PackFile, PackError> {
    single(files, name)?.ok_or_else(|| {
        let folder = files
            .first()
            .and_then(|file| file.path.strip_suffix(file.name()))
            .unwrap_or_default();
        let cause = format!(
            "this file is missing; a pack needs {MANIFEST} and {INDEX} beside its rule files"
        );
        PackError {
            file: format!("{folder}{name}"),
            line: None,
            cause,
        }
    })
}
