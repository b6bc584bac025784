//! Signatures in one spelling, so that a change of layout or of quotes is no change.

use tree_sitter::Node;

use crate::base::text::Span;
use crate::mine::dotted::is_name_char;
use crate::mine::parameter::is_positional;
use crate::syntax::ast::{Expr, Function, block_span};
use crate::syntax::literal::Literal;
use crate::syntax::parse::{NodeExt, Syntax};
use crate::syntax::signature::{Parameter, ParameterKind, Signature};

/// None if Python would refuse the order of the parameters, which the grammar lets through.
pub fn signature(function: &Function, text: &str) -> Option<Signature> {
    let header = Span::new(function.span.start(), block_span(&function.body).start()).of(text);
    let mut signature = if header.contains(['*', '/']) {
        with_separators(header)?
    } else {
        plain(function, text)
    };
    for (parameter, written) in signature.parameters.iter_mut().zip(&function.parameters) {
        parameter.default = written.default.as_ref().map(|value| default(value, text));
    }
    Some(signature)
}

fn plain(function: &Function, text: &str) -> Signature {
    let mut parameters = Vec::new();
    for parameter in &function.parameters {
        parameters.push(Parameter {
            name: parameter.name.of(text).into(),
            kind: ParameterKind::Either,
            default: None,
        });
    }
    Signature { parameters }
}

/// The typed tree keeps no bare `*` or `/`, so such a header is parsed again.
fn with_separators(header: &str) -> Option<Signature> {
    let is_lambda = header.starts_with("lambda");
    let python = if is_lambda {
        format!("({} 0)", header.trim_end().trim_end_matches('('))
    } else {
        format!("{header}0")
    };
    let syntax = Syntax::parse(&python).ok()?;
    let mut function = *syntax.root().parts().first()?;
    if is_lambda {
        function = function.parts().first()?.unparenthesized();
    }
    Signature::of(function.field("parameters")?, &python)
}

pub fn without_receiver(signature: &Signature) -> Signature {
    let has_receiver = signature.parameters.first().is_some_and(is_positional);
    Signature {
        parameters: signature.parameters[usize::from(has_receiver)..].to_vec(),
    }
}

/// Whether no name is repeated.
pub fn is_valid(Signature { parameters }: &Signature) -> bool {
    for (position, parameter) in parameters.iter().enumerate() {
        if parameters[..position]
            .iter()
            .any(|earlier| earlier.name == parameter.name)
        {
            return false;
        }
    }
    true
}

/// The default on one line, or `...` if it cannot be written so.
pub fn default(value: &Expr, text: &str) -> String {
    let source = value.span.of(text);
    let written = match value.as_literal() {
        Some(Literal::Str(content)) if content.contains('"') && content.contains('\'') => {
            respaced(source)
        }
        Some(Literal::Float(bits)) if f64::from_bits(*bits).is_infinite() => respaced(source),
        Some(literal) => literal.to_string(),
        None => respaced(source),
    };
    let line = written
        .replace("\r\n", "\n")
        .replace(['\n', '\r'], "\\n")
        .replace('\t', "\\t");
    let is_plain = value.as_literal().is_some() || value.dotted().is_some();
    if is_plain || Signature::parse(&format!("(_={line})")).is_ok() {
        line
    } else {
        "...".into()
    }
}

fn respaced(source: &str) -> String {
    let python = format!("({source}\n)");
    let Ok(syntax) = Syntax::parse(&python) else {
        return "...".into();
    };
    let mut tokens = Vec::new();
    push_tokens(syntax.root(), &python, &mut tokens);
    let ["(", tokens @ .., ")"] = &tokens[..] else {
        return "...".into();
    };

    let mut line = String::new();
    // For each open bracket, whether a last comma in it changes nothing.
    let mut is_comma_optional = Vec::new();
    for (position, &token) in tokens.iter().enumerate() {
        let is_last = matches!(tokens.get(position + 1), Some(&(")" | "]" | "}")));
        let follows_operand = line.ends_with(is_word_edge) || line.ends_with([')', ']']);
        match (token, is_comma_optional.last_mut()) {
            ("(", _) => is_comma_optional.push(follows_operand),
            ("[" | "{", _) => is_comma_optional.push(!follows_operand),
            (")" | "]" | "}", _) => drop(is_comma_optional.pop()),
            (",", Some(true)) if is_last => continue,
            (",", Some(is_optional)) => *is_optional = true,
            _ => {}
        }
        if (line.ends_with([',', ':']) && token != ")")
            || (follows_operand && token.starts_with(is_word_edge))
        {
            line.push(' ');
        }
        match token
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
        {
            Some(content) if !content.contains(['"', '\'']) => line.extend(["\"", content, "\""]),
            _ => line.push_str(token),
        }
    }
    line
}

fn is_word_edge(edge: char) -> bool {
    is_name_char(edge) || edge == '"' || edge == '\''
}

/// The leaves of the tree, without comments. A string is one leaf.
fn push_tokens<'t>(node: Node, text: &'t str, tokens: &mut Vec<&'t str>) {
    if node.is_extra() {
        return;
    }
    if node.child_count() == 0 || node.kind() == "string" {
        return tokens.push(node.span().of(text));
    }
    for child in node.children(&mut node.walk()) {
        push_tokens(child, text, tokens);
    }
}
