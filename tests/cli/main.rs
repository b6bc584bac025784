//! Tests that run the binary as a user does. They need git and python3.

mod arguments;
mod batch;
mod causes;
mod compatible;
mod config;
mod corpus;
mod docstrings;
mod embedded;
mod encodings;
mod exit_codes;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod github;
mod html;
#[cfg(unix)]
mod interactive;
#[cfg(target_os = "linux")]
mod limits;
mod mine;
mod mine_diff;
mod mine_index;
mod mine_running;
mod mine_signals;
mod notebooks;
mod numpy;
mod overview;
mod patch;
mod pins;
#[cfg(unix)]
mod privacy;
mod proof;
mod properties;
#[cfg(unix)]
mod records;
mod release_notes;
mod released;
mod rules;
mod sarif;
mod snapshots;
mod start;
mod support;
mod toy;
mod undo;
mod verify;
mod walk;
mod writing;
