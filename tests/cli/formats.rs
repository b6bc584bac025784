//! The text, concise and JSON views.

use crate::support::{FIXABLE, LEFT, Output, Project, RANGE};
use crate::toy;

#[test]
fn positions_point_into_the_file_as_it_is_afterwards() {
    let source = "import mindspore as ms\nms.set_context(mode=0, device_target=\"CPU\")\nms.set_context(check_bprop=True)\n";
    let project = Project::new(&[("a.py", source)]);
    let line = || {
        project
            .read("a.py")
            .lines()
            .position(|line| line.contains("check_bprop"))
            .unwrap()
            + 1
    };
    project
        .migrate(&["--format", "concise", "--dry-run"])
        .stderr_has("a.py:3:");
    let output = project.migrate(&["--format", "concise"]);
    assert_eq!(line(), 4);
    output.stdout_has("a.py:4:");
}

#[test]
fn text_groups_repeats_but_lists_all_that_breaks_and_puts_it_last() {
    let source = format!(
        "import toy\n{}{}",
        "toy.gone()\n".repeat(12),
        "toy.stale()\n".repeat(1000)
    );
    let project = toy::project(&[("a.py", &source)]);
    let text = toy::migrate(&project, &[])
        .exits(1)
        .stdout_has("999 more like this")
        .stdout_has("--select stale")
        .stdout;
    assert!(text.lines().count() < 60, "{text}");
    assert!(
        (2..=13).all(|line| text.contains(&format!("a.py:{line}:1\n"))),
        "{text}"
    );
    assert!(text.find("deprecated[stale]").unwrap() < text.find("breaks[gone]").unwrap());
}

#[test]
fn the_summary_tells_of_rules_that_need_from() {
    let project = toy::project(&[("a.py", "import toy\ntoy.shifted()\n")]);
    project
        .run(&["--rules", "pack", "--to", "2.0"])
        .exits(0)
        .stdout_has("Skipped 1 rule")
        .stdout_has("--from");
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let project = Project::new(&[("a.py", "")]);
    for number in 0..40 {
        project.write(
            format!("m{number}.py"),
            if number % 2 == 0 { FIXABLE } else { LEFT },
        );
    }
    let [one, four] = ["1", "4"].map(|threads| {
        Output::of(
            project
                .command(".")
                .env("RAYON_NUM_THREADS", threads)
                .args(RANGE)
                .arg("--dry-run"),
        )
        .exits(1)
    });
    assert_eq!((one.stdout, one.stderr), (four.stdout, four.stderr));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(&[("a.py", FIXABLE), ("b.py", LEFT)]);
    for mode in ["--dry-run", "--check"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Output::of(project.command(".").args(RANGE).arg(mode).stdout(writer)).exits(1);
        assert!(!output.stderr.contains("error"), "{}", output.stderr);
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_colour_and_none_of_the_users_control_characters() {
    const ON_TERMINAL: &str =
        "import os, pty, sys; os.environ['TERM'] = 'xterm'; pty.spawn(sys.argv[1:])";
    let comment = "  # \x1b[5m \x07 \u{9b} \u{202e}\n";
    let project = Project::new(&[
        ("fix\x1b[5m.py", FIXABLE.trim_end().to_owned() + comment),
        ("left\x1b[5m\u{9b}.py", LEFT.trim_end().to_owned() + comment),
    ]);
    for format in ["text", "concise", "json"] {
        let options = ["--dry-run", "--format", format];
        let command = [
            &["-c", ON_TERMINAL, env!("CARGO_BIN_EXE_msmigrate")][..],
            &RANGE,
            &options,
        ]
        .concat();
        let shown = project.python(&command).stdout_has("left").stdout;
        assert!(
            !shown.contains("\x1b[5m") && !shown.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
        assert_eq!(
            shown.contains("\x1b[32m+ms.set_device"),
            format != "json",
            "{shown:?}"
        );
        assert!(!project.migrate(&options).stderr.contains('\x1b'));
    }
}

#[test]
fn apis_of_which_a_rule_says_the_same_are_one_group() {
    let names = "from mindspore.nn.transformer import AttentionMask, TransformerOpParallelConfig\n";
    let project = Project::new(&[("a.py", names.repeat(6))]);
    let output = project
        .run(&["--to", "2.10", "--check"])
        .exits(1)
        .stdout_has("11 more like this");
    assert_eq!(
        output
            .stdout_has(".TransformerOpParallelConfig)\n")
            .stdout
            .matches("= help:")
            .count(),
        1
    );
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_messages_wrapped_to_its_width() {
    let project = Project::new(&[(
        "a.py",
        "import mindspore as ms\nms.ops.interpolate(x, sizes=s)\n",
    )]);
    let on_terminal = "import os, pty, sys
os.environ['NO_COLOR'] = '1'
pty.spawn(['sh', '-c', 'stty rows 24 cols 70; exec \"$0\" --to 2.5 --check', sys.argv[1]])";
    let wrapped = project
        .python(&["-c", on_terminal, env!("CARGO_BIN_EXE_msmigrate")])
        .stdout;
    let piped = project.run(&["--to", "2.5", "--check"]).stdout;
    let widest = |text: &str| {
        text.lines()
            .take_while(|line| !line.starts_with("MindSpore"))
            .map(str::len)
            .max()
    };
    assert!(
        widest(&wrapped) <= Some(70) && widest(&piped) > Some(70),
        "{wrapped}"
    );
    assert!(
        wrapped.split_whitespace().eq(piped.split_whitespace()),
        "{wrapped}"
    );
}
