//! The places where a release states its number.

use std::path::Path;

use super::contents::Contents;
use crate::base::release::Release;

const VERSION_FILES: [&str; 5] = [
    "__init__",
    "version",
    "_version",
    "__version__",
    "__about__",
];

pub fn header<'t>(metadata: &'t str, name: &str) -> Option<&'t str> {
    let mut headers = metadata.lines().take_while(|line| !line.is_empty());
    headers
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
        .map(str::trim)
}

pub fn in_metadata(metadata: &str) -> Option<Release> {
    leading(header(metadata, "Version")?)
}

/// From a line such as `__version__ = "1.2.3"`.
pub fn in_source(contents: &Contents) -> Option<Release> {
    let texts = VERSION_FILES.iter().filter_map(|stem| {
        contents
            .files
            .get(&format!("{}/{stem}.py", contents.library))
    });
    texts.flat_map(|text| text.lines()).find_map(|line| {
        let (_, value) = line.strip_prefix("__version__")?.rsplit_once('=')?;
        leading(value.trim_start().strip_prefix(['"', '\''])?)
    })
}

/// From a name such as `garden-1.2.3` or `v1.2`. A package's own folder is named after the package, so the one above counts.
pub fn in_name(path: &Path) -> Option<Release> {
    let path = dunce::canonicalize(path).ok()?;
    let folder = if path.join("__init__.py").is_file() {
        path.parent()?
    } else {
        &path
    };
    let mut words = folder
        .file_name()?
        .to_str()?
        .split(['-', '_'])
        .map(|word| word.trim_start_matches('v'));
    words.find_map(|word| leading(word).filter(|_| word.contains('.')))
}

/// The first three numbers of a version, so that `2.5.0rc1` is 2.5.0.
fn leading(version: &str) -> Option<Release> {
    let version = version.rsplit('!').next()?;
    let numeric = version
        .split(|next: char| !next.is_ascii_digit() && next != '.')
        .next()?;
    let mut numbers = numeric.split('.').map_while(|number| number.parse().ok());
    Some(Release {
        major: numbers.next()?,
        minor: numbers.next().unwrap_or(0),
        patch: numbers.next().unwrap_or(0),
    })
}
