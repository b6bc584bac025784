//! A pack for a made-up library, with one rule for each impact and kind of fix.

use crate::support::{Output, Project};

const MANIFEST: &str = "format = 1\nlibrary = \"toy\"\nname = \"Toy\"\n";
const INDEX: &str = "format 1\nreleases 1.0.0 2.0.0\ntoy\t1.0.0..\tmodule\tpartial\n";
const RULES: &str = r#"format = 1

[[rule]]
id = "renamed"
summary = "`old` is now `new`"
advice = "Call `toy.new`."
api = "toy.old"
deprecated = "2.0"
rename = "toy.new"
example = [{ before = "import toy\ntoy.old()\n", after = "import toy\ntoy.new()\n" }]

[[rule]]
id = "risky"
summary = "`rough` is now `exact`"
advice = "Call `toy.exact`."
api = "toy.rough"
deprecated = "2.0"
rename = "toy.exact"
safety = "unsafe"
risk = "it rounds differently"
example = [{ before = "import toy\ntoy.rough()\n", after = "import toy\ntoy.exact()\n" }]

[[rule]]
id = "stale"
summary = "`stale` is deprecated"
advice = "Do without it."
api = "toy.stale"
deprecated = "2.0"
example = [{ before = "import toy\ntoy.stale()\n" }]

[[rule]]
id = "shifted"
summary = "`shifted` counts from 1"
advice = "Subtract 1."
api = "toy.shifted"
changed = "2.0"
example = [{ before = "import toy\ntoy.shifted()\n" }]

[[rule]]
id = "gone"
summary = "`gone` is removed"
advice = "Write your own."
api = "toy.gone"
removed = "2.0"
example = [{ before = "import toy\ntoy.gone()\n" }]
"#;

/// A project with these files, and the pack in `pack/`.
pub fn project(files: &[(&str, &str)]) -> Project {
    Project::new(
        &[
            files,
            &[
                ("pack/pack.toml", MANIFEST),
                ("pack/index.txt", INDEX),
                ("pack/toy.toml", RULES),
            ],
        ]
        .concat(),
    )
}

pub fn migrate(project: &Project, arguments: &[&str]) -> Output {
    project.run(
        &[
            &["--rules", "pack", "--from", "1.0", "--to", "2.0"],
            arguments,
        ]
        .concat(),
    )
}
