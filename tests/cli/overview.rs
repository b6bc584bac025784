//! `msmigrate overview`.

use crate::support::{FIXABLE, LEFT, Project};

const CODE: &str = "import numpy as np\nfrom mindspore import ms_function, nn\n\n@ms_function\ndef f(x):\n    \
                    return nn.Dense(2, 2)(x), np.float(1), np.alen(x)\n";

fn project() -> Project {
    let pins = "mindspore==2.0.0\nnumpy==1.21.6\n";
    Project::new(&[
        ("a.py", CODE),
        ("b.py", FIXABLE),
        ("c.py", LEFT),
        ("requirements.txt", pins),
    ])
}

#[test]
fn each_row_has_the_figures_of_a_dry_run() {
    let project = project();
    let before = project.snapshot();
    let overview = project
        .run(&["overview", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(project.snapshot(), before);
    assert_eq!(overview["from"], "2.0.0");
    let rows = overview["releases"].as_array().unwrap();
    for release in ["2.1.0", "2.3.0", "2.5.0", "2.10.0"] {
        let row = rows.iter().find(|row| row["release"] == release).unwrap();
        let summary = &project
            .run(&["--to", release, "--dry-run", "--format", "json"])
            .json()["summary"];
        assert_eq!(row["fixed"], summary["fixed"], "{release}");
        for (impact, count) in row["left_by_impact"].as_object().unwrap() {
            assert_eq!(
                count,
                summary["left_by_impact"][impact].as_u64().unwrap_or(0),
                "{release} {impact}"
            );
        }
    }
}

#[test]
fn the_table_starts_after_the_start_and_names_the_python() {
    let table = project()
        .run(&["overview", "--from", "2.8"])
        .exits(0)
        .stdout;
    let rows: Vec<&str> = table
        .lines()
        .filter(|line| line.starts_with("2."))
        .collect();
    assert!(
        rows[0].starts_with("2.9.0 ") && rows[0].ends_with("  >=3.9,<3.13"),
        "{table}"
    );
}

#[test]
fn it_says_when_no_start_is_known_or_nothing_is_later() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project
        .run(&["overview"])
        .exits(0)
        .stdout_has("give `--from`");
    project
        .run(&["overview", "--from", "2.10"])
        .exits(0)
        .stdout_has("No known release");
    project
        .run(&["overview", "--from", "9.9"])
        .exits(2)
        .stderr_has("unknown release");
    project.run(&["overview", "absent"]).exits(2);
}

#[test]
fn it_warns_of_ignored_code_as_a_run_does() {
    Project::new(&[
        ("a.py", FIXABLE),
        ("local.py", FIXABLE),
        (".gitignore", "local.py\n"),
        (".git/HEAD", ""),
    ])
    .run(&["overview", "--from", "2.9"])
    .exits(0)
    .stderr_has("`local.py` uses");
}
