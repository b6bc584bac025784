//! Where the objects of a library's class come from, so that a method can be told from its namesakes.

use std::collections::BTreeMap;

use super::setting::NamePattern;

#[derive(Debug)]
pub struct KnownClass {
    pub name: String,
    /// Classes that have its methods, though the index does not show them to derive from it.
    pub alike: Vec<String>,
    /// Functions, and methods that are named in full, which return one.
    pub made_by: Vec<NamePattern>,
    /// Classes whose objects return one when they are called.
    pub made_by_calling: Vec<NamePattern>,
    /// Exceptions to both.
    pub not_made_by: Vec<NamePattern>,
    /// Methods and attributes that give an object of the same class.
    pub chained: Vec<String>,
    /// Its items, its arithmetic and all its methods but the `plain` ones give one too.
    pub is_array: bool,
    pub plain: Vec<String>,
    /// Methods of the library's subclasses, and decorators, under which a value of unknown origin is likely one.
    pub likely_in: Vec<String>,
    pub likely_under: Vec<NamePattern>,
    /// Keywords that make it likely that a method's receiver is one.
    pub likely_with: Vec<String>,
    /// Methods whose name alone does so.
    pub likely_for: Vec<String>,
    /// The method that calling an object of a subclass runs.
    pub called_method: Option<String>,
    pub containers: Vec<Container>,
    /// The names of its dtypes, in groups.
    pub dtypes: BTreeMap<String, Vec<String>>,
    /// The dtype that numbers of each builtin type give it.
    pub literal_dtypes: BTreeMap<String, String>,
    /// Methods whose result has the dtype of their receiver.
    pub keeps_dtype: Vec<String>,
    /// Methods that take the dtype of their result.
    pub converts: Vec<String>,
    /// Methods that change the dtype of their receiver.
    pub retypes: Vec<String>,
    pub results: Vec<Results>,
}

/// Functions, methods, and classes whose objects are called, with the dtype that they give.
#[derive(Debug)]
pub struct Results {
    pub calls: Vec<NamePattern>,
    pub dtype: ResultDtype,
}

#[derive(Debug)]
pub enum ResultDtype {
    /// That of the first argument.
    Kept,
    Fixed(FixedDtype),
    /// The result is a pair, with this at one position.
    OfItem {
        position: u8,
        dtype: String,
    },
}

#[derive(Debug)]
pub struct FixedDtype {
    /// One dtype, or a group.
    pub dtype: String,
    /// The group of which all operands must be.
    pub given: Option<String>,
    /// An operand of which nothing is known is likely of that group.
    pub is_likely: bool,
}

/// Functions and methods that return containers of a class's objects.
#[derive(Debug)]
pub struct Container {
    pub calls: Vec<NamePattern>,
    /// Outermost first.
    pub levels: Vec<Level>,
    /// A keyword that makes the items plain data.
    pub unless: Option<String>,
    /// The class of the items, where that is one of those that are alike.
    pub class: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    List,
    Dict,
}

impl KnownClass {
    pub fn is_result_of(&self, function: &str) -> bool {
        self.is_among(&self.made_by, function)
    }

    pub fn is_result_of_method(&self, method: &str) -> bool {
        self.made_by
            .iter()
            .any(|pattern| matches!(pattern, NamePattern::Exact(name) if name == method))
    }

    pub fn is_result_of_calling(&self, class: &str) -> bool {
        self.is_among(&self.made_by_calling, class)
    }

    pub fn is_excepted(&self, path: &str) -> bool {
        self.not_made_by.iter().any(|pattern| pattern.matches(path))
    }

    pub fn is_chained(&self, member: &str) -> bool {
        self.chained.iter().any(|chained| chained == member)
    }

    pub fn is_dtype_kept_by(&self, method: &str) -> bool {
        self.keeps_dtype.iter().any(|keeping| keeping == method)
    }

    pub fn is_dtype(&self, name: &str) -> bool {
        self.dtypes.values().flatten().any(|dtype| dtype == name)
    }

    /// `wanted` is a dtype, or a group of them.
    pub fn is_dtype_among(&self, dtype: &str, wanted: &str) -> bool {
        dtype == wanted
            || self
                .dtypes
                .get(wanted)
                .is_some_and(|group| group.iter().any(|member| member == dtype))
    }

    /// The dtype, or else the group, that two dtypes or groups share.
    pub fn common_dtype<'a>(&'a self, one: &'a str, other: &str) -> Option<&'a str> {
        if one == other {
            return Some(one);
        }
        self.group_of(one)
            .filter(|group| self.is_dtype_among(other, group))
    }

    pub fn group_of(&self, dtype: &str) -> Option<&str> {
        let mut groups = self.dtypes.keys().map(String::as_str);
        groups.find(|group| self.is_dtype_among(dtype, group))
    }

    fn is_among(&self, patterns: &[NamePattern], path: &str) -> bool {
        let lists = |patterns: &[NamePattern]| patterns.iter().any(|pattern| pattern.matches(path));
        lists(patterns) && !lists(&self.not_made_by)
    }
}
