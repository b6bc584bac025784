//! A proposed rule, as plain data. Every signal of the miner produces these.

use crate::base::release::Release;
use crate::pack::rule::{Change, Evidence};
use crate::syntax::signature::Signature;

#[derive(Clone, Debug)]
pub struct Candidate {
    /// The full dotted name whose uses the rule matches.
    pub api: String,
    pub change: Change,
    pub action: Proposal,
    /// The parameters before the change, from which the example is made. Without them the index is asked.
    pub old_signature: Option<Signature>,
    pub confidence: Confidence,
    /// The old code still runs without a warning, so the rule applies only where it is selected by id.
    pub opt_in: bool,
    pub evidence: Vec<Evidence>,
}

impl Candidate {
    /// An unsafe candidate that applies by default.
    pub fn new(
        api: impl Into<String>,
        change: Change,
        action: Proposal,
        risk: &str,
        evidence: Evidence,
    ) -> Self {
        Self {
            api: api.into(),
            change,
            action,
            old_signature: None,
            confidence: Confidence::Risk(risk.into()),
            opt_in: false,
            evidence: vec![evidence],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// The old name is the new one's object, or only calls it. No other ground makes a mined rule safe.
    Shown,
    /// What could differ after the fix, as a clause in lower case with no full stop.
    Risk(String),
}

/// The actions of the rule format that can be mined, with Python templates as text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proposal {
    /// No fix: every use is reported, or only the calls that pass `argument`.
    Advice {
        argument: Option<String>,
    },
    Rename {
        to: String,
    },
    Arguments {
        rename: Option<String>,
        edits: Vec<ArgumentProposal>,
    },
    Setting(Setting),
    /// Replaces a whole call. The holes are its parameters.
    Call {
        replace: String,
    },
    /// Puts code around a call, which is `$match`.
    Wrap {
        replace: String,
    },
    /// Puts code around one argument, if that is of the type `when`.
    Convert {
        parameter: String,
        when: Option<String>,
        value: String,
    },
}

/// A keyword that configures the process, or one key of its dict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub keyword: String,
    pub entry: Option<String>,
    /// As a docstring states it.
    pub default: Option<String>,
    pub lifted: Lifted,
}

/// What takes the place of a setting.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifted {
    Nothing,
    /// The library skips it, so it can simply go.
    Ignored,
    /// A statement with `$value`. Where there are cases, each gives an old constant and the new one.
    Call {
        replace: String,
        cases: Vec<(String, String)>,
    },
    /// A statement that stands for `True`.
    Switch(String),
    /// An environment variable.
    Variable(String),
}

impl Setting {
    pub fn call(keyword: &str, replace: String) -> Self {
        Self {
            keyword: keyword.into(),
            entry: None,
            default: None,
            lifted: Lifted::Call {
                replace,
                cases: Vec::new(),
            },
        }
    }

    pub fn statement(&self) -> Option<&str> {
        match &self.lifted {
            Lifted::Call { replace, .. } | Lifted::Switch(replace) => Some(replace),
            Lifted::Nothing | Lifted::Ignored | Lifted::Variable(_) => None,
        }
    }
}

impl Proposal {
    /// The one keyword that the action is about.
    pub fn keyword(&self) -> Option<&str> {
        match self {
            Self::Advice { argument } => argument.as_deref(),
            Self::Setting(setting) => Some(&setting.keyword),
            _ => None,
        }
    }

    pub fn edits(&self) -> &[ArgumentProposal] {
        match self {
            Self::Arguments { edits, .. } => edits,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArgumentProposal {
    Rename {
        from: String,
        to: String,
    },
    /// `when` lists Python constants; a call that passes any other value has no fix.
    Drop {
        name: String,
        when: Vec<String>,
    },
    Add {
        name: String,
        value: String,
    },
}

/// What showed a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Surface,
    Decorator,
    Warning,
    Docstring,
    KeywordTable,
    OwnEdits,
    Forwarding,
    ModuleGetattr,
    MovedModule,
    ChangedExample,
    ProvenFix,
    FailedFix,
}

impl Signal {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Surface => "API surface",
            Self::Decorator => "deprecation decorator",
            Self::Warning => "deprecation warning",
            Self::Docstring => "docstring note",
            Self::KeywordTable => "table of deprecated keywords",
            Self::OwnEdits => "the library's own edits",
            Self::Forwarding => "a body that only forwards",
            Self::ModuleGetattr => "the module's `__getattr__`",
            Self::MovedModule => "marker of a moved module",
            Self::ChangedExample => "the library's example, run on two releases",
            Self::ProvenFix => "proven: with the fix, the library's example gives the old result",
            Self::FailedFix => "a fix was tried on the library's example, and failed",
        }
    }

    /// `hunks` counts the hunks of a diff that support the rule, where the signal came from one.
    pub fn evidence(
        self,
        release: Release,
        file: &str,
        symbol: &str,
        hunks: Option<u32>,
    ) -> Evidence {
        let symbol = (!symbol.is_empty()).then(|| symbol.into());
        Evidence {
            release,
            file: file.into(),
            signal: self.as_str().into(),
            symbol,
            hunks,
        }
    }
}
