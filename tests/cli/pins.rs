//! Pins: the starting release that they give, and their updates.

use crate::support::{FIXABLE, FIXED, Project};

const TO: [&str; 2] = ["--to", "2.5"];
const UNTOUCHED: &str = "import mindspore as ms\n";

/// Beside code whose fix needs 2.5. A second run has to change nothing.
#[track_caller]
fn assert_updates(name: &str, before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) {
    let code = format!("{FIXABLE}ms.set_context(mode=ms.GRAPH_MODE)\n");
    let project = Project::new(&[("train.py", code.as_bytes()), (name, before.as_ref())]);
    project.run(&TO).exits(0);
    assert_eq!(
        project.bytes(name).escape_ascii().to_string(),
        after.as_ref().escape_ascii().to_string()
    );
    project.run(&["--to", "2.5", "--check"]).exits(0);
}

#[test]
fn plain_requirements_are_updated() {
    let lines = [
        ("mindspore==2.4.10  # 训练", "mindspore==2.5.0  # 训练"),
        ("MindSpore >= 2.0", "MindSpore >= 2.5"),
        ("mindspore>2.0,<2.4", "mindspore>=2.5,<2.6"),
        ("mindspore~=2.3.0", "mindspore~=2.5.0"),
        ("mindspore~=2.3", "mindspore~=2.5"),
        ("mindspore==2.4.*", "mindspore==2.5.*"),
        (
            "mindspore==2.0.0rc1 ; python_version < '3.10'",
            "mindspore==2.5.0 ; python_version < '3.10'",
        ),
        ("mindspore<3", "mindspore<3,>=2.5"),
        ("mindspore", "mindspore>=2.5"),
        ("mindspore-gpu==1.10.1", "mindspore==2.5.0"),
        ("mindspore_ascend>=1.8", "mindspore>=2.5"),
        (
            "mindspore-gpu==1.9.0\nmindspore-ascend==1.9.0",
            "mindspore==2.5.0",
        ),
        ("mindspore>=2.5", "mindspore>=2.5"),
        (
            "mindspore-lite==2.0\n# mindspore==1.0",
            "mindspore-lite==2.0\n# mindspore==1.0",
        ),
    ];
    for (before, after) in lines {
        assert_updates(
            "requirements.txt",
            format!("numpy\n{before}\n"),
            format!("numpy\n{after}\n"),
        );
    }
}

#[test]
fn every_format_is_updated() {
    let files = [
        ("requirements/gpu.txt", "mindspore==@\n"),
        (
            "pyproject.toml",
            "[project]\ndependencies = [\n  \"mindspore==@\",  # why\n]\n",
        ),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\nmindspore = { version = \"^@\" }\n",
        ),
        ("Pipfile", "[packages]\nmindspore = \"==@\"\n"),
        (
            "setup.py",
            "NEEDS = ['mindspore>=@']\nprint('mindspore==1.0')\nsetup(install_requires=NEEDS)\n",
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n    numpy\n    mindspore==@\n",
        ),
        (
            "environment.yml",
            "dependencies:\n  - mindspore::mindspore=@\n  - pip:\n    - mindspore==@\n",
        ),
    ];
    for (name, text) in files {
        assert_updates(name, text.replace('@', "2.4.0"), text.replace('@', "2.5.0"));
    }
}

