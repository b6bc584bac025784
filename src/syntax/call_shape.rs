//! How many arguments a call passes, and under which keywords: from its tree, or guessed from its text.

use super::ast::{Call, Passed};
use super::lexical::{is_name_char, next_token, next_token_after_value, string_end};
use crate::base::text::{line_end, line_start};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct CallShape<'t> {
    pub positional: usize,
    pub keywords: Vec<&'t str>,
    /// No `*` or `**` hides an argument.
    pub is_complete: bool,
}

/// What the text does with a name.
#[derive(Debug, PartialEq, Eq)]
pub enum Mention<'t> {
    /// With the text that follows the call.
    Call(CallShape<'t>, &'t str),
    /// It stands in an import statement, a comment line, an annotation or a check of a type.
    Idle,
    /// Also a call that takes a parse to read.
    Other,
}

impl<'t> CallShape<'t> {
    pub fn of(call: &Call, text: &'t str) -> Self {
        let count = |passed| call.arguments.iter().filter(|argument| argument.passed == passed).count();
        Self {
            positional: count(Passed::Position),
            keywords: call.arguments.iter().filter_map(|argument| argument.keyword(text)).collect(),
            is_complete: count(Passed::Star) + count(Passed::DoubleStar) == 0,
        }
    }

    /// `list` starts after the opening parenthesis.
    fn scan(list: &'t str) -> Option<(Self, &'t str)> {
        let bytes = list.as_bytes();
        let mut shape = Self { is_complete: true, ..Self::default() };
        let (mut at, mut depth, mut is_at_start) = (0, 0_usize, true);
        loop {
            let byte = *bytes.get(at)?;
            if is_at_start && !byte.is_ascii_whitespace() && !b"#\\)".contains(&byte) {
                is_at_start = false;
                shape.add(list.get(at..)?);
            }
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' if depth == 0 => return Some((shape, &list[at + 1..])),
                b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
                b',' if depth == 0 => is_at_start = true,
                // The commas of a lambda or a generator do not separate arguments.
                b'l' | b'f'
                    if depth == 0 && [&b"lambda"[..], b"for "].iter().any(|word| bytes[at..].starts_with(word)) =>
                {
                    return None;
                }
                b'#' => at = line_end(list, at) - 1,
                b'"' | b'\'' => at = string_end(bytes, at) - 1,
                _ => {}
            }
            at += 1;
        }
    }

    fn add(&mut self, argument: &'t str) {
        let (name, rest) = argument.split_at(argument.find(|next| !is_name_char(next)).unwrap_or(argument.len()));
        match &rest.as_bytes()[next_token(rest, 0)..] {
            [b'*', ..] if name.is_empty() => self.is_complete = false,
            [b'=', next, ..] if *next != b'=' => self.keywords.push(name),
            _ => self.positional += 1,
        }
    }
}

impl<'t> Mention<'t> {
    /// Whether it may be a call of whose result one of these attributes is taken.
    pub fn may_lead_to(&self, attributes: &[String]) -> bool {
        let Self::Call(_, rest) = self else { return *self == Self::Other };
        let rest = &rest[next_token_after_value(rest, 0)..];
        let name = rest
            .strip_prefix('.')
            .and_then(|name| name[next_token(name, 0)..].split(|next| !is_name_char(next)).next());
        name.is_some_and(|name| attributes.iter().any(|attribute| attribute == name))
    }

    /// Of the name that ends at this offset.
    pub fn ending_at(text: &'t str, end: usize) -> Self {
        let line = text[line_start(text, end)..end].trim_start();
        let is_import = (line.starts_with("from ") || line.starts_with("import ")) && !line.contains([';', '(']);
        let before = line.trim_end_matches(|last| last == '.' || is_name_char(last)).trim_end();
        let is_type = (before.ends_with("->")
            || before.contains("isinstance(")
            || before.starts_with("def ") && before.ends_with(':'))
            && !text[end..].trim_start().starts_with('(');
        match text[end..].strip_prefix('(') {
            Some(list) => CallShape::scan(list).map_or(Self::Other, |(shape, rest)| Self::Call(shape, rest)),
            None if is_import || is_type || line.starts_with('#') && !line.contains(['"', '\'']) => Self::Idle,
            None => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantic::module::Module;

    #[test]
    fn the_text_gives_the_shape_that_the_tree_gives() {
        let lists =
            ["()", "(a)", "(a,)", "(a == 1, b=(1, 2), # c, d)\n 值 = ',)')", "(*a, b, **c)", "([x, y], {1: 2})"];
        for source in lists.map(|list| format!("f{list}\n")) {
            let module = Module::parse(&source).unwrap();
            let parsed = CallShape::of(module.body[0].as_call().unwrap(), &source);
            assert_eq!(Mention::ending_at(&source, 1), Mention::Call(parsed, "\n"), "{source}");
        }
        for source in ["f(lambda a, b: 1)", "f(a for a, b in c)", "f(a", "f (a)", "f"] {
            assert_eq!(Mention::ending_at(source, 1), Mention::Other, "{source}");
        }
    }
}
