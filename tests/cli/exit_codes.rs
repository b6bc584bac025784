//! What scripts read from the exit code.

use crate::support::{FIXABLE, FIXED, LEFT, Project};
use crate::toy;

#[test]
fn check_fails_until_the_project_is_migrated() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    let check = project
        .migrate(&["--check"])
        .exits(1)
        .stdout_has("Would change:\n  a.py");
    assert!(!check.stdout.contains("@@"));
    project.migrate(&["--dry-run"]).exits(0);
    assert_eq!(project.read("a.py"), FIXABLE);
    assert!(!project.path(".msmigrate").exists());

    project.migrate(&[]).exits(0);
    assert_eq!(project.read("a.py"), FIXED);
    project
        .migrate(&["--check"])
        .exits(0)
        .stdout_has("Nothing to change");
}

#[test]
fn what_is_left_fails_every_mode() {
    let project = Project::new(&[("a.py", LEFT)]);
    for mode in [&[][..], &["--dry-run"], &["--check"]] {
        project.migrate(mode).exits(1);
    }
}

#[test]
fn fail_on_names_the_mildest_impact_that_fails() {
    let cases = [
        ("toy.stale()", [1, 0, 0]),
        ("toy.shifted()", [1, 1, 0]),
        ("toy.gone()", [1, 1, 1]),
        ("toy.old(", [1, 1, 1]),
    ];
    for (code, exits) in cases {
        let project = toy::project(&[("a.py", &format!("import toy\n{code}\n"))]);
        for (impact, exit) in ["deprecated", "behaviour", "breaks"].into_iter().zip(exits) {
            toy::migrate(&project, &["--fail-on", impact]).exits(exit);
        }
    }
}

#[test]
fn an_unsafe_fix_is_left_until_it_is_asked_for() {
    let project = toy::project(&[("a.py", "import toy\ntoy.rough()\n")]);
    toy::migrate(&project, &[])
        .exits(1)
        .stdout_has("`--unsafe-fixes` would fix 1")
        .stdout_has("rounds differently");
    toy::migrate(&project, &["--unsafe-fixes"]).exits(0);
    assert_eq!(project.read("a.py"), "import toy\ntoy.exact()\n");
}
