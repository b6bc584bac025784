//! What a release holds once it is imported, as `execute/mining/inspection.py` reports it.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct Inspection {
    /// The modules that `import library` loads, by their dotted names.
    pub modules: BTreeMap<String, LoadedModule>,
    /// Their classes. A member names one by its position here, and a base comes before its subclasses.
    pub classes: Vec<LoadedClass>,
}

#[derive(Deserialize)]
pub struct LoadedModule {
    pub is_compiled: bool,
    pub members: BTreeMap<String, Member>,
}

#[derive(Deserialize)]
pub struct LoadedClass {
    pub name: String,
    /// Its bases among the classes of compiled modules.
    pub bases: Vec<usize>,
    /// The public ones. Those of a compiled class include what it inherits from elsewhere.
    pub members: BTreeMap<String, Member>,
    /// It, or its metaclass, computes attributes in code that is not read.
    pub is_open: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Member {
    Class(usize),
    Function,
    Module,
    Value,
}
