//! Whether a project is built to be installed, and the functions that its commands call.

use std::path::Path;

use crate::base::sources::{ConsoleScript, Packaging};
use crate::syntax::lexical::{is_name, is_name_char};

pub fn may_declare(path: &Path) -> bool {
    ["pyproject.toml", "setup.cfg", "setup.py"]
        .iter()
        .any(|name| path.ends_with(name))
}

/// None for a file that only configures tools.
pub fn declared_in(path: &Path, text: &str) -> Option<Packaging> {
    let marks = [
        "setup(",
        "[project",
        "[metadata]",
        "[options",
        "[tool.poetry",
    ];
    let folder = path
        .parent()
        .filter(|_| marks.iter().any(|mark| text.contains(mark)))?;
    Some(Packaging {
        folder: folder.into(),
        scripts: console_scripts(text),
    })
}

/// All three kinds of file write an entry point as `name = module:function`.
fn console_scripts(text: &str) -> Vec<ConsoleScript> {
    let mut scripts = Vec::new();
    let declarations = text.find("scripts").map_or("", |start| &text[start..]);
    for after_sign in declarations.split('=').skip(1) {
        let value = after_sign.trim_start_matches([' ', '"', '\'']);
        let reference = value
            .split(|next| !is_name_char(next) && next != '.' && next != ':')
            .next()
            .unwrap_or_default();
        if let Some((module, function)) = reference.split_once(':')
            && module.split('.').all(is_name)
            && is_name(function)
        {
            scripts.push(ConsoleScript {
                module: module.into(),
                function: function.into(),
            });
        }
    }
    scripts
}
