//! `record` and `verify`, on a made-up library.

mod file;
mod processes;
mod results;
mod sites;

use std::process::Command;

use crate::support::{Output, Project};
use crate::toy;

const TRAIN: &[&str] = &["python3", "train.py", "3"];

/// A network with random weights, random inputs and dropout, and a script that trains it.
fn project() -> Project {
    toy::project(&[
        ("../site-packages/toy.py", include_str!("toy.py")),
        ("pack/hook.py", include_str!("hook.py")),
        ("model.py", include_str!("model.py")),
        ("train.py", include_str!("train.py")),
    ])
}

fn msmigrate(project: &Project, release: &str, arguments: &[&str]) -> Command {
    let mut command = project.command(".");
    command.env("PYTHONPATH", project.path("../site-packages"));
    command
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("TOY_RELEASE", release);
    command.args(arguments).args(["--rules", "pack"]);
    command
}

fn recorder(project: &Project, options: &[&str], command: &[&str]) -> Command {
    let mut recorder = msmigrate(project, "1.0.0", &["record", "--out", "run.rec"]);
    recorder.args(options).arg("--").args(command);
    recorder
}

fn record(project: &Project, options: &[&str], command: &[&str]) -> Output {
    Output::of(&mut recorder(project, options, command))
}

/// On a release in which `change` behaves differently.
fn verify(project: &Project, change: &str, options: &[&str], command: &[&str]) -> Output {
    let mut verifier = msmigrate(project, "2.0.0", &["verify", "run.rec"]);
    Output::of(
        verifier
            .env("TOY_CHANGE", change)
            .args(options)
            .arg("--")
            .args(command),
    )
}

fn recorded() -> Project {
    let project = project();
    record(&project, &[], TRAIN).exits(0);
    project
}
