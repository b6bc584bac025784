//! Finds the pins in the text of each kind of file.

mod conda;
mod ini;
mod mentions;
mod notebook;
mod pipenv;
mod requirements;
mod script;
mod setup_py;
mod shell;
mod tables;
mod workflow;
mod yaml;

use super::kind::Kind;
use super::pin::{Obstacle, Pin};
use crate::base::text::Span;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

/// In the order of the text. A file that does not parse is at fault only if it names the library.
pub fn pins(kind: Kind, text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let mut pins = match read(kind, text, pack) {
        Err(_) if !pack.distribution.is_named_in(text) => Vec::new(),
        read => read?,
    };
    if kind.runs_commands() {
        mentions::add(&mut pins, text, Span::new(0, text.len()), pack);
    }
    pins.sort_by_key(|pin| pin.span.start());
    pins.dedup_by_key(|pin| pin.span.start());
    Ok(pins)
}

fn read(kind: Kind, text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    let whole = Span::new(0, text.len());
    Ok(match kind {
        Kind::Requirements => requirements::pins(text, pack),
        Kind::Ini => ini::pins(text, text, pack),
        Kind::Conda => conda::pins(text, pack)?,
        Kind::SetupPy => setup_py::pins(text, pack),
        Kind::Toml => tables::project(text, pack)?,
        Kind::TomlLock => tables::lock(text, pack)?,
        Kind::PipfileLock => pipenv::lock(text, pack)?,
        Kind::UrlLock => {
            let packages = text
                .split_whitespace()
                .filter_map(|word| Pin::location(text, word, pack));
            packages.map(|pin| pin.held_by(Obstacle::Locked)).collect()
        }
        Kind::PythonVersion => requirements::lines(text)
            .take(1)
            .map(|line| Pin::python(text, line))
            .collect(),
        Kind::Shell => shell::script(text, whole, pack),
        Kind::Commands => shell::lines(text, whole, pack),
        Kind::Workflow => workflow::pins(text, pack)?,
        Kind::Script => script::pins(text, pack)?,
        Kind::Notebook => notebook::pins(text, pack),
    })
}
