//! `--format github`.

use crate::toy;

const SOURCE: &str = "import toy\ntoy.old()\ntoy.stale()\ntoy.shifted()\n名 = toy.gone\n";

/// Each command's name, and the rule in its title.
fn commands(stdout: &str) -> Vec<(&str, &str)> {
    stdout
        .lines()
        .map(|line| {
            (
                line.split(' ').next().unwrap(),
                line.split(' ').nth(2).unwrap(),
            )
        })
        .collect()
}

#[test]
fn the_gravest_come_first_and_pending_fixes_are_annotated() {
    let project = toy::project(&[("a.py", SOURCE)]);
    let all = [
        ("::error", "gone"),
        ("::warning", "shifted"),
        ("::notice", "stale"),
        ("::notice", "renamed"),
    ];
    for mode in ["--check", "--dry-run"] {
        let output = toy::migrate(&project, &["--format", "github", mode])
            .exits(1)
            .stderr_has("Would fix 1");
        assert_eq!(commands(&output.stdout), all);
        output.stdout_has(&format!("run it without `{mode}`")).stdout_has(
            "::error file=a.py,line=5,endLine=5,col=5,endColumn=13,title=msmigrate gone (breaks)::\
             a.py:5:5: `gone` is removed%0A",
        );
    }
    assert_eq!(
        commands(
            &toy::migrate(&project, &["--format", "github"])
                .exits(1)
                .stdout
        ),
        all[..3]
    );
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let project = toy::project(&[(
        "a,line=9::b%0A\r\n::notice::\x1b.py",
        "import toy\ntoy.gone()  # ##[group]\n",
    )]);
    let output = toy::migrate(&project, &["--format", "github", "--dry-run"]).exits(1);
    let escaped = "::error file=a%2Cline=9%3A%3Ab%250A%0D%0A%3A%3Anotice%3A%3A␛.py,line=2,";
    assert!(output.stdout.starts_with(escaped), "{}", output.stdout);
    assert_eq!(output.stdout.matches(['\r', '\n']).count(), 1);
}

#[cfg(unix)]
#[test]
fn stderr_holds_no_command() {
    let names = [
        "::notice::a.py",
        "\u{3000}::notice::b.py",
        "c##[group].py",
        "d\n::notice::.py",
    ];
    let project = toy::project(&names.map(|name| (name, "import toy\ntoy.old()\n")));
    project.make_read_only(names[3]);
    let partly_written = toy::migrate(&project, &["--format", "github"])
        .exits(2)
        .stderr_has("notice::a.py");
    assert!(
        partly_written
            .stdout
            .starts_with("::error title=msmigrate::"),
        "{}",
        partly_written.stdout
    );
    assert_eq!(partly_written.stdout.lines().count(), 2);
    let missing =
        toy::migrate(&project, &["--format", "github", "no\n::notice::##[group]"]).exits(2);
    for stderr in [partly_written.stderr, missing.stderr] {
        assert!(
            stderr.contains("group") && !stderr.contains("##["),
            "{stderr}"
        );
        assert!(
            !stderr
                .lines()
                .any(|line| line.trim_start().starts_with("::")),
            "{stderr}"
        );
    }
}
