//! Why a site is not fixed by default.

use super::sources::At;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    /// False where the fix is merely not shown to be safe, so that `--unsafe-fixes` may apply it.
    pub is_final: bool,
    pub cause: Cause,
    pub reason: String,
    /// The other place that the reason is about. Where the reason names it, it has [`PLACE`].
    pub related: Option<At>,
}

pub const PLACE: &str = "{place}";

impl Obstacle {
    pub fn at(self, place: At) -> Self {
        Self {
            related: Some(place),
            ..self
        }
    }
}

/// Where a site has several obstacles, the last of these is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    OtherSiteStays,
    Risk,
    Receiver,
    TooComplex,
    OutsideCaller,
    UnknownWrite,
    EvaluationOrder,
    NoCallToJoin,
    Blocked,
    Conflict,
    TooLate,
    ReadBack,
    NotAStatement,
    Value,
    Indirect,
    NoReplacement,
    Compatible,
    Start,
    Default,
    NotSelected,
    Declined,
}

impl Cause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OtherSiteStays => "other-site-stays",
            Self::Risk => "risk",
            Self::Receiver => "receiver",
            Self::TooComplex => "too-complex",
            Self::OutsideCaller => "outside-caller",
            Self::UnknownWrite => "unknown-write",
            Self::EvaluationOrder => "evaluation-order",
            Self::NoCallToJoin => "no-call-to-join",
            Self::Blocked => "blocked",
            Self::Conflict => "set-twice",
            Self::TooLate => "too-late",
            Self::ReadBack => "read-back",
            Self::NotAStatement => "not-a-statement",
            Self::Value => "value",
            Self::Indirect => "indirect",
            Self::NoReplacement => "no-replacement",
            Self::Compatible => "compatible",
            Self::Start => "start",
            Self::Default => "default",
            Self::NotSelected => "not-selected",
            Self::Declined => "declined",
        }
    }

    pub fn forbids(self, reason: impl Into<String>) -> Obstacle {
        Obstacle {
            is_final: true,
            cause: self,
            reason: reason.into(),
            related: None,
        }
    }

    pub fn doubts(self, reason: impl Into<String>) -> Obstacle {
        Obstacle {
            is_final: false,
            cause: self,
            reason: reason.into(),
            related: None,
        }
    }
}
