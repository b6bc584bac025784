//! Made-up diffs of `garden`, a made-up library.

use super::*;
use crate::mine::candidate::{Confidence, Proposal};
use crate::mine::distribution::Distribution;
use crate::mine::reader::Reader;
use crate::pack::index::Lookup;
use crate::pack::rule::Change;

const WHEELS: &str = "garden 1.0__py3-none-any.whl → 1.1__py3-none-any.whl\n\n";

fn range() -> (Release, Release) {
    ("1.0".parse().unwrap(), "1.1".parse().unwrap())
}

fn try_mine(text: &str) -> Result<Mined, DiffError> {
    mine(&[("a.diff".into(), text.into())], Some(range()), None)
}

/// A hunk in the middle of a file, with the counts of its lines.
fn hunk(heading: &str, lines: &str) -> String {
    let count = |other: char| {
        lines
            .lines()
            .filter(|line| !line.starts_with(other))
            .count()
    };
    format!(
        "@@ -20,{} +20,{} @@ {heading}\n{lines}\n",
        count('+'),
        count('-')
    )
}

fn diff(files: &[(&str, &[String])]) -> String {
    files.iter().fold(WHEELS.into(), |text, (path, hunks)| {
        format!("{text}{path}\n\n{}\n", hunks.concat())
    })
}

fn describe(candidate: &Candidate) -> String {
    let change = match candidate.change {
        _ if candidate.opt_in => "style",
        Change::Deprecated { .. } => "deprecated",
        Change::Removed(_) => "removed",
        Change::Meaning(_) => "changed",
    };
    let action = match &candidate.action {
        Proposal::Advice { .. } => String::new(),
        Proposal::Rename { to } => format!(" -> {to}"),
        Proposal::Arguments { edits, .. } => format!(" {edits:?}").replace(['"', '\\'], ""),
        Proposal::Setting(it) => format!(" {} -> {}", it.keyword, it.statement().unwrap()),
        other => format!(" {other:?}"),
    };
    let safety = if candidate.confidence == Confidence::Shown {
        " safe"
    } else {
        ""
    };
    format!("{change} {}{action}{safety}", candidate.api)
}

#[track_caller]
fn assert_mines(text: &str, expected: &[&str]) -> Index {
    let mined = try_mine(text).unwrap();
    assert_eq!(
        mined.candidates.iter().map(describe).collect::<Vec<_>>(),
        expected
    );
    Index::parse(mined.index).unwrap()
}

#[track_caller]
fn assert_hunk(path: &str, heading: &str, lines: &str, expected: &[&str]) -> Index {
    assert_mines(&diff(&[(path, &[hunk(heading, lines)])]), expected)
}

fn is_gone(index: &Index, path: &str) -> bool {
    matches!(index.lookup(path, range().1), Lookup::Absent { .. })
}

fn lift(value: &str) -> String {
    let lines = format!(
        "     >>> import os\n-    >>> gd.configure(depth=2, soil={value})\n+    >>> gd.configure(depth=2)\n\
         +    >>> gd.set_soil({value})"
    );
    hunk("class Bed:", &lines)
}

#[test]
fn a_lift_needs_two_hunks() {
    assert_mines(&diff(&[("garden/bed.py", &[lift("'clay'")])]), &[]);
    let text = diff(&[("garden/bed.py", &[lift("'clay'"), lift("kind")])]);
    let expected = ["deprecated garden.configure soil -> garden.set_soil($value)"];
    assert_mines(&text, &expected);
    assert_mines(
        &format!("\u{feff}{}", text.replace('\n', "\r\n")),
        &expected,
    );
}

#[test]
fn a_shorter_path_is_style_and_a_private_name_is_no_target() {
    let imports = hunk(
        "import os",
        "-from garden.tools import hand as H\n+from garden import tools\n import garden",
    );
    let edit = |name: &str| {
        let lines = format!(
            "-    a = H.{name}(x)\n+    a = tools.{name}(x)\n-    garden.rake(a)\n+    garden._rake(a)"
        );
        hunk("def work(x):", &lines)
    };
    let text = diff(&[(
        "garden/work.py",
        &[imports, edit("dig"), edit("dig"), edit("dig"), edit("cut")],
    )]);
    assert_mines(&text, &["style garden.tools.hand.dig -> garden.tools.dig"]);
}

#[test]
fn a_class_that_is_imported_back_is_no_removal() {
    let imports = hunk(
        "from .generated import (Fork, Hoe,",
        "-      Rake)\n+      Rake, Spade)",
    );
    let classes = hunk(
        "class Can:",
        " \n-class Spade(Tool):\n-    pass\n-class Sieve(Tool):\n-    pass\n ",
    );
    let index = assert_mines(
        &diff(&[("garden/tools.py", &[imports, classes])]),
        &["removed garden.tools.Sieve"],
    );
    assert!(is_gone(&index, "garden.tools.Sieve") && !is_gone(&index, "garden.tools.Spade"));
}

