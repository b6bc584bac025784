//! `--interactive`, through a pseudo-terminal.

use crate::support::{FIXABLE, FIXED, Output, Project};

const TWO_RULES: &str = "import mindspore as ms\nms.set_context(device_target=\"CPU\")\nms.set_context(max_call_depth=9)\n";

fn answer(project: &Project, answers: &str, range: [&str; 2], more: &[&str]) -> Output {
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/terminal.py");
    let command = [
        driver,
        answers,
        env!("CARGO_BIN_EXE_msmigrate"),
        "--interactive",
        "--from",
        range[0],
        "--to",
        range[1],
    ];
    project.python(&[&command, more].concat())
}

#[test]
fn without_a_terminal_it_says_so() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    project
        .migrate(&["--interactive"])
        .exits(2)
        .stderr_has("needs a terminal");
    assert_eq!(project.read("a.py"), FIXABLE);
}

#[test]
fn makes_what_is_accepted_and_reports_what_is_declined() {
    let project = Project::new(&[("a.py", TWO_RULES)]);
    answer(&project, "what,n,Y", ["2.4", "2.5"], &[])
        .stdout_has("deprecated[device-target]")
        .stdout_has("\x1b[32m+ms.set_device(\"CPU\")")
        .stdout_has("edits a.py, line 2")
        .stdout_has("Ctrl-C leaves every file")
        .stdout_has("you declined the fix")
        .stdout_has("asked 3, exit 1");
    let expected = "import mindspore as ms\nms.set_context(device_target=\"CPU\")\nms.set_recursion_limit(9)\n";
    assert_eq!(project.read("a.py"), expected);
    project.run(&["undo"]).exits(0);
    assert_eq!(project.read("a.py"), TWO_RULES);
}

#[test]
fn all_accepts_a_rule_and_quit_keeps_what_was_accepted() {
    let project = Project::new(&[
        ("a.py", FIXABLE),
        ("b.py", FIXABLE),
        ("c.py", TWO_RULES),
        ("d.py", TWO_RULES),
    ]);
    answer(&project, "a,q", ["2.4", "2.5"], &[]).stdout_has("asked 2, exit 1");
    assert_eq!([project.read("a.py"), project.read("b.py")], [FIXED, FIXED]);
    assert_eq!(
        project.read("d.py"),
        format!("{FIXED}ms.set_context(max_call_depth=9)\n")
    );
}

#[test]
fn an_interrupt_writes_nothing_and_an_end_of_input_quits() {
    let project = Project::new(&[("a.py", FIXABLE), ("b.py", FIXABLE)]);
    answer(&project, "y", ["2.4", "2.5"], &[]).stdout_has("asked 2, exit -2");
    assert_eq!(project.read("a.py"), FIXABLE);
    answer(&project, "y,\x04", ["2.4", "2.5"], &[]).stdout_has("asked 2, exit 1");
    assert_eq!(
        [project.read("a.py"), project.read("b.py")],
        [FIXED, FIXABLE]
    );
}

#[test]
fn edits_that_only_work_together_are_one_question() {
    let main = "import mindspore as ms\nimport setup\nms.set_context(device_target=\"GPU\", device_id=1)\n";
    let setup = "import mindspore as ms\nms.set_context(device_target=\"GPU\", device_id=1)\n";
    let steps = "import mindspore.dataset.vision.py_transforms as T\nsteps = [T.Decode(), T.Normalize([1], [1])]\n";
    let net = "from mindspore import ops\nif wide:\n    up = ops.ResizeBilinear((4, 4))\nelse:\n    up = ops.ResizeBilinear((2, 2))\nup(x)\n";
    let files = [
        ("main.py", main),
        ("setup.py", setup),
        ("steps.py", steps),
        ("net.py", net),
    ];
    let (declining, accepting, plain) = (
        Project::new(&files),
        Project::new(&files),
        Project::new(&files),
    );
    answer(&declining, "n,n,n", ["2.0", "2.10"], &[])
        .stdout_has("which belong together")
        .stdout_has("asked 3, exit 1");
    assert_eq!(declining.snapshot(), plain.snapshot());
    answer(&accepting, "y,y,y", ["2.0", "2.10"], &[]).stdout_has("asked 3,");
    plain.run(&["--from", "2.0", "--to", "2.10"]);
    assert_eq!(accepting.snapshot(), plain.snapshot());
    assert_ne!(accepting.snapshot(), declining.snapshot());
}

#[test]
fn a_dry_run_prints_the_accepted_patch_and_code_stays_text() {
    let source = format!("{FIXABLE}# \x1b]0;title\x07\n");
    let project = Project::new(&[("a.py", &source)]);
    let shown = answer(&project, "y", ["2.4", "2.5"], &["--dry-run"])
        .stdout_has("+++ b/a.py")
        .stdout_has("␛]0;title");
    assert!(!shown.stdout.contains("\x1b]0;"));
    assert_eq!(project.read("a.py"), source);
}

#[test]
fn a_file_that_changes_during_the_run_is_left_with_the_fixes_that_count_on_it() {
    let main = FIXABLE.replace("\nms.", "\nimport helper\nms.");
    let project = Project::new(&[("main.py", main.as_str()), ("helper.py", FIXABLE)]);
    answer(&project, "+helper.py", ["2.4", "2.5"], &[])
        .stdout_has("the file changed while")
        .stdout_has("exit 1");
    assert_eq!(
        [project.read("main.py"), project.read("helper.py")],
        [main, format!("{FIXABLE}# mine\n")]
    );
}
