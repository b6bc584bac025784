//! Embeds every file of the built-in packs, so that a new rule file needs no Rust.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const PACKS: &str = "../rules";
/// The other packs are for the packages that this one's library needs.
const MAIN: &str = "mindspore";
/// What `msmigrate mine` proposes. A rule ships once it has a review.
const UNREVIEWED: &str = "mined.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PACKS}");
    let mut packs = embedded(MAIN)?;
    for name in names(PACKS)? {
        if name != MAIN && Path::new(PACKS).join(&name).is_dir() {
            packs += &embedded(&name)?;
        }
    }
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("builtin_packs.rs"),
        format!("&[\n{packs}]\n"),
    )?;
    Ok(())
}

/// Rust for a slice with each file's path and text.
fn embedded(pack: &str) -> Result<String, Box<dyn Error>> {
    let mut entries = String::new();
    for name in names(&format!("{PACKS}/{pack}"))? {
        if name != UNREVIEWED
            && (name.ends_with(".toml") || name == "index.txt" || name == "hook.py")
        {
            let (path, file) = (
                format!("rules/{pack}/{name}"),
                format!("/{PACKS}/{pack}/{name}"),
            );
            entries += &format!(
                "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),\n"
            );
        }
    }
    Ok(format!("&[\n{entries}],\n"))
}

fn names(folder: &str) -> Result<Vec<String>, Box<dyn Error>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
