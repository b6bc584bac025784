//! The parameters that a docstring describes, with their types and defaults.
//!
//! ```text
//! Args:
//!     watering (str): 'ON' or 'OFF'. Default: ``'OFF'``.
//!     soil (dict): What the bed is made of.
//!
//!         - sand (bool): Default: ``False``.
//! ```

use crate::mine::dotted::is_name;
use crate::mine::only::only;
use crate::syntax::literal::Literal;

const DEFAULT_CUES: [&str; 6] = [":", " value:", " value is", " is", "s to", " to"];

pub struct Documented {
    pub name: String,
    /// For a key of a dict, the parameter that takes the dict.
    pub owner: Option<String>,
    pub kind: String,
    pub text: String,
}

/// `source` is a definition with its docstring.
pub fn parameters(source: &str) -> Vec<Documented> {
    let mut found: Vec<Documented> = Vec::new();
    // The items around the present line, each with its indentation and its position in `found`.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for line in source.lines().filter(|line| !line.trim().is_empty()) {
        let indentation = line.len() - line.trim_start().len();
        open.retain(|&(outer, _)| outer < indentation);
        let around = open.last().map(|&(_, position)| position);
        let is_entry = open.len() == 1 && around.is_some_and(|at| found[at].kind == "dict");
        match heading(line.trim()) {
            Some(mut item) if open.is_empty() || is_entry => {
                item.owner = around.map(|at| found[at].name.clone());
                open.push((indentation, found.len()));
                found.push(item);
            }
            _ => {
                if let Some(position) = around {
                    found[position].text.extend([" ", line.trim()]);
                }
            }
        }
    }
    found
}

fn heading(line: &str) -> Option<Documented> {
    let (name, rest) = line.trim_start_matches("- ").split_once('(')?;
    let (kind, text) = rest.split_once("):")?;
    is_name(name.trim_end()).then(|| Documented {
        name: name.trim_end().into(),
        owner: None,
        kind: kind.trim_end_matches(", optional").into(),
        text: text.into(),
    })
}

impl Documented {
    /// None unless the text gives just one constant of the parameter's type.
    pub fn default(&self) -> Option<Literal> {
        let lower = self.text.to_ascii_lowercase();
        let mut stated: Vec<Literal> = Vec::new();
        for (at, word) in lower.match_indices("default") {
            let rest = &self.text[at + word.len()..];
            let Some(rest) = DEFAULT_CUES.iter().find_map(|cue| rest.strip_prefix(cue)) else {
                continue;
            };
            let value = rest.split_whitespace().next().unwrap_or_default();
            stated.extend(Literal::parse(value.trim_matches(['`', '.', ','])));
        }
        stated.dedup();
        only(stated).filter(|value| self.kind.contains(value.type_name()))
    }

    /// Whether the text names a string as one of the values.
    pub fn offers(&self, value: &str) -> bool {
        let mut quotes = ['"', '\''].into_iter();
        quotes.any(|quote| self.text.contains(&format!("{quote}{value}{quote}")))
    }
}
