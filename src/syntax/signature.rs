//! The parameters of a function, as `def` declares them.

use std::fmt;

use tree_sitter::Node;

use crate::syntax::parse::{NodeExt, Syntax};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// The source of the default value.
    pub default: Option<String>,
}

/// In the order in which they must be declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterKind {
    PositionalOnly,
    Either,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

impl Signature {
    /// Reads a parameter list with its parentheses, such as `(x, /, axis=0, *, out=None)`. Annotations are dropped.
    pub fn parse(source: &str) -> Result<Self, String> {
        let python = format!("def f{source}: pass");
        let read = || {
            let syntax = Syntax::parse(&python).ok()?;
            let list = syntax.root().parts().first()?.field("parameters")?;
            if syntax.source(list) != source {
                return None;
            }
            Self::of(list, &python)
        };
        read().ok_or_else(|| format!("`{source}` is not a Python parameter list in parentheses"))
    }

    /// Reads a `parameters` node, unless Python would refuse it.
    pub fn of(list: Node, text: &str) -> Option<Self> {
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut named_kind = ParameterKind::Either;
        for node in list.parts() {
            let node = if node.kind() == "typed_parameter" {
                *node.parts().first()?
            } else {
                node
            };
            let (name, kind) = match node.kind() {
                "positional_separator" if named_kind == ParameterKind::Either => {
                    parameters
                        .iter_mut()
                        .for_each(|parameter| parameter.kind = ParameterKind::PositionalOnly);
                    continue;
                }
                "keyword_separator" => {
                    named_kind = ParameterKind::KeywordOnly;
                    continue;
                }
                "list_splat_pattern" => {
                    named_kind = ParameterKind::KeywordOnly;
                    (*node.parts().first()?, ParameterKind::VarPositional)
                }
                "dictionary_splat_pattern" => (*node.parts().first()?, ParameterKind::VarKeyword),
                "default_parameter" | "typed_default_parameter" => {
                    (node.field("name")?, named_kind)
                }
                "identifier" => (node, named_kind),
                _ => return None,
            };
            let name = name.span().of(text);
            if parameters
                .iter()
                .any(|earlier| earlier.name == name || earlier.kind > kind)
            {
                return None;
            }
            let default = node
                .field("value")
                .map(|value| value.span().of(text).into());
            parameters.push(Parameter {
                name: name.into(),
                kind,
                default,
            });
        }
        Some(Self { parameters })
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters
            .iter()
            .find(|parameter| parameter.name == name)
    }

    /// Whether a parameter has this name, or `**kwargs` would take it.
    pub fn accepts(&self, name: &str) -> bool {
        self.parameters
            .iter()
            .any(|parameter| parameter.name == name || parameter.kind == ParameterKind::VarKeyword)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = Vec::new();
        let mut kinds = self
            .parameters
            .iter()
            .map(|parameter| parameter.kind)
            .skip(1);
        let mut previous = ParameterKind::Either;
        for Parameter {
            name,
            kind,
            default,
        } in &self.parameters
        {
            if *kind == ParameterKind::KeywordOnly && previous < ParameterKind::VarPositional {
                parts.push("*".into());
            }
            parts.push(match (kind, default) {
                (ParameterKind::VarPositional, _) => format!("*{name}"),
                (ParameterKind::VarKeyword, _) => format!("**{name}"),
                (_, Some(default)) => format!("{name}={default}"),
                (_, None) => name.clone(),
            });
            if kinds.next() != Some(*kind) && *kind == ParameterKind::PositionalOnly {
                parts.push("/".into());
            }
            previous = *kind;
        }
        write!(out, "({})", parts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_it_read() {
        for source in [
            "()",
            "(a, /)",
            "(a, b, /, c=(1, 2), *, d=',', **rest)",
            "(*items, key=None)",
            "(*, key)",
        ] {
            assert_eq!(Signature::parse(source).unwrap().to_string(), source);
        }
    }

    #[test]
    fn drops_annotations() {
        let signature = Signature::parse("(a: int, b: str = 'x', *c: int, **d: int)").unwrap();
        assert_eq!(signature.to_string(), "(a, b='x', *c, **d)");
    }

    #[test]
    fn refuses_what_python_refuses() {
        for source in [
            "",
            "a, b",
            "(a, a)",
            "(**k, a)",
            "(*, a, /)",
            "(a) -> int",
            "(1)",
        ] {
            assert!(Signature::parse(source).is_err(), "{source}");
        }
    }
}
