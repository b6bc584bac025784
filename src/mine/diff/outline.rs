//! What the hunks show of one side of a module: its names, signatures, exports and deprecation markers.

use std::collections::{BTreeMap, BTreeSet};

use super::aliases::imported;
use super::fragment::{Fragment, Statement, defined_name, is_method};
use super::hunk::{Hunk, Tag};
use super::markers::Marker;
use super::parameter_list::ParameterList;
use crate::mine::distribution::ModulePath;
use crate::mine::dotted::{self, is_name};
use crate::syntax::ast::{Expr, StmtKind};

/// The deepest indentation, below that of its owner, at which a statement is taken to be directly inside it.
const BLOCK_INDENT: usize = 4;

/// Names are relative to the module, such as `Bed.water`. A constructor goes by the name of its class.
#[derive(Default)]
pub struct Outline {
    pub bindings: BTreeMap<String, Binding>,
    pub parameters: BTreeMap<String, ParameterList>,
    pub markers: BTreeMap<String, Marker>,
    /// The entries of `__all__`.
    pub exports: BTreeSet<String>,
    /// The modules of star imports.
    pub stars: BTreeSet<String>,
    /// The classes that are shown to have no base.
    pub root_classes: BTreeSet<String>,
    /// The functions and classes with a changed statement in their body.
    pub edited: BTreeSet<String>,
}

pub struct Binding {
    pub meaning: Meaning,
    /// The hunk, and the change in it that touches the statement.
    pub change: Option<(usize, usize)>,
    /// It stands under an `if` or a `try`.
    pub is_conditional: bool,
    /// The line after its `def` or `class` is the same on both sides.
    pub keeps_body: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Meaning {
    Class,
    Function,
    Value,
    /// Assigned from another name of the module.
    Synonym(String),
    Import(String),
}

/// A `def` or `class` that encloses the current statement. It has no name if users cannot reach it.
struct Owner {
    indent: usize,
    name: Option<String>,
    is_class: bool,
}

impl Outline {
    pub fn of(hunks: &[Hunk], fragments: &[Fragment], side: Tag, place: &ModulePath) -> Self {
        let mut outline = Self::default();
        for (number, (hunk, fragment)) in hunks.iter().zip(fragments).enumerate() {
            outline.read(number, hunk, fragment, place);
            if let Some((name, list)) = ParameterList::above(hunk, side, hunks) {
                outline.parameters.entry(name).or_insert(list);
            }
        }
        outline
    }

