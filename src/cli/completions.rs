//! `msmigrate completions`: prints a script that completes commands and options in a shell.

use clap::{Args, Command};
use clap_complete::Shell;

use super::exit::Exit;
use super::output;
use crate::project::error::Error;

#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command_line: Command) -> Result<Exit, Error> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut command_line,
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    output::print_bytes(&script).map(|()| Exit::Done)
}
