//! Parses one release after another.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::FileAliases;
use super::code;
use super::distribution::{Distribution, ModulePath};
use super::dotted::{first_part, owners};
use super::inspection::Inspection;
use super::notices;
use super::reading::Reading;
use super::surface::{self, Rows};
use super::tree::ParsedFile;
use crate::base::parallel;
use crate::semantic::module::Module;
use crate::syntax::ast::StmtKind;

/// Reads releases one after another. Most files do not change, so it keeps the trees of the last release.
#[derive(Default)]
pub struct Reader {
    files: Vec<ParsedFile>,
    aliases: FxHashMap<String, Arc<FileAliases>>,
}

impl Reader {
    pub fn read(&mut self, source: Distribution, inspection: &Inspection) -> Reading {
        self.parse(&source);
        let files = &self.files;
        let (description, (definitions, mut markers)) = rayon::join(
            || surface::describe(&source, files, inspection),
            || (code::definitions(files), notices::markers(files)),
        );
        markers.extend(description.markers);
        let dependencies = dependencies(&source.library, files);
        Reading {
            source,
            rows: description.rows,
            definitions,
            markers,
            aliases: self.aliases.clone(),
            dependencies,
        }
    }

    /// Only what the index needs.
    pub fn rows(&mut self, source: &Distribution, inspection: &Inspection) -> Rows {
        self.parse(source);
        surface::describe(source, &self.files, inspection).rows
    }

    fn parse(&mut self, source: &Distribution) {
        self.files.retain(|parsed| {
            let text = parsed.module.as_ref().map(|module| &*module.text);
            text.is_some() && text == source.files.get(&parsed.place.file).map(String::as_str)
        });
        let kept: FxHashSet<&str> = self
            .files
            .iter()
            .map(|parsed| parsed.place.file.as_str())
            .collect();
        let mut changed: Vec<(&String, &String)> = source.files.iter().collect();
        changed.retain(|(file, _)| !kept.contains(file.as_str()));
        let parsed = parallel::map(&changed, |(file, text)| parse(file, text));
        for (file, aliases) in parsed.into_iter().flatten() {
            self.aliases.insert(file.place.file.clone(), aliases.into());
            self.files.push(file);
        }
        self.files
            .sort_by(|one, other| one.place.file.cmp(&other.place.file));
    }
}

fn parse(file: &str, text: &str) -> Option<(ParsedFile, FileAliases)> {
    let (place, module) = (ModulePath::of(file)?, Module::parse(text).ok());
    let aliases = module
        .as_ref()
        .map(|module| FileAliases::of_whole_file(module, &place));
    Some((ParsedFile { place, module }, aliases.unwrap_or_default()))
}

fn dependencies(library: &str, files: &[ParsedFile]) -> BTreeSet<String> {
    let mut modules: Vec<&str> = Vec::new();
    for file in files.iter().filter(|file| !file.place.is_stub) {
        for statement in file.module.iter().flat_map(|module| &module.body) {
            let StmtKind::Import(import) = statement.kind() else {
                continue;
            };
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