#[test]
fn installers_and_tools_are_updated() {
    let files = [
        (
            "Dockerfile",
            "FROM python:3.11\n# 安装\nRUN apt-get update && \\\n  # why\n  pip3 install -U mindspore==@ tqdm\n",
        ),
        (
            "docker/gpu.Dockerfile",
            "RUN [\"pip\", \"install\", \"mindspore==@\"]\r\n",
        ),
        (
            "scripts/setup.sh",
            "if true; then\n  python -m pip install \\\n    \"mindspore>=@\"\nfi\n",
        ),
        (
            "setup.sh",
            "conda install -y -c mindspore mindspore=@\nbash -c 'uv pip install mindspore==@'\n",
        ),
        ("setup.bat", "@echo off\r\npip install mindspore==@\r\n"),
        ("Makefile", "install:\n\t@pip install mindspore==@\n"),
        (
            ".github/workflows/ci.yml",
            "name: 测试\njobs:\n  a:\n    steps:\n      - run: pip install mindspore==@\n",
        ),
        (
            ".github/workflows/ci.yml",
            "steps:\n  - run: |\n      echo ${{ matrix.os }}\n      pip install mindspore==@\n",
        ),
        (
            ".gitlab-ci.yml",
            "test:\n  script:\n    - \"pip install mindspore==@\"\n    - >\n      pip install\n      mindspore==@\n",
        ),
        (
            "tox.ini",
            "[testenv]\ndeps =\n    gpu: mindspore==@\ncommands = pip install mindspore==@\n",
        ),
        ("tox.toml", "[env_run_base]\ndeps = [\"mindspore==@\"]\n"),
        ("pixi.toml", "[pypi-dependencies]\nmindspore = \"==@\"\n"),
        (
            "hatch.toml",
            "[envs.default]\ndependencies = [\"mindspore==@\"]\n",
        ),
        (
            "tool.py",
            "# /// script\n# dependencies = [\n#   \"mindspore==@\",\n# ]\n# ///\nprint('mindspore==1.0')\n",
        ),
    ];
    for (name, text) in files {
        let with = |version| text.replace("=@", &format!("={version}"));
        assert_updates(name, with("2.4.0"), with("2.5.0"));
    }
}

#[test]
fn the_commands_of_a_notebook_are_updated() {
    let notebook = |version: &str| {
        let sources = [
            format!("!pip uninstall -y mindspore\n%pip install mindspore=={version}"),
            format!("%%bash\npip install mindspore=={version}"),
            format!("%%writefile requirements.txt\nmindspore=={version}"),
        ];
        let cells =
            sources.map(|source| serde_json::json!({ "cell_type": "code", "source": source }));
        serde_json::json!({ "cells": cells, "nbformat": 4 }).to_string()
    };
    assert_updates("a.ipynb", notebook("2.4.0"), notebook("2.5.0"));
}

#[test]
fn what_only_looks_like_a_pin_stays() {
    let text = "# pip install mindspore==2.0.0\npip install mindspore mindspore-lite==2.0\nconda install -c mindspore x\n";
    assert_updates("setup.sh", text, text);
}

#[test]
fn other_names_become_the_present_one() {
    assert_updates(
        "requirements.txt",
        "mindspore-cpu==1.10.1\n",
        "mindspore==2.5.0\n",
    );
    assert_updates(
        "requirements.txt",
        "mindspore-dev==2.0.0.dev20230109\n",
        "mindspore==2.5.0\n",
    );
}

#[test]
fn numpy_is_raised_as_little_as_will_do() {
    let lines = [
        ("numpy==1.21.6", "numpy==1.25.0"),
        ("numpy>=1.17,<1.22", "numpy>=1.17,<1.26"),
        ("numpy>=1.17", "numpy>=1.17"),
        ("numpy==1.26.4", "numpy==1.26.4"),
        (
            "numpy==1.19.5; python_version < '3.8'",
            "numpy==1.19.5; python_version < '3.8'",
        ),
    ];
    for (before, after) in lines {
        let project =
            Project::new(&[("requirements.txt", format!("mindspore==2.0.0\n{before}\n"))]);
        project.run(&["--to", "2.10"]).exits(0);
        assert_eq!(
            project.read("requirements.txt"),
            format!("mindspore==2.10.0\n{after}\n")
        );
    }
}

