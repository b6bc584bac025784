//! Recognises a definition by its code, whatever its name, its documentation and its layout.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::text::indentation;
use crate::mine::public_surface::{Object, Surface, last_part};
use crate::syntax::lexical::{is_name_char, logical_lines};

/// Shorter definitions are alike by chance.
const MIN_CODE_BYTES: usize = 60;

/// The code of each of these objects that has enough of it, by the path of its definition.
pub fn of<'s>(surface: &Surface, objects: &[&'s Object]) -> FxHashMap<&'s str, String> {
    let mut by_file: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for object in objects.iter().filter(|object| object.is_callable()) {
        by_file.entry(surface.file(&object.entry)).or_default().push(&object.entry.canonical);
    }
    let read = |(file, paths): (String, Vec<&'s str>)| {
        let text = surface.source.and_then(|source| source.files.get(&file));
        let mut defined = text.map(|text| definitions(text)).unwrap_or_default();
        paths.into_iter().filter_map(move |path| Some((path, defined.remove(last_part(path))?)))
    };
    by_file.into_par_iter().flat_map_iter(read).filter(|(_, code)| code.len() >= MIN_CODE_BYTES).collect()
}

fn definitions(text: &str) -> FxHashMap<&str, String> {
    let mut found: FxHashMap<&str, String> = FxHashMap::default();
    let mut current = None;
    for span in logical_lines(text).unwrap_or_default() {
        let line = span.of(text);
        if indentation(text, span.start()).is_empty() {
            let header = ["def ", "async def ", "class "].into_iter().find_map(|keyword| line.strip_prefix(keyword));
            current = header.and_then(|rest| rest.trim_start().split(|next| !is_name_char(next)).next());
        }
        let is_documentation = line.trim_start_matches(['r', 'R', 'u']).starts_with(['"', '\'']);
        if let Some(name) = current.filter(|name| !name.is_empty() && !is_documentation) {
            let words = line.split_inclusive(|next| !is_name_char(next));
            let anonymous = words.map(|word| match word.strip_prefix(name) {
                Some(rest) if !rest.starts_with(is_name_char) => rest,
                _ => word,
            });
            found.entry(name).or_default().extend(anonymous.flat_map(str::split_whitespace));
        }
    }
    found
}
