//! How a command ends.

use std::process::ExitCode;

use super::output::Stream;
use crate::project::error::Error;
use crate::report::message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// Something is left for a person.
    Left = 1,
    Error = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn fail(error: &Error) -> Exit {
    // There is nowhere left to say that this failed too.
    let _ = Stream::Stderr.print(&message::error(error));
    Exit::Error
}
