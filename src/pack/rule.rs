//! A rule: one change in the library, and how to repair a use of it.

use super::condition::{Condition, Type};
use super::hazard::Hazard;
use super::pattern::{self, Pattern};
use super::setting::{Conversion, Role, Setting};
use crate::base::release::{Release, Releases};
use crate::syntax::literal::Literal;
use crate::syntax::signature::Signature;
use crate::syntax::template::Template;

pub const UNREADABLE_FILE: &str = "unreadable-file";
pub const SYNTAX_ERROR: &str = "syntax-error";
pub const UNCHECKED_ARGUMENTS: &str = "unchecked-arguments";
pub const REMOVED_NAME: &str = "removed-name";
pub const CHANGED_ARGUMENTS: &str = "changed-arguments";
pub const PINNED_RELEASE: &str = "pinned-release";
pub const RENAMED_DISTRIBUTION: &str = "renamed-distribution";
pub const IGNORE_COMMENT: &str = "ignore-comment";
pub const INTERNAL_ERROR: &str = "internal-error";
pub const MISREAD_VERSION: &str = "misread-version";

/// The ids of the findings that come from no rule of a pack, each with its description.
pub const ENGINE_RULES: [(&str, &str); 10] = [
    (
        MISREAD_VERSION,
        "A test of the release misreads the target's version string",
    ),
    (
        REMOVED_NAME,
        "The index shows that a name or module is gone, and no rule covers it",
    ),
    (
        CHANGED_ARGUMENTS,
        "The index shows that a call no longer fits its signature, and no rule covers it",
    ),
    (
        PINNED_RELEASE,
        "A pin excludes the target, or allows a release that the rewritten code cannot run on",
    ),
    (
        RENAMED_DISTRIBUTION,
        "A pin uses a name under which the library is no longer published",
    ),
    (
        UNREADABLE_FILE,
        "A file cannot be read or decoded, so it is not checked",
    ),
    (
        SYNTAX_ERROR,
        "A file that uses the library is not valid Python, so it is not checked",
    ),
    (
        UNCHECKED_ARGUMENTS,
        "A call unpacks arguments whose names cannot be told from the source",
    ),
    (
        INTERNAL_ERROR,
        "msmigrate failed on a file, and left it as it was",
    ),
    (
        IGNORE_COMMENT,
        "A `# msmigrate: ignore[...]` comment is malformed, or names no known rule",
    ),
];

pub fn is_engine_id(id: &str) -> bool {
    ENGINE_RULES.iter().any(|(engine_id, _)| *engine_id == id)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Written,
    /// And not reviewed.
    Mined,
    /// `mined` is the id that mining gives it. Changed means in what it matches, in its dates, or in its fix.
    Reviewed { mined: String, is_changed: bool },
}

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    /// The name of its file, without the extension.
    pub topic: String,
    pub origin: Origin,
    /// It comes with msmigrate, whose checks run its examples on real releases.
    pub is_built_in: bool,
    /// One line that says what changed. It is the message of the rule's findings.
    pub summary: String,
    /// What to type, for a use that is not fixed.
    pub advice: String,
    /// The dotted name whose uses the rule matches, under any of its paths.
    pub api: String,
    /// Further names that changed in the same way.
    pub also: Vec<String>,
    pub change: Change,
    /// The last release seen without the change, where the first one with it is not known.
    pub last_seen: Option<Release>,
    /// The oldest release on which the fix computes the same, where the index cannot tell.
    pub fix_since: Option<Release>,
    /// A release after the index gives the name a new meaning.
    pub name_reused: bool,
    /// The release from which the old form works again.
    pub restored: Option<Release>,
    pub safety: Safety,
    /// It applies only where it is selected by id.
    pub opt_in: bool,
    /// The fix of a method is right for its namesakes too, so a receiver that is only likely will do.
    pub any_receiver: bool,
    /// Makes the fix unsafe in a file that uses one of its names.
    pub unsafe_beside: Option<Hazard>,
    /// Code with the old meaning raises on the new release.
    pub raises: bool,
    pub pattern: Pattern,
    pub conditions: Vec<Condition>,
    pub action: Action,
    pub evidence: Vec<Evidence>,
    pub examples: Vec<Example>,
    /// Why no example can show the fix by running.
    pub not_run: Option<String>,
}

impl Rule {
    pub fn apis(&self) -> impl Iterator<Item = &str> {
        [&self.api]
            .into_iter()
            .chain(&self.also)
            .map(String::as_str)
    }

    /// Whether a release has undone the change.
    pub fn is_restored(&self, release: Release) -> bool {
        self.restored.is_some_and(|restored| restored <= release)
    }

