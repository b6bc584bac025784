//! Parses one release, and keeps what the signals need of it. The trees of several releases would not fit in memory.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::code::{self, Definitions};
use super::distribution::{Distribution, ModulePath};
use super::dotted::{first_part, owners};
use super::notices::{self, Marker};
use super::surface;
use super::tree::ParsedFile;
use crate::semantic::module::Module;
use crate::syntax::ast::StmtKind;

pub struct Reading {
    pub source: Distribution,
    /// Each dotted path, with the columns of its row in the index that follow the range.
    pub rows: BTreeMap<String, String>,
    pub definitions: Definitions,
    pub markers: Vec<Marker>,
    /// The modules of other libraries that this one cannot do without, so that its users have them too.
    pub dependencies: BTreeSet<String>,
}

impl Reading {
    pub fn of(source: Distribution) -> Self {
        let files: Vec<ParsedFile> = source.files.par_iter().filter_map(|(file, text)| parse(file, text)).collect();
        let (description, (definitions, mut markers)) = rayon::join(
            || surface::describe(&source, &files),
            || (code::definitions(&files), notices::markers(&files)),
        );
        markers.extend(description.markers);
        let dependencies = dependencies(&source.library, &files);
        Self { source, rows: description.rows, definitions, markers, dependencies }
    }
}

fn parse(file: &str, text: &str) -> Option<ParsedFile> {
    Some(ParsedFile { place: ModulePath::of(file)?, module: Module::parse(text).ok() })
}

fn dependencies(library: &str, files: &[ParsedFile]) -> BTreeSet<String> {
    let mut modules: Vec<&str> = Vec::new();
    for file in files.iter().filter(|file| !file.place.is_stub) {
        for statement in file.module.iter().flat_map(|module| &module.body) {
            let StmtKind::Import(import) = statement.kind() else { continue };
            match &import.from {
                Some(from) if from.level == 0 => modules.push(&from.dotted),
                Some(_) => {}
                None => modules.extend(import.names.iter().map(|name| name.dotted.as_str())),
            }
        }
    }
    let mut found = BTreeSet::new();
    for module in modules {
        if first_part(module) != library {
            found.extend(owners(module).map(String::from));
            found.insert(module.into());
        }
    }
    found
}
