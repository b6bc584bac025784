//! What must hold at a site for a rule to apply.

use super::pattern::Code;
use super::setting::NamePattern;
use crate::syntax::literal::Literal;

#[derive(Debug)]
pub enum Condition {
    /// What fills a hole is one of these types, or with `is_negated` none of them.
    Is {
        hole: String,
        types: Vec<Type>,
        is_negated: bool,
        /// The site is reported also where nothing is known of the value.
        reports_unknown: bool,
    },
    /// One of these is found.
    Needs(Vec<Nearby>),
    /// None of these is found.
    Unless(Vec<Nearby>),
    /// The site is in a method with one of these names, or under one of these decorators, or in what such code calls.
    Inside(Vec<NamePattern>),
    /// The file has one of these texts.
    FileHas(Vec<String>),
}

#[derive(Debug)]
pub struct Nearby {
    pub code: Code,
    pub reach: Reach,
}

/// Where a pattern is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// Around the site, which is `$match`.
    #[serde(skip)]
    Site,
    /// The heads of the `with` statements around the site.
    With,
    Function,
    Class,
    File,
    Program,
}

#[derive(Debug)]
pub enum Type {
    /// The argument is not passed.
    Absent,
    Any,
    /// The argument is passed by keyword.
    Keyword,
    /// Nothing is known of the value.
    Unknown,
    /// A variable that its function reads again after the site.
    Reused,
    /// A function of the project that reads its first parameter.
    ReadsFirst,
    Constant(Literal),
    /// A builtin type, perhaps with a length.
    Builtin(String, Option<usize>),
    /// A function, perhaps one that can return this.
    Function(Option<Box<Type>>),
    /// An object of a class, perhaps with a dtype or a group of them. For a name that is no class, that very value.
    Named(String, Option<String>),
    /// What calling one of these gives.
    ResultOf(NamePattern),
}
