//! Reads the English of a deprecation notice: what it is about, since when, and what it recommends.

use crate::base::release::Release;
use crate::syntax::lexical::is_name_char;

const STEM: &str = "deprecat";
const CUES: [&str; 8] =
    ["use ", "using ", "renamed to ", "replaced by ", "replaced with ", "moved to ", "in favor of ", "in favour of "];

pub fn says_deprecated(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'd', b'D', bytes)
        .any(|at| bytes[at..].get(..STEM.len()).is_some_and(|word| word.eq_ignore_ascii_case(STEM.as_bytes())))
}

/// The words between the quotes of a string expression, joined as Python joins them, on one line.
pub fn of_strings(source: &str) -> String {
    let mut text = String::new();
    let mut rest = source;
    while let Some(start) = rest.find(['"', '\'']) {
        rest = &rest[start..];
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)).unwrap_or(rest);
        let (content, after) = rest[quote.len()..].split_once(quote).unwrap_or_default();
        text += content;
        rest = after;
    }
    text.replace("\\n", " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of the first sentence that announces a deprecation, up to its verb.
pub fn subject(notice: &str) -> &str {
    let lower = notice.to_ascii_lowercase();
    // A label such as `DEPRECATED:` may come before the sentence.
    let verbs = [" deprecated", " renamed", " removed", STEM];
    let end = verbs.into_iter().find_map(|verb| lower.find(verb)).unwrap_or(0);
    notice[..end].rsplit(". ").next().unwrap_or_default()
}

pub fn is_about_argument(notice: &str) -> bool {
    let subject = subject(notice).to_ascii_lowercase();
    let nouns = ["parameter", "parameters", "param", "argument", "arguments", "arg", "keyword", "option", "passing"];
    subject.split_whitespace().any(|word| nouns.contains(&word))
}

/// The release from which the notice says that the deprecation holds.
pub fn version(notice: &str) -> Option<Release> {
    let lower = notice.to_ascii_lowercase();
    lower.match_indices("deprecated").find_map(|(at, word)| {
        let is_filler = |word: &&str| matches!(*word, "::" | "from" | "since" | "in" | "as" | "of" | "version");
        let number = lower[at + word.len()..].split_whitespace().find(|word| !is_filler(word))?;
        number.trim_start_matches('v').trim_end_matches(['.', ',', ';', ':']).parse().ok()
    })
}

/// The names in the clause that recommends something.
pub fn recommended(notice: &str) -> Vec<String> {
    let lower = notice.to_ascii_lowercase();
    let starts = CUES.into_iter().flat_map(|cue| lower.match_indices(cue));
    let starts = starts.filter(|(at, _)| !lower[..*at].ends_with(is_name_char)).map(|(at, cue)| at + cue.len());
    let Some(start) = starts.min() else { return Vec::new() };
    let ends = [". ", " instead", ", the ", " to ", " for ", " with "].into_iter();
    let end = ends.filter_map(|end| lower[start..].find(end)).min().map_or(notice.len(), |length| start + length);
    names(&notice[start..end])
}

/// The words that are marked as code, or spelled as only code is.
pub fn names(text: &str) -> Vec<String> {
    let is_single = text.split_whitespace().count() == 1;
    let name = |word: &str| {
        let is_quoted = word.contains(['`', '\'', '"']);
        // Drops a role such as `:func:`.
        let word = word.rsplit_once(":`").map_or(word, |(_, name)| name).replace("()", "");
        let name = word.trim_matches(|next| !is_name_char(next));
        let is_code = is_quoted || is_single || name.contains(['.', '_']) || name.starts_with(char::is_uppercase);
        (is_code && !name.is_empty() && name.chars().all(|next| next == '.' || is_name_char(next))).then(|| name.into())
    };
    text.split_whitespace().filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_notice() {
        let notice =
            of_strings("\"OLD_DEPRECATED: 'sow' is deprecated since 1.2. \" f'Use :func:`~garden.plant` instead.'");
        assert_eq!(subject(&notice), "OLD_DEPRECATED: 'sow' is");
        assert_eq!(version(&notice), "1.2".parse().ok());
        assert_eq!(recommended(&notice), ["garden.plant"]);
        assert!(!is_about_argument(&notice));
    }

    #[test]
    fn takes_no_release_of_removal_and_no_plain_word() {
        let notice = "The 'wet' parameter is deprecated and goes in 2.0, because rain is free. Use a hose instead.";
        assert_eq!(version(notice), None);
        assert!(recommended(notice).is_empty());
        assert!(is_about_argument(notice));
    }
}
