//! One run in every format. `INSTA_UPDATE=always cargo test --test cli snapshots` writes the snapshots anew.

use insta::assert_snapshot;

use crate::support::Project;
use crate::toy;

/// A fix, an unsafe one, and a finding of each other impact, one of them after wide characters.
const SOURCE: &str = "import toy\ntoy.old()\n名字 = toy.rough()\ntoy.shifted()\n'😀名', toy.gone\n";

fn project() -> Project {
    toy::project(&[("src/a.py", SOURCE)])
}

fn checked(format: &str) -> String {
    toy::migrate(&project(), &["--check", "--format", format])
        .exits(1)
        .stdout
}

/// The body without its script, with a line for each element that follows another.
pub fn body(page: &str) -> String {
    let (_, body) = page.split_once("<body>").unwrap();
    let end = body.find("<script>").or(body.find("</body>")).unwrap();
    body[..end].replace("><", ">\n<").replace("\n</", "</")
}

#[test]
fn text() {
    assert_snapshot!(checked("text"));
}

#[test]
fn text_of_a_real_run() {
    let project = project();
    let text = toy::migrate(&project, &[]).exits(1).stdout;
    let run = project.record().file_name().unwrap().display().to_string();
    assert_snapshot!(text.replace(&run, "RUN"));
}

#[test]
fn concise() {
    assert_snapshot!(checked("concise"));
}

#[test]
fn json() {
    assert_snapshot!(checked("json"));
}

#[test]
fn github() {
    assert_snapshot!(checked("github"));
}

#[test]
fn sarif() {
    let version = concat!("\"", env!("CARGO_PKG_VERSION"), "\"");
    assert_snapshot!(checked("sarif").replace(version, "\"VERSION\""));
}

#[test]
fn html() {
    let project = project();
    toy::migrate(&project, &["--check", "--report", "r.html"]).exits(1);
    assert_snapshot!(body(&project.read("r.html")));
}

#[test]
fn batch() {
    let project = project();
    project.write("fixed/a.py", "import toy\ntoy.old()\n");
    project.write("clean/a.py", "import toy\n");
    project.write("list", "src\nfixed\nclean\n");
    let options = [
        "batch", "--rules", "pack", "--from", "1.0", "--to", "2.0", "--out", "out", "list",
    ];
    let table = project.run(&options).exits(1).stdout;
    assert_snapshot!("batch_table", table.replace('\\', "/"));
    assert_snapshot!("batch_json", project.read("out/summary.json"));
    assert_snapshot!("batch_html", body(&project.read("out/summary.html")));
}
