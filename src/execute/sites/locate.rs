//! Finds the recorded files in a project that may have moved.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::sources::{FileId, SourceFile};
use crate::execute::recording::format::Source;

/// A recording names files from the folder that its command ran in. That is now the folder which has most of them.
/// Of several such folders it is the first that is `likely`, and else none.
pub fn locate<'r>(
    sources: &'r [Source],
    files: &[SourceFile],
    likely: &[&Path],
) -> BTreeMap<FileId, &'r Source> {
    let mut by_name: BTreeMap<_, Vec<&Source>> = BTreeMap::new();
    for source in sources {
        by_name
            .entry(Path::new(&source.path).file_name())
            .or_default()
            .push(source);
    }
    let mut by_folder: BTreeMap<&Path, BTreeMap<FileId, &Source>> = BTreeMap::new();
    let mut outside = BTreeMap::new();
    for (id, file) in files.iter().enumerate() {
        for &source in by_name.get(&file.path.file_name()).into_iter().flatten() {
            let path = Path::new(&source.path);
            if path == file.path {
                outside.insert(id, source);
            } else if file.path.ends_with(path)
                && let Some(folder) = file.path.ancestors().nth(path.components().count())
            {
                by_folder.entry(folder).or_default().insert(id, source);
            }
        }
    }
    let most = by_folder.values().map(BTreeMap::len).max();
    by_folder.retain(|_, found| Some(found.len()) == most);
    let found = match by_folder.len() {
        1 => by_folder.into_values().next(),
        _ => likely.iter().find_map(|folder| by_folder.remove(folder)),
    };
    outside.extend(found.unwrap_or_default());
    outside
}
