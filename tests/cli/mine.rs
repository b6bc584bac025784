//! `msmigrate mine`, on releases of a made-up library.

use crate::support::{Output, Project};

const OLD_BEDS: &str = r#"
def dig(bed, depth=1, wet=False):
    return bed

def rake(bed, passes=1, gently=True):
    return bed

def mow(lawn, height=3):
    return lawn

def sow(seed):
    """Old words."""
    if not seed:
        raise ValueError("there is nothing to put into the ground")
    return [seed]

def hoe(bed):
    return bed

def scythe(lawn):
    return lawn

def weed(bed):
    return None

def flood(bed):
    return 0

def burn(bed):
    return 1

def configure(**options):
    return options

def _secret(x):
    return x
"#;

const NEW_BEDS: &str = r#"
import warnings
from garden._marks import deprecated

DEPRECATED_OPTIONS = {"watering": "api garden.set_watering()", "gnome": ""}

def dig(bed, inches=1, wet=False):
    return bed

def rake(bed, gently=True):
    return bed

def mow(lawn, height=5):
    return lawn

def plant(seed):
    """New words."""
    if not seed:
        raise ValueError("there is nothing to put into the ground")
    return [seed]

@deprecated("1.1", "garden.till")
def hoe(bed):
    return bed

def till(bed):
    return bed

def scythe(lawn):
    """This function is deprecated. Use :func:`garden.mow` instead."""
    return lawn

def weed(bed):
    warnings.warn("'weed' is deprecated, sorry folks. Use `garden.misspelt` instead.")

def _flood(bed):
    return 0

@deprecated("1.1", "garden.beds._flood")
def flood(bed):
    return 0

def set_watering(mode):
    return mode

def configure(**options):
    return [key for key in options if key in DEPRECATED_OPTIONS]
"#;

const TOOLS: &str = "class Spade:\n    def __init__(self, size):\n        self.size = size\n\n\
                     class Fork:\n    def __init__(self, tines):\n        self.tines = tines\n";

fn garden() -> Project {
    Project::new(&[
        (
            "old/garden/__init__.py",
            "from .beds import *\nfrom .pots import Pot\n",
        ),
        ("old/garden/beds.py", OLD_BEDS),
        ("old/garden/pots.py", "import os\nclass Pot:\n    pass\n"),
        ("old/garden/tools.py", TOOLS),
        ("new/garden/__init__.py", "from .beds import *\n"),
        (
            "new/garden/_marks.py",
            "def deprecated(version, substitute):\n    return lambda function: function\n",
        ),
        ("new/garden/beds.py", NEW_BEDS),
        ("new/garden/pots.py", "class Pot:\n    pass\n"),
        ("new/garden/shed.py", TOOLS),
    ])
}

fn mine(project: &Project) -> Output {
    project
        .run(&["mine", "old@1.0", "new@1.1", "--out", "pack"])
        .exits(0)
}

fn migrated(project: &Project, code: &str, options: &[&str]) -> (String, Output) {
    project.write("app/main.py", code);
    let range = [
        "--rules", "pack", "--from", "1.0", "--to", "1.1", "--format", "concise", "app",
    ];
    let output = project.run(&[&range, options].concat());
    (project.read("app/main.py"), output)
}

fn ids(project: &Project) -> Vec<String> {
    let text = project.read("pack/mined.toml");
    text.lines()
        .filter_map(|line| line.strip_prefix("id = "))
        .map(|id| id.trim_matches('"').into())
        .collect()
}

#[test]
fn proposes_one_working_rule_for_each_change() {
    let project = garden();
    mine(&project)
        .stderr_has("Reading old@1.0")
        .stdout_has("12 new rules, 0 mined before, 0 already curated, 0 dropped");
    let expected = "configure-gnome configure-watering dig-arguments-1-1 flood-retired hoe-retired mow-defaults-1-1 \
                    pot-path rake-arguments-1-1 scythe-discouraged sow-retired tools-retired weed-retired";
    assert_eq!(ids(&project).join(" "), expected);
    project
        .run(&["rules", "test", "pack"])
        .exits(0)
        .stdout_has("12 passed");
    let explained = project.run(&["rules", "explain", "hoe-retired", "--rules", "pack"]);
    explained.stdout_has("1.1.0 garden/beds.py, `hoe`: deprecation decorator");
    let text = project.read("pack/mined.toml");
    assert!(
        !text.contains("sorry") && !text.contains("misspelt") && !text.contains("_flood"),
        "{text}"
    );
}

#[test]
fn only_another_name_of_the_same_object_is_safe() {
    let project = garden();
    mine(&project);
    let (code, output) = migrated(&project, "from garden import Pot, sow\nsow(Pot())\n", &[]);
    assert!(
        code.contains("from garden.pots import Pot") && code.contains("sow(Pot())"),
        "{code}"
    );
    output.exits(1).stdout_has("sow-retired");
}

