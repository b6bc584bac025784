//! Makes text fit to print.

use std::collections::BTreeSet;

/// Whether a terminal would obey the character rather than show it.
pub fn is_command(character: char) -> bool {
    let reorders_or_breaks = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character != '\t' && (character.is_control() || reorders_or_breaks)
}

/// A user's text on one line, with a symbol for each control character. Columns stay as they are.
pub fn visible(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let show = |character| match character {
        _ if !is_command(character) => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(show).collect()
}

/// The same for a text that may have several lines.
pub fn visible_lines(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// Prose that may quote several lines of code, on one line.
pub fn one_line(text: &str) -> String {
    visible(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A path as an argument of a command to copy. Double quotes work in every common shell.
pub fn argument(path: &str) -> String {
    let is_plain = path
        .chars()
        .all(|character| character.is_alphanumeric() || "/\\._-:".contains(character));
    if is_plain {
        path.into()
    } else {
        format!("\"{}\"", visible(path))
    }
}

/// Indented names, one a line, the last of too many being a count.
pub fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 20;
    let names: Vec<&str> = names.collect();
    let mut list: String = names
        .iter()
        .take(MAX_LISTED)
        .map(|name| format!("  {}\n", visible(name)))
        .collect();
    if names.len() > MAX_LISTED {
        list += &format!("  and {} more\n", names.len() - MAX_LISTED);
    }
    list
}

/// `line 3`, or `lines 1, 3 and 7 more`. Each comes after its cell, if it has one.
pub fn line_list(lines: &BTreeSet<(Option<usize>, usize)>) -> String {
    const MAX_LISTED: usize = 8;
    let mut names = Vec::new();
    for (cell, line) in lines.iter().take(MAX_LISTED) {
        names.push(cell.map_or(line.to_string(), |cell| format!("{line} of cell {cell}")));
    }
    match lines.len() {
        0 => String::new(),
        1 => format!("line {}", names[0]),
        2..=MAX_LISTED => format!("lines {}", names.join(", ")),
        count => format!("lines {} and {} more", names.join(", "), count - MAX_LISTED),
    }
}
