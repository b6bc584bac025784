//! What `mine` reads in the source of a made-up library, and what it refuses to conclude.

use crate::support::{Output, Project};

const WARN: &str = "import warnings\n";

/// The releases 1.0 and 2.0 of `garden`, mined into `pack`.
fn mined(old: &[(&str, &str)], new: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("app/main.py", "")]);
    for (release, files) in [("old", old), ("new", new)] {
        for (path, text) in files {
            project.write(format!("{release}/garden/{path}"), text);
        }
    }
    project
        .run(&["mine", "old@1.0", "new@2.0", "--out", "pack"])
        .exits(0)
        .stdout_has(" 0 dropped");
    project
}

fn mined_root(old: &str, new: &str) -> Project {
    mined(
        &[("__init__.py", &format!("{WARN}{old}"))],
        &[("__init__.py", &format!("{WARN}{new}"))],
    )
}

fn migrate(project: &Project, code: &str, options: &[&str]) -> Output {
    project.write("app/main.py", code);
    let range = [
        "--rules", "pack", "--from", "1.0", "--to", "2.0", "--format", "concise", "app",
    ];
    project.run(&[&range, options].concat())
}

/// With unsafe fixes, the program becomes `after`, and prints on the new release what it did on the old.
#[track_caller]
fn assert_repaired(project: &Project, before: &str, after: &str) {
    project.write("app/main.py", before);
    let expected = project.printed_on("old");
    migrate(project, before, &["--unsafe-fixes"]).exits(0);
    assert_eq!(project.read("app/main.py"), after);
    assert_eq!(project.printed_on("new"), expected);
}

#[track_caller]
fn assert_only_reported(project: &Project, code: &str, options: &[&str]) -> Output {
    let output = migrate(project, code, options).exits(1);
    assert_eq!(project.read("app/main.py"), code);
    output
}

#[track_caller]
fn assert_untouched(project: &Project, code: &str) {
    migrate(project, code, &["--unsafe-fixes"]).exits(0);
    assert_eq!(project.read("app/main.py"), code);
}

#[test]
fn an_alias_whose_twin_has_changed_is_no_safe_fix() {
    let project = mined_root(
        "def halve(x): return x // 2\nsplit = halve\nDRY = 0\nWET = 5\nUSUAL = DRY\n",
        "def split(x): return x / 2\nWET = 5\nUSUAL = WET\n",
    );
    assert_only_reported(&project, "import garden\ngarden.halve(3)\n", &[]);
    assert_only_reported(
        &project,
        "import garden\nprint(garden.DRY)\n",
        &["--unsafe-fixes"],
    );
}

#[test]
fn an_alias_whose_twin_is_the_same_is_a_safe_fix() {
    let project = mined_root(
        "def halve(x): return x // 2\nsplit = halve\n",
        "def split(x): return x // 2\n",
    );
    migrate(&project, "import garden\ngarden.halve(3)\n", &[]).exits(0);
    assert_eq!(
        project.read("app/main.py"),
        "import garden\ngarden.split(3)\n"
    );
}

#[test]
fn a_getattr_hides_no_removal_and_names_the_successor() {
    let new = "EXPIRED = {'sow': 'Use `garden.plant` instead.'}\ndef plant(seed): return [seed]\n\
               def __getattr__(name):\n    if name in EXPIRED:\n        raise AttributeError(EXPIRED[name])\n\
               \x20   if name == 'late':\n        return 7\n    raise AttributeError(name)\n";
    let project = mined_root(
        "def sow(seed): return list((seed,))\ndef burn(): pass\nlate = 7\n",
        new,
    );
    assert_repaired(
        &project,
        "import garden\nprint(garden.sow(1))\n",
        "import garden\nprint(garden.plant(1))\n",
    );
    assert_only_reported(&project, "import garden\ngarden.burn()\n", &[])
        .stdout_has("removed-name");
    assert_untouched(&project, "import garden\nprint(garden.late)\n");
}

