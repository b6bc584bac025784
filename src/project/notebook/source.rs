//! A cell's source in JSON, one string or a list of them, and how to rewrite it in the style that it has.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::base::diff;
use crate::base::text::Span;

/// `part` is a slice of `whole`.
pub fn span_in(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    Span::new(start, start + part.len())
}

pub struct Source<'a> {
    pub raw: &'a str,
    pub text: String,
    /// The items of a list, or the lines of a string: each as it is spelled, without quotes, and as it reads.
    pieces: Vec<(&'a str, String)>,
}

impl<'a> Source<'a> {
    pub fn parse(raw: &'a str) -> Option<Self> {
        let spelled: Vec<&str> = match unquoted(raw) {
            Some(string) => lines(string),
            None => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).ok()?;
                items
                    .into_iter()
                    .map(|item| unquoted(item.get()))
                    .collect::<Option<_>>()?
            }
        };
        let pieces: Vec<_> = spelled
            .into_iter()
            .map(|piece| Some((piece, decoded(piece)?)))
            .collect::<Option<_>>()?;
        Some(Self {
            raw,
            text: pieces.iter().map(|(_, text)| text.as_str()).collect(),
            pieces,
        })
    }

    pub fn raw_lines(&self) -> impl Iterator<Item = &'a str> {
        self.pieces.iter().flat_map(|(piece, _)| lines(piece))
    }

    /// The JSON for another text. Lines that stay keep their bytes, and new ones spell each character as the old did.
    pub fn rewritten(&self, text: &str) -> String {
        let old: Vec<&str> = self.pieces.iter().map(|(_, text)| text.as_str()).collect();
        let mut new: Vec<&str> = text.split_inclusive('\n').collect();
        new.extend(
            old.last()
                .filter(|last| last.is_empty() && text.ends_with('\n')),
        );
        let spellings: BTreeMap<char, &str> = self
            .pieces
            .iter()
            .flat_map(|(piece, text)| text.chars().zip(characters(piece)))
            .collect();
        let spell = |character: char| match spellings.get(&character) {
            Some(&spelling) => spelling.to_owned(),
            None => unquoted(&serde_json::Value::from(character.to_string()).to_string())
                .unwrap_or_default()
                .into(),
        };
        let mut pieces: Vec<String> = Vec::new();
        for run in diff::runs(&old, &new) {
            if run.is_equal {
                pieces.extend(self.pieces[run.old].iter().map(|&(piece, _)| piece.into()));
            } else {
                pieces.extend(
                    new[run.new]
                        .iter()
                        .map(|line| line.chars().map(spell).collect()),
                );
            }
        }
        if self.raw.starts_with('"') {
            format!("\"{}\"", pieces.concat())
        } else {
            self.list(&pieces)
        }
    }

    fn list(&self, items: &[String]) -> String {
        let spans: Vec<_> = self
            .pieces
            .iter()
            .map(|(piece, _)| span_in(self.raw, piece))
            .collect();
        let (Some(first), Some(last), false) = (spans.first(), spans.last(), items.is_empty())
        else {
            return "[]".into();
        };
        let separator = match spans.get(1) {
            Some(second) => self.raw[first.end()..second.start()].to_owned(),
            None => format!("\",{}", &self.raw[1..first.start()]),
        };
        [
            &self.raw[..first.start()],
            &items.join(&separator),
            &self.raw[last.end()..],
        ]
        .concat()
    }
}

fn unquoted(raw: &str) -> Option<&str> {
    raw.strip_prefix('"')?.strip_suffix('"')
}

fn decoded(spelled: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{spelled}\"")).ok()
}

/// The spelling of each character of a JSON string.
fn characters(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match rest.as_bytes() {
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                ..,
            ] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => rest.chars().next()?.len_utf8(),
        };
        let character;
        (character, rest) = rest.split_at_checked(length)?;
        Some(character)
    })
}

fn lines(spelled: &str) -> Vec<&str> {
    let ends = characters(spelled)
        .filter(|&character| character == "\\n")
        .map(|end| span_in(spelled, end).end());
    let mut start = 0;
    let line = |end| &spelled[std::mem::replace(&mut start, end)..end];
    ends.chain([spelled.len()])
        .map(line)
        .filter(|line| !line.is_empty())
        .collect()
}