#[test]
fn a_python_that_the_target_lacks_is_reported() {
    let files = [
        ("environment.yml", "dependencies:\n  - python=@\n"),
        (
            "pyproject.toml",
            "[project]\nrequires-python = \">=3.7,<=@\"\n",
        ),
        (".python-version", "@\n"),
        (
            "Dockerfile",
            "FROM python:@-slim\nRUN pip install -r requirements.txt\n",
        ),
        (
            ".github/workflows/ci.yml",
            "with:\n  python-version: ['@', '3.x', 3]\nrun: pip install mindspore\n",
        ),
    ];
    for (name, text) in files {
        let project = Project::new(&[("a.py", UNTOUCHED), (name, &text.replace('@', "3.8"))]);
        let result = project
            .run(&["--to", "2.10", "--format", "json"])
            .exits(1)
            .json();
        assert_eq!(result["summary"]["left"], 1, "{text}");
        assert_eq!(result["findings"][0]["cause"], "pin-python");
        project.write(name, text.replace('@', "3.10"));
        project.run(&["--to", "2.10"]).exits(0);
    }
}

#[test]
fn an_environment_without_the_library_keeps_its_pins() {
    let project = Project::new(&[
        ("a.py", UNTOUCHED),
        ("docs/requirements.txt", "numpy==1.21.6\n"),
    ]);
    project.run(&["--to", "2.10", "--check"]).exits(0);
}

#[test]
fn other_bytes_are_kept() {
    let saved = |version: &str| {
        let line = format!("mindspore=={version}\r\n");
        let marked = format!("\u{feff}{line}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        [
            utf16,
            marked.into_bytes(),
            [b"# \xd1\xb5\xc1\xb7\r\n", line.as_bytes()].concat(),
        ]
    };
    for (before, after) in saved("2.4.10").into_iter().zip(saved("2.5.0")) {
        assert_updates("requirements.txt", before, after);
    }
}

#[test]
fn other_pins_are_reported() {
    let files = [
        (
            "requirements.txt",
            "mindspore==2.4.0 \\\n    --hash=sha256:00\n",
            "pin-hashes",
        ),
        (
            "requirements.txt",
            "./wheels/mindspore-2.4.0-cp39-cp39-linux_x86_64.whl\n",
            "pin-location",
        ),
        ("requirements.txt", "mindspore==2.6.0\n", "pin-above-target"),
        (
            "requirements.txt",
            "mindspore>=2.4,!=2.5.0\n",
            "pin-forbids-target",
        ),
        ("requirements.txt", "mindspore 2.4\n", "pin-unparsed"),
        (
            "requirements.txt",
            "m\0i\0n\0d\0s\0p\0o\0r\0e\0",
            "unreadable",
        ),
        (
            "uv.lock",
            "[[package]]\nname = \"mindspore\"\nversion = \"2.4.0\"\n",
            "pin-locked",
        ),
        (
            "setup.py",
            "setup(install_requires=[f'mindspore=={V}'])\n",
            "pin-computed",
        ),
        (
            "environment.yml",
            "dependencies:\n  - mindspore=2.4.0=py39_0\n",
            "pin-build",
        ),
        (
            "Dockerfile",
            "FROM example.org/mindspore/mindspore-gpu:2.2.0\n",
            "pin-image",
        ),
        (
            "setup.sh",
            "wget https://example.org/mindspore-2.2.0-cp39-cp39-linux_x86_64.whl\n",
            "pin-location",
        ),
        (
            "setup.sh",
            "VERSION=2.2.0\npip install mindspore==$VERSION\n",
            "pin-computed",
        ),
        (
            "setup.sh",
            "NEEDS=\"mindspore==2.2.0\"\npip install $NEEDS\n",
            "pin-unparsed",
        ),
        (
            ".gitlab-ci.yml",
            "script: [pip install mindspore==2.2.0\n",
            "unreadable",
        ),
    ];
    for (name, text, cause) in files {
        let project = Project::new(&[
            ("train.py", UNTOUCHED),
            (name, text),
            ("samples.in", "\0\0"),
        ]);
        let result = project.migrate(&["--format", "json"]).exits(1).json();
        assert_eq!(result["summary"]["left"], 1, "{text}");
        assert_eq!(
            [
                &result["findings"][0]["path"],
                &result["findings"][0]["cause"]
            ],
            [name, cause]
        );
        assert_eq!(project.read(name), text);
    }
}

