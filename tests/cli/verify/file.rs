//! The recording as a file.

use super::{TRAIN, project, record, recorded, verify};

#[test]
fn it_moves_to_another_folder() {
    let elsewhere = project();
    elsewhere.write("run.rec", recorded().bytes("run.rec"));
    verify(&elsewhere, "", &[], TRAIN).exits(0);
    verify(&elsewhere, "division", &[], TRAIN)
        .exits(1)
        .stdout_has("model.py:5");
}

#[cfg(unix)]
#[test]
fn only_its_owner_may_read_it() {
    assert_eq!(recorded().mode("run.rec"), 0o600);
}

#[test]
fn a_model_beyond_the_limit_is_sampled() {
    let project = project();
    project.write(
        "large.py",
        r#"import toy

class Large(toy.Cell):
    def __init__(self):
        super().__init__()
        self.scale = toy.Scale(50_000)

    def construct(self, x):
        return self.scale(x).double()

Large()(toy.noise(50_000))
"#,
    );
    let command = &["python3", "large.py"];
    record(&project, &["--max-size", "100kB"], command)
        .exits(0)
        .stderr_has("sampled to fit");
    assert!(project.bytes("run.rec").len() <= 100_000);
    verify(&project, "", &[], command)
        .exits(0)
        .stdout_has("sampled to fit");
    verify(
        &project,
        "rounding",
        &["--tolerance", "float64=1e-7"],
        command,
    )
    .exits(1)
    .stdout_has("`Large` differs");
}

#[test]
fn a_damaged_or_foreign_file_is_refused_before_the_command_runs() {
    let project = recorded();
    let whole = project.bytes("run.rec");
    let command = &["python3", "-c", "open('ran', 'w')"];
    let mut flipped = whole.clone();
    flipped[200] ^= 0xff;
    for damaged in [&whole[..whole.len() / 2], &flipped] {
        project.write("run.rec", damaged);
        verify(&project, "", &[], command)
            .exits(2)
            .stderr_has("`run.rec` is damaged");
    }
    for foreign in ["", "PK", "weights"] {
        project.write("run.rec", foreign);
        verify(&project, "", &[], command)
            .exits(2)
            .stderr_has("`run.rec` is not a recording");
    }
    project.write("run.rec", whole);
    project
        .run(&["verify", "run.rec", "--", "python3"])
        .exits(2)
        .stderr_has("a recording of `toy`");
    project.python(&[
        "-c",
        "import zipfile; zipfile.ZipFile('run.rec', 'w').writestr('msmigrate-recording.json', '{\"format\": 9}')",
    ]);
    verify(&project, "", &[], command)
        .exits(2)
        .stderr_has("has format 9");
    assert!(!project.path("ran").exists());
}

#[test]
fn it_replaces_no_other_kind_of_file() {
    let project = project();
    project.write("run.rec", "notes");
    record(&project, &[], TRAIN)
        .exits(2)
        .stderr_has("is not a recording");
    assert_eq!(project.read("run.rec"), "notes");
}
