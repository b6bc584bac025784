//! What all files of a pack share: the number of the format, and the form of a name.

use crate::syntax::lexical::is_name_char;

pub const VERSION: u32 = 1;

pub fn check_version(version: u32) -> Result<(), String> {
    match version {
        VERSION => Ok(()),
        0 => Err(format!(
            "there is no format 0; the current one is {VERSION}"
        )),
        _ => Err(format!(
            "format {version} needs a newer msmigrate; this one reads format {VERSION}"
        )),
    }
}

pub fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(is_name)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}
