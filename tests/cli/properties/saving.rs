//! The ways in which editors save one text.

use encoding_rs::{GBK, mem};
use fastrand::Rng;
use proptest::prelude::Strategy;
use proptest::sample::select;

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    MarkedUtf8,
    Gbk,
    Latin1,
}

#[derive(Clone, Copy, Debug)]
pub struct Saving {
    encoding: Encoding,
    /// None where they are mixed.
    ending: Option<&'static str>,
}

const MARK: &[u8] = b"\xEF\xBB\xBF";
const CLEAN_HEADER: &str = "# coding: utf-8\n";

impl Saving {
    pub fn any() -> impl Strategy<Value = Self> {
        let encodings = select(&[
            Encoding::Utf8,
            Encoding::MarkedUtf8,
            Encoding::Gbk,
            Encoding::Latin1,
        ]);
        let endings = select(&[Some("\n"), Some("\r\n"), Some("\r"), None]);
        (encodings, endings).prop_map(|(encoding, ending)| Self { encoding, ending })
    }

    /// A name that the encoding can hold. In GBK, the last byte of the Chinese one is that of a backslash.
    pub fn word(self) -> &'static str {
        if matches!(self.encoding, Encoding::Latin1) {
            "café"
        } else {
            "设备乗"
        }
    }

    /// What the clean file has in the place of this one's coding line.
    pub fn clean_header(self) -> &'static str {
        if self.header() == CLEAN_HEADER {
            ""
        } else {
            CLEAN_HEADER
        }
    }

    /// All are equally long, since a finding can stand at the end of one.
    fn header(self) -> &'static str {
        match self.encoding {
            Encoding::Utf8 | Encoding::MarkedUtf8 => CLEAN_HEADER,
            Encoding::Gbk => "# coding: cp936\n",
            Encoding::Latin1 => "# coding=latin1\n",
        }
    }

    pub fn save(self, clean: &str, rng: &mut Rng) -> Vec<u8> {
        let mut text = String::new();
        for character in clean.replacen(CLEAN_HEADER, self.header(), 1).chars() {
            // After a bare CR, an LF would not be a line of its own.
            let mixed = if text.ends_with('\r') {
                &["\r", "\r\n"][..]
            } else {
                &["\r", "\r\n", "\n"]
            };
            match character {
                '\n' => text += self.ending.unwrap_or_else(|| rng.choice(mixed).unwrap()),
                _ => text.push(character),
            }
        }
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::MarkedUtf8 => [MARK, text.as_bytes()].concat(),
            Encoding::Gbk => GBK.encode(&text).0.into(),
            Encoding::Latin1 => mem::encode_latin1_lossy(&text).into(),
        }
    }

    /// Whether `bytes` are `clean`, saved this way.
    pub fn holds(self, bytes: &[u8], clean: &str) -> bool {
        let expected = self.save(clean, &mut Rng::with_seed(0));
        // Mixed endings have no one right result, and a CR that comes to stand before an LF joins it.
        let lines = |bytes: &[u8]| -> Vec<Vec<u8>> {
            bytes
                .split(|byte| b"\r\n".contains(byte))
                .filter(|line| !line.is_empty())
                .map(Vec::from)
                .collect()
        };
        if self.ending.is_some() {
            bytes == expected
        } else {
            lines(bytes) == lines(&expected)
        }
    }
}
