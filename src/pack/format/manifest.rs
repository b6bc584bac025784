//! `pack.toml`: the library, its milestones and its classes.

use std::collections::BTreeMap;

use pep440_rs::VersionSpecifiers;
use serde::Deserialize;
use toml::Spanned;

use super::class::ClassTable;
use super::fields::{Text, document, each, id, name, pattern, prose};
use crate::base::release::Release;
use crate::pack::class::KnownClass;
use crate::pack::error::Fault;
use crate::pack::packages::Packages;
use crate::pack::setting::{Milestone, NamePattern};
use crate::pack::{Distribution, Note, Pack};

pub struct Manifest {
    pub library: String,
    pub name: String,
    pub alias: Option<String>,
    pub seed: String,
    pub distribution: Distribution,
    pub milestones: Vec<Milestone>,
    pub classes: Vec<KnownClass>,
    pub notes: Vec<Note>,
    pub packages: Packages,
    pub reads_keywords: Vec<NamePattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ManifestFile {
    format: Spanned<u32>,
    library: Text,
    name: Option<Text>,
    alias: Option<Text>,
    #[serde(default)]
    seed: String,
    #[serde(default)]
    distribution: DistributionTable,
    #[serde(default)]
    milestone: Vec<MilestoneTable>,
    #[serde(default)]
    class: Vec<ClassTable>,
    #[serde(default)]
    note: Vec<NoteTable>,
    #[serde(default)]
    packages: Packages,
    #[serde(default)]
    reads_keywords: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoteTable {
    changed: Release,
    text: Text,
    #[serde(default)]
    needs_text: Vec<String>,
}

impl NoteTable {
    fn read(&self) -> Result<Note, Fault> {
        Ok(Note {
            changed: self.changed,
            text: prose(&self.text)?,
            needs_text: self.needs_text.clone(),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DistributionTable {
    name: Option<Text>,
    #[serde(default)]
    former: BTreeMap<String, Release>,
    #[serde(default)]
    nightly: Vec<String>,
    #[serde(default)]
    requires: BTreeMap<String, BTreeMap<Release, VersionSpecifiers>>,
}

impl DistributionTable {
    fn read(&self, library: &Text) -> Result<Distribution, Fault> {
        Ok(Distribution {
            name: Distribution::normal(&prose(self.name.as_ref().unwrap_or(library))?),
            former: self
                .former
                .iter()
                .map(|(name, last)| (Distribution::normal(name), *last))
                .collect(),
            nightly: self
                .nightly
                .iter()
                .map(|name| Distribution::normal(name))
                .collect(),
            requires: self
                .requires
                .iter()
                .map(|(name, ranges)| (Distribution::normal(name), ranges.clone()))
                .collect(),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MilestoneTable {
    id: Text,
    event: Text,
    #[serde(default)]
    quiet: Vec<Text>,
    #[serde(default)]
    plain: Vec<Text>,
    #[serde(default)]
    loud: Vec<Text>,
    #[serde(default)]
    converting: Vec<Text>,
    #[serde(default)]
    arrays: Vec<Text>,
    #[serde(default)]
    arrayless: Vec<Text>,
    #[serde(default)]
    quiet_members: Vec<Text>,
    #[serde(default)]
    plain_members: Vec<Text>,
}

pub fn manifest(text: &str, extended: Option<&Pack>) -> Result<Manifest, Fault> {
    let file = document(text, |file: &ManifestFile| &file.format)?;
    let library = name(&file.library)?;
    if let Some(pack) = extended.filter(|pack| pack.library != library) {
        return Err(Fault::at(
            &file.library,
            format!(
                "rules for `{library}` cannot extend the pack for `{}`",
                pack.library
            ),
        ));
    }
    let mut milestones: Vec<Milestone> = Vec::new();
    for table in &file.milestone {
        let id = id(&table.id)?;
        if extended
            .into_iter()
            .flat_map(|pack| &pack.milestones)
            .chain(&milestones)
            .any(|other| other.id == id)
        {
            return Err(Fault::at(
                &table.id,
                format!("another milestone has the id `{id}`"),
            ));
        }
        milestones.push(Milestone {
            id,
            event: prose(&table.event)?,
            quiet: each(&table.quiet, pattern)?,
            plain: each(&table.plain, pattern)?,
            arrays: each(&table.arrays, pattern)?,
            arrayless: each(&table.arrayless, pattern)?,
            converting: each(&table.converting, pattern)?,
            loud: each(&table.loud, pattern)?,
            quiet_members: each(&table.quiet_members, name)?,
            plain_members: each(&table.plain_members, name)?,
        });
    }
    Ok(Manifest {
        name: prose(file.name.as_ref().unwrap_or(&file.library))?,
        alias: file.alias.as_ref().map(name).transpose()?,
        seed: file.seed,
        distribution: file.distribution.read(&file.library)?,
        library,
        milestones,
        classes: each(&file.class, ClassTable::read)?,
        notes: each(&file.note, NoteTable::read)?,
        packages: file.packages,
        reads_keywords: each(&file.reads_keywords, pattern)?,
    })
}
