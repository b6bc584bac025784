//! `msmigrate rules`, and packs from folders.

use std::{env, fs};

use crate::support::Project;
use crate::toy;

const EXTRA: &str = r#"format = 1

[[rule]]
id = "extra"
summary = "`first` is now `second`"
advice = "Call `toy.second`."
api = "toy.first"
deprecated = "2.0"
rename = "toy.second"
example = [{ before = "import toy\ntoy.first()\n", after = "import toy\ntoy.second()\n" }]
"#;

#[test]
fn the_built_in_rules_are_listed_and_pass_their_examples() {
    let project = Project::new(&[("a.py", "")]);
    project
        .run(&["rules", "list"])
        .exits(0)
        .stdout_has("device-target")
        .stdout_has("syntax-error");
    project
        .run(&["rules", "test"])
        .exits(0)
        .stdout_has(" passed, 0 failed\n");
}

#[test]
fn explain_shows_the_risk_and_the_examples() {
    let project = toy::project(&[]);
    project
        .run(&["rules", "explain", "risky", "--rules", "pack"])
        .exits(0)
        .stdout_has("it rounds differently")
        .stdout_has(
            "Before:\n    import toy\n    toy.rough()\n\nAfter:\n    import toy\n    toy.exact()\n",
        );
    project
        .run(&["rules", "explain", "syntax-error"])
        .exits(0)
        .stdout_has("not valid Python");
    project
        .run(&["rules", "--rules", "pack", "explain", "riksy"])
        .exits(2)
        .stderr_has("did you mean `risky`");
}

#[test]
fn test_checks_only_the_folder_that_it_is_given() {
    let wrong = EXTRA.replace("toy.second()", "toy.third()");
    let project = toy::project(&[("good/extra.toml", EXTRA), ("bad/extra.toml", &wrong)]);
    assert_eq!(
        project.run(&["rules", "test", "pack"]).exits(0).stdout,
        "5 passed, 0 failed\n"
    );
    assert_eq!(
        project
            .run(&["rules", "test", "good", "--rules", "pack"])
            .exits(0)
            .stdout,
        "1 passed, 0 failed\n"
    );
    let failed = project
        .run(&["rules", "test", "bad", "--rules", "pack"])
        .exits(1)
        .stdout_has("failed: extra");
    assert!(failed.stdout.ends_with("0 passed, 1 failed\n"));
}

#[test]
fn extend_rules_adds_to_the_pack() {
    let project = toy::project(&[
        ("more/extra.toml", EXTRA),
        ("a.py", "import toy\ntoy.first(toy.old())\n"),
    ]);
    toy::migrate(&project, &["--extend-rules", "more"]).exits(0);
    assert_eq!(project.read("a.py"), "import toy\ntoy.second(toy.new())\n");
}

#[test]
fn a_faulty_folder_gets_file_line_and_cause() {
    let project = toy::project(&[
        ("typo/extra.toml", &EXTRA.replace("advice", "advise")),
        ("empty/notes.md", ""),
    ]);
    project.write("gbk/extra.toml", b"format = 1\n# \xC9\xE8\n");
    toy::migrate(&project, &["--extend-rules", "typo"])
        .exits(2)
        .stderr_has("extra.toml:6:")
        .stderr_has("advise");
    toy::migrate(&project, &["--extend-rules", "gbk"])
        .exits(2)
        .stderr_has("extra.toml:2:")
        .stderr_has("UTF-8");
    toy::migrate(&project, &["--extend-rules", "empty"])
        .exits(2)
        .stderr_has("`empty` holds no rule file");
    toy::migrate(&project, &["--extend-rules", "nowhere"])
        .exits(2)
        .stderr_has("`nowhere`");
    project
        .run(&["rules", "list", "--rules", "typo"])
        .exits(2)
        .stderr_has("use --extend-rules");
}

#[test]
fn test_fails_a_name_that_the_index_does_not_have() {
    let index = "format 1\nreleases 1.0.0 2.0.0\ntoy\t1.0.0..\tmodule\n\
                 toy.first\t1.0.0..\tfunction\ntoy.second\t2.0.0..\tfunction\n";
    let project = toy::project(&[]);
    project.write("pack/index.txt", index);
    let test = |rules: &str| {
        project.write("pack/toy.toml", rules);
        project.run(&["rules", "test", "pack"])
    };
    test(EXTRA).exits(0);
    test(&EXTRA.replace("first", "frist"))
        .exits(1)
        .stdout_has("`toy.frist` is in no release of the index");
    test(&format!("{EXTRA}also = [\"toy.zeroth\"]\n"))
        .exits(1)
        .stdout_has("`toy.zeroth` is in no release");
    test(&EXTRA.replace("second", "third"))
        .exits(1)
        .stdout_has("replacement `toy.third` is missing from 2.0.0");
}

#[test]
fn explain_names_every_api_and_tells_how_the_rule_is_proven() {
    let project = toy::project(&[(
        "more/extra.toml",
        &format!("{EXTRA}also = [\"toy.zeroth\"]\n"),
    )]);
    project
        .run(&[
            "rules",
            "explain",
            "extra",
            "--rules",
            "pack",
            "--extend-rules",
            "more",
        ])
        .stdout_has("API:     toy.first\n         toy.zeroth\n");
    project
        .run(&["rules", "explain", "dense-init"])
        .stdout_has("Proof:   run on real releases");
    project
        .run(&["rules", "explain", "op-timeout"])
        .stdout_has("only read from source: it needs an Ascend card");
}

#[test]
fn markdown_shows_a_rule_as_text_and_its_fix_as_a_diff() {
    let project = toy::project(&[(
        "more/extra.toml",
        &EXTRA.replace("is now", "<b>*is*</b> `<now>`"),
    )]);
    project
        .run(&[
            "rules",
            "list",
            "--format",
            "markdown",
            "--rules",
            "pack",
            "--extend-rules",
            "more",
        ])
        .exits(0)
        .stdout_has("| [toy (5 rules)](#toy-5-rules) | 5 | 1 | 0 | 1 |\n")
        .stdout_has(
            "## extra (1 rule)\n\n### extra\n\n`first` \\<b>\\*is\\*\\</b> `<now>` `second`.\n",
        )
        .stdout_has("```diff\n import toy\n-toy.first()\n+toy.second()\n```\n");
}

#[test]
fn the_reference_page_is_in_step_with_the_rules() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    let page = Project::new(&[("a.py", "")])
        .run(&["rules", "list", "--format", "markdown"])
        .exits(0)
        .stdout;
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(path, &page).unwrap();
    }
    let is_in_step = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page;
    assert!(
        is_in_step,
        "docs/reference.md is out of date; run `UPDATE_REFERENCE=1 cargo test --test cli reference`"
    );
}

#[test]
fn the_examples_of_the_garden_pack_hold() {
    let garden = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/garden");
    Project::new(&[("empty.py", "")])
        .run(&["rules", "test", garden])
        .exits(0);
}
