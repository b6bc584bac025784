//! Reads the English of a deprecation notice: what it is about, since when, and what it recommends.

use crate::base::release::Release;
use crate::mine::dotted::{is_name_char, words};
use crate::mine::only::only;

/// As they are spelled in prose and in the names of warnings.
const STEMS: [&str; 3] = ["deprecat", "removedin", "will be removed"];
const CUES: [&str; 13] = [
    "use ",
    "using ",
    "renamed to ",
    "replaced by ",
    "replaced with ",
    "superseded by ",
    "moved to ",
    "in favor of ",
    "in favour of ",
    "available as ",
    "available from ",
    "available in ",
    "available under ",
];
const CLAUSE_ENDS: [&str; 6] = [". ", " instead", ", the ", " to ", " for ", " with "];

/// How much a recommendation says besides a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    /// "Use `plant` instead."
    Plain,
    /// "Use the `plant` context manager instead."
    Descriptive,
    /// "Use `plant` with a depth." The name alone does not do what the old one did.
    Qualified,
}

pub fn says_deprecated(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    STEMS.into_iter().any(|stem| lower.contains(stem))
}

/// The start of the first sentence that announces a deprecation, up to its verb.
pub fn subject(notice: &str) -> &str {
    let lower = notice.to_ascii_lowercase();
    // A label such as `DEPRECATED:` may come before the sentence.
    let verbs = [" deprecated", " renamed", " removed", "deprecat"];
    let end = verbs
        .into_iter()
        .find_map(|verb| lower.find(verb))
        .unwrap_or(0);
    notice[..end].rsplit(". ").next().unwrap_or_default()
}

pub fn is_about_argument(notice: &str) -> bool {
    let subject = subject(notice).to_ascii_lowercase();
    let nouns = [
        "parameter",
        "parameters",
        "param",
        "argument",
        "arguments",
        "arg",
        "keyword",
        "option",
        "passing",
    ];
    subject.split_whitespace().any(|word| nouns.contains(&word))
}

/// The release from which the notice says that the deprecation holds.
pub fn version(notice: &str) -> Option<Release> {
    const FILLERS: [&str; 7] = ["::", "from", "since", "in", "as", "of", "version"];
    let lower = notice.to_ascii_lowercase();
    for after in lower.split("deprecated").skip(1) {
        let Some(word) = after
            .split_whitespace()
            .find(|word| !FILLERS.contains(word))
        else {
            continue;
        };
        if let Ok(release) = word
            .trim_start_matches('v')
            .trim_end_matches(['.', ',', ';', ':'])
            .parse()
        {
            return Some(release);
        }
    }
    None
}

/// The names in the first clause that recommends something.
pub fn recommended(notice: &str) -> Option<(Vec<String>, Wording)> {
    let lower = notice.to_ascii_lowercase();
    let mut starts = Vec::new();
    for cue in CUES {
        for (at, _) in lower.match_indices(cue) {
            if !lower[..at].ends_with(is_name_char) {
                starts.push(at + cue.len());
            }
        }
    }
    let start = starts.into_iter().min()?;
    let rest = &lower[start..];
    let length = CLAUSE_ENDS
        .into_iter()
        .filter_map(|end| rest.find(end))
        .min()
        .unwrap_or(rest.len());
    let clause = &notice[start..start + length];

    let after = rest[length..].trim_start_matches(" instead");
    let is_second_choice = lower[..start].ends_with(" or use ");
    let has_arguments = without_arguments(clause) != clause.replace("()", "");
    let wording = if after.starts_with(" with ") || is_second_choice || has_arguments {
        Wording::Qualified
    } else if clause.split_whitespace().count() > 1 {
        Wording::Descriptive
    } else {
        Wording::Plain
    };
    Some((names(clause), wording))
}

/// The text without the parentheses of calls and what they hold.
fn without_arguments(text: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0_usize;
    for character in text.chars() {
        match character {
            '(' if depth > 0 || kept.ends_with(is_name_char) => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept
}

/// The words that are marked as code, or spelled as only code is.
pub fn names(text: &str) -> Vec<String> {
    let text = without_arguments(text);
    let is_single = text.split_whitespace().count() == 1;
    let mut found = Vec::new();
    for word in text.split_whitespace() {
        let is_quoted = word.contains(['`', '\'', '"']);
        // Drops a role such as `:func:`. A minus stays, since `-limit` is not `limit`.
        let word = word.rsplit_once(":`").map_or(word, |(_, name)| name);
        let name = word.trim_matches(|next| !is_name_char(next) && next != '-');
        let is_code = is_quoted
            || is_single
            || name.contains(['.', '_'])
            || name.starts_with(char::is_uppercase);
        if is_code && !name.is_empty() && name.chars().all(|next| next == '.' || is_name_char(next))
        {
            found.push(name.into());
        }
    }
    found
}

/// The one name in capitals of a text that speaks of the environment.
pub fn environment_variable(text: &str) -> Option<String> {
    if !words(text).any(|word| {
        matches!(
            word.to_ascii_lowercase().as_str(),
            "env" | "environ" | "environment"
        )
    }) {
        return None;
    }
    let in_capitals =
        words(text).filter(|word| word.contains('_') && !word.contains(char::is_lowercase));
    only(in_capitals).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_notice() {
        let notice =
            "OLD_DEPRECATED: 'sow' is deprecated since 1.2. Use :func:`~garden.plant` instead.";
        assert_eq!(subject(notice), "OLD_DEPRECATED: 'sow' is");
        assert_eq!(version(notice), "1.2".parse().ok());
        assert_eq!(
            recommended(notice),
            Some((vec!["garden.plant".into()], Wording::Plain))
        );
        assert!(!is_about_argument(notice));
    }

    #[test]
    fn takes_no_release_of_removal_and_no_plain_word() {
        let notice = "The 'wet' parameter is deprecated and goes in 2.0, because rain is free. Use a hose instead.";
        assert_eq!(version(notice), None);
        assert_eq!(
            recommended(notice),
            Some((Vec::new(), Wording::Descriptive))
        );
        assert!(is_about_argument(notice));
    }
}