    fn read(&mut self, number: usize, hunk: &Hunk, fragment: &Fragment, place: &ModulePath) {
        let mut owners: Vec<Owner> = Vec::new();
        if let Some((name, is_class)) = defined_name(hunk.heading) {
            self.note_bases(name, hunk.heading);
            owners.push(Owner {
                indent: 0,
                name: (!is_method(hunk.heading)).then(|| name.into()),
                is_class,
            });
        } else if hunk.heading.is_empty() && !hunk.starts_file {
            owners.push(Owner {
                indent: 0,
                name: None,
                is_class: false,
            });
        }
        let code: Vec<&Statement> = fragment
            .statements
            .iter()
            .filter(|statement| !statement.is_example)
            .collect();
        let (mut decorator, mut is_overload) = (None, false);
        for (position, statement) in code.iter().enumerate() {
            owners.retain(|owner| owner.indent < statement.indent);
            if statement.change.is_some() {
                self.edited
                    .extend(owners.iter().filter_map(|owner| owner.name.clone()));
            }
            let is_direct =
                statement.indent <= owners.last().map_or(0, |owner| owner.indent) + BLOCK_INDENT;
            let prefix = match owners.last() {
                None if is_direct => Some(String::new()),
                Some(Owner {
                    name: Some(name),
                    is_class: true,
                    ..
                }) if is_direct => Some(format!("{name}.")),
                _ => None,
            };
            let binding = |meaning| Binding {
                meaning,
                change: statement.change.map(|change| (number, change)),
                is_conditional: owners.is_empty() && statement.indent > 0,
                keeps_body: code
                    .get(position + 1)
                    .is_none_or(|next| next.change.is_none()),
            };
            if statement.code.starts_with('@') {
                is_overload |= dotted::last_part(&statement.code[1..]) == "overload";
                decorator = decorator.or_else(|| Marker::of_decorator(statement));
            } else if let Some((name, is_class)) = defined_name(&statement.code) {
                let path = prefix.map(|prefix| format!("{prefix}{name}"));
                let name = path
                    .as_ref()
                    .map(|path| path.strip_suffix(".__init__").unwrap_or(path).to_owned());
                let marker = decorator.take();
                // One overload speaks neither for the signature nor for the other overloads.
                let is_whole = !std::mem::take(&mut is_overload);
                if is_whole && let Some((path, name)) = path.zip(name.clone()) {
                    self.note_bases(&name, &statement.code);
                    self.parameters.extend(
                        ParameterList::of(statement, path.contains('.'))
                            .map(|list| (name.clone(), list)),
                    );
                    self.markers
                        .extend(marker.map(|marker| (name.clone(), marker)));
                    if path == name {
                        self.bindings.insert(
                            name,
                            binding(if is_class {
                                Meaning::Class
                            } else {
                                Meaning::Function
                            }),
                        );
                    }
                }
                owners.push(Owner {
                    indent: statement.indent,
                    name,
                    is_class,
                });
            } else if let Some(prefix) = prefix {
                for (name, meaning) in self.bound_by(statement, place) {
                    self.bindings
                        .insert(format!("{prefix}{name}"), binding(meaning));
                }
            } else if let Some(name) = owners
                .last()
                .and_then(|owner| owner.name.as_ref())
                .filter(|_| is_direct)
            {
                self.markers.extend(
                    Marker::of_warning(statement, name).map(|marker| (name.clone(), marker)),
                );
            }
        }
    }

    fn note_bases(&mut self, name: &str, header: &str) {
        let rest = header
            .strip_prefix("class ")
            .and_then(|rest| rest.strip_prefix(name));
        if rest.is_some_and(|rest| [":", "():", "(object):"].contains(&rest)) {
            self.root_classes.insert(name.into());
        }
    }

    /// The names that an import or an assignment binds. Star imports and `__all__` are noted on the way.
    fn bound_by(&mut self, statement: &Statement, place: &ModulePath) -> Vec<(String, Meaning)> {
        if statement.is_import() {
            let (stars, names): (Vec<_>, Vec<_>) = imported(statement, place)
                .into_iter()
                .partition(|(name, _)| name == "*");
            self.stars
                .extend(stars.into_iter().map(|(_, source)| source));
            return names
                .into_iter()
                .map(|(name, target)| (name, Meaning::Import(target)))
                .collect();
        }
        let Some((module, parsed)) = statement.parsed() else {
            return Vec::new();
        };
        if statement.code.starts_with("__all__") {
            let strings = parsed
                .expressions()
                .into_iter()
                .flat_map(Expr::descendants)
                .filter_map(Expr::as_str);
            self.exports
                .extend(strings.filter(|name| is_name(name)).map(String::from));
            return Vec::new();
        }
        let StmtKind::Assign {
            targets,
            value: Some(value),
            ..
        } = parsed.kind()
        else {
            return Vec::new();
        };
        let name =
            |expression: &Expr| Some(module.source(expression.span)).filter(|text| is_name(text));
        let meaning = match name(value).filter(|_| value.as_literal().is_none()) {
            Some(other) => Meaning::Synonym(other.into()),
            None => Meaning::Value,
        };
        let names = targets.iter().flat_map(Expr::descendants).filter_map(name);
        // `a.b = 1` and `a[0] = 1` bind nothing, and a last comma marks a keyword argument of a call above the hunk.
        let binds = targets
            .iter()
            .all(|target| !module.source(target.span).contains(['.', '[']));
        names
            .filter(|_| binds && !statement.code.ends_with(','))
            .map(|name| (name.into(), meaning.clone()))
            .collect()
    }
}
