//! `--interactive`: puts the engine's questions on the terminal.

use std::io::{self, BufRead, IsTerminal};

use super::output::Stream;
use crate::base::sources::SourceFile;
use crate::engine::review::{Answer, Question};
use crate::pack::Pack;
use crate::project::error::Error;
use crate::report::question;

pub fn require_terminal() -> Result<(), Error> {
    if io::stdin().is_terminal() && io::stderr().is_terminal() {
        return Ok(());
    }
    Err(Error::new(
        "--interactive needs a terminal, and standard input or standard error is not one",
        "run it in a terminal, or review the patch of --dry-run instead",
    ))
}

/// A terminal that has gone, or an end of input, is a quit.
pub fn ask(question: &Question, files: &[SourceFile], pack: &Pack) -> Answer {
    let mut shown = question::render(question, files, pack);
    loop {
        let mut line = Vec::new();
        let is_shown = Stream::Stderr
            .print(&(shown + &question::prompt(question)))
            .is_ok();
        if !is_shown || !matches!(io::stdin().lock().read_until(b'\n', &mut line), Ok(1..)) {
            return Answer::Quit;
        }
        // A Chinese input method types the letters at full width.
        match String::from_utf8_lossy(&line)
            .trim()
            .to_lowercase()
            .as_str()
        {
            "y" | "yes" | "ｙ" => return Answer::Yes,
            "n" | "no" | "ｎ" => return Answer::No,
            "a" | "all" | "ａ" => return Answer::All,
            "q" | "quit" | "ｑ" => return Answer::Quit,
            _ => shown = question::HELP.into(),
        }
    }
}