    /// The release whose signature binds the arguments.
    pub fn old_release(&self, known: &Releases) -> Release {
        self.last_seen
            .unwrap_or_else(|| self.change.old_release(known))
    }

    /// Whether the rule is about the name itself, so that every mention of it matters, and not only a call.
    pub fn replaces_name(&self) -> bool {
        match (&self.pattern, &self.action) {
            (Pattern::Name, _) => true,
            (
                Pattern::Call,
                Action::Arguments {
                    rename: Some(_), ..
                }
                | Action::Called(_),
            ) => true,
            (Pattern::Call, Action::Replace(template)) => {
                self.conditions.is_empty() && !self.keeps_callee(template)
            }
            _ => false,
        }
    }

    pub(super) fn keeps_callee(&self, template: &Template) -> bool {
        template
            .names()
            .any(|name| self.apis().any(|api| api == name))
            || template
                .holes()
                .any(|hole| hole == pattern::API || hole == pattern::MATCH)
    }

    /// The argument whose mere presence the rule reports.
    pub fn reported_argument(&self) -> Option<&str> {
        match (&self.action, &self.conditions[..]) {
            (
                Action::Report,
                [
                    Condition::Is {
                        hole,
                        types,
                        is_negated: false,
                        ..
                    },
                ],
            ) if matches!(types[..], [Type::Any]) => Some(hole),
            _ => None,
        }
    }

    pub fn setting(&self) -> Option<&Setting> {
        match &self.action {
            Action::Setting(setting) => Some(setting),
            _ => None,
        }
    }

    pub fn conversion(&self) -> Option<&Conversion> {
        self.setting()?.conversion.as_ref()
    }

    pub fn has_fix(&self) -> bool {
        match &self.action {
            Action::Report => false,
            Action::Setting(_) => {
                self.conversion().is_some()
                    || self.examples.iter().any(|example| example.after.is_some())
            }
            _ => true,
        }
    }

    pub fn proof(&self) -> Proof<'_> {
        let runnable = || self.examples.iter().filter(|example| example.run.is_some());
        if runnable().any(|example| example.after.is_some()) {
            Proof::FixIsRun
        } else if runnable().next().is_some() {
            Proof::ChangeIsRun
        } else {
            Proof::Read {
                why: self.not_run.as_deref(),
            }
        }
    }

    /// Whether all that the rule does is to write out defaults that have changed.
    pub fn pins_defaults(&self) -> bool {
        let Action::Arguments {
            rename: None,
            edits,
        } = &self.action
        else {
            return false;
        };
        matches!(
            (self.change, &self.safety),
            (Change::Meaning(_), Safety::Safe)
        ) && !edits.is_empty()
            && edits
                .iter()
                .all(|edit| matches!(edit, ArgumentEdit::Add { .. }))
    }

    /// The id of the rule whose call this one joins.
    pub fn host(&self) -> Option<&str> {
        match &self.conversion()?.role {
            Role::Joins { host } => Some(host),
            Role::Plain | Role::Leads { .. } => None,
        }
    }

    /// The dotted names that the fix may write.
    pub fn replacement_names(&self) -> Vec<&str> {
        match &self.action {
            Action::Report | Action::Delete => Vec::new(),
            Action::Rename { to } => vec![to],
            Action::Arguments { rename, edits } => {
                let values = edits.iter().filter_map(|edit| match edit {
                    ArgumentEdit::Add { value, .. } | ArgumentEdit::Convert { value, .. } => {
                        Some(value)
                    }
                    ArgumentEdit::Drop { then, .. } => then.as_ref(),
                    ArgumentEdit::Rename { .. } | ArgumentEdit::Keyword { .. } => None,
                });
                values
                    .flat_map(Template::names)
                    .chain(rename.as_deref())
                    .collect()
            }
            Action::Replace(template) => template.names().collect(),
            Action::Append { statement, test } => test
                .iter()
                .chain([statement])
                .flat_map(Template::names)
                .collect(),
            Action::Convert(holes) => holes
                .iter()
                .flat_map(|(_, template)| template.names())
                .collect(),
            Action::Called(called) => called
                .passes
                .iter()
                .flat_map(|(_, computed)| computed)
                .flat_map(Template::names)
                .chain([&*called.class])
                .collect(),
            Action::Setting(setting) => setting
                .conversion
                .iter()
                .flat_map(Conversion::templates)
                .flat_map(Template::names)
                .collect(),
        }
    }
}

/// What running a rule's examples on real releases can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof<'r> {
    /// The fix keeps the result.
    FixIsRun,
    /// The old form works on an old release and, unless it is only deprecated, not in the same way on a new one.
    ChangeIsRun,
    /// Nothing: the rule rests on the library's source.
    Read { why: Option<&'r str> },
}