#[test]
fn unsafe_fixes_make_a_program_run_on_the_new_release() {
    let project = garden();
    mine(&project);
    let before = "import garden\nfrom garden.tools import Spade\ngarden.configure(watering='ON')\ngarden.sow(Spade(1))\n\
                  garden.dig(1, depth=2)\ngarden.rake(1, 1, False)\ngarden.hoe(1)\n";
    let after = "import garden\nfrom garden.shed import Spade\ngarden.set_watering('ON')\ngarden.plant(Spade(1))\n\
                 garden.dig(1, inches=2)\ngarden.rake(1, gently=False)\ngarden.till(1)\n";
    assert_eq!(migrated(&project, before, &["--unsafe-fixes"]).0, after);
    project.python(&[
        "-c",
        "import sys; sys.path[:0] = ['new', 'app']; import main",
    ]);
}

#[test]
fn a_docstring_alone_makes_no_finding_unless_selected() {
    let project = garden();
    mine(&project);
    let before = "import garden\ngarden.scythe(1)\n";
    let (code, output) = migrated(&project, before, &["--unsafe-fixes"]);
    assert_eq!(
        (code.as_str(), output.exits(0).stdout.as_str()),
        (before, "")
    );
    let (code, _) = migrated(
        &project,
        before,
        &["--unsafe-fixes", "--select", "scythe-discouraged"],
    );
    assert_eq!(code, "import garden\ngarden.mow(1)\n");
}

#[test]
fn mining_again_keeps_what_was_curated() {
    let project = garden();
    mine(&project);
    let first = project.snapshot();
    mine(&project).stdout_has("0 new rules, 12 mined before");
    assert_eq!(project.snapshot(), first);

    let manifest = "format = 1\nlibrary = 'garden'\nname = 'Garden'\n";
    let curated = "format = 1\n[[rule]]\nid = 'sow'\nsummary = 'Gone'\nadvice = 'Plant.'\napi = 'garden.beds.sow'\n\
                   removed = '1.1'\n[[rule.example]]\nbefore = 'from garden import sow'\n";
    project.write("pack/pack.toml", manifest);
    project.write("pack/beds.toml", curated);
    project.write("pack/rejected.txt", "mow-defaults-1-1  # the same cut\n");
    mine(&project).stdout_has("0 new rules, 10 mined before, 2 already curated");
    assert_eq!(
        [
            project.read("pack/pack.toml"),
            project.read("pack/beds.toml")
        ],
        [manifest, curated]
    );

    project.write(
        "pack/beds.toml",
        curated
            .replace("api = ", "api = 'garden.elsewhere'\nalso = [")
            .replace("sow'\nremoved", "sow']\nremoved"),
    );
    mine(&project).stdout_has("0 new rules, 10 mined before, 2 already curated");
}

#[test]
fn the_next_release_adds_to_the_pack() {
    let project = garden();
    mine(&project);
    for file in ["__init__", "_marks", "pots", "shed"] {
        project.write(
            format!("next/garden/{file}.py"),
            project.read(format!("new/garden/{file}.py")),
        );
    }
    let beds = NEW_BEDS
        .replace("height=5", "height=7")
        .replace("@deprecated(\"1.1\", \"garden.till\")\ndef hoe", "def _hoe");
    project.write("next/garden/beds.py", beds);
    let output = project
        .run(&["mine", "new@1.1", "next@1.2", "--out", "pack"])
        .exits(0);
    output
        .stdout_has("mow-defaults-1-2")
        .stdout_has("1 new rule, 12 mined before");
    assert!(
        project
            .read("pack/index.txt")
            .contains("releases 1.0.0 1.1.0 1.2.0\n")
    );
    project
        .run(&["rules", "explain", "hoe-retired", "--rules", "pack"])
        .stdout_has("deprecated in 1.1, removed in 1.2");
    project.run(&["rules", "test", "pack"]).exits(0);
}

#[test]
fn refuses_what_cannot_be_compared() {
    let project = garden();
    project.write("other/orchard/__init__.py", "");
    project.write("notes.txt", "no diff\n");
    let refused = |arguments: &[&str], message| {
        project
            .run(&[&["mine", "--out", "pack"], arguments].concat())
            .exits(2)
            .stderr_has(message);
    };
    refused(&["old@1.0"], "two releases");
    refused(&["new@1.1", "old@1.0"], "does not come after 1.1.0");
    refused(
        &["old@1.0", "other@1.1"],
        "holds the package `orchard`, not `garden`",
    );
    refused(&["--diff", "notes.txt"], "notes.txt:1");
    refused(
        &["--diff", "notes.txt", "--from", "1.1", "--to", "1.0"],
        "is not before",
    );
    assert!(!project.path("pack").exists());
    mine(&project);
    refused(&["other@1.0", "other@1.1"], "is a pack for `garden`");
}
