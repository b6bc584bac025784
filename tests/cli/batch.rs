//! `msmigrate batch`, on local repositories and `file://` URLs.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{FIXABLE, FIXED, LEFT, Output, Project, RANGE};

fn url(project: &Project, folder: &str) -> String {
    format!("file://{}", project.path(folder).display())
}

/// With no git configuration, and so with no identity.
fn command(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(".");
    command
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", project.path("../no-gitconfig"));
    command
        .arg("batch")
        .args(RANGE)
        .args(["--out", "out", "list"])
        .args(arguments);
    command
}

fn batch(project: &Project, arguments: &[&str]) -> Output {
    Output::of(&mut command(project, arguments))
}

fn summary(project: &Project) -> Value {
    serde_json::from_str(&project.read("out/summary.json")).unwrap()
}

fn row(project: &Project, source: &str) -> Value {
    let summary = summary(project);
    let found = summary["repositories"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["source"] == source);
    found
        .unwrap_or_else(|| panic!("no {source} in {summary:#}"))
        .clone()
}

fn results(project: &Project) -> BTreeMap<String, String> {
    let files = fs::read_dir(project.path("out"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|file| file.path().is_file());
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                project.read(file.path()),
            )
        })
        .collect()
}

#[test]
fn each_repository_gets_a_status_and_none_changes() {
    let project = Project::new(&[
        ("a/net/x.py", FIXABLE),
        ("b/net/x.py", FIXABLE),
        ("left/x.py", LEFT),
        ("ok/x.py", ""),
    ]);
    project.commit("b/net");
    let remote = url(&project, "b/net");
    project.write("list", format!("a/net\n{remote}\nleft\nok\n<b>gone\n"));
    let before = project.snapshot();
    batch(&project, &[])
        .exits(2)
        .stdout_has("1 clean, 2 fully fixed, 1 needs a person, 1 failed")
        .stderr_has("<b>gone");
    assert!(
        before
            .iter()
            .all(|(path, content)| project.bytes(path) == *content)
    );
    assert_eq!(summary(&project)["causes"][0]["rule"], "check-bprop");
    assert_eq!(row(&project, "left")["status"], "needs-person");
    let page = project.read("out/summary.html");
    assert!(page.contains("&lt;b&gt;gone") && !page.contains("<b>gone"));
    assert_ne!(
        row(&project, "a/net")["patch"],
        row(&project, &remote)["patch"]
    );
    assert_eq!(
        project.read("out/left.json"),
        project
            .migrate_in("left", &["--dry-run", "--format=json"])
            .stdout
    );
    for (source, folder) in [("a/net", "a/net"), (&remote, "b/net")] {
        let patch = project
            .path("out")
            .join(row(&project, source)["patch"].as_str().unwrap());
        project.git(folder, &["apply", patch.to_str().unwrap()]);
        assert_eq!(project.read(format!("{folder}/x.py")), FIXED);
    }
}

