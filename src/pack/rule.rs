//! A rule: one change in the library, and how to repair a use of it.

use super::release::Release;
use super::setting::Setting;
use crate::python::literal::Literal;
use crate::python::template::Template;

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    /// One line that says what changed. It is the message of the rule's findings.
    pub summary: String,
    /// What to type, for a use that is not fixed.
    pub advice: String,
    /// The dotted name whose uses the rule matches, under any of its paths.
    pub api: String,
    pub change: Change,
    pub safety: Safety,
    pub action: Action,
    pub evidence: Vec<Evidence>,
    pub examples: Vec<Example>,
}

/// When the library changed.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Deprecated {
        since: Release,
        removed: Option<Release>,
    },
    Removed(Release),
    /// The same code runs, and means something else.
    Meaning(Release),
}

/// What a use does at the target release, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Impact {
    Deprecated,
    Behaviour,
    Unchecked,
    Breaks,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    Safe,
    Unsafe { risk: String },
}

#[derive(Debug)]
pub enum Action {
    /// No fix. With an argument, only the calls that pass it match.
    Advice {
        argument: Option<String>,
    },
    /// Another dotted name takes the place of this name or module.
    Rename {
        to: String,
    },
    /// Edits a call's arguments, bound by the old signature, and perhaps renames the callee.
    Arguments {
        rename: Option<String>,
        edits: Vec<ArgumentEdit>,
    },
    /// Replaces a whole call. The holes are the parameters of the old signature, by name.
    Call {
        replace: Template,
    },
    /// A tree-sitter query. `@api` must resolve to the rule's API; `@site` is reported or replaced;
    /// the holes are the other captures.
    Query {
        query: tree_sitter::Query,
        replace: Option<Template>,
    },
    Setting(Setting),
}

#[derive(Debug)]
pub enum ArgumentEdit {
    Rename {
        from: String,
        to: String,
    },
    /// With values, a call that passes any other value has no fix.
    Drop {
        name: String,
        when: Vec<Literal>,
    },
    /// Adds a keyword to the calls that do not pass it.
    Add {
        name: String,
        value: Template,
    },
    /// Rewrites the argument, which is `$value`, and perhaps passes it under another keyword.
    Convert {
        name: String,
        to: Option<String>,
        value: Template,
    },
}

#[derive(Debug)]
pub struct Evidence {
    pub release: Release,
    pub file: String,
    pub signal: String,
}

/// A made-up program that the rule matches.
#[derive(Debug)]
pub struct Example {
    pub before: String,
    /// The result with this rule's fix, safe or not; none where the rule only reports.
    pub after: Option<String>,
}
