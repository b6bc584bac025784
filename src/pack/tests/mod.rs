//! Tests on `garden`, a made-up library, and on the built-in pack.

mod builtin;
mod faults;
mod format;
mod index;
mod plan;
mod release;

use super::{Pack, PackError, PackFile};
use crate::base::release::Release;

const MANIFEST: &str = r#"format = 1
library = "garden"
name = "Garden"

[[milestone]]
id = "sown"
event = "a seed is in the ground"
quiet = ["garden.tools.[A-Z]*", "garden.plans.*", "garden.dig"]
"#;

/// With ` | ` for each tab.
const INDEX: &str = "format 1
releases 1.0.0 1.1.0 1.1.4 1.2.0 1.10.0
garden | 1.0.0.. | module
garden.Spade | 1.0.0.. | alias | star | garden.tools.Spade
garden.configure | 1.0.0.. | function | - | (**options)
garden.dig | 1.0.0..1.2.0 | function | star | (bed, depth=1, wet=False)
garden.dig | 1.2.0.. | function | star | (bed, *, inches=1)
garden.generated | 1.0.0.. | unknown
garden.kit | 1.0.0.. | alias | - | garden.tools
garden.loop | 1.0.0.. | alias | - | garden.loop
garden.native | 1.0.0.. | module | partial
garden.native.late | 1.2.0.. | value
garden.outside | 1.0.0.. | alias | - | numpy.zeros
garden.prune | 1.0.0.. | alias | - | garden.prune.prune
garden.prune.prune | 1.0.0.. | function | - | (tree)
garden.sow | 1.0.0..1.2.0 | function | - | (seed)
garden.tools | 1.0.0.. | module
garden.tools.Hose | 1.0.0.. | class | - |  | io.RawIOBase
garden.tools.Spade | 1.0.0.. | class | - | (size) | garden.tools.Tool
garden.tools.Spade.clean | 1.0.0..1.1.0 | function | - | (brush)
garden.tools.Tool | 1.0.0.. | class
garden.tools.Tool.clean | 1.1.0.. | function | - | ()
garden.water | 1.2.0.. | function | - | (litres)
";

fn file(name: &str, text: &str) -> PackFile {
    PackFile {
        path: format!("pack/{name}"),
        text: text.replace(" | ", "\t").into(),
    }
}

fn load(rules: &str) -> Result<Pack, PackError> {
    Pack::load(vec![
        file("pack.toml", MANIFEST),
        file("index.txt", INDEX),
        file("rules.toml", rules),
    ])
}

fn rule_file(rules: &[(&str, &str)]) -> String {
    let table = |(id, keys): &(&str, &str)| {
        format!(
            "[[rule]]\nid = '{id}'\nsummary = 'Changed'\nadvice = 'Mend it'\nexample = [{{ before = 'x' }}]\n{keys}\n"
        )
    };
    let shared = "format = 1\nshared = { api = 'garden.dig', removed = '1.2' }\n";
    shared.to_owned() + &rules.iter().map(table).collect::<String>()
}

/// The line of a rule file on which the keys of its first rule start.
const KEYS_LINE: usize = 8;

fn garden(rules: &[(&str, &str)]) -> Pack {
    load(&rule_file(rules)).unwrap()
}

fn release(text: &str) -> Release {
    text.parse().unwrap()
}
