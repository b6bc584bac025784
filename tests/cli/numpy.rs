//! NumPy's rules come along as far as the target forces a newer NumPy.

use crate::support::Project;

const FAR: [&str; 4] = ["--from", "2.0", "--to", "2.10"];
const OLD: &str = "import numpy as np\nmask = np.zeros(2, np.bool)\nhalf = np.float(1) / 2\n";
const NEW: &str = "import numpy as np\nmask = np.zeros(2, bool)\nhalf = float(1) / 2\n";

#[test]
fn the_rules_pass_their_examples() {
    let pack = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/numpy");
    let project = Project::new(&[("a.py", "")]);
    project.run(&["rules", "test", pack]).exits(0);
    project
        .run(&["rules", "explain", "numpy-float"])
        .exits(0)
        .stdout_has("np.float");
}

#[test]
fn code_and_pin_move_together_and_are_undone_together() {
    let project = Project::new(&[
        ("a.py", OLD),
        ("requirements.txt", "mindspore==2.0.0\nnumpy==1.21.6\n"),
    ]);
    let before = project.snapshot();
    project.run(&["--to", "2.10"]).exits(0);
    assert_eq!(project.read("a.py"), NEW);
    assert_eq!(
        project.read("requirements.txt"),
        "mindspore==2.10.0\nnumpy==1.25.0\n"
    );
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn only_the_releases_that_are_forced_count() {
    let project = Project::new(&[("a.py", OLD)]);
    let impacts = |from, to| {
        let result = project
            .run(&["--from", from, "--to", to, "--dry-run", "--format", "json"])
            .exits(0)
            .json();
        result["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["impact"].clone())
            .collect::<Vec<_>>()
    };
    assert!(impacts("2.4", "2.9").is_empty());
    assert_eq!(impacts("2.0", "2.5"), ["deprecated"; 2]);
    assert_eq!(impacts("2.9", "2.10"), ["breaks"; 2]);
}

#[test]
fn a_hidden_builtin_is_named_in_full() {
    let code = "import numpy as np\nfrom numpy import int\n\ndef f(float):\n    return np.float(float), int(1)\nx = np.ones(1)\n";
    let project = Project::new(&[("a.py", code)]);
    project.run(&FAR).exits(0);
    let text = project.read("a.py");
    assert!(
        text.contains("import builtins\n") && text.contains("from builtins import int\n"),
        "{text}"
    );
    assert!(
        text.contains("return builtins.float(float), int(1)\n"),
        "{text}"
    );
}

#[test]
fn a_name_that_a_later_numpy_has_again_needs_a_start() {
    let project = Project::new(&[("a.py", OLD)]);
    project
        .run(&["--to", "2.10"])
        .exits(1)
        .stdout_has("has this name again");
    assert_eq!(project.read("a.py"), OLD.replace("np.float", "float"));
}

#[test]
fn what_is_left_outlives_the_new_pin() {
    let code = "import numpy as np\nnp.alen([1])\n";
    let project = Project::new(&[("a.py", code), ("requirements.txt", "mindspore==2.0.0\n")]);
    project
        .run(&["--to", "2.10"])
        .exits(1)
        .stdout_has("numpy-alen");
    assert_eq!(project.read("requirements.txt"), "mindspore==2.10.0\n");
    project
        .run(&["--to", "2.10", "--check"])
        .exits(1)
        .stdout_has("numpy-alen");
}

#[test]
fn its_rules_are_ignored_like_others() {
    let code = "import numpy as np\nnp.int(1)  # msmigrate: ignore[numpy-int]\nnp.float(1)\n";
    let project = Project::new(&[("a.py", code)]);
    project
        .run(&[&FAR[..], &["--ignore", "numpy-float"]].concat())
        .exits(0);
    assert_eq!(project.read("a.py"), code);
}

#[test]
fn a_major_version_that_the_upgrade_lets_in_is_named() {
    let notes = [
        ("mindspore==2.9.0\nnumpy>=1.21\n", "2.10", true),
        ("mindspore==2.9.0\nnumpy<2\n", "2.10", false),
        ("mindspore==2.0.0\n", "2.9", false),
        ("mindspore==2.10.0\n", "2.10", false),
    ];
    for (pins, to, is_named) in notes {
        let project = Project::new(&[("a.py", NEW), ("requirements.txt", pins)]);
        assert_eq!(
            project
                .run(&["--to", to])
                .exits(0)
                .stdout
                .contains("require `numpy<2`"),
            is_named,
            "{pins}"
        );
    }
}