#[test]
fn a_list_is_read_as_people_write_it() {
    let project = Project::new(&[
        ("模型 一/x.py", FIXABLE),
        ("--help/x.py", FIXABLE),
        ("summary/x.py", FIXABLE),
    ]);
    let lines = [
        "# ours",
        "",
        "\"模型 一\"  from=2.0 # old",
        "--help",
        "./summary/",
        "summary",
        "ext::true",
        r"C:\no\net",
    ];
    project.write("list", format!("\u{feff}{}", lines.join("\r\n")));
    batch(&project, &[])
        .exits(2)
        .stdout_has("5 repositories: 0 clean, 3 fully fixed");
    assert_eq!(
        [
            &row(&project, "模型 一")["from"],
            &row(&project, "--help")["from"]
        ],
        ["2.0.0", "2.4.0"]
    );
    assert_eq!(row(&project, "./summary/")["result"], "_summary.json");
    assert_eq!(
        row(&project, "ext::true")["error"],
        "this kind of URL is not used"
    );
    assert!(
        row(&project, r"C:\no\net")["error"]
            .as_str()
            .unwrap()
            .starts_with("cannot open")
    );

    let first = results(&project);
    let reversed = format!(
        "\u{feff}{}",
        lines.into_iter().rev().collect::<Vec<_>>().join("\n")
    );
    project.write(
        "list",
        reversed
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    batch(&project, &["--jobs=1"]).exits(2);
    assert_eq!(results(&project), first);
}

#[test]
fn wrong_options_are_told_before_any_work() {
    let project = Project::new(&[("a/x.py", FIXABLE), ("list", "a")]);
    batch(&project, &["--select=no-such-rule"])
        .exits(2)
        .stderr_has("no-such-rule");
    batch(&project, &["--branch=a..b"])
        .exits(2)
        .stderr_has("git allows no branch");
    project.write("list", "# nothing");
    batch(&project, &[])
        .exits(2)
        .stderr_has("lists no repository");
    assert!(!project.path("out").exists());
}

#[test]
fn a_result_is_reused_only_while_it_holds() {
    let project = Project::new(&[("a/x.py", FIXABLE), ("b/x.py", LEFT), ("list", "a\nb")]);
    let written = || {
        fs::metadata(project.path("out/a.patch"))
            .unwrap()
            .modified()
            .unwrap()
    };
    batch(&project, &[]).exits(1);
    let (first, time) = (results(&project), written());
    project.write("out/b.json", "damaged");
    batch(&project, &[]).exits(1);
    assert_eq!((results(&project), written()), (first, time));

    batch(&project, &["--fail-on=breaks"])
        .exits(0)
        .stdout_has("1 needs a person");
    batch(&project, &["--ignore=check-bprop"]).exits(0);
    project.write("a/x.py", FIXED);
    project.write("list", "a");
    batch(&project, &["--ignore=check-bprop"])
        .exits(0)
        .stdout_has("1 clean");
    assert_eq!(
        results(&project).into_keys().collect::<Vec<_>>(),
        ["a.json", "a.patch", "summary.html", "summary.json"]
    );
}

#[test]
fn a_branch_holds_the_fixes_of_head_and_leaves_the_checkout_alone() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    let project = Project::new(&[("a/x.py", &*crlf(FIXABLE)), ("list", "a")]);
    project.commit("a");
    project.git("a", &["config", "core.autocrlf", "true"]);
    project.write("a/x.py", format!("{FIXABLE}unfinished = 1\n"));
    project.write("a/staged.py", FIXABLE);
    project.git("a", &["add", "staged.py"]);
    #[cfg(unix)]
    unix::script(&project, "a/.git/hooks/reference-transaction", "exit 1");
    let checkout =
        || ["a/.git/index", "a/.git/HEAD", "a/x.py", "a/staged.py"].map(|path| project.bytes(path));
    let before = checkout();

    batch(&project, &["--branch=up"])
        .exits(0)
        .stdout_has("(branch up)");
    assert_eq!(checkout(), before);
    assert_eq!(project.git("a", &["show", "up:x.py"]).stdout, crlf(FIXED));
    assert_eq!(
        project
            .git("a", &["diff", "--name-only", "main", "up"])
            .stdout,
        "x.py\n"
    );
    assert!(project.read("out/a.patch").contains("staged.py"));

    fs::remove_dir_all(project.path("out")).unwrap();
    batch(&project, &["--branch=up"]).exits(0);
    assert_eq!(
        project.git("a", &["rev-list", "--count", "up"]).stdout,
        "2\n"
    );
    batch(&project, &["--branch=main"])
        .exits(2)
        .stderr_has("`main` exists");
    assert_eq!(
        project.git("a", &["rev-list", "--count", "main"]).stdout,
        "1\n"
    );
}

#[test]
fn folders_of_one_repository_share_a_branch() {
    let project = Project::new(&[
        ("all/a/x.py", FIXABLE),
        ("all/模 b/x.py", FIXABLE),
        ("all/c/x.py", FIXABLE),
    ]);
    project.commit("all");
    project.write("all/untracked/x.py", FIXED);
    project.write("list", "all/a\nall/模 b\nall/untracked");
    batch(&project, &["--branch=up"]).exits(0);
    let content = ["a", "模 b", "c"].map(|folder| {
        project
            .git("all", &["show", &format!("up:{folder}/x.py")])
            .stdout
    });
    assert_eq!(content, [FIXED, FIXED, FIXABLE]);
}

