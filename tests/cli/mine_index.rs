//! The index that `mine` writes for a made-up library, and the inputs that it refuses.

use crate::support::{Output, Project};

const ZIP: &str = "
import pathlib, sys, zipfile
folder = pathlib.Path(sys.argv[1])
with zipfile.ZipFile(f'{folder}.whl', 'w', zipfile.ZIP_DEFLATED) as wheel:
    for file in sorted(filter(pathlib.Path.is_file, folder.rglob('*'))):
        wheel.write(file, file.relative_to(folder).as_posix())
";

/// Writes the folder `name`, and `name.whl` of it.
fn release(project: &Project, name: &str, version: &str, files: &[(&str, &str)]) {
    project.write(
        format!("{name}/garden-{version}.dist-info/METADATA"),
        format!("Name: garden\nVersion: {version}\n"),
    );
    for (path, text) in files {
        project.write(format!("{name}/garden/{path}"), text);
    }
    project.python(&["-c", ZIP, name]);
}

fn releases(old: &[(&str, &str)], new: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("app/empty.py", "")]);
    release(&project, "old", "1.0", old);
    release(&project, "new", "2.0rc1", new);
    project
}

fn mine(project: &Project, old: &str, new: &str) -> Output {
    project.run(&["mine", old, new, "--out", "pack"])
}

/// With ` | ` for each tab.
fn index(project: &Project, old: &str, new: &str) -> String {
    mine(project, old, new).exits(0);
    project.read("pack/index.txt").replace('\t', " | ")
}

#[track_caller]
fn assert_rows(files: &[(&str, &str)], rows: &[&str], absent: &[&str]) {
    let index = index(&releases(files, files), "old.whl", "new.whl").replace(" | 1.0.0.. | ", " ");
    for row in rows {
        assert!(
            index.lines().any(|line| line == *row),
            "no `{row}` in:\n{index}"
        );
    }
    for path in absent {
        assert!(
            !index.contains(&format!("\n{path} ")),
            "`{path}` is in:\n{index}"
        );
    }
}

#[test]
fn follows_imports_and_computed_exports() {
    let root = "from . import tools\nfrom .tools import *\nfrom .prune import prune\nshovel = tools.dig\n\
                gone = 1\ndel gone\nif TYPE_CHECKING:\n    import typed\n\
                try:\n    from ._fast import sift\nexcept ImportError:\n    sift = slow = None\n\
                __all__ = ['prune']\n__all__.extend(tools.__all__)\n";
    let tools = "import garden\ndef dig(bed, /, depth=1, *, wet=False): pass\ndef rake(): pass\n\
                 __all__ = [name for name in dir() if not name.startswith('g')]\n__all__.remove('rake')\n";
    assert_rows(
        &[
            ("__init__.py", root),
            ("tools.py", tools),
            ("prune.py", "def prune(tree): pass"),
            ("_fast.abi3.so", ""),
        ],
        &[
            "garden._fast module | partial",
            "garden.dig alias | star | garden.tools.dig",
            "garden.prune alias | star,hides | garden.prune.prune",
            "garden.shovel alias | - | garden.tools.dig",
            "garden.sift alias | - | garden._fast.sift",
            "garden.slow value",
            "garden.tools.dig function | star | (bed, /, depth=1, *, wet=False)",
        ],
        &["garden.rake", "garden.gone", "garden.typed"],
    );
}

#[test]
fn describes_classes() {
    let root = "import dataclasses, io\n\
                class Tool:\n    def __init__(self, size): pass\n    @property\n    def age(self): pass\n\
                \x20   @staticmethod\n    def make(kind): pass\n\
                class Spade(Tool): pass\nclass Hose(io.RawIOBase): pass\n\
                def clean(self, brush): pass\nsetattr(Spade, 'clean', clean)\n\
                @dataclasses.dataclass\nclass Bed:\n    width: int\n    soil: str = 'clay'\n";
    assert_rows(
        &[("__init__.py", root)],
        &[
            "garden.Bed class | star | (width, soil=\"clay\")",
            "garden.Hose class | star |  | io.RawIOBase",
            "garden.Spade class | star | (size) | garden.Tool",
            "garden.Spade.clean function | - | (brush)",
            "garden.Tool.age value",
            "garden.Tool.make function | - | (kind)",
        ],
        &[],
    );
}