#[test]
fn a_private_removal_is_only_in_the_index() {
    let index = assert_hunk(
        "garden/_soil.py",
        "import os",
        " \n-def mix():\n-    pass\n ",
        &[],
    );
    assert!(is_gone(&index, "garden._soil.mix"));
}

#[test]
fn only_one_object_under_two_names_is_safe() {
    let renamed = "-def sow(seed):\n+def plant(seed):\n     return seed";
    assert_hunk(
        "garden/bed.py",
        "import os",
        renamed,
        &["removed garden.bed.sow -> garden.bed.plant"],
    );
    assert_hunk(
        "garden/bed.py",
        "import os",
        " \n-sow = plant",
        &["removed garden.bed.sow -> garden.bed.plant safe"],
    );
    let edited = " def plant(seed):\n-    return seed\n+    return [seed]\n-sow = plant";
    assert_hunk(
        "garden/bed.py",
        "import os",
        edited,
        &["removed garden.bed.sow -> garden.bed.plant"],
    );
}

#[test]
fn tests_and_overloads_teach_nothing() {
    assert_hunk(
        "garden/tests/helpers.py",
        "import os",
        " \n-def mix():\n-    pass\n ",
        &[],
    );
    let overload = "+@overload\n+@deprecated('Pass a str')\n+def water(bed: int): ...\n def water(bed):\n     pass";
    assert_hunk("garden/bed.py", "import os", overload, &[]);
}

#[test]
fn names_leave_a_package() {
    let imports = "-from .tools import Hoe, Rake\n+from .tools import Hoe\n-import os";
    assert_hunk(
        "garden/__init__.py",
        "import sys",
        imports,
        &["removed garden.Rake"],
    );
    let exports = "     'Hoe',\n-    'Rake',\n     'Spade',";
    assert_hunk(
        "garden/__init__.py",
        "__all__ = [",
        exports,
        &["deprecated garden.Rake"],
    );
    assert_hunk(
        "garden/__init__.py",
        "import sys",
        "-from .tools import Hoe\n+from .tools import *",
        &[],
    );
}

#[test]
fn code_in_a_docstring_defines_nothing() {
    assert_hunk(
        "garden/bed.py",
        "def dig():",
        " Some words.\n-def helper(x):\n-    pass\n     \"\"\"\n     pass",
        &[],
    );
}

#[test]
fn parameters_change() {
    let lines = "-def dig(bed, depth=1, wet=False, tool='hoe'):\n+def dig(bed, depths=1, tool='spade'):\n     pass";
    let expected = [
        "changed garden.bed.dig [Rename { from: depth, to: depths }, Drop { name: wet, when: [False] }]",
        "changed garden.bed.dig [Add { name: tool, value: 'hoe' }]",
    ];
    assert_hunk("garden/bed.py", "import os", lines, &expected);
    assert_hunk(
        "garden/bed.py",
        "import os",
        "-def dig(bed, depth):\n+def dig(*args):\n     pass",
        &[],
    );
    assert_hunk(
        "garden/bed.py",
        "def dig():",
        "-    def step(a, b):\n+    def step(a):\n         pass",
        &[],
    );
}

#[test]
fn a_constructor_above_the_hunk_needs_the_docstring() {
    let list = hunk(
        "class Pump(Tool):",
        &format!(" {0:17}rate=1,\n-{0:17}mode='drip',\n {0:17}hose=None,", ""),
    );
    assert_mines(
        &diff(&[("garden/pump.py", std::slice::from_ref(&list))]),
        &[],
    );
    let docs = hunk(
        "class Pump(Tool):",
        "-        mode (str): How to water.\n         hose (Hose): Where to.",
    );
    let expected = ["removed garden.pump.Pump [Drop { name: mode, when: ['drip'] }]"];
    assert_mines(&diff(&[("garden/pump.py", &[docs, list])]), &expected);
}

#[test]
fn a_substitute_must_exist() {
    let lines = |substitute: &str| {
        format!("+def plant(seed): pass\n+@deprecated('1.1', '{substitute}')\n def sow(seed):")
    };
    assert_hunk(
        "garden/bed.py",
        "import os",
        &lines("bed.plant"),
        &["deprecated garden.bed.sow -> garden.bed.plant"],
    );
    assert_hunk(
        "garden/bed.py",
        "import os",
        &lines("bed.plnat"),
        &["deprecated garden.bed.sow"],
    );
    let warning = "+    warnings.warn('sow is deprecated')\n     pass";
    assert_hunk(
        "garden/bed.py",
        "def sow(seed):",
        warning,
        &["deprecated garden.bed.sow"],
    );
    assert_hunk(
        "garden/bed.py",
        "def sow(seed):",
        &warning.replace("sow is", "the argument seed of sow is"),
        &[],
    );
}

#[test]
fn a_hunk_that_is_cut_short_removes_nothing() {
    assert_mines(
        &format!("{WHEELS}garden/bed.py\n\n@@ -5,4 +5,9 @@ import os\n \n-def dig():\n-    pass\n"),
        &[],
    );
}

