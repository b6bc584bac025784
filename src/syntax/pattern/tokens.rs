//! Writes the tokens of a line into a pattern. A token that is in any way odd is copied, for the parser to judge.

use super::Pattern;
use crate::base::text::{Span, line_end};
use crate::syntax::lexical::{is_name, is_word_byte, next_token, string_end};
use crate::syntax::literal::Literal;

/// It stands for a name, a chain of attributes, and most constants.
pub(super) const NAME: &[u8] = b"a";
/// A longer chain is shown to the parser, which limits its depth.
const MAX_CHAIN_PARTS: usize = 16;

impl Pattern<'_> {
    pub(super) fn add_tokens(&mut self, line: Span) {
        let bytes = &self.text.as_bytes()[..line.end()];
        let is_definition = ["def ", "async def ", "class "].iter().any(|start| line.of(self.text).starts_with(start));
        (self.line_end, self.may_be_type) = (line.end(), line.of(self.text).starts_with("type "));
        let mut depth = 0;
        let (mut at, mut previous_end) = (line.start(), line.start());
        while let Some(&byte) = bytes.get(at) {
            let is_continuation = byte == b'\\' && matches!(bytes.get(at + 1), Some(b'\n' | b'\r'));
            if byte.is_ascii_whitespace() || is_continuation || byte == b'#' {
                at = if byte == b'#' { line_end(self.text, at) } else { at + 1 };
                continue;
            }
            if at > previous_end && self.code.last().is_some_and(|&last| could_merge(last, byte)) {
                self.stand_in(b" ", Span::new(previous_end, at));
            }
            at = match byte {
                b'"' | b'\'' => self.add_string(at, at),
                b'0'..=b'9' => self.add_number(at),
                b'.' if bytes.get(at + 1).is_some_and(u8::is_ascii_digit) => self.add_number(at),
                _ if is_word_byte(byte) => self.add_word(at, at == line.start()),
                _ => {
                    depth +=
                        i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'));
                    self.may_be_type |= byte == b':' && depth == 0 || is_definition && matches!(byte, b':' | b'>');
                    self.stand_in(&[byte], Span::new(at, at + 1));
                    at + 1
                }
            };
            previous_end = at;
        }
    }

    fn add(&mut self, token: Span, stand_in: Option<&[u8]>) -> usize {
        match stand_in {
            Some(code) => self.stand_in(code, token),
            None => self.copy(token),
        }
        token.end()
    }

    fn add_word(&mut self, start: usize, is_first: bool) -> usize {
        let bytes = self.text.as_bytes();
        let token = Span::new(start, start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count());
        let (word, next) = (token.of(self.text), bytes.get(token.end()));
        let is_keyword = match word {
            _ if matches!(next, Some(b'"' | b'\'')) && is_string_prefix(word) => {
                return self.add_string(start, token.end());
            }
            "None" | "True" | "False" => return self.add(token, self.reads_as_name(token).then_some(NAME)),
            "print" | "exec" => next != Some(&b'('),
            "type" => is_first || self.code.ends_with(b":"),
            _ => is_reserved(word),
        };
        if is_keyword || !word.is_ascii() {
            return self.add(token, (!is_keyword && is_name(word)).then_some(NAME));
        }
        self.has_type |= self.may_be_type;
        let follows_dot = self.code.trim_ascii_end().ends_with(b".");
        self.add(
            if follows_dot || self.may_be_type { token } else { Span::new(start, chain_end(bytes, token.end())) },
            Some(NAME),
        )
    }

    fn add_string(&mut self, start: usize, quote: usize) -> usize {
        let bytes = self.text.as_bytes();
        let token = Span::new(start, string_end(bytes, quote));
        let is_closed = token.end() > quote + 1 && bytes[token.end() - 1] == bytes[quote];
        // Two strings in a row must not read as a triple quote.
        if self.code.ends_with(b"\"") {
            self.stand_in(b" ", Span::at(start));
        }
        let is_formatted = bytes[start..quote].iter().any(|byte| b"fFtT".contains(byte));
        let stand_in: Option<&[u8]> = match Literal::content(token.of(self.text)) {
            _ if !is_closed || is_formatted => None,
            _ if self.reads_as_name(token) => Some(NAME),
            Some(_) => Some(b"\"\""),
            None => Some(b"b\"\""),
        };
        if self.code.last().is_some_and(|&last| is_word_byte(last)) {
            self.stand_in(b" ", Span::at(start));
        }
        if is_closed && is_formatted && bytes.get(quote + 1) != Some(&bytes[quote]) {
            return self.add_formatted(token, quote);
        }
        self.add(token, stand_in)
    }

    /// Leaves out the plain text of an f-string and the names in its fields, up to the first thing that is neither.
    fn add_formatted(&mut self, token: Span, quote: usize) -> usize {
        let bytes = &self.text.as_bytes()[..token.end()];
        let mut at = self.add(Span::new(token.start(), quote + 1), None);
        loop {
            let plain = bytes[at..token.end() - 1].iter().take_while(|byte| !b"{}\\\0".contains(byte)).count();
            if plain > 0 {
                at = self.add(Span::new(at, at + plain), Some(b" "));
            }
            let field = bytes[at..].strip_prefix(b"{").unwrap_or_default();
            let name = Span::new(at + 1, at + 1 + field.iter().take_while(|&&byte| is_word_byte(byte)).count());
            let is_plain = field.first().is_some_and(u8::is_ascii_alphabetic) && name.of(self.text).is_ascii();
            let chain = Span::new(name.start(), if is_plain { chain_end(bytes, name.end()) } else { name.start() });
            if !is_plain || bytes.get(chain.end()) != Some(&b'}') || is_reserved(name.of(self.text)) {
                return self.add(Span::new(at, token.end()), None);
            }
            self.copy(Span::new(at, chain.start()));
            self.stand_in(NAME, chain);
            at = self.add(Span::new(chain.end(), chain.end() + 1), None);
        }
    }

    fn add_number(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let is_part = |&at: &usize| match bytes[at] {
            b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
            byte => byte == b'.' || is_word_byte(byte),
        };
        let token = Span::new(start, start + (start..bytes.len()).take_while(is_part).count());
        let stand_in = Literal::number(token.of(self.text)).map(|number| match number {
            _ if self.reads_as_name(token) => NAME,
            Literal::Int(_) => b"0",
            _ => b"0.",
        });
        self.add(token, stand_in)
    }

    /// Whether a constant stands where the grammar treats a name just the same.
    fn reads_as_name(&self, constant: Span) -> bool {
        let before = self.code.iter().rfind(|byte| !b" (".contains(byte));
        let next = self.text.as_bytes()[..self.line_end].get(next_token(self.text, constant.end())).copied();
        !self.may_be_type
            && before.is_some_and(|byte| !b"-\"'.".contains(byte))
            && next.is_none_or(|next| !is_word_byte(next) && !b"\"'=\\".contains(&next))
    }
}