/// When the library changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Deprecated {
        since: Release,
        removed: Option<Release>,
    },
    Removed(Release),
    /// The same code runs, and means something else.
    Meaning(Release),
}

impl Change {
    /// The release that first shows the change.
    pub fn release(self) -> Release {
        match self {
            Self::Deprecated { since: release, .. }
            | Self::Removed(release)
            | Self::Meaning(release) => release,
        }
    }

    /// The first release in which the old form no longer works as it did.
    pub fn end(self) -> Option<Release> {
        match self {
            Self::Deprecated { removed, .. } => removed,
            Self::Removed(release) | Self::Meaning(release) => Some(release),
        }
    }

    /// The last known release without the change, or the oldest if all have it.
    pub fn old_release(self, known: &Releases) -> Release {
        known.last_before(self.release()).unwrap_or(known.oldest())
    }

    /// The first known release with the change, or its own if none has it yet.
    pub fn new_release(self, known: &Releases) -> Release {
        known.first_from(self.release()).unwrap_or(self.release())
    }
}

/// What a use does at the target release, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Impact {
    Deprecated,
    Behaviour,
    Unchecked,
    Breaks,
}

impl Impact {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Deprecated => "deprecated",
            Self::Behaviour => "behaviour",
            Self::Unchecked => "unchecked",
            Self::Breaks => "breaks",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    Safe,
    Unsafe { risk: String },
}

#[derive(Debug)]
pub enum Action {
    Report,
    /// Another dotted name takes the place of this name or module.
    Rename {
        to: String,
    },
    /// Edits a call's arguments, bound by the old signature, and perhaps renames the callee.
    Arguments {
        rename: Option<String>,
        edits: Vec<ArgumentEdit>,
    },
    /// Replaces the site.
    Replace(Template),
    /// Replaces what fills these holes.
    Convert(Vec<(String, Template)>),
    /// Removes the statement that the site is.
    Delete,
    /// Adds a statement after the one that holds the site, perhaps under an `if` with this test.
    Append {
        statement: Template,
        test: Option<Template>,
    },
    /// Another class takes the place of this one, and arguments move between its constructor and its calls.
    Called(Box<Called>),
    Setting(Box<Setting>),
}

#[derive(Debug)]
pub struct Called {
    pub class: String,
    /// Of a call of the old object.
    pub signature: Signature,
    /// The old parameters, of the constructor or of the call, that the new constructor takes by the same keyword.
    pub keeps: Vec<String>,
    /// Those that the new object is called with, by position, each with a way to compute it from the others.
    pub passes: Vec<(String, Option<Template>)>,
}

#[derive(Debug)]
pub enum ArgumentEdit {
    Rename {
        from: String,
        to: String,
    },
    /// Passes an argument by keyword, where its position has come to mean something else.
    Keyword {
        name: String,
    },
    /// With values, a call that passes any other value has no fix but `then`.
    Drop {
        name: String,
        /// What a call with any other value becomes, with the rest of it as `$self`.
        then: Option<Template>,
        when: Vec<Literal>,
    },
    /// Adds a keyword to the calls that do not pass it.
    Add {
        name: String,
        value: Template,
        /// Only where the call passes this argument, and not as `False`.
        with: Option<String>,
    },
    /// Rewrites the argument, which is `$value`, and perhaps passes it under another keyword.
    Convert {
        name: String,
        to: Option<String>,
        value: Template,
    },
}

impl ArgumentEdit {
    /// The parameter that the edit is about.
    pub fn subject(&self) -> &str {
        match self {
            Self::Rename { from: name, .. }
            | Self::Keyword { name }
            | Self::Drop { name, .. }
            | Self::Add { name, .. }
            | Self::Convert { name, .. } => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence {
    pub release: Release,
    pub file: String,
    pub signal: String,
    /// The definition or table in the file.
    pub symbol: Option<String>,
    /// How many hunks of a diff agree.
    pub hunks: Option<u32>,
}

/// A made-up program that the rule matches.
#[derive(Debug)]
pub struct Example {
    pub before: String,
    /// The result with this rule's fix, safe or not; none where the rule only reports.
    pub after: Option<String>,
    /// Makes it a program that can be run on real releases.
    pub run: Option<Run>,
}

#[derive(Debug)]
pub struct Run {
    /// Python that runs first, on both releases, and is not migrated.
    pub given: String,
    /// An expression that is evaluated last. Its value must be the same on both.
    pub result: String,
}

impl Run {
    /// The program that runs `code`, and leaves its value in `__result__`.
    pub fn program(&self, code: &str) -> String {
        format!(
            "{}\n{code}\n__result__ = (\n{}\n)\n",
            self.given, self.result
        )
    }
}
