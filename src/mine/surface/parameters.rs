//! Signatures in one spelling, so that a change of layout or of quotes is no change.

use crate::syntax::ast::{Expr, Function, block_span};
use crate::syntax::lexical::{self, is_name_char};
use crate::syntax::literal::Literal;
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

pub fn signature(function: &Function, text: &str) -> Signature {
    // The tree keeps no bare `*` or `/`, so they are read from the text between the parameters.
    let has = |start: usize, end: usize, pair: [&str; 2]| {
        let gap = text.get(start..end).filter(|gap| gap.contains(['*', '/']));
        gap.is_some_and(|gap| tokens(gap).windows(2).any(|found| found == pair))
    };
    let mut parameters: Vec<Parameter> = Vec::new();
    let (mut named_kind, mut previous_end) = (ParameterKind::Either, function.name.end());
    for (position, parameter) in function.parameters.iter().enumerate() {
        if parameter.stars == 1 || has(previous_end, parameter.name.start(), ["*", ","]) {
            named_kind = ParameterKind::KeywordOnly;
        }
        let kind = match parameter.stars {
            0 => named_kind,
            1 => ParameterKind::VarPositional,
            _ => ParameterKind::VarKeyword,
        };
        let default = parameter.default.as_ref().map(|value| default(value, text));
        parameters.push(Parameter { name: parameter.name.of(text).into(), kind, default });
        previous_end = parameter.default.as_ref().map_or(parameter.name, |value| value.span).end();
        let next = function.parameters.get(position + 1).map_or(block_span(&function.body), |next| next.name);
        if kind == ParameterKind::Either && has(previous_end, next.start(), [",", "/"]) {
            parameters.iter_mut().for_each(|parameter| parameter.kind = ParameterKind::PositionalOnly);
        }
    }
    Signature { parameters }
}

pub fn without_receiver(signature: &Signature) -> Signature {
    let has_receiver = signature.parameters.first().is_some_and(|first| first.kind <= ParameterKind::Either);
    Signature { parameters: signature.parameters[usize::from(has_receiver)..].to_vec() }
}

/// Whether Python would take it. The grammar lets repeated names and a wrong order through.
pub fn is_valid(Signature { parameters }: &Signature) -> bool {
    let is_first_of_its_name = |(at, this): (usize, &Parameter)| parameters[..at].iter().all(|p| p.name != this.name);
    parameters.is_sorted_by_key(|parameter| parameter.kind) && parameters.iter().enumerate().all(is_first_of_its_name)
}

/// The default on one line, or `...` if it cannot be written so.
pub fn default(value: &Expr, text: &str) -> String {
    let written = match value.as_literal() {
        Some(Literal::Str(content)) if content.contains('"') && content.contains('\'') => respaced(value.span.of(text)),
        Some(Literal::Float(bits)) if f64::from_bits(*bits).is_infinite() => respaced(value.span.of(text)),
        Some(literal) => literal.to_string(),
        None => respaced(value.span.of(text)),
    };
    let line = written.replace("\r\n", "\n").replace(['\n', '\r'], "\\n").replace('\t', "\\t");
    let is_plain = value.as_literal().is_some() || value.dotted().is_some();
    if is_plain || Signature::parse(&format!("(_={line})")).is_ok() { line } else { "...".into() }
}

fn respaced(source: &str) -> String {
    let tokens = tokens(source);
    let is_word = |edge: Option<char>| edge.is_some_and(|edge| is_name_char(edge) || edge == '"' || edge == '\'');
    let mut line = String::new();
    // For each open bracket, whether a last comma in it changes nothing.
    let mut is_comma_optional = Vec::new();
    for (position, &token) in tokens.iter().enumerate() {
        let is_last = matches!(tokens.get(position + 1), Some(&(")" | "]" | "}")));
        let follows_operand = is_word(line.chars().last()) || line.ends_with([')', ']']);
        match token {
            "(" => is_comma_optional.push(follows_operand),
            "[" | "{" => is_comma_optional.push(!follows_operand),
            ")" | "]" | "}" => drop(is_comma_optional.pop()),
            "," if is_last && is_comma_optional.last() == Some(&true) => continue,
            "," => is_comma_optional.last_mut().into_iter().for_each(|optional| *optional = true),
            _ => {}
        }
        if (line.ends_with([',', ':']) && token != ")") || (follows_operand && is_word(token.chars().next())) {
            line.push(' ');
        }
        match token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(content) if !content.contains(['"', '\'']) => line.extend(["\"", content, "\""]),
            _ => line.push_str(token),
        }
    }
    line
}

/// Words, strings with their prefix, and single signs; without comments and white space.
fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == '\\');
        let Some(first) = rest.chars().next() else { return tokens };
        let word = rest.len() - rest.trim_start_matches(is_name_char).len();
        let length = match first {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            _ if rest[word..].starts_with(['"', '\'']) => lexical::string_end(rest.as_bytes(), word),
            _ => word.max(first.len_utf8()),
        };
        let (token, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        tokens.extend((first != '#').then_some(token));
        rest = after;
    }
}