#[test]
fn a_getattr_that_may_serve_any_name_shows_no_removal() {
    let project = mined_root(
        "def burn(): pass\n",
        "def __getattr__(name):\n    return load(name)\n",
    );
    assert_untouched(&project, "import garden\ngarden.burn()\n");
}

#[test]
fn a_body_that_forwards_is_the_fix() {
    let dig = "def dig(bed, depth=1): return bed * depth\n";
    let trench = "def trench(bed, feet):\n    warnings.warn('`trench` is deprecated', DeprecationWarning)\n\
                  \x20   return dig(bed, depth=12 * feet)\n";
    let project = mined_root(&format!("{dig}{trench}"), dig);
    let before = "import garden\nprint(garden.trench(2, 1 + 1))\n";
    assert_repaired(
        &project,
        before,
        "import garden\nprint(garden.dig(2, depth=12 * (1 + 1)))\n",
    );
}

#[test]
fn methods_and_properties_get_rules() {
    let kept = "class Pot:\n    volume = 3\n    def top_up(self, litres): return litres\n";
    let gone = "    def fill(self, litres):\n        warnings.warn('`fill` is deprecated', DeprecationWarning)\n\
                \x20       return self.top_up(litres)\n\
                \x20   @property\n    def size(self):\n        warnings.warn('`size` is deprecated')\n\
                \x20       return self.volume\n";
    let project = mined_root(&format!("{kept}{gone}"), kept);
    let before = "import garden\npot = garden.Pot()\nprint(pot.fill(2), pot.size)\n";
    assert_repaired(
        &project,
        before,
        "import garden\npot = garden.Pot()\nprint(pot.top_up(2), pot.volume)\n",
    );
}

#[test]
fn a_module_that_says_where_it_went() {
    let tools = "def dig(): return 1\n";
    let left = "import warnings\nwarnings.warn('This module is deprecated', DeprecationWarning)\n\
                from garden.shed import *\n";
    let project = mined(
        &[("__init__.py", ""), ("tools.py", tools)],
        &[("__init__.py", ""), ("tools.py", left), ("shed.py", tools)],
    );
    assert_repaired(
        &project,
        "from garden.tools import dig\nprint(dig())\n",
        "from garden.shed import dig\nprint(dig())\n",
    );
}

#[test]
fn a_table_maps_a_keyword_to_an_environment_variable() {
    let new = "DEPRECATED = {'verbose': 'the env GARDEN_VERBOSE'}\n\
               def configure(**options): return [key for key in options if key in DEPRECATED]\n";
    let project = mined_root("def configure(**options): pass\n", new);
    migrate(
        &project,
        "import garden\ngarden.configure(verbose=True)\n",
        &["--unsafe-fixes"],
    )
    .exits(0);
    let code = project.read("app/main.py");
    assert!(
        code.contains("os.environ[\"GARDEN_VERBOSE\"] = \"1\"") && !code.contains("verbose"),
        "{code}"
    );
}

#[test]
fn a_stub_shows_what_a_compiled_module_lost() {
    let files = |stub| {
        [
            ("__init__.py", ""),
            ("fast.abi3.so", ""),
            ("fast.pyi", stub),
        ]
    };
    let project = mined(
        &files("def sift(soil): ...\ndef mix(): ...\n"),
        &files("def sift(earth): ...\n"),
    );
    assert_only_reported(&project, "from garden.fast import mix\n", &[]);
    migrate(
        &project,
        "from garden.fast import sift\nsift(soil=1)\n",
        &["--unsafe-fixes"],
    )
    .exits(0);
    assert_eq!(
        project.read("app/main.py"),
        "from garden.fast import sift\nsift(earth=1)\n"
    );
}

#[test]
fn a_successor_in_a_library_that_this_one_needs() {
    let old = "import math\ndef root(x):\n    warnings.warn('`root` is deprecated. Use `math.sqrt` instead.')\n\
               \x20   return math.sqrt(x)\n";
    let project = mined_root(old, "import math\n");
    migrate(
        &project,
        "import garden\nprint(garden.root(4))\n",
        &["--unsafe-fixes"],
    )
    .exits(0);
    assert!(project.read("app/main.py").contains("math.sqrt(4)"));
    assert_eq!(project.printed_on("new"), "2.0\n");
}

