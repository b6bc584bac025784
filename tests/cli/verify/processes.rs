//! The commands that can be recorded, and what they notice of it.

use super::{TRAIN, project, record, verify};

const ENDLESS: &[&str] = &["python3", "train.py", "1000000000"];

#[test]
fn files_output_and_sitecustomize_stay_as_they_are() {
    let project = project();
    project.write("../site-packages/sitecustomize.py", "print('customized')\n");
    project.write(
        "model.py",
        project
            .read("model.py")
            .replace("half = ", "print('called'); half = "),
    );
    project.write(
        "once.py",
        "import toy, model\nmodel.Net()(toy.noise(4), toy.noise(4))\nprint(__name__)\n",
    );
    let before = project.snapshot();
    let output = record(&project, &[], &["python3", "once.py"]).exits(0);
    assert_eq!(
        output.stdout.lines().collect::<Vec<_>>(),
        ["customized", "called", "__main__"]
    );
    let mut after = project.snapshot();
    after.remove(std::path::Path::new("run.rec")).unwrap();
    assert_eq!(before, after);
}

#[test]
fn modules_and_child_processes_are_recorded() {
    let project = project();
    project.write(
        "launch.py",
        "import subprocess, sys\nsubprocess.run([sys.executable, 'train.py', '2'])\n",
    );
    project.write(
        "workers.py",
        r#"import multiprocessing
import toy, model

def work():
    model.Net()(toy.noise(4), toy.Tensor([1, 2, 3, 4], "int64"))

if __name__ == "__main__":
    multiprocessing.Process(target=work).start()
"#,
    );
    for command in [
        &["python3", "-m", "train", "2"][..],
        &["python3", "launch.py"],
        &["python3", "workers.py"],
    ] {
        record(&project, &[], command).exits(0);
        verify(&project, "division", &[], command)
            .exits(1)
            .stdout_has("Net.block.positions");
    }
}

#[test]
fn a_long_run_is_stopped_in_both_commands() {
    let project = project();
    let output = record(&project, &["--stop-after", "40"], ENDLESS)
        .exits(0)
        .stderr_has("was stopped");
    assert!(!output.stderr.contains("Traceback"), "{}", output.stderr);
    verify(&project, "", &[], ENDLESS)
        .exits(0)
        .stdout_has("3 optimizer steps");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_usable_recording() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process_group};

    let project = project();
    let mut recorder = super::recorder(&project, &[], ENDLESS);
    let mut child = recorder
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.nth(5).unwrap().unwrap(), "step 5");
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    lines.for_each(drop);
    assert!(child.wait().unwrap().success());
    verify(&project, "division", &[], ENDLESS)
        .exits(1)
        .stdout_has("Net.block.positions");
}

#[test]
fn a_command_that_shows_nothing_is_an_error() {
    let project = project();
    record(&project, &[], &["no-such-program"])
        .exits(2)
        .stderr_has("no-such-program");
    record(&project, &[], &["python3", "-c", "import absent"])
        .exits(2)
        .stderr_has("nothing was recorded");
    assert!(!project.path("run.rec").exists());
    std::fs::remove_file(project.path("pack/hook.py")).unwrap();
    record(&project, &[], TRAIN)
        .exits(2)
        .stderr_has("has no hook.py");
}
