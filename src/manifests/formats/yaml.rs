//! The scalars of a YAML file, each with its place and the keys above it.

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::base::text::{Span, next_line_start};
use crate::syntax::parse::SyntaxError;

pub struct Scalar {
    /// Outermost first. Lists add none.
    pub keys: Vec<String>,
    /// Without quotes, and without the head of a block.
    pub span: Span,
    /// Its line breaks stand for spaces.
    pub is_folded: bool,
}

enum Parent {
    List,
    /// With the key whose value comes next, once it is read.
    Mapping(Option<String>),
}

pub fn scalars(text: &str) -> Result<Vec<Scalar>, SyntaxError> {
    // The parser counts characters, which in ASCII are bytes.
    let ascii: String = text
        .bytes()
        .map(|byte| {
            if byte.is_ascii() {
                char::from(byte)
            } else {
                'x'
            }
        })
        .collect();
    let mut parents = Vec::new();
    let mut scalars = Vec::new();
    for event in Parser::new_from_str(&ascii) {
        let (event, place) = event.map_err(|error| SyntaxError {
            span: Span::at(text.floor_char_boundary(error.marker().index())),
            cause: format!("it is not valid YAML: {}", error.info()),
        })?;
        let mut key = String::new();
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                let is_list = matches!(event, Event::SequenceStart(..));
                parents.push(if is_list {
                    Parent::List
                } else {
                    Parent::Mapping(None)
                });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => drop(parents.pop()),
            Event::Scalar(value, ..) if matches!(parents.last(), Some(Parent::Mapping(None))) => {
                key = value.into()
            }
            Event::Scalar(value, style, ..) => {
                let span = content(
                    &ascii,
                    Span::new(place.start.index(), place.end.index()),
                    &value,
                    style,
                );
                scalars.push(Scalar {
                    keys: keys(&parents),
                    span,
                    is_folded: style != ScalarStyle::Literal,
                });
            }
            Event::Alias(_) => {}
            _ => continue,
        }
        // A node is complete: a key, after which its value comes, or that value.
        if let Some(Parent::Mapping(pending)) = parents.last_mut() {
            *pending = if pending.is_none() { Some(key) } else { None };
        }
    }
    Ok(scalars)
}

fn keys(parents: &[Parent]) -> Vec<String> {
    let mut keys = Vec::new();
    for parent in parents {
        if let Parent::Mapping(Some(key)) = parent {
            keys.push(key.clone());
        }
    }
    keys
}

fn content(text: &str, span: Span, value: &str, style: ScalarStyle) -> Span {
    let source = span.of(text);
    match style {
        ScalarStyle::Literal | ScalarStyle::Folded if source.starts_with(['|', '>']) => Span::new(
            next_line_start(text, span.start()).min(span.end()),
            span.end(),
        ),
        ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => {
            let (quote, inside) = source.split_at_checked(1).unwrap_or_default();
            let length = if inside.starts_with(value) {
                value.len()
            } else {
                inside.rfind(quote).unwrap_or(0)
            };
            Span::new(span.start() + 1, span.start() + 1 + length)
        }
        _ => span,
    }
}