#[test]
fn a_branch_needs_a_commit_only_if_there_is_something_to_fix() {
    let project = Project::new(&[("new/x.py", FIXABLE), ("list", "new\nempty")]);
    project.git(".", &["init", "-q", "new"]);
    project.git(".", &["init", "-q", "empty"]);
    batch(&project, &["--branch=up"])
        .exits(2)
        .stderr_has("new: cannot make a branch: this folder is in no commit");
    assert_eq!(row(&project, "empty")["status"], "clean");
    project.commit("new");
    batch(&project, &["--branch=up"]).exits(0);
}

#[test]
fn a_repository_whose_code_was_not_read_is_not_clean() {
    let project = Project::new(&[
        ("origin/kit/x.py", FIXABLE),
        ("origin/top.py", ""),
        ("hidden/x.py", FIXABLE),
        ("hidden/.gitignore", "*.py"),
        ("docs/notes.md", ""),
        ("shell/notes.md", ""),
    ]);
    project.commit("origin");
    project.git(".", &["clone", "-q", "--bare", "origin", "headless.git"]);
    project.git(
        "headless.git",
        &["symbolic-ref", "HEAD", "refs/heads/absent"],
    );
    project.git(".", &["clone", "-q", "headless.git", "unborn"]);
    project.git(
        ".",
        &["clone", "-q", "--no-checkout", "origin", "unchecked"],
    );
    project.git(".", &["clone", "-q", "--sparse", "origin", "sparse"]);
    project.git(".", &["clone", "-q", "origin", "shell/inner"]);
    project.commit("shell");
    fs::create_dir(project.path("void")).unwrap();
    let shell = url(&project, "shell");
    let unread = [
        ("headless.git", "HEAD names no commit"),
        ("unborn", "HEAD names no commit"),
        ("unchecked", "no Python file is checked out"),
        ("sparse", "`kit/x.py` was not read"),
        ("hidden", "none of its Python files"),
        ("void", "is empty"),
        (&shell, "submodule `inner`"),
    ];
    project.write(
        "list",
        unread.map(|(source, _)| source).join("\n") + "\ndocs",
    );
    batch(&project, &[]).exits(2).stdout_has("1 clean");
    for (source, cause) in unread {
        let row = row(&project, source);
        assert!(
            row["error"]
                .as_str()
                .is_some_and(|error| error.contains(cause)),
            "{row}"
        );
    }
}

#[test]
fn a_branch_has_the_fixes_of_a_file_that_git_stores_in_another_encoding() {
    let project = Project::new(&[
        ("a/.gitattributes", "*.py working-tree-encoding=GBK"),
        ("list", "a"),
    ]);
    project.write(
        "a/x.py",
        [b"# coding: gbk\n# \xC9\xE8\n", FIXABLE.as_bytes()].concat(),
    );
    project.commit("a");
    batch(&project, &["--branch=up"]).exits(0);
    assert_eq!(
        project.git("a", &["show", "up:x.py"]).stdout,
        format!("# coding: gbk\n# 设\n{FIXED}")
    );
}

