//! `--include-docs`, beyond what `tests/cases/docstrings.txt` can show.

use crate::support::Project;

const GARDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/garden");
const SPLIT: &str = "\
\"\"\"Use it.

>>> import mindspore as ms
>>> ms.set_context(mode=0, device_target=\"CPU\")
\"\"\"
";

#[test]
fn doctest_passes_on_the_new_release() {
    let source = "\
from garden import sow

def row():
    \"\"\"种一行.

    >>> import garden
    >>> garden.set_option(bed=1, name='a')  # doctest: +SKIP
    >>> for seed in range(2):
    ...     sow(seed)
    0
    1
    >>> garden.dig(1,
    ...            depth=2)
    2
    \"\"\"
    return sow(0)
";
    let project = Project::new(&[("beds.py", source)]);
    let library = "def plant(seed): return seed\ndef dig(place, deep): return deep\n";
    project.write("garden.py", library);
    project
        .run(&[
            "--include-docs",
            "--rules",
            GARDEN,
            "--from",
            "1.0",
            "--to",
            "2.0",
            "beds.py",
        ])
        .exits(0);
    project
        .python(&["-B", "-m", "doctest", "-v", "beds.py"])
        .exits(0)
        .stdout_has("3 passed");
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("beds.py"), source);
}

#[test]
fn reasons_count_lines_in_the_file_as_it_is_on_disk() {
    let late = "import mindspore as ms\nprint(ms.ops.ones(2) + 1)\nms.set_context(device_target=\"CPU\")\n";
    let example: String = late
        .lines()
        .map(|line| format!("    >>> {line}\n"))
        .collect();
    let source = format!("{SPLIT}def f():\n    '''\n{example}    '''\n");
    let project = Project::new(&[
        ("a.py", source),
        (
            "b.py",
            format!("{SPLIT}{late}")
                .replace("mode=0, device_target=\"CPU\"", "mode=0, max_call_depth=9"),
        ),
    ]);
    let run = |more: &[&str]| {
        project
            .migrate(&[&["--include-docs", "--format", "concise"], more].concat())
            .exits(1)
    };
    run(&["--check"])
        .stdout_has("a.py:10:")
        .stdout_has("at a.py:9")
        .stdout_has("b.py:8:")
        .stdout_has("at b.py:7");
    run(&[])
        .stdout_has("a.py:11:")
        .stdout_has("at a.py:10")
        .stdout_has("b.py:9:")
        .stdout_has("at b.py:8");
}

#[cfg(unix)]
#[test]
fn interactive_asks_about_each_example() {
    let project = Project::new(&[("a.py", SPLIT), ("b.py", SPLIT)]);
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/terminal.py");
    let options = [
        "--interactive",
        "--include-docs",
        "--from",
        "2.4",
        "--to",
        "2.5",
    ];
    let shown = project.python(
        &[
            &[driver, "n,y", env!("CARGO_BIN_EXE_msmigrate")],
            &options[..],
        ]
        .concat(),
    );
    shown
        .stdout_has("+>>> ms.set_device(\"CPU\")")
        .stdout_has("you declined the fix")
        .stdout_has("asked 2, exit 1");
    assert_eq!(project.read("a.py"), SPLIT);
    assert!(
        project
            .read("b.py")
            .contains(">>> ms.set_device(\"CPU\")\n")
    );
}
