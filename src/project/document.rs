//! Python text, and the way back to its bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

use super::codec::Codec;
use super::error;
use super::notebook::{FileLines, Notebook};
use crate::base::sources::{Unreadable, is_notebook};
use crate::base::text::{self, Edit, Span};
use crate::syntax::limits::{MAX_TOKENS, has_too_many_tokens};

pub(super) const MAX_MEGABYTES: u64 = 64;
/// Most of a notebook is output, which costs little.
const MAX_NOTEBOOK_MEGABYTES: u64 = 512;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// How the files start that stand in a checkout for content which is elsewhere.
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const ENCRYPTED: &[u8] = b"\0GITCRYPT\0";

pub struct Document {
    pub bytes: Vec<u8>,
    pub codec: Codec,
    pub text: String,
    is_notebook: bool,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        let document = Self::read_any(path)?;
        if has_too_many_tokens(&document.text) {
            return Err(Unreadable {
                cause: format!("the file has more than the limit of {MAX_TOKENS} tokens"),
                advice: "migrate it by hand, or leave it out with --exclude".into(),
                lossy: Some(document.text),
                offset: 0,
            });
        }
        Ok(document)
    }

    fn read_any(path: &Path) -> Result<Self, Unreadable> {
        let unopened = |cause, advice: &str| Unreadable {
            cause,
            advice: advice.into(),
            lossy: None,
            offset: 0,
        };
        let limit = if is_notebook(path) {
            MAX_NOTEBOOK_MEGABYTES
        } else {
            MAX_MEGABYTES
        };
        match read_limited(path, limit) {
            Ok(Some(bytes)) if bytes.starts_with(LFS_POINTER) => Err(unopened(
                "the file is only a pointer of Git LFS".into(),
                "fetch its content with `git lfs pull`",
            )),
            Ok(Some(bytes)) if bytes.starts_with(ENCRYPTED) => Err(unopened(
                "the file is encrypted by git-crypt".into(),
                "run `git-crypt unlock`",
            )),
            Ok(Some(bytes)) if is_notebook(path) => Self::decode_notebook(bytes),
            Ok(Some(bytes)) => Self::decode(bytes),
            Ok(None) => Err(unopened(
                format!("the file is larger than the limit of {limit} MB"),
                "migrate it by hand, or leave it out with --exclude",
            )),
            Err(error) => Err(unopened(
                format!("the file cannot be read: {error}"),
                error::remedy(&error),
            )),
        }
    }

    /// Decodes as Python does: UTF-8, unless a coding line says otherwise.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let body = without_mark(&bytes);
        let codec = declared_codec(&bytes)?;
        let Some(text) = codec.decode(body) else {
            return Err(Unreadable {
                cause: format!("the bytes here are not valid {}", codec.name()),
                advice: "name the file's real encoding on its first line, as in `# coding: gbk`, or save it as UTF-8"
                    .into(),
                lossy: Some(codec.decode_lossy(body).into_owned()),
                offset: codec.valid_text_len(body),
            });
        };
        Ok(Self {
            text: text.into_owned(),
            codec,
            bytes,
            is_notebook: false,
        })
    }

    fn decode_notebook(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let json = str::from_utf8(without_mark(&bytes)).map_err(|_| Unreadable {
            cause: "the notebook is not in UTF-8, the only encoding that Jupyter reads".into(),
            advice: "save it as UTF-8".into(),
            lossy: Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
            offset: 0,
        })?;
        Ok(Self {
            text: Notebook::parse(json)?.python(),
            codec: Codec::UTF_8,
            bytes,
            is_notebook: true,
        })
    }

    /// The file's own text, if it is a notebook.
    pub fn json(&self) -> Option<&str> {
        self.is_notebook
            .then(|| str::from_utf8(without_mark(&self.bytes)).ok())?
    }

    /// The file's bytes with `edits` made and every other byte as it was. None if the encoding cannot hold them.
    pub fn edited(&self, edits: &[Edit]) -> Option<Vec<u8>> {
        let mut rest = without_mark(&self.bytes);
        let mut result = self.bytes[..self.bytes.len() - rest.len()].to_vec();
        if let Some(json) = self.json() {
            let edited = Notebook::parse(json)
                .ok()?
                .with_code(&self.text, &text::apply(&self.text, edits))?;
            result.extend_from_slice(edited.as_bytes());
            return Notebook::parse(&edited).is_ok().then_some(result);
        }
        let mut take = |span: Span| {
            let taken;
            (taken, rest) =
                rest.split_at_checked(self.codec.source_len(rest, span.of(&self.text))?)?;
            Some(taken)
        };
        let mut copied = 0;
        for edit in edits {
            result.extend_from_slice(take(Span::new(copied, edit.span.start()))?);
            take(edit.span)?;
            result.extend_from_slice(&self.codec.encode(&edit.text)?);
            copied = edit.span.end();
        }
        result.extend_from_slice(rest);
        // An encoder may write a look-alike, and an edit may move the coding line.
        let edited = Self::decode(result).ok()?;
        (edited.text == text::apply(&self.text, edits)).then_some(edited.bytes)
    }
}

