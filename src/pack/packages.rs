//! What a pack knows of other packages.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Packages {
    /// No call into these uses the library or fills the environment.
    independent: Vec<String>,
    /// Importing one of these may use the library.
    runs_on_import: Vec<String>,
    /// A script that imports one of these is run again and again in one process.
    rerun_scripts: Vec<String>,
}

impl Packages {
    pub fn is_independent(&self, path: &str) -> bool {
        is_inside(path, &self.independent)
    }

    pub fn reruns_scripts(&self, module: &str) -> bool {
        is_inside(module, &self.rerun_scripts)
    }

    pub fn runs_on_import(&self, module: &str) -> bool {
        is_inside(module, &self.runs_on_import)
    }
}

fn is_inside(path: &str, packages: &[String]) -> bool {
    let mut rests = packages
        .iter()
        .filter_map(|package| path.strip_prefix(package.as_str()));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}
