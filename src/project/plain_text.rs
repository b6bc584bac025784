//! The text of a file that is not Python, and the way back to its bytes.

use std::path::Path;

use encoding_rs::{Encoding, GBK, UTF_16BE, UTF_16LE};

use super::change::Change;
use super::codec::Codec;
use super::document::read_limited;
use crate::base::sources::Unreadable;
use crate::base::text::apply;
use crate::rules::finding::{FileOutcome, Left};

/// A larger file is data with the name of a pin file or a document.
const MAX_MEGABYTES: u64 = 16;

pub struct PlainText {
    bytes: Vec<u8>,
    /// The length of the byte order mark.
    mark: usize,
    codec: Codec,
    pub text: String,
}

impl PlainText {
    /// Without a byte order mark, pip reads in the machine's own encoding. Edits are ASCII, so a wrong guess
    /// only shows in comments and prose, whose bytes are kept.
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        let fault = |cause, lossy| Unreadable {
            cause,
            advice: "correct the file, or leave it out with --exclude".into(),
            lossy,
            offset: 0,
        };
        // A run may make the file.
        let bytes = if path.exists() {
            read_limited(path, MAX_MEGABYTES)
        } else {
            Ok(None)
        };
        let bytes = bytes
            .map_err(|error| fault(format!("the file cannot be read: {error}"), None))?
            .unwrap_or_default();
        let (marked, mark) = Encoding::for_bom(&bytes)
            .map_or((Codec::UTF_8, 0), |(it, mark)| (Codec::Web(it), mark));
        let decoded = [marked, Codec::Web(GBK), Codec::Latin1]
            .into_iter()
            .find_map(|codec| {
                let text = codec.decode(&bytes[mark..])?.into_owned();
                (encode(codec, &text)? == bytes[mark..]).then_some((codec, text))
            });
        let (codec, text) = decoded
            .filter(|(_, text)| !text.contains('\0'))
            .ok_or_else(|| {
                let lossy = String::from_utf8_lossy(&bytes).replace('\0', "");
                fault(
                    "it is neither UTF-8 nor UTF-16 with a byte order mark".into(),
                    Some(lossy),
                )
            })?;
        Ok(Self {
            bytes,
            mark,
            codec,
            text,
        })
    }
}

pub fn prepare(path: &Path, patch_base: &Path, outcome: &FileOutcome) -> Result<Change, Left> {
    let file = PlainText::read(path)
        .ok()
        .filter(|file| file.text == outcome.text);
    let edited = file.and_then(|file| {
        Some((
            encode(file.codec, &apply(&file.text, &outcome.edits))?,
            file,
        ))
    });
    let (body, file) = edited.ok_or_else(Change::changed_meanwhile)?;
    let after = [&file.bytes[..file.mark], &body].concat();
    Ok(Change::new(path, patch_base, file.codec, file.bytes, after))
}

/// encoding_rs does not write UTF-16.
fn encode(codec: Codec, text: &str) -> Option<Vec<u8>> {
    match codec {
        Codec::Web(it) if it == UTF_16LE => {
            Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        }
        Codec::Web(it) if it == UTF_16BE => {
            Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        }
        _ => codec.encode(text).map(Into::into),
    }
}
