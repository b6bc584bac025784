//! Reads the two formats of a diff: a header that names two wheels, or the output of `git diff`.

use super::error::DiffError;
use super::hunk::{Header, Hunk};
use crate::base::release::Release;

pub const MAX_BYTES: usize = 64 << 20;

pub struct Patch<'t> {
    pub from: Release,
    pub to: Release,
    pub files: Vec<FilePatch<'t>>,
}

/// A path is None on the side where the file does not exist.
pub struct FilePatch<'t> {
    pub old: Option<String>,
    pub new: Option<String>,
    pub hunks: Vec<Hunk<'t>>,
    /// The line of the diff that names the file.
    pub line: usize,
}

impl FilePatch<'_> {
    fn new(old: String, new: String, line: usize) -> Self {
        Self {
            old: Some(old),
            new: Some(new),
            hunks: Vec::new(),
            line,
        }
    }
}

impl<'t> Patch<'t> {
    pub fn read(
        name: &str,
        text: &'t str,
        range: Option<(Release, Release)>,
    ) -> Result<Self, DiffError> {
        if text.len() > MAX_BYTES {
            return Err(DiffError::new(
                name,
                1,
                format!("a diff may have at most {} MiB", MAX_BYTES >> 20),
            ));
        }
        let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
        let first = lines
            .iter()
            .position(|line| !line.trim().is_empty())
            .unwrap_or_default();
        let wheels = lines.get(first).and_then(|line| wheel_releases(line));
        let fault = |cause: &str| DiffError::new(name, first + 1, cause);
        let files = match wheels {
            Some(_) => read_files(name, &lines, first + 1, name_wheel_file)?,
            None => read_files(name, &lines, first, name_git_file)?,
        };
        if files.is_empty() {
            return Err(fault(
                "this is not a diff; expected the output of `git diff`, or a line such as \
                 `garden 1.0.whl → 1.1.whl` followed by paths and their hunks",
            ));
        }
        let (from, to) = wheels
            .or(range)
            .ok_or_else(|| fault("this diff does not name its releases; give --from and --to"))?;
        if from >= to {
            return Err(fault(&format!(
                "a diff goes from an older release to a newer one, not from {from} to {to}"
            )));
        }
        Ok(Self { from, to, files })
    }
}

/// Reads `garden 1.0__py3-none-any.whl → 1.1__py3-none-any.whl`.
fn wheel_releases(line: &str) -> Option<(Release, Release)> {
    let release = |side: &str| {
        let wheel = side.split_whitespace().last()?.strip_suffix(".whl")?;
        let version = wheel
            .split(['-', '_'])
            .find(|part| part.starts_with(|first: char| first.is_ascii_digit()))?;
        let number = version
            .split(|next: char| !next.is_ascii_digit() && next != '.')
            .next()?;
        number.trim_end_matches('.').parse().ok()
    };
    let (old, new) = line.split_once(" → ").or_else(|| line.split_once(" -> "))?;
    release(old).zip(release(new))
}

/// Takes in the line at an offset, which stands outside any hunk.
type Namer = fn(&mut Vec<FilePatch>, &[&str], usize) -> Result<(), &'static str>;

fn read_files<'t>(
    name: &str,
    lines: &[&'t str],
    start: usize,
    namer: Namer,
) -> Result<Vec<FilePatch<'t>>, DiffError> {
    let (mut files, mut at) = (Vec::new(), start);
    while let Some(line) = lines.get(at) {
        let fault = |cause| DiffError::new(name, at + 1, cause);
        if line.starts_with("@@") {
            let header = Header::parse(line)
                .ok_or_else(|| fault("expected a hunk header such as `@@ -3,7 +3,8 @@`"))?;
            let file: &mut FilePatch = files
                .last_mut()
                .ok_or_else(|| fault("this hunk comes before any path"))?;
            file.old.take_if(|_| header.old.is_no_file());
            // A package can have an empty `__init__.py`, and git says so when a file is really gone.
            file.new
                .take_if(|_| header.new.is_no_file() && !lines[at - 1].starts_with("+++ "));
            let (hunk, taken) = header.read(&lines[at + 1..]);
            file.hunks.push(hunk);
            at += taken;
        } else {
            namer(&mut files, lines, at).map_err(fault)?;
        }
        at += 1;
    }
    Ok(files)
}