#[test]
fn a_required_argument_is_never_dropped() {
    let project = mined_root(
        "def dig(bed): return bed\ndef mix(soil, sand): return soil\n",
        "def dig(plot=None): return plot\ndef mix(soil): return soil\n",
    );
    assert_repaired(
        &project,
        "import garden\nprint(garden.dig(bed=2))\n",
        "import garden\nprint(garden.dig(plot=2))\n",
    );
    assert_only_reported(
        &project,
        "import garden\ngarden.mix(1, sand=2)\n",
        &["--unsafe-fixes"],
    );
}

#[test]
fn a_sentinel_default_is_not_written_back() {
    let old = "def mow(height='warn'):\n    if height == 'warn':\n        height = 3\n    return height\n\
               def rake(passes=None):\n    if passes is None:\n        passes = 2\n    return passes\n";
    let project = mined_root(
        old,
        "def mow(height=5): return height\ndef rake(passes=2): return passes\n",
    );
    let before = "import garden\nprint(garden.mow(), garden.rake())\n";
    assert_repaired(
        &project,
        before,
        "import garden\nprint(garden.mow(height=3), garden.rake())\n",
    );
}

#[test]
fn one_deprecated_overload_leaves_the_others() {
    let new = "from typing import overload\n@overload\n@deprecated('Give a number')\ndef dig(depth: str): ...\n\
               @overload\ndef dig(depth: int): ...\ndef dig(depth): return depth\n";
    assert_untouched(
        &mined_root("def dig(depth): return depth\n", new),
        "import garden\ngarden.dig(1)\n",
    );
}

#[test]
fn nothing_is_learnt_from_tests() {
    let files = |test| {
        [
            ("__init__.py", ""),
            ("tests/__init__.py", ""),
            ("tests/test_dig.py", test),
        ]
    };
    let project = mined(
        &files("def check(bed=1): pass\n"),
        &files("def check(plot=1): pass\n"),
    );
    assert!(!project.read("pack/mined.toml").contains("[[rule]]"));
}

#[test]
fn a_module_that_is_imported_by_its_name_is_an_alias() {
    let root = "import importlib\ntools = importlib.import_module('garden.shed')\n";
    let files = [("__init__.py", root), ("shed.py", "")];
    assert!(
        mined(&files, &files)
            .read("pack/index.txt")
            .contains("garden.tools\t1.0.0..\talias\tstar\tgarden.shed\n")
    );
}

const CONFIGURE: &str = r#"
def configure(**options):
    """
    Args:
        watering (str): 'ON' or 'OFF'. Default: ``'OFF'``.
        shade (bool): Default: ``False``.
        fence (bool): Default: ``True``.
        soil (dict): What the bed is made of.

            - sand_share (int): In percent.
            - clay (bool): Whether it is heavy.
    """
    for key in options:
        _warn_deprecated(key)
        if key in ('gnome',):
            warnings.warn(f"The '{key}' parameter is deprecated.")
            continue

def _warn_deprecated(key):
    deprecated = {'watering': 'api garden.set_watering()', 'shade': 'api garden.draw_blinds()', 'fence': '',
                  'soil': 'api garden.sand()'}

def set_watering(is_on):
    """
    Args:
        is_on (bool): Whether to water.
    """
def draw_blinds(): pass
def sand(percent): pass
"#;

