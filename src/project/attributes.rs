//! How git stores a file where `.gitattributes` make that differ from the working tree.
//!
//! `git apply` converts a file to its stored form before it compares lines, so a patch has to be in that form.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::codec::Codec;
use super::git::Git;
use super::root;

/// The conversion of each file that has one, by its name in a patch.
pub type Conversions = FxHashMap<Vec<u8>, Conversion>;

#[derive(Clone, Default)]
pub struct Conversion {
    encoding: Option<String>,
    has_ident: bool,
    filter: Option<String>,
}

/// Those of the files with these names, for a patch that is applied in `folder`.
pub fn conversions(folder: &Path, names: &[Vec<u8>]) -> Conversions {
    let mut conversions = Conversions::default();
    if !folder.ancestors().any(root::is_repository) {
        return conversions;
    }
    let question = [
        "check-attr",
        "-z",
        "--stdin",
        "working-tree-encoding",
        "ident",
        "filter",
    ];
    // Where git cannot read the repository, `git apply` converts nothing either.
    let fields = Git::offline(folder)
        .fields_for(&question, &names.join(&0))
        .unwrap_or_default();
    for [name, attribute, value] in fields.as_chunks().0 {
        if value == b"unspecified" || value == b"unset" {
            continue;
        }
        let conversion = conversions.entry(name.clone()).or_default();
        let value = String::from_utf8_lossy(value).into_owned();
        match attribute.as_slice() {
            b"ident" => conversion.has_ident = value == "set",
            b"filter" => conversion.filter = Some(value),
            _ => conversion.encoding = Some(value).filter(|name| !name.is_empty()),
        }
    }
    conversions
}

impl Conversion {
    /// `content` as git stores it, as far as that is known.
    pub fn stored<'a>(&self, content: &'a [u8]) -> Cow<'a, [u8]> {
        let mut stored = Cow::from(content);
        // With a filter that form is unknown, and the file's own bytes at least suit other tools.
        if self.filter.is_some() {
            return stored;
        }
        if let Some(text) = self
            .encoding
            .as_deref()
            .and_then(|name| decode(name, content))
        {
            stored = text.into_bytes().into();
        }
        if self.has_ident {
            stored = collapse_idents(&stored).into();
        }
        stored
    }

    /// Why the stored form of `content` is not known.
    pub fn obstacle(&self, content: &[u8]) -> Option<String> {
        if let Some(filter) = &self.filter {
            return Some(format!("git passes it through the filter `{filter}`"));
        }
        let encoding = self.encoding.as_deref()?;
        match decode(encoding, content) {
            Some(_) => None,
            None => Some(format!(
                "msmigrate cannot read it in its `working-tree-encoding`, {encoding}"
            )),
        }
    }
}

fn decode(name: &str, content: &[u8]) -> Option<String> {
    let (codec, mark) = match name.to_ascii_uppercase().replace('-', "").as_str() {
        "UTF16" | "UTF16LEBOM" => {
            Encoding::for_bom(content).map(|(encoding, mark)| (Codec::Web(encoding), mark))?
        }
        "UTF16LE" => (Codec::Web(UTF_16LE), 0),
        "UTF16BE" => (Codec::Web(UTF_16BE), 0),
        _ => (Codec::named(name)?, 0),
    };
    Some(codec.decode(&content[mark..])?.into_owned())
}

/// Turns each `$Id: … $` within a line into `$Id$`.
fn collapse_idents(mut rest: &[u8]) -> Vec<u8> {
    let mut collapsed = Vec::with_capacity(rest.len());
    while let Some(start) = memmem::find(rest, b"$Id:") {
        let colon = start + "$Id".len();
        collapsed.extend_from_slice(&rest[..colon]);
        rest = &rest[colon..];
        if let Some(end) = memchr::memchr2(b'$', b'\n', rest)
            && rest[end] == b'$'
        {
            collapsed.push(b'$');
            rest = &rest[end + 1..];
        }
    }
    collapsed.extend_from_slice(rest);
    collapsed
}
