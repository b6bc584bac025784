//! Standard output and standard error.

use std::io::{self, Write};

use crate::project::access::{self, Audience};
use crate::project::error::{self, Error};
use crate::report::github;
use crate::report::paragraph::Width;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    pub fn width(self) -> Width {
        let terminal = match self {
            Self::Stdout => console::Term::stdout(),
            Self::Stderr => console::Term::stderr(),
        };
        Width(terminal.size_checked().map(|(_, columns)| columns.into()))
    }

    /// Keeps the text's styles on a terminal only.
    pub fn print(self, text: &str) -> Result<(), Error> {
        match self {
            Self::Stdout => write(anstream::stdout().lock(), text.as_bytes()),
            // Messages quote file names, and in a job of GitHub Actions the runner reads this stream too.
            Self::Stderr => write(
                anstream::stderr().lock(),
                github::without_commands(text).as_bytes(),
            ),
        }
    }
}

/// `> upgrade.patch` must not show others a file that they cannot read.
pub fn restrict_to(audience: Audience) {
    if audience == Audience::Owner {
        // A file that another user owns is that user's to share.
        let _ = access::restrict_stdout();
    }
}

pub fn tell_waiting() {
    // The command can wait unannounced.
    let _ = Stream::Stderr.print("Waiting for another msmigrate that is changing this project\n");
}

/// Prints on standard output exactly these bytes.
pub fn print_bytes(bytes: &[u8]) -> Result<(), Error> {
    write(io::stdout().lock(), bytes)
}

fn write(mut stream: impl Write, bytes: &[u8]) -> Result<(), Error> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| {
            Error::new(
                format!("cannot print the output: {error}"),
                error::remedy(&error),
            )
        }),
    }
}
