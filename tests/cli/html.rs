//! `--report`. What needs a browser is in scripts/check_report.py.

use crate::support::{FIXABLE, FIXED, LEFT, Project};

const BREAKS: &str = "import mindspore as ms\nms.ops.pad(\n    x, paddings=p)\nunrelated()\n";

#[track_caller]
fn position(page: &str, text: &str) -> usize {
    page.find(text)
        .unwrap_or_else(|| panic!("no `{text}` in:\n{page}"))
}

fn page(project: &Project, arguments: &[&str], code: i32) -> String {
    project
        .migrate(&[arguments, &["--report", "r.html"]].concat())
        .exits(code);
    project.read("r.html")
}

#[test]
fn every_mode_gives_the_same_diff_and_says_whether_it_is_written() {
    let project = Project::new(&[("a.py", FIXABLE)]);
    let diff = |page: &str| page[position(page, "<div class=\"diff\">")..].to_owned();
    let (checked, dry) = (
        page(&project, &["--check"], 1),
        page(&project, &["--dry-run"], 0),
    );
    assert_eq!(project.read("a.py"), FIXABLE);
    let written = page(&project, &[], 0);
    assert_eq!(project.read("a.py"), FIXED);
    assert_eq!(checked, dry);
    assert_eq!(diff(&dry), diff(&written));
    position(&dry, "no file was changed");
    position(&written, "The fixes are written");
    position(
        &written,
        "<ins data-n=\"2\">ms.<mark>set_device</mark>(&quot;CPU&quot;)</ins>",
    );
    position(
        &page(&project, &[], 0),
        "Nothing to change, and nothing is left.",
    );
}

#[test]
fn the_format_does_not_change_the_page_nor_the_page_the_output() {
    let project = Project::new(&[("a.py", FIXABLE), ("b.py", LEFT), ("c.py", BREAKS)]);
    let first = page(&project, &["--dry-run"], 1);
    for format in ["text", "concise", "json"] {
        let plain = project.migrate(&["--dry-run", "--format", format]);
        let output = project
            .migrate(&["--dry-run", "--format", format, "--report", "r.html"])
            .exits(1);
        assert_eq!(
            output.stderr_has("Wrote the report to r.html").stdout,
            plain.stdout
        );
        assert_eq!(project.read("r.html"), first);
    }
}

#[test]
fn what_breaks_comes_first_with_its_whole_call_reason_and_advice() {
    let project = Project::new(&[("a.py", LEFT), ("b.py", BREAKS)]);
    let page = page(&project, &["--check"], 1);
    let order = [
        "1 place will still fail on 2.5.0",
        "What to do",
        "Reason",
        "b.py:2:1",
        "x, paddings=p)",
        "a.py:2:16",
    ];
    assert!(
        order.map(|text| position(&page, text)).is_sorted(),
        "{page}"
    );
    assert!(!page.contains("unrelated"));
}

#[test]
fn text_of_the_user_stays_text() {
    let comment = "  # </script><img src=x> &lt; \u{202e}\u{200f}\x1b[2J\n";
    let project = Project::new(&[(
        "a&'b.py",
        FIXABLE.trim_end().to_owned() + comment + "ms.ops.pad(x, paddings='<img>')\n",
    )]);
    let page = page(&project, &["--check"], 1);
    position(
        &page,
        "# &lt;/script&gt;&lt;img src=x&gt; &amp;lt; \u{fffd}\u{fffd}\u{241b}[2J",
    );
    position(&page, "data-path=\"a&amp;'b.py\"");
    assert!(!page.contains("<img") && !page.contains(['\u{202e}', '\x1b']));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn a_gbk_file_with_crlf_is_shown_decoded() {
    let source = format!("# coding: gbk\n# 训练\n{FIXABLE}").replace('\n', "\r\n");
    let project = Project::new(&[("模型.py", encoding_rs::GBK.encode(&source).0)]);
    let page = page(&project, &[], 0);
    position(&page, "<div data-o=\"2\" data-n=\"2\"># 训练</div>");
    position(&page, ">模型.py<");
}

#[test]
fn a_path_that_cannot_be_written_stops_the_run_before_any_change() {
    let project = Project::new(&[
        ("a.py", FIXABLE),
        ("folder.html/kept", ""),
        ("locked.html", "old"),
    ]);
    let mut permissions = project
        .path("locked.html")
        .metadata()
        .unwrap()
        .permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("locked.html"), permissions).unwrap();
    let before = project.snapshot();
    for (path, cause) in [
        ("missing/r.html", "create its folder"),
        ("folder.html", "not a regular file"),
        ("locked.html", "read-only"),
        ("a.py/r.html", "cannot write the report"),
        ("a.py", "does not end in `.html`"),
    ] {
        project
            .migrate(&["--report", path])
            .exits(2)
            .stderr_has(path)
            .stderr_has(cause);
        assert_eq!(project.snapshot(), before);
    }
}

#[cfg(unix)]
#[test]
fn the_page_is_an_ordinary_file_and_a_link_to_it_stays() {
    let project = Project::new(&[("a.py", FIXABLE), ("site/index.html", "old")]);
    std::os::unix::fs::symlink("site/index.html", project.path("r.html")).unwrap();
    page(&project, &["--check"], 1);
    position(&project.read("site/index.html"), "<!DOCTYPE html>");
    let permissions = |path| project.path(path).metadata().unwrap().permissions();
    assert_eq!(permissions("site/index.html"), permissions("a.py"));
    assert_eq!(project.snapshot().len(), 3);
}
