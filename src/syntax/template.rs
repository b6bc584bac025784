//! One line of Python with full dotted names and `$holes`, ready to be spelled in any file.

use tree_sitter::Node;

use super::lexical::is_name_char;
use super::literal::Literal;
use crate::base::text::Span;
use crate::syntax::parse::{NodeExt, Syntax};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Code(String),
    /// `delimited` where commas or brackets surround the hole, so that its value needs no parentheses.
    Hole {
        name: String,
        delimited: bool,
    },
    /// A dotted name that starts with a module, which the importer spells.
    Name(String),
    /// A name with no dot, which must mean the builtin where the template is used.
    Builtin(String),
    /// The content of a string, which takes the file's quotes.
    Str(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    pub source: String,
    pub pieces: Vec<Piece>,
    /// The result can stand anywhere that a call can, with no parentheses.
    pub is_atom: bool,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let python = source.replace('$', "_");
        let not_python = || format!("`{source}` is not one Python expression or assignment");
        let syntax = Syntax::parse(&python).map_err(|_| not_python())?;
        let [statement] = syntax.root().parts()[..] else {
            return Err(not_python());
        };
        if statement.kind() != "expression_statement" || source.contains(['\n', '\r']) {
            return Err(not_python());
        }
        let mut found = Vec::new();
        collect(statement, source, &mut found);
        let mut pieces = Vec::new();
        let mut copied = 0;
        for (span, piece) in found {
            pieces.push(Piece::Code(
                Span::new(copied, span.start()).of(source).into(),
            ));
            pieces.push(piece);
            copied = span.end();
        }
        pieces.push(Piece::Code(
            Span::new(copied, source.len()).of(source).into(),
        ));
        pieces.retain(|piece| !matches!(piece, Piece::Code(code) if code.is_empty()));
        if pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Code(code) if code.contains('$')))
        {
            return Err(format!(
                "in `{source}`, a `$hole` stands where no expression can"
            ));
        }
        let is_atom = matches!(statement.parts()[..], [expression] if is_atom(expression));
        Ok(Self {
            source: source.into(),
            pieces,
            is_atom,
        })
    }

    pub fn holes(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Hole { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Name(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

/// Whether an expression binds as tightly as a call does.
pub fn is_atom(node: Node) -> bool {
    matches!(
        node.kind(),
        "identifier"
            | "attribute"
            | "call"
            | "subscript"
            | "parenthesized_expression"
            | "string"
            | "integer"
            | "float"
            | "true"
            | "false"
            | "none"
            | "tuple"
            | "list"
            | "dictionary"
            | "set"
            | "list_comprehension"
            | "dictionary_comprehension"
            | "set_comprehension"
    )
}

/// Whether any expression can take the place of this one with no parentheses.
pub fn is_delimited(node: Node) -> bool {
    node.parent().is_some_and(|parent| {
        matches!(
            parent.kind(),
            "argument_list"
                | "keyword_argument"
                | "list"
                | "tuple"
                | "pair"
                | "assignment"
                | "expression_statement"
                | "parenthesized_expression"
                | "return_statement"
        )
    })
}

fn collect(node: Node, source: &str, found: &mut Vec<(Span, Piece)>) {
    let written = node.span().of(source);
    let is_dotted = written
        .chars()
        .all(|character| character == '.' || is_name_char(character));
    let piece = match node.kind() {
        "identifier" => Some(match written.strip_prefix('$') {
            Some(name) => Piece::Hole {
                name: name.into(),
                delimited: is_delimited(node),
            },
            None => Piece::Builtin(written.into()),
        }),
        "attribute" if is_dotted => Some(Piece::Name(written.into())),
        "string" if !written.contains('\'') => match Literal::of(node, source) {
            Some(Literal::Str(content)) if !content.contains('"') => {
                Some(Piece::Str(content.into()))
            }
            _ => None,
        },
        _ => None,
    };
    let children = match (piece, node.kind()) {
        (Some(piece), _) => return found.push((node.span(), piece)),
        (None, "attribute") => node.fields("object"),
        (None, "keyword_argument") => node.fields("value"),
        (None, _) => node.parts(),
    };
    for child in children {
        collect(child, source, found);
    }
}
