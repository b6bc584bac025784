//! Embeds every file of the built-in pack, so that a new rule file needs no Rust.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const PACK: &str = "rules/mindspore";
/// What `msmigrate mine` proposes. A rule ships once a review has moved it to another file.
const UNREVIEWED: &str = "mined.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PACK}");
    let mut paths = Vec::new();
    for entry in fs::read_dir(PACK)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.')
            && name != UNREVIEWED
            && (name.ends_with(".toml") || name == "index.txt" || name == "hook.py")
        {
            paths.push(format!("{PACK}/{name}"));
        }
    }
    paths.sort();
    let entries: String = paths
        .iter()
        .map(|path| format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"))
        .collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("builtin_pack.rs"), format!("&[\n{entries}]\n"))?;
    Ok(())
}
