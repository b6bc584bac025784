//! The mined releases that can also be run.

use std::collections::BTreeMap;

use crate::base::release::Release;
use crate::execute::interpreter::{Claim, Interpreter, Library};
use crate::execute::proof::Runner;
use crate::mine::distribution::Distribution;
use crate::mine::inspection::Inspection;
use crate::project::error::Error;

#[derive(Default)]
pub struct Installed {
    /// By the mined release that each stands for.
    pub(super) interpreters: BTreeMap<Release, Interpreter>,
}

impl Installed {
    /// An interpreter stands for its own release if that is mined, and else for the newest that its claim covers.
    pub fn add(&mut self, claim: &Claim, sources: &[Distribution], timeout_seconds: u32) -> Result<(), Error> {
        let Some(newest) = sources.iter().rfind(|source| claim.covers(source.release)) else {
            let message = format!("--python names {}, which is not among the releases to mine", claim.release);
            return Err(Error::new(message, "add that release, or leave the interpreter out"));
        };
        let library = Library { module: &newest.library, name: &newest.library, seed: "" };
        let interpreter = Interpreter::start(claim, library, timeout_seconds)?;
        let own = sources.iter().find(|source| source.release == interpreter.release());
        let release = own.unwrap_or(newest).release;
        if self.interpreters.insert(release, interpreter).is_some() {
            return Err(Error::new(format!("--python gives two interpreters for {release}"), "leave one out"));
        }
        Ok(())
    }

    /// Empty for a release that has no interpreter.
    pub fn inspect(&mut self, source: &Distribution) -> Result<Inspection, Error> {
        match self.interpreters.get_mut(&source.release) {
            Some(interpreter) => interpreter.ask(include_str!("inspection.py"), source.library.as_str().into()),
            None => Ok(Inspection::default()),
        }
    }
}