#[test]
fn a_rename_by_coincidence_is_a_deletion() {
    let lines = " # Licence\n-from .well import Well\n+def prune():\n+    pass";
    let index = assert_hunk(
        "garden/{pond/__init__.py → trees/prune.py}",
        "",
        lines,
        &["removed garden.pond"],
    );
    assert!(is_gone(&index, "garden.pond.Well"));
    assert_mines(
        &diff(&[("garden/{ → water}/pond.py", &[])]),
        &["removed garden.pond -> garden.water.pond"],
    );
    assert_mines(&diff(&[("garden/{pond.py → pond/__init__.py}", &[])]), &[]);
}

const GIT: &str = r#"commit 1234

diff --git a/src/garden/pond.py b/src/garden/lake.py
similarity index 100%
rename from src/garden/pond.py
rename to src/garden/lake.py
diff --git "a/src/garden/b\303\251d.py" "b/src/garden/b\303\251d.py"
deleted file mode 100644
--- "a/src/garden/b\303\251d.py"
+++ /dev/null
@@ -1 +0,0 @@
-x = 1
\ No newline at end of file
diff --git a/src/garden/shed/__init__.py b/src/garden/shed/__init__.py
--- a/src/garden/shed/__init__.py
+++ b/src/garden/shed/__init__.py
@@ -1 +0,0 @@
-import os
diff --git a/tests/test_pond.py b/tests/test_pond.py
deleted file mode 100644
"#;

#[test]
fn reads_the_output_of_git() {
    assert_mines(
        GIT,
        &["removed garden.pond -> garden.lake", "removed garden.béd"],
    );
}

#[test]
fn errors_give_the_file_and_the_line() {
    let error = |text: &str| try_mine(text).unwrap_err().to_string();
    assert!(error("\nimport garden\n").starts_with("a.diff:2: this is not a diff"));
    assert!(
        error(&format!("{WHEELS}garden/bed.py\n@@ -x +1 @@\n"))
            .starts_with("a.diff:4: expected a hunk header")
    );
    assert!(
        error(
            &WHEELS
                .replace("1.1", "0.9")
                .replace("\n\n", "\ngarden/a.py")
        )
        .contains("not from 1.0.0 to 0.9.0")
    );
    assert!(
        mine(&[("a.diff".into(), GIT.into())], None, None)
            .unwrap_err()
            .cause
            .contains("--from and --to")
    );
    let files = [
        ("a.diff".into(), GIT.into()),
        ("b.diff".into(), diff(&[("kitchen/pot.py", &[])])),
    ];
    let error = mine(&files, Some(range()), None).unwrap_err().to_string();
    assert!(
        error.starts_with("b.diff:3: this is a diff of `kitchen`, but a.diff is one of `garden`")
    );
}

#[test]
fn a_damaged_diff_gives_an_error_or_a_valid_index() {
    let lines = " @deprecated('é')\n-class É(A):\n-    def __init__(self, a=(1,\n-      '''\n+from .. import (é,\n+)))";
    for text in [
        GIT.into(),
        diff(&[(
            "garden/{a → é}/__init__.py",
            &[hunk("def f(a,", lines), lift("1")],
        )]),
    ] {
        for (at, removed) in text.char_indices() {
            for damaged in [
                text[..at].into(),
                format!("{}{}", &text[..at], &text[at + removed.len_utf8()..]),
            ] {
                try_mine(&damaged)
                    .into_iter()
                    .for_each(|mined| drop(Index::parse(mined.index).unwrap()));
            }
        }
    }
}

#[test]
fn whole_releases_show_the_same_edits() {
    let release = |release, name: &str| {
        let text = format!(
            "import garden as g\n\ndef work():\n    \"\"\"\n    >>> garden.{name}(1)\n    \"\"\"\n"
        );
        let files = ["garden/a.py", "garden/b.py"]
            .map(|file| (file.into(), text.clone()))
            .into();
        Distribution {
            library: "garden".into(),
            release,
            files,
            opaque: Default::default(),
        }
    };
    let rows = "garden\t1.0.0..\tmodule\ngarden.plant\t1.1.0..\tfunction\ngarden.sow\t1.0.0..1.1.0\tfunction\n";
    let index = Index::parse(format!("format 1\nreleases 1.0.0 1.1.0\n{rows}")).unwrap();
    let found = |name| {
        let sources = [release(range().0, "sow"), release(range().1, name)];
        let [old, new] = sources.map(|source| Reader::default().read(source, &Default::default()));
        let [old, new] = [&old, &new].map(|it| Side {
            source: &it.source,
            aliases: &it.aliases,
        });
        edits(old, new, &index)
    };
    assert_eq!(
        found("plant").iter().map(describe).collect::<Vec<_>>(),
        ["removed garden.sow -> garden.plant"]
    );
    assert!(found("plnat").is_empty());
}