#[test]
fn what_the_source_does_not_show_is_not_closed() {
    assert_rows(
        &[
            ("__init__.py", "from .generated import *"),
            ("lazy.py", "def __getattr__(name): pass"),
            ("looped.py", "for name in names():\n    globals()[name] = 1"),
            ("broken.py", "def ("),
        ],
        &[
            "garden module | partial",
            "garden.broken module | star,partial",
            "garden.generated unknown | star",
            "garden.lazy module | star,partial",
            "garden.looped module | star,partial",
        ],
        &[],
    );
}

#[test]
fn layout_makes_no_new_row_and_a_later_release_is_added() {
    let project = releases(
        &[(
            "__init__.py",
            "def dig(at=(1,2), how={'a':1e-1}, one=(1,)): pass\ndef sow(): pass",
        )],
        &[(
            "__init__.py",
            "def dig(\n\tat = (1,  # x\n 2,), how={\"a\": 1e-1,}, one=(1, ),\n): pass",
        )],
    );
    let first = index(&project, "old.whl", "new.whl");
    assert_eq!(index(&project, "old", "new/garden"), first);
    release(
        &project,
        "next",
        "3.0",
        &[("__init__.py", "def sow(): pass")],
    );
    assert_eq!(
        index(&project, "new.whl", "next.whl"),
        "format 1\nreleases 1.0.0 2.0.0 3.0.0\ngarden | 1.0.0.. | module\n\
         garden.dig | 1.0.0..3.0.0 | function | star | (at=(1, 2), how={\"a\": 1e-1}, one=(1,))\n\
         garden.sow | 1.0.0..2.0.0 | function | star | ()\ngarden.sow | 3.0.0.. | function | star | ()\n"
    );
}

#[test]
fn a_folder_must_tell_its_release() {
    let project = Project::new(&[
        ("a/src/garden/__init__.py", "__version__ = '1.1'"),
        ("garden-1.2.3/garden/__init__.py", ""),
        ("c/garden/__init__.py", ""),
    ]);
    mine(&project, "a", "c").exits(2).stderr_has("c@1.2.3");
    mine(&project, "a", "garden-1.2.3").exits(0);
    assert!(index(&project, "garden-1.2.3", "c@1.4").contains("releases 1.1.0 1.2.3 1.4.0\n"));
}

#[test]
fn damaged_and_oversized_wheels_are_refused() {
    let text: String = (0..200)
        .map(|number| format!("name{number} = {number}\n"))
        .collect();
    let project = releases(&[("__init__.py", "")], &[("__init__.py", &text)]);
    let mut wheel = project.bytes("new.whl");
    project.write("cut.whl", &wheel[..wheel.len() / 2]);
    mine(&project, "old.whl", "cut.whl")
        .exits(2)
        .stderr_has("is not a wheel, or is damaged");
    wheel[200] ^= 0xFF;
    project.write("flipped.whl", wheel);
    mine(&project, "old.whl", "flipped.whl")
        .exits(2)
        .stderr_has("cannot read `garden/__init__.py`");
    release(
        &project,
        "huge",
        "3.0",
        &[("__init__.py", &"#".repeat(33 << 20))],
    );
    mine(&project, "old.whl", "huge.whl")
        .exits(2)
        .stderr_has("larger than 32 MB");
    release(&project, "empty", "3.0", &[]);
    mine(&project, "old.whl", "empty.whl")
        .exits(2)
        .stderr_has("holds no Python package");
    assert!(!project.path("pack/index.txt").exists());
}
