//! Where the objects of a library's class come from, so that a method can be told from its namesakes.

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
}

impl KnownClass {
    pub fn is_result_of(&self, function: &str) -> bool {
        self.is_among(&self.made_by, function)
    }

    pub fn is_result_of_method(&self, method: &str) -> bool {
        self.made_by.iter().any(|pattern| matches!(pattern, NamePattern::Exact(name) if name == method))
    }

    pub fn is_result_of_calling(&self, class: &str) -> bool {
        self.is_among(&self.made_by_calling, class)
    }

    fn is_among(&self, patterns: &[NamePattern], path: &str) -> bool {
        let lists = |patterns: &[NamePattern]| patterns.iter().any(|pattern| pattern.matches(path));
        lists(patterns) && !lists(&self.not_made_by)
    }
}