#[test]
fn a_lower_bound_stays_if_the_code_still_runs_on_it() {
    let project = Project::new(&[
        ("train.py", UNTOUCHED),
        ("requirements.txt", "mindspore>=2.0\n"),
    ]);
    project
        .run(&["--to", "2.5", "--check"])
        .exits(0)
        .stdout_has("Starting release 2.0.0, from requirements.txt:1.");
}

#[test]
fn a_first_lower_bound_starts_no_further_fixes() {
    // From a known 2.5, `repeat` would be rewritten.
    let code = format!("{FIXABLE}ms.Tensor(grid).repeat(2, 1)\n");
    let project = Project::new(&[("train.py", &*code), ("requirements.txt", "mindspore\n")]);
    project.run(&["--to", "2.6"]).exits(0).stdout_has("Skipped");
    assert_eq!(project.read("requirements.txt"), "mindspore>=2.5\n");
    let migrated = project.snapshot();
    project
        .run(&["--to", "2.6"])
        .exits(1)
        .stdout_has("Which release does the project run on?");
    assert_eq!(project.snapshot(), migrated);
}

#[test]
fn pins_that_disagree_are_named() {
    let project = Project::new(&[
        ("train.py", UNTOUCHED),
        ("requirements.txt", "numpy\nmindspore==2.2.14\n"),
        ("environment.yml", "dependencies:\n  - mindspore=2.4.0\n"),
    ]);
    let result = project
        .run(&["--to", "2.5", "--dry-run", "--format", "json"])
        .exits(0);
    let result = result
        .stderr_has("from requirements.txt:2. The pins disagree: environment.yml:2 has 2.4.0")
        .json();
    assert_eq!(result["from"], "2.2.14");
    assert_eq!(result["summary"]["skipped_meanings"], 0);
    assert_eq!(
        result["changed_files"],
        serde_json::json!(["environment.yml", "requirements.txt"])
    );
}

#[test]
fn a_given_start_outranks_the_pins() {
    let project = Project::new(&[
        ("train.py", UNTOUCHED),
        ("requirements.txt", "mindspore>=2.0\n"),
    ]);
    let given = project.migrate(&["--format", "json"]).exits(0).json();
    project.write("msmigrate.toml", "from = \"2.4\"\n");
    assert_eq!(
        project
            .run(&["--to", "2.5", "--format", "json"])
            .exits(0)
            .json(),
        given
    );
    assert_eq!(given["from"], "2.4.0");
    assert_eq!(given["notes"], serde_json::json!([]));
}

#[test]
fn each_subproject_starts_from_its_own_pins() {
    let code = "from mindspore import ops\nops.dropout(x, 0.1)\n";
    let project = Project::new(&[
        ("old/net.py", code),
        ("old/requirements.txt", "mindspore==1.10.1\n"),
        ("new/net.py", code),
        ("new/requirements.txt", "mindspore==2.5.0\n"),
    ]);
    let result = project.run(&["--to", "2.5", "--dry-run", "--format", "concise"]);
    let result = result
        .stderr_has("old/net.py:")
        .stderr_has("2.5.0, from new/requirements.txt:1");
    assert!(!result.stderr.contains("new/net.py"), "{}", result.stderr);
    result.stderr_has("old/msmigrate.toml lists what is left");
}

#[test]
fn a_pin_hides_no_deprecation() {
    let project = Project::new(&[
        ("train.py", FIXABLE),
        ("requirements.txt", "mindspore==2.5.0\n"),
    ]);
    project.run(&TO).exits(0);
    assert_eq!(project.read("train.py"), FIXED);
}

