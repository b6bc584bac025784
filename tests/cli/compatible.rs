//! `--compatible-with`: the result has to work on an older release too.

use crate::support::{FIXABLE, Project};

const BOTH: [&str; 6] = ["--from", "2.0", "--to", "2.10", "--compatible-with", "2.0"];
const GONE: &str = "from mindspore import ms_function\n\n@ms_function\ndef f(x):\n    return x\n";

#[test]
fn a_fix_for_both_is_made_and_a_lasting_deprecation_is_no_work() {
    let project = Project::new(&[("a.py", GONE), ("b.py", FIXABLE)]);
    project.run(&BOTH).exits(0).stdout_has("also hold on 2.0");
    assert_eq!(project.read("a.py"), GONE.replace("ms_function", "jit"));
    assert_eq!(project.read("b.py"), FIXABLE);
    project.run(&[&BOTH[..], &["--check"]].concat()).exits(0);
}

#[test]
fn the_configuration_gives_it_and_the_option_replaces_it() {
    let config = "from = \"2.0\"\nto = \"latest\"\ncompatible-with = \"2.0\"\n";
    let project = Project::new(&[("a.py", FIXABLE), ("msmigrate.toml", config)]);
    project.run(&["--check"]).exits(0);
    project.run(&["--compatible-with", "2.5"]).exits(0);
    assert!(project.read("a.py").contains("set_device"));
}

#[test]
fn a_release_that_is_unknown_or_after_the_target_is_refused() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project
        .migrate(&["--compatible-with", "2.7"])
        .exits(2)
        .stderr_has("after the target");
    project
        .migrate(&["--compatible-with", "old"])
        .exits(2)
        .stderr_has("--compatible-with");
}

#[test]
fn pins_allow_both_releases() {
    let pins = [
        ("mindspore>=2.0", "mindspore>=2.0"),
        ("mindspore==2.0.0", "mindspore>=2.0,<=2.10.0"),
        ("mindspore~=2.0.0", "mindspore>=2.0,<2.11"),
        ("mindspore==2.10.0", "mindspore>=2.0,<=2.10.0"),
        ("mindspore>=2.0,<2.3", "mindspore>=2.0,<2.11"),
        (
            "mindspore>=2.0\nnumpy==1.21.6",
            "mindspore>=2.0\nnumpy>=1.21.6,<=1.25.0",
        ),
    ];
    let dockerfile = "FROM python:3.9\nRUN pip install mindspore==2.0.0\n";
    for (before, after) in pins {
        let project = Project::new(&[
            ("a.py", GONE),
            ("requirements.txt", before),
            ("Dockerfile", dockerfile),
        ]);
        project.run(&BOTH).exits(0);
        assert_eq!(project.read("requirements.txt"), after);
        assert_eq!(project.read("Dockerfile"), dockerfile);
        project.run(&[&BOTH[..], &["--check"]].concat()).exits(0);
    }
}

#[test]
fn a_lower_bound_is_never_lowered() {
    let project = Project::new(&[("a.py", GONE), ("requirements.txt", "mindspore>=2.3\n")]);
    let result = project
        .run(&[&BOTH[..], &["--format", "json"]].concat())
        .exits(1)
        .json();
    assert!(
        result["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["cause"] == "pin-compatible")
    );
    assert_eq!(project.read("requirements.txt"), "mindspore>=2.3\n");
}

const INDEX: &str = "format 1
releases 1.0.0 2.0.0
garden\t1.0.0..\tmodule
garden.Hose\t1.0.0..\tclass\tstar\t()
garden.dig\t1.0.0..2.0.0\tfunction\tstar\t(depth)
garden.dig\t2.0.0..\tfunction\tstar\t(inches)
garden.plant\t2.0.0..\tfunction\tstar\t()
garden.rake\t1.0.0..2.0.0\tfunction\tstar\t()
garden.sow\t1.0.0..2.0.0\tfunction\tstar\t()
garden.sweep\t1.0.0..\tfunction\tstar\t()
";
const GARDEN: [&str; 8] = [
    "--rules",
    "../pack",
    "--from",
    "1.0",
    "--to",
    "2.0",
    "--compatible-with",
    "1.0",
];

fn rule(name: &str, action: &str) -> String {
    format!(
        "[[rule]]\nid = '{name}'\nsummary = 'gone'\nadvice = 'Mend it.'\napi = 'garden.{name}'\nremoved = '2.0'\n\
         {action}\n[[rule.example]]\nbefore = ''\n"
    )
}

fn garden(code: &str) -> Project {
    let rules = [
        rule("sow", "rename = 'garden.plant'"),
        rule("dig", "arguments = [{ rename = 'depth', to = 'inches' }]"),
        rule("rake", "rename = 'garden.sweep'\nfix_since = '2.0'"),
    ];
    Project::new(&[
        ("a.py", code),
        ("requirements.txt", "garden>=1.0\n"),
        ("../pack/pack.toml", "format = 1\nlibrary = 'garden'\n"),
        ("../pack/index.txt", INDEX),
        (
            "../pack/rules.toml",
            &format!("format = 1\n{}", rules.concat()),
        ),
    ])
}

#[test]
fn an_import_of_a_moved_name_gets_a_fallback_that_runs_on_both() {
    let project = garden("from garden import Hose, sow\r\nprint(sow())\r\n");
    project.run(&GARDEN).exits(0);
    let guard = "try:\r\n    from garden import plant as sow\r\nexcept ImportError:\r\n    from garden import sow\r\n";
    assert_eq!(
        project.read("a.py"),
        format!("from garden import Hose\r\n{guard}print(sow())\r\n")
    );
    assert_eq!(project.read("requirements.txt"), "garden>=1.0\n");
    project.run(&[&GARDEN[..], &["--check"]].concat()).exits(0);
    for name in ["sow", "plant"] {
        project.write(
            "garden.py",
            format!("class Hose: pass\ndef {name}(): return 7\n"),
        );
        project.python(&["a.py"]).stdout_has("7");
    }
}

#[test]
fn a_break_with_no_spelling_for_both_is_reported() {
    let code = "import garden\ngarden.sow()\ngarden.dig(depth=1)\ngarden.rake()\n";
    let project = garden(code);
    let result = project
        .run(&[&GARDEN[..], &["--unsafe-fixes", "--format", "json"]].concat())
        .exits(1)
        .json();
    let causes: Vec<_> = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| &finding["cause"])
        .collect();
    assert_eq!(causes, ["compatible"; 3]);
    assert_eq!(project.read("a.py"), code);
}
