//! What makes a safe rule's fix unsafe in one file.

use super::setting::NamePattern;

#[derive(Debug)]
pub struct Hazard {
    /// The file uses one of these.
    pub calls: Vec<NamePattern>,
    pub reason: String,
    /// If there are any, only their calls are at risk, and each can be cleared by what follows.
    pub only: Vec<NamePattern>,
    /// The nearest earlier step of its list that is not at risk itself is one of these.
    pub unless_after: Vec<NamePattern>,
    /// There is no such step.
    pub unless_first: bool,
    /// It is given a list with one of these.
    pub unless_given: Vec<NamePattern>,
    /// Its result goes only to methods with these names.
    pub unless_passed_to: Vec<String>,
    /// If there are any, `calls` count in the other files of a program too, unless the result goes only to these methods.
    pub elsewhere_unless_passed_to: Vec<String>,
}