#[test]
fn a_docstring_gives_the_values_keys_and_defaults_of_settings() {
    let project = mined_root("def configure(**options): pass\n", CONFIGURE);
    for (arguments, after) in [
        ("watering='ON'", "garden.set_watering(True)\n"),
        ("shade=True", "garden.draw_blinds()\n"),
        ("soil={'sand_share': 3}", "garden.sand(3)\n"),
        ("size=1, fence=True", "garden.configure(size=1)\n"),
        ("size=1, gnome=2", "garden.configure(size=1)\n"),
    ] {
        let code = format!("import garden\ngarden.configure({arguments})\n");
        migrate(&project, &code, &["--unsafe-fixes"]).exits(0);
        assert_eq!(
            project.read("app/main.py"),
            format!("import garden\n{after}")
        );
    }
    let unsafe_fixes = &["--unsafe-fixes"];
    assert_only_reported(
        &project,
        "import garden\ngarden.configure(soil={'clay': True})\n",
        unsafe_fixes,
    );
    assert_only_reported(
        &project,
        "import garden\ngarden.configure(fence=False)\n",
        unsafe_fixes,
    );
    // Only the docstring says that it is the default.
    assert_only_reported(
        &project,
        "import garden\ngarden.configure(fence=True)\n",
        &[],
    );
    assert_untouched(&project, "import garden\ngarden.configure(size=1)\n");
}

#[test]
fn a_class_in_a_module_that_a_function_hides_has_rules_too() {
    let pot = |parameter| {
        format!(
            "class Pot:\n    def fill(self, {parameter}): return {parameter}\ndef pot(): pass\n"
        )
    };
    let root = "from .pot import Pot, pot\n";
    let project = mined(
        &[("__init__.py", root), ("pot.py", &pot("liters"))],
        &[("__init__.py", root), ("pot.py", &pot("litres"))],
    );
    assert_repaired(
        &project,
        "import garden\nprint(garden.Pot().fill(liters=2))\n",
        "import garden\nprint(garden.Pot().fill(litres=2))\n",
    );
}

#[test]
fn a_keyword_with_another_default_is_no_successor() {
    let new = "def sow(way='by hand', mode=None):\n    if mode is not None:\n        \
               warnings.warn(\"The parameter 'mode' is deprecated. Use 'way' instead.\")\n    return 1\n";
    let project = mined_root("def sow(*, mode='HAND'): return 1\n", new);
    assert_only_reported(
        &project,
        "import garden\ngarden.sow(mode='DRILL')\n",
        &["--unsafe-fixes"],
    );
    assert_repaired(
        &project,
        "import garden\nprint(garden.sow(mode='HAND'))\n",
        "import garden\nprint(garden.sow())\n",
    );
}

#[test]
fn a_position_that_only_kwargs_still_takes_gets_its_keyword() {
    let project = mined_root(
        "def sow(seed, depth=1): return depth\n",
        "def sow(seed, **options): return options.get('depth', 1)\n",
    );
    // Whether `options` still heeds it cannot be told, so that stays a finding.
    let code = "import garden\ngarden.sow('pea', 3)\n";
    migrate(&project, code, &["--unsafe-fixes"]).exits(1);
    assert_eq!(
        project.read("app/main.py"),
        "import garden\ngarden.sow('pea', depth=3)\n"
    );
}

#[test]
fn a_new_name_gets_keywords_where_its_positions_differ_in_any_release() {
    let sow = "def sow(seed, depth=1):\n    warnings.warn('Use plant instead.', DeprecationWarning)\n    return seed * depth\n";
    let plant = |parameters| format!("def plant({parameters}):\n    return depth * seed\n");
    let project = Project::new(&[("app/main.py", "")]);
    for (release, code) in [
        ("first", [sow, &plant("seed, depth=1")].concat()),
        ("old", [sow, &plant("seed, soil=None, depth=1")].concat()),
        ("new", plant("seed, depth=1, soil=None")),
    ] {
        project.write(
            format!("{release}/garden/__init__.py"),
            WARN.to_owned() + &code,
        );
    }
    project
        .run(&["mine", "first@0.9", "old@1.0", "new@2.0", "--out", "pack"])
        .exits(0);
    assert_repaired(
        &project,
        "import garden\nprint(garden.sow(2, 3))\n",
        "import garden\nprint(garden.plant(2, depth=3))\n",
    );
}
