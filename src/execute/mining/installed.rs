//! The mined releases that can also be run.

use std::collections::BTreeMap;

use crate::base::release::Release;
use crate::execute::interpreter::{Claim, Interpreter, Library};
use crate::execute::proof::{Outcome, Runner};
use crate::mine::distribution::Distribution;
use crate::mine::experiment::{Experiment, RESULT};
use crate::mine::inspection::Inspection;
use crate::project::error::Error;
use crate::syntax::signature::Signature;

/// How many elements of an array are compared.
const SAMPLE: usize = 500;

#[derive(Default)]
pub struct Installed {
    /// By the mined release that each stands for.
    interpreters: BTreeMap<Release, Interpreter>,
    /// An example often stays the same through several releases.
    outcomes: BTreeMap<(Release, String), Outcome>,
}

impl Installed {
    /// An interpreter stands for its own release if that is mined, and else for the newest that its claim covers.
    pub fn add(
        &mut self,
        claim: &Claim,
        sources: &[Distribution],
        timeout_seconds: u32,
    ) -> Result<(), Error> {
        let Some(newest) = sources.iter().rfind(|source| claim.covers(source.release)) else {
            let message = format!(
                "--python names {}, which is not among the releases to mine",
                claim.release
            );
            return Err(Error::new(
                message,
                "add that release, or leave the interpreter out",
            ));
        };
        let library = Library {
            module: &newest.library,
            name: &newest.library,
            seed: "",
        };
        let interpreter = Interpreter::start(claim, library, timeout_seconds)?;
        let own = sources
            .iter()
            .find(|source| source.release == interpreter.release());
        let release = own.unwrap_or(newest).release;
        if self.interpreters.insert(release, interpreter).is_some() {
            return Err(Error::new(
                format!("--python gives two interpreters for {release}"),
                "leave one out",
            ));
        }
        Ok(())
    }

    pub(super) fn has(&self, release: Release) -> bool {
        self.interpreters.contains_key(&release)
    }

    /// `apis` tells for each name whether its module may be imported to find it.
    pub(super) fn experiments(
        &mut self,
        release: Release,
        apis: BTreeMap<String, bool>,
    ) -> Result<Vec<Experiment>, Error> {
        match self.interpreters.get_mut(&release) {
            Some(interpreter) => {
                interpreter.ask(include_str!("examples.py"), apis.into_iter().collect())
            }
            None => Ok(Vec::new()),
        }
    }

    /// The signatures that the docstrings of these functions state.
    pub(super) fn signatures(
        &mut self,
        release: Release,
        apis: Vec<&str>,
    ) -> Result<BTreeMap<String, Signature>, Error> {
        let Some(interpreter) = self.interpreters.get_mut(&release) else {
            return Ok(BTreeMap::new());
        };
        let texts: BTreeMap<String, String> =
            interpreter.ask(include_str!("signatures.py"), apis.into())?;
        let read = |(api, text): (String, String)| Some((api, Signature::parse(&text).ok()?));
        Ok(texts.into_iter().filter_map(read).collect())
    }

    /// Runs, side by side, those programs that have not run on this release.
    pub(super) fn prepare(
        &mut self,
        release: Release,
        programs: impl Iterator<Item = String>,
    ) -> Result<(), Error> {
        let Some(interpreter) = self.interpreters.get_mut(&release) else {
            return Ok(());
        };
        let mut keys = Vec::new();
        let mut texts = Vec::new();
        for program in programs {
            let key = (release, program);
            if !self.outcomes.contains_key(&key) {
                texts.push(format!(
                    "{}__result__, __sample__ = {RESULT}, {SAMPLE}\n",
                    key.1
                ));
                keys.push(key);
            }
        }
        self.outcomes
            .extend(keys.into_iter().zip(interpreter.run(&texts)?));
        Ok(())
    }

    pub(super) fn outcome(&mut self, release: Release, program: String) -> Result<Outcome, Error> {
        self.prepare(release, [program.clone()].into_iter())?;
        let known = self.outcomes.get(&(release, program)).cloned();
        Ok(known.unwrap_or_else(|| Err("there was no answer".into())))
    }

    /// Empty for a release that has no interpreter.
    pub fn inspect(&mut self, source: &Distribution) -> Result<Inspection, Error> {
        match self.interpreters.get_mut(&source.release) {
            Some(interpreter) => interpreter.ask(
                include_str!("inspection.py"),
                source.library.as_str().into(),
            ),
            None => Ok(Inspection::default()),
        }
    }
}
