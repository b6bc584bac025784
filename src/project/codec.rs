//! The source encodings that Python knows by name, and how to convert them.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, Encoding, UTF_8, mem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// The web, and so encoding_rs, reads this and Latin-1 as Windows-1252. Python does not.
    Ascii,
    Latin1,
    Web(&'static Encoding),
}

/// Python's names, without punctuation, for the encodings whose web label is not derived by rule.
const ALIASES: [(&str, &[&str]); 15] = [
    ("utf-8", &["utf8", "utf", "u8", "utf8sig", "cp65001"]),
    (
        "gbk",
        &[
            "gbk",
            "cp936",
            "ms936",
            "936",
            "gb2312",
            "gb231280",
            "gb23121980",
            "euccn",
            "eucgb2312cn",
            "chinese",
        ],
    ),
    ("gb18030", &["gb18030", "gb180302000"]),
    (
        "big5",
        &[
            "big5",
            "big5tw",
            "csbig5",
            "cp950",
            "ms950",
            "950",
            "big5hkscs",
            "hkscs",
        ],
    ),
    (
        "shift_jis",
        &[
            "shiftjis",
            "sjis",
            "csshiftjis",
            "cp932",
            "ms932",
            "932",
            "mskanji",
        ],
    ),
    ("euc-jp", &["eucjp", "ujis"]),
    (
        "euc-kr",
        &[
            "euckr",
            "korean",
            "ksc5601",
            "ksc56011987",
            "ksx1001",
            "cp949",
            "ms949",
            "949",
            "uhc",
        ],
    ),
    ("koi8-r", &["koi8r", "cskoi8r"]),
    ("koi8-u", &["koi8u"]),
    ("ibm866", &["cp866", "ibm866", "866"]),
    ("windows-874", &["cp874", "tis620"]),
    ("macintosh", &["macroman", "macintosh"]),
    ("iso-8859-2", &["latin2", "l2"]),
    ("iso-8859-9", &["latin5", "l5"]),
    ("iso-8859-15", &["latin9", "l9"]),
];

impl Codec {
    pub const UTF_8: Self = Self::Web(UTF_8);

    /// The codec that a coding line names.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace('_', "-");
        // Python accepts any suffix on these, for the sake of Emacs's `utf-8-unix`.
        let suffixed = ["utf-8-", "latin-1-", "iso-8859-1-"]
            .into_iter()
            .find(|stem| name.starts_with(stem));
        let name = suffixed.unwrap_or(&name).replace(['-', '.'], "");
        let label = match name.as_str() {
            "ascii" | "usascii" | "us" | "646" => return Some(Self::Ascii),
            "latin1" | "latin" | "l1" | "iso88591" | "iso8859" | "8859" | "isolatin1" | "cp819" => {
                return Some(Self::Latin1);
            }
            name if name.starts_with("iso8859") || name.starts_with("cp125") => name.into(),
            name if name.starts_with("windows125") => name.replace("windows", "cp"),
            name => ALIASES
                .iter()
                .find(|(_, aliases)| aliases.contains(&name))?
                .0
                .to_owned(),
        };
        Encoding::for_label(label.replace("iso8859", "iso-8859-").as_bytes()).map(Self::Web)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ascii => "ASCII",
            Self::Latin1 => "Latin-1",
            Self::Web(encoding) => encoding.name(),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        match self {
            Self::Ascii => bytes.is_ascii().then(|| mem::decode_latin1(bytes)),
            Self::Latin1 => Some(mem::decode_latin1(bytes)),
            Self::Web(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(bytes)
            }
        }
    }

    /// The text with U+FFFD for what cannot be decoded.
    pub fn decode_lossy(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Ascii => String::from_utf8_lossy(bytes),
            Self::Latin1 => mem::decode_latin1(bytes),
            Self::Web(encoding) => encoding.decode_without_bom_handling(bytes).0,
        }
    }

    /// The length of the text that comes before the first undecodable byte.
    pub fn valid_text_len(self, bytes: &[u8]) -> usize {
        match self {
            Self::Ascii => Encoding::ascii_valid_up_to(bytes),
            Self::Latin1 => mem::decode_latin1(bytes).len(),
            Self::Web(encoding) => {
                let mut decoder = encoding.new_decoder_without_bom_handling();
                let mut text = String::with_capacity(self.decode_lossy(bytes).len() + MAX_STEP);
                let _ = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
                text.len()
            }
        }
    }

    pub fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        match self {
            Self::Ascii => text.is_ascii().then_some(text.as_bytes().into()),
            Self::Latin1 => mem::is_str_latin1(text).then(|| mem::encode_latin1_lossy(text)),
            Self::Web(encoding) => {
                let (bytes, _, unmappable) = encoding.encode(text);
                (!unmappable).then_some(bytes)
            }
        }
    }

    /// How many of the first `bytes` decode to `text`. Encoding `text` would not tell, since some characters
    /// have two spellings and some have none that the encoder writes.
    pub fn source_len(self, bytes: &[u8], text: &str) -> Option<usize> {
        let encoding = match self {
            Self::Web(encoding) if encoding == UTF_8 => return Some(text.len()),
            Self::Web(encoding) if !encoding.is_single_byte() => encoding,
            _ => return Some(text.chars().count()),
        };
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let (mut read, mut decoded) = (0, 0);
        while decoded < text.len() {
            let byte = bytes.get(read..=read)?;
            match decoder.decode_to_utf8_without_replacement(byte, &mut [0; MAX_STEP], false) {
                (DecoderResult::InputEmpty, _, written) => decoded += written,
                _ => return None,
            }
            read += 1;
        }
        Some(read)
    }
}

/// More than a decoder writes for one byte.
const MAX_STEP: usize = 16;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_pythons_spellings() {
        let cases = [
            ("UTF_8", "UTF-8"),
            ("utf-8-unix", "UTF-8"),
            ("cp936", "GBK"),
            ("latin_1", "Latin-1"),
            ("ISO-8859-1", "Latin-1"),
            ("iso-8859-15", "ISO-8859-15"),
            ("iso8859_16", "ISO-8859-16"),
            ("windows-1251", "windows-1251"),
            ("Shift_JIS", "Shift_JIS"),
        ];
        for (python, known) in cases {
            assert_eq!(
                Codec::named(python).map(Codec::name),
                Some(known),
                "{python}"
            );
        }
        assert!(
            ALIASES
                .iter()
                .flat_map(|(_, aliases)| *aliases)
                .all(|alias| Codec::named(alias).is_some())
        );
        assert_eq!(Codec::named("utf-16"), None);
    }
}
