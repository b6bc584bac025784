//! Bad input gets a clear error and loses nothing.

use crate::support::{FIXABLE, FIXED, Output, Project};
use crate::toy;

#[track_caller]
fn refused(arguments: &[&str]) -> Output {
    let project = Project::new(&[("a.py", FIXABLE)]);
    let output = project.run(arguments).exits(2);
    assert_eq!(
        (project.read("a.py").as_str(), output.stdout.as_str()),
        (FIXABLE, "")
    );
    assert!(!project.path(".msmigrate").exists());
    output
}

#[test]
fn an_unknown_release_lists_the_known_ones() {
    refused(&["--to", "9.9"])
        .stderr_has("--to: unknown release `9.9`")
        .stderr_has("2.5.0");
    refused(&["--from", "latest", "--to", "2.5"]).stderr_has("--from: unknown release `latest`");
}

#[test]
fn the_range_cannot_run_backwards() {
    refused(&["--from", "2.5", "--to", "2.4"]).stderr_has("--from 2.5 is after --to 2.4");
}

#[test]
fn a_missing_path_stops_the_others_too() {
    refused(&["--to", "2.5", "a.py", "nowhere"])
        .stderr_has("cannot open `nowhere`")
        .stderr_has("help:");
}

#[test]
fn the_target_is_required() {
    refused(&["."]).stderr_has("--to <V>");
    refused(&[]).stderr_has("Usage:");
}

#[test]
fn other_mistakes_are_named() {
    refused(&["--to", "2.5", "--select", "device-targte"])
        .stderr_has("did you mean `device-target`");
    refused(&["--to", "2.5", "--exclude", "a{b"])
        .stderr_has("--exclude")
        .stderr_has("a{b");
    refused(&["--to", "2.5", "--check", "--dry-run"]).stderr_has("cannot be used with");
}

#[test]
fn help_has_examples_and_exit_codes() {
    let project = Project::new(&[("a.py", "")]);
    project
        .run(&["--help"])
        .exits(0)
        .stdout_has("Examples:")
        .stdout_has("Exit codes:");
}

#[test]
fn a_folder_may_have_the_name_of_a_command() {
    let project = Project::new(&[("rules/a.py", FIXABLE)]);
    project.migrate(&["rules"]).exits(0);
    assert_eq!(project.read("rules/a.py"), FIXED);
}

#[test]
fn select_and_ignore_take_lists_and_repeat() {
    let project = toy::project(&[(
        "a.py",
        "import toy\ntoy.gone()\ntoy.shifted()\ntoy.stale()\n",
    )]);
    let options = [
        "--format",
        "concise",
        "--select",
        "gone,shifted",
        "--select",
        "stale",
        "--ignore",
        "shifted",
    ];
    let output = toy::migrate(&project, &options).exits(1);
    let rules: Vec<_> = output
        .stdout
        .lines()
        .map(|line| line.split(' ').nth(1).unwrap())
        .collect();
    assert_eq!(rules, ["gone", "stale"]);
}