#[test]
fn pins_outside_path_give_the_start_and_stay() {
    let project = Project::new(&[
        ("src/train.py", FIXABLE),
        ("requirements.txt", "mindspore==2.4.0\n"),
    ]);
    let result = project
        .run(&["--to", "2.5", "src"])
        .exits(0)
        .stdout_has("2.4.0, from requirements.txt:1");
    result
        .stdout_has("requirements.txt:1 is outside PATH or excluded, and needs `mindspore==2.5.0`");
    assert_eq!(project.read("requirements.txt"), "mindspore==2.4.0\n");
    project.run(&["--to", "2.5", "requirements.txt"]).exits(0);
    assert_eq!(project.read("requirements.txt"), "mindspore==2.5.0\n");
}

#[test]
fn pins_can_be_left_out() {
    for option in [
        ["--ignore", "pinned-release"],
        ["--select", "removed-name"],
        ["--exclude", "*.txt"],
    ] {
        let project = Project::new(&[
            ("train.py", FIXABLE),
            ("requirements.txt", "mindspore==2.4.0\n"),
        ]);
        project.migrate(&option).exits(0);
        assert_eq!(project.read("requirements.txt"), "mindspore==2.4.0\n");
    }
}

#[test]
fn pins_share_the_patch_and_the_undo() {
    let setup = format!("{FIXABLE}setup(install_requires=['mindspore>=2.0'])\n");
    let project = Project::new(&[
        ("setup.py", &*setup),
        ("requirements.txt", "mindspore-gpu==1.10.1\r\n"),
    ]);
    let before = project.snapshot();
    project.write(
        "../upgrade.patch",
        project.migrate(&["--dry-run"]).exits(0).stdout_bytes,
    );
    project.migrate(&[]).exits(0);
    assert_eq!(
        project.read("setup.py"),
        format!("{FIXED}setup(install_requires=['mindspore>=2.5'])\n")
    );
    assert_eq!(project.read("requirements.txt"), "mindspore==2.5.0\r\n");
    let after = project.snapshot();
    project.run(&["undo"]).exits(0);
    assert_eq!(project.snapshot(), before);
    project.git(".", &["apply", "../upgrade.patch"]);
    assert_eq!(project.snapshot(), after);
}

#[test]
fn docstrings_are_migrated_beside_pins() {
    let code =
        "\"\"\"\n>>> import mindspore as ms\n>>> ms.set_context(device_target=\"CPU\")\n\"\"\"\n";
    let project = Project::new(&[
        ("train.py", code),
        ("requirements.txt", "mindspore==2.4.0\n"),
    ]);
    project.run(&["--to", "2.5", "--include-docs"]).exits(0);
    assert!(
        project
            .read("train.py")
            .contains(">>> ms.set_device(\"CPU\")")
    );
    assert_eq!(project.read("requirements.txt"), "mindspore==2.5.0\n");
}

#[test]
fn an_indented_continued_line_is_read_to_its_end() {
    let pinned = "mindspore==2.4.0 \\\n --hash=sha256:é\n";
    let project = Project::new(&[("train.py", FIXABLE), ("requirements.txt", pinned)]);
    project.run(&TO).exits(1).stdout_has("hash");
    assert_eq!(project.read("requirements.txt"), pinned);
}

#[test]
fn a_note_on_a_layer_is_only_for_a_project_that_has_one() {
    let project = Project::new(&[(
        "net.py",
        "from mindspore import nn\nnorm = nn.BatchNorm2d(3)\n",
    )]);
    let notes = || project.migrate(&["--format", "json"]).exits(0).json()["notes"].to_string();
    assert!(notes().contains("unbiased variance"));
    project.write("net.py", UNTOUCHED);
    assert_eq!(notes(), "[]");
}