fn name_wheel_file(
    files: &mut Vec<FilePatch>,
    lines: &[&str],
    at: usize,
) -> Result<(), &'static str> {
    let line = lines[at].trim_end();
    if wheel_releases(line).is_some() {
        return Err("a second diff starts here; give each diff a file of its own");
    }
    // Notes such as "[truncated]" and stray lines of a hunk name no file.
    let is_path = line.starts_with(|first: char| first.is_alphanumeric() || "_{".contains(first));
    if is_path {
        let (old, new) = renamed_paths(line).unwrap_or((line.into(), line.into()));
        files.push(FilePatch::new(old, new, at + 1));
    }
    Ok(())
}

/// Reads `dir/{old → new}/rest` and `old → new`.
fn renamed_paths(line: &str) -> Option<(String, String)> {
    let (left, right) = line.split_once('→').or_else(|| line.split_once("=>"))?;
    let (before, old) = left.split_once('{').unwrap_or(("", left));
    let (new, after) = right.split_once('}').unwrap_or((right, ""));
    let path = |middle: &str| format!("{before}{}{after}", middle.trim()).replace("//", "/");
    Some((path(old), path(new)))
}

fn name_git_file(
    files: &mut Vec<FilePatch>,
    lines: &[&str],
    at: usize,
) -> Result<(), &'static str> {
    let line = lines[at];
    if let Some(paths) = line.strip_prefix("diff --git ") {
        // Where the two paths differ, later lines give them one by one.
        let second = paths
            .get(paths.len() / 2 + 1..)
            .and_then(side_path)
            .unwrap_or_default();
        files.push(FilePatch::new(second.clone(), second, at + 1));
    } else if let Some((old, new)) = line
        .strip_prefix("--- ")
        .zip(lines.get(at + 1).and_then(|next| next.strip_prefix("+++ ")))
    {
        if files.last().is_none_or(|file| !file.hunks.is_empty()) {
            files.push(FilePatch::new(String::new(), String::new(), at + 1));
        }
        if let Some(file) = files.last_mut() {
            (file.old, file.new) = (file.old.as_ref().and(side_path(old)), side_path(new));
        }
    } else if let Some(file) = files.last_mut().filter(|file| file.hunks.is_empty()) {
        if let Some(path) = line.strip_prefix("rename from ") {
            file.old = Some(unquote(path));
        } else if let Some(path) = line
            .strip_prefix("rename to ")
            .or_else(|| line.strip_prefix("copy to "))
        {
            file.new = Some(unquote(path));
        } else if line.starts_with("deleted file mode") {
            file.new = None;
        } else if line.starts_with("new file mode") || line.starts_with("copy from ") {
            file.old = None;
        }
    }
    Ok(())
}

/// A path without git's one-letter prefix and without a time stamp.
fn side_path(text: &str) -> Option<String> {
    let path = unquote(text.split('\t').next()?);
    match path.split_once('/') {
        Some(("", "dev/null")) => None,
        Some(("a" | "b" | "c" | "i" | "o" | "w", rest)) => Some(rest.into()),
        _ => Some(path),
    }
}

/// Undoes the C quoting that git gives to paths with unusual bytes.
fn unquote(text: &str) -> String {
    let Some(quoted) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return text.into();
    };
    let (mut rest, mut bytes) = (quoted.as_bytes(), Vec::new());
    loop {
        let (byte, after) = match rest {
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                after @ ..,
            ] => (
                (high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'),
                after,
            ),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into(),
        };
        bytes.push(byte);
        rest = after;
    }
}
