//! Process-wide settings that move from a keyword of the rule's API to a statement of their own.

use crate::syntax::lexical::last_name;
use crate::syntax::literal::Literal;
use crate::syntax::template::Template;

#[derive(Debug)]
pub struct Setting {
    pub keyword: String,
    /// One key of a dict that the keyword takes. The keyword's rule with no entry gets all other keys.
    pub entry: Option<String>,
    /// The function that reads a setting back, given the keyword as its first argument.
    pub reader: Option<String>,
    pub redundant: Redundant,
    /// Makes it unsafe to drop a default.
    pub default_risk: Option<String>,
    pub conversion: Option<Conversion>,
}

/// When the keyword can simply go.
#[derive(Debug)]
pub enum Redundant {
    /// The library ignores it.
    Always,
    /// Its value is one of these Python expressions, and nothing sets it to another. May be empty.
    Default(Vec<Template>),
}

#[derive(Debug)]
pub struct Conversion {
    /// The new statement. Within one old call, statements that call the same function become one.
    pub replace: Template,
    /// What `$value` is for particular constants.
    pub cases: Vec<Case>,
    /// What `$value` is for every other value, itself called `$value`. With none, they have no fix.
    pub otherwise: Option<Template>,
    /// Makes the fix unsafe where the value is not a constant.
    pub computed_risk: Option<String>,
    pub repeat: Repeat,
    /// Whether the reader sees what the new statement sets.
    pub read_back: bool,
    /// The id of a milestone that the new statement must precede.
    pub before: Option<String>,
    /// The id of a rule whose setting the new statement looks at, and so must not precede.
    pub after: Option<String>,
    pub blockers: Vec<Blocker>,
    pub role: Role,
}

impl Conversion {
    /// Whether a value that has no case of its own goes into the new statement as it is.
    pub fn passes_value_on(&self) -> bool {
        self.otherwise
            .as_ref()
            .is_some_and(|otherwise| otherwise.pieces.len() == 1)
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        let values = self
            .cases
            .iter()
            .filter_map(|case| case.value.as_ref().ok());
        [&self.replace]
            .into_iter()
            .chain(values)
            .chain(&self.otherwise)
    }
}

#[derive(Debug)]
pub struct Case {
    pub when: Literal,
    /// The new value, or the reason why there is none.
    pub value: Result<Template, String>,
}

/// How often a process may run the new statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Freely,
    Equal,
    Never,
}

#[derive(Debug)]
pub enum Role {
    /// The new statement follows what is left of the old call.
    Plain,
    /// The library applies it before the call's other keywords, so the new statement comes first.
    /// It may still move below the keywords listed here, which do not depend on it.
    Leads { independent: Vec<String> },
    /// It has no statement of its own: its argument is added to the call of the rule with this id.
    Joins { host: String },
}

/// Calls that make the fix unsafe when they can run after the setting is made.
#[derive(Debug)]
pub struct Blocker {
    pub calls: Vec<NamePattern>,
    pub reason: String,
}

/// A point of no return in a process. Every call into the library, and every operation on a value
/// that came from it, is taken to reach it unless listed as quiet here.
#[derive(Debug)]
pub struct Milestone {
    pub id: String,
    /// Completes "it may run after …".
    pub event: String,
    /// Calls that are quiet and return one of the library's objects.
    pub quiet: Vec<NamePattern>,
    /// Calls that are quiet and return plain Python data, or nothing.
    pub plain: Vec<NamePattern>,
    /// Exceptions to both lists.
    pub loud: Vec<NamePattern>,
    /// Quiet calls that are loud when given one of the library's objects and something to turn it into.
    pub converting: Vec<NamePattern>,
    /// Quiet calls whose result is loud even to iterate, or to read an unlisted attribute of.
    pub arrays: Vec<NamePattern>,
    /// Quiet calls whose result, unless it is one of the `arrays`, holds no array and does nothing until it is called.
    pub arrayless: Vec<NamePattern>,
    /// Methods of the library's objects that are quiet and return such objects.
    pub quiet_members: Vec<String>,
    /// Methods and attributes of the library's objects that are quiet and give plain data.
    pub plain_members: Vec<String>,
}

impl Milestone {
    pub fn is_quiet_member(&self, name: &str) -> bool {
        self.quiet_members
            .iter()
            .chain(&self.plain_members)
            .any(|quiet| quiet == name)
    }
}

/// `a.b`, `a.{b, c}`, `a.b.*` or `a.b.[A-Z]*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NamePattern {
    Exact(String),
    /// Every name below the prefix, at any depth.
    Below(String),
    /// Every name below the prefix whose last part starts with a capital.
    ClassBelow(String),
    /// These names directly below the prefix.
    AnyOf(String, Vec<String>),
}

impl NamePattern {
    /// The name that it spells out with this last part.
    pub fn name_ending_in(&self, last: &str) -> Option<String> {
        match self {
            Self::Exact(name) if last_name(name) == last => Some(name.clone()),
            Self::AnyOf(prefix, names) if names.iter().any(|name| name == last) => {
                Some(format!("{prefix}.{last}"))
            }
            _ => None,
        }
    }

    pub fn matches(&self, path: &str) -> bool {
        let below = |prefix: &str| path.strip_prefix(prefix)?.strip_prefix('.');
        match self {
            Self::Exact(name) => name == path,
            Self::AnyOf(prefix, names) => {
                below(prefix).is_some_and(|rest| names.iter().any(|name| name == rest))
            }
            Self::Below(prefix) => below(prefix).is_some(),
            Self::ClassBelow(prefix) => below(prefix)
                .and_then(|rest| rest.rsplit('.').next())
                .is_some_and(|last| last.starts_with(char::is_uppercase)),
        }
    }
}
