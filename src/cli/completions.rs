//! `msmigrate completions`: prints a script that completes commands and options in a shell.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{CommandLine, Exit, output};
use crate::project::error::Error;

#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut CommandLine::command(), env!("CARGO_PKG_NAME"), &mut script);
    output::print_bytes(&script).map(|()| Exit::Done)
}