/// The end of the attributes that follow a name with nothing between.
fn chain_end(bytes: &[u8], name_end: usize) -> usize {
    let next = |&end: &usize| {
        let rest =
            bytes[end..].strip_prefix(b".").filter(|rest| rest.first().is_some_and(|first| !first.is_ascii_digit()))?;
        let name = &rest[..rest.iter().take_while(|&&byte| is_word_byte(byte)).count()];
        (!name.is_empty() && name.is_ascii()).then_some(end + 1 + name.len())
    };
    std::iter::successors(Some(name_end), next).take(MAX_CHAIN_PARTS).last().unwrap_or(name_end)
}

#[rustfmt::skip]
fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and" | "as" | "assert" | "async" | "await" | "break" | "class" | "continue" | "def" | "del" | "elif" | "else"
            | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is" | "lambda" | "nonlocal"
            | "not" | "or" | "pass" | "raise" | "return" | "try" | "while" | "with" | "yield"
    )
}

fn is_string_prefix(word: &str) -> bool {
    word.len() <= 2 && word.bytes().all(|byte| b"rRuUbBfFtT".contains(&byte))
}

/// Whether two tokens could read as one without the blank between them.
fn could_merge(last: u8, next: u8) -> bool {
    let is_word = |byte| is_word_byte(byte) || matches!(byte, b'.' | b'"' | b'\'');
    let is_delimiter = |byte| matches!(byte, b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}');
    is_word(last) == is_word(next) && !is_delimiter(last) && !is_delimiter(next)
}