#[test]
fn a_clone_is_kept_for_pushing_and_follows_its_origin() {
    let project = Project::new(&[("a/x.py", FIXABLE)]);
    project.commit("a");
    let remote = url(&project, "a");
    project.write("list", &remote);
    batch(&project, &["--branch=up"]).exits(0);
    assert_eq!(row(&project, &remote)["checkout"], json!("clones/a"));
    assert_eq!(project.git("a", &["branch", "--list", "up"]).stdout, "");
    project.git("out/clones/a", &["push", "-q", "origin", "up"]);
    assert_eq!(project.git("a", &["show", "up:x.py"]).stdout, FIXED);

    project.write("out/clones/a/notes", "mine");
    project.write("a/y.py", FIXABLE);
    project.commit("a");
    batch(&project, &["--branch=up"])
        .exits(2)
        .stderr_has("`up` exists");
    batch(&project, &["--branch=again"]).exits(0);
    assert_eq!(
        project.git("out/clones/a", &["show", "again:y.py"]).stdout,
        FIXED
    );
    assert_eq!(project.read("out/clones/a/notes"), "mine");
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpListener;
    use std::os::unix::fs::PermissionsExt;
    use std::process::Stdio;
    use std::thread;

    use super::*;

    pub fn script(project: &Project, path: &str, body: &str) {
        project.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn server() -> (TcpListener, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        (listener, address)
    }

    #[test]
    fn a_repository_that_hangs_is_ended_with_all_that_it_started() {
        let (listener, address) = server();
        let project = Project::new(&[("list", format!("git://{address}/slow"))]);
        batch(&project, &["--timeout=5"])
            .exits(2)
            .stderr_has("slow: not finished after 5 s");
        listener.set_nonblocking(true).unwrap();
        let (mut connection, _) = listener.accept().unwrap();
        connection.set_nonblocking(false).unwrap();
        // This returns only once git, which the worker started, is gone.
        connection.read_to_end(&mut Vec::new()).unwrap();
    }

    #[test]
    fn a_killed_batch_leaves_nothing_running_and_resumes() {
        let (listener, address) = server();
        let project = Project::new(&[("a/x.py", FIXABLE), ("z/x.py", LEFT)]);
        project.write("list", format!("a\ngit://{address}/m\nz"));
        let mut running = command(&project, &["--jobs=1"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let (mut connection, _) = listener.accept().unwrap();
        batch(&project, &[])
            .exits(2)
            .stderr_has("another batch is running");
        running.kill().unwrap();
        running.wait().unwrap();
        connection.read_to_end(&mut Vec::new()).unwrap();
        assert_eq!(
            results(&project).into_keys().collect::<Vec<_>>(),
            ["a.json", "a.patch"]
        );

        project.write("list", "a\nz");
        let resumed = (batch(&project, &[]).exits(1).stdout, results(&project));
        fs::remove_dir_all(project.path("out")).unwrap();
        assert_eq!(
            (batch(&project, &[]).exits(1).stdout, results(&project)),
            resumed
        );
    }

    #[test]
    fn no_password_is_asked_for_or_shown() {
        let (listener, address) = server();
        thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                BufReader::new(&connection)
                    .lines()
                    .map_while(Result::ok)
                    .find(String::is_empty);
                let _ = connection.write_all(
                    b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
                );
            }
        });
        let project = Project::new(&[("a/x.py", FIXABLE)]);
        project.write(
            "list",
            format!(
                "http://{address}/b\nhttp://s3cret@{address}/c\nhttp://me:s3cret@{address}/d\na"
            ),
        );
        script(
            &project,
            "ask",
            &format!("touch '{}'", project.path("asked").display()),
        );
        let mut batch = command(&project, &[]);
        batch
            .env("GIT_ASKPASS", project.path("ask"))
            .env("SSH_ASKPASS", project.path("ask"))
            .env("no_proxy", "*");
        let output = Output::of(&mut batch)
            .exits(2)
            .stdout_has("1 fully fixed")
            .stderr_has("credential helper");
        assert!(!project.path("asked").exists());
        let shown = format!("{}{}{:?}", output.stdout, output.stderr, results(&project));
        assert!(!shown.contains("s3cret"), "{shown}");
    }

    #[test]
    fn ssh_is_told_not_to_ask() {
        let project = Project::new(&[("list", "git@localhost:team/net.git")]);
        script(&project, "bin/ssh", "echo \"ssh got $*\" >&2; exit 255");
        let mut batch = command(&project, &[]);
        batch.env(
            "PATH",
            format!(
                "{}:{}",
                project.path("bin").display(),
                std::env::var("PATH").unwrap()
            ),
        );
        Output::of(batch.env_remove("GIT_SSH").env_remove("GIT_SSH_COMMAND"))
            .exits(2)
            .stderr_has("-o BatchMode=yes");
        assert_eq!(row(&project, "git@localhost:team/net.git")["name"], "net");
    }
}