/// None if the notebook cannot be read.
pub(super) fn file_lines(notebook: &Path) -> Option<FileLines> {
    let bytes = read_limited(notebook, MAX_NOTEBOOK_MEGABYTES).ok()??;
    let json = str::from_utf8(without_mark(&bytes)).ok()?;
    Some(Notebook::parse(json).ok()?.file_lines())
}

/// The encoding of the file that `text` was decoded from.
pub fn codec_of(text: &str) -> Option<Codec> {
    declared_codec(text.as_bytes()).ok()
}

/// None if the file is too large.
pub(super) fn read_limited(path: &Path, megabytes: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > megabytes << 20 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    // Through `take`, the file is not asked for its size again.
    file.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

fn declared_codec(bytes: &[u8]) -> Result<Codec, Unreadable> {
    let refuse = |cause: String, advice: &str, name: &str| {
        let lossy = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let offset = lossy.find(name).unwrap_or(0);
        Err(Unreadable {
            cause,
            advice: advice.into(),
            lossy: Some(lossy),
            offset,
        })
    };
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| Codec::Web(encoding));
    if marked.is_some_and(|codec| codec != Codec::UTF_8) {
        return refuse(
            "the file is saved as UTF-16, which Python cannot run".into(),
            "save it as UTF-8",
            "",
        );
    }
    let Some(name) = coding_name(without_mark(bytes)) else {
        return Ok(Codec::UTF_8);
    };
    match Codec::named(name) {
        None => refuse(
            format!("the coding line names `{name}`, an encoding that msmigrate does not know"),
            "correct the name, or save the file as UTF-8 and remove the line",
            name,
        ),
        Some(codec) if marked.is_some_and(|marked| marked != codec) => refuse(
            format!(
                "the file starts with UTF-8's byte order mark, but its coding line names `{name}`"
            ),
            "remove whichever of the two is wrong",
            name,
        ),
        Some(codec) => Ok(codec),
    }
}

/// PEP 263: a comment on the first line, or on the second if the first holds no code.
fn coding_name(mut rest: &[u8]) -> Option<&str> {
    for _ in 0..2 {
        let (line, ending) =
            rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        if line
            .trim_ascii_start()
            .first()
            .is_some_and(|&first| first != b'#')
        {
            return None;
        }
        if let Some(name) =
            memchr::memmem::find_iter(line, "coding").find_map(|at| name_after(&line[at..]))
        {
            return Some(name);
        }
        rest = ending.strip_prefix(b"\r\n").or(ending.get(1..))?;
    }
    None
}

fn name_after(keyword: &[u8]) -> Option<&str> {
    let value = keyword
        .strip_prefix(b"coding:")
        .or(keyword.strip_prefix(b"coding="))?
        .trim_ascii_start();
    let name = value
        .split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte))
        .next()?;
    str::from_utf8(name).ok().filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace_old(bytes: &[u8], new: &str) -> Option<Vec<u8>> {
        let document = Document::decode(bytes.to_vec()).unwrap();
        let start = document.text.find("old").unwrap();
        document.edited(&[Edit::replace(Span::new(start, start + 3), new)])
    }

    #[test]
    fn keeps_bytes_that_would_not_survive_a_round_trip() {
        // Big5 has two codes for U+5341, and the encoder writes the other one.
        let edited = replace_old(b"# coding: big5\n'\xA2\xCC'; old # \xA2\xCC", "十");
        assert_eq!(
            edited.unwrap(),
            b"# coding: big5\n'\xA2\xCC'; \xA4\x51 # \xA2\xCC"
        );
    }

    #[test]
    fn refuses_text_that_the_encoding_cannot_hold() {
        assert_eq!(replace_old(b"# coding: latin-1\nold", "€"), None);
        assert_eq!(replace_old(b"# coding: shift_jis\nold", "¥"), None);
    }

    #[test]
    fn finds_the_coding_line_where_python_does() {
        assert_eq!(
            coding_name(b"#!/bin/python\r\n# -*- coding: gbk -*-\r\n"),
            Some("gbk")
        );
        assert_eq!(
            coding_name(b"\r# coding of it, vim: fileencoding=big5"),
            Some("big5")
        );
        assert_eq!(coding_name(b"x = 1\n# coding: gbk\n"), None);
        assert_eq!(coding_name(b"\n\n# coding: gbk\n"), None);
    }
}
