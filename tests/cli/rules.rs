//! `msmigrate rules`, and packs from folders.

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
    project.run(&["rules", "list"]).exits(0).stdout_has("device-target").stdout_has("syntax-error");
    project.run(&["rules", "test"]).exits(0).stdout_has(" passed, 0 failed\n");
}

#[test]
fn explain_shows_the_risk_and_the_examples() {
    let project = toy::project(&[]);
    project
        .run(&["rules", "explain", "risky", "--rules", "pack"])
        .exits(0)
        .stdout_has("it rounds differently")
        .stdout_has("Before:\n    import toy\n    toy.rough()\n\nAfter:\n    import toy\n    toy.exact()\n");
    project.run(&["rules", "explain", "syntax-error"]).exits(0).stdout_has("not valid Python");
    project.run(&["rules", "--rules", "pack", "explain", "riksy"]).exits(2).stderr_has("did you mean `risky`");
}

#[test]
fn test_checks_only_the_folder_that_it_is_given() {
    let wrong = EXTRA.replace("toy.second()", "toy.third()");
    let project = toy::project(&[("good/extra.toml", EXTRA), ("bad/extra.toml", &wrong)]);
    assert_eq!(project.run(&["rules", "test", "pack"]).exits(0).stdout, "5 passed, 0 failed\n");
    assert_eq!(project.run(&["rules", "test", "good", "--rules", "pack"]).exits(0).stdout, "1 passed, 0 failed\n");
    let failed = project.run(&["rules", "test", "bad", "--rules", "pack"]).exits(1).stdout_has("failed: extra");
    assert!(failed.stdout.ends_with("0 passed, 1 failed\n"));
}

#[test]
fn extend_rules_adds_to_the_pack() {
    let project = toy::project(&[("more/extra.toml", EXTRA), ("a.py", "import toy\ntoy.first(toy.old())\n")]);
    toy::migrate(&project, &["--extend-rules", "more"]).exits(0);
    assert_eq!(project.read("a.py"), "import toy\ntoy.second(toy.new())\n");
}

#[test]
fn a_faulty_folder_gets_file_line_and_cause() {
    let project = toy::project(&[("typo/extra.toml", &EXTRA.replace("advice", "advise")), ("empty/notes.md", "")]);
    project.write("gbk/extra.toml", b"format = 1\n# \xC9\xE8\n");
    toy::migrate(&project, &["--extend-rules", "typo"]).exits(2).stderr_has("extra.toml:6:").stderr_has("advise");
    toy::migrate(&project, &["--extend-rules", "gbk"]).exits(2).stderr_has("extra.toml:2:").stderr_has("UTF-8");
    toy::migrate(&project, &["--extend-rules", "empty"]).exits(2).stderr_has("`empty` holds no rule file");
    toy::migrate(&project, &["--extend-rules", "nowhere"]).exits(2).stderr_has("`nowhere`");
    project.run(&["rules", "list", "--rules", "typo"]).exits(2).stderr_has("use --extend-rules");
}
