//! One generated program in three forms.

use std::fmt;

use fastrand::Rng;
use proptest::prelude::{Strategy, any};

use super::layout::{Layout, Style};
use super::program::Program;
use super::saving::Saving;

#[derive(Clone)]
pub struct Sample {
    pub program: Program,
    pub saving: Saving,
    /// As it was generated.
    pub plain: String,
    /// Laid out anew.
    pub clean: String,
    /// That as an editor saved it.
    pub saved: Vec<u8>,
}

impl Sample {
    pub fn any() -> impl Strategy<Value = Self> {
        // It draws the spelling and each gap between tokens. A smaller seed is no simpler.
        let seed = any::<u64>().no_shrink();
        (Program::any(), Style::any(), Saving::any(), seed).prop_map(
            |(program, style, saving, seed)| {
                let rng = &mut Rng::with_seed(seed);
                let plain = program.code(saving.word(), rng);
                let clean = saving.clean_header().to_owned()
                    + &Layout::of(&plain, style, saving.word(), rng);
                Self {
                    saved: saving.save(&clean, rng),
                    program,
                    saving,
                    plain,
                    clean,
                }
            },
        )
    }
}

impl fmt::Debug for Sample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}\n{}", self.saving, self.clean)
    }
}
