//! Small random damage to a text.

use fastrand::Rng;

/// What ends or opens something in one of the formats, and what is wider than a byte.
const PIECES: [&str; 44] = [
    "\n",
    "\r",
    "\r\n",
    "\t",
    " ",
    "\x0c",
    "\0",
    "\u{feff}",
    "\u{3000}",
    "\u{85}",
    "设",
    "é",
    "İ",
    "😀",
    "\\",
    "\"",
    "'",
    "'''",
    "#",
    "$",
    "*",
    ".",
    "..",
    ",",
    ":",
    ";",
    "=",
    "@",
    "@@",
    "+",
    "-",
    "%",
    "!",
    "/",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "0",
    "4294967296",
    "18446744073709551615",
    "99999999999999999999",
];

pub fn mutated(sample: &str, rng: &mut Rng) -> String {
    let mut text = sample.to_owned();
    for _ in 0..rng.usize(1..5) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let length = rng.choice([1, 1, 2, 8, 60]).unwrap();
        let end = text.ceil_char_boundary(start + length);
        let mut lines: Vec<&str> = text.split_inclusive('\n').chain([""]).collect();
        let (one, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
        match rng.u8(..12) {
            0..3 => text.insert_str(start, rng.choice(PIECES).unwrap()),
            3..5 => text.replace_range(start..end, rng.choice(PIECES).unwrap()),
            5..7 => text.replace_range(start..end, ""),
            7 => {
                let (copy, at) = (text[start..end].to_owned(), text.floor_char_boundary(rng.usize(..=text.len())));
                text.insert_str(at, &copy);
            }
            8 => text.truncate(start),
            kind => {
                match kind {
                    9 => lines.swap(one, other),
                    10 => lines[one] = "",
                    _ => lines.insert(one, lines[other]),
                }
                text = lines.concat();
            }
        }
    }
    text
}
