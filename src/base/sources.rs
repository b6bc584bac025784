//! The engine's only way to files.

use std::path::{Path, PathBuf};

use super::observations::Observations;
use super::text::Span;

/// A position in [`Sources::files`].
pub type FileId = usize;

/// A place in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct At {
    pub file: FileId,
    pub span: Span,
}

/// A function that an installed command calls.
#[derive(Clone, Debug)]
pub struct ConsoleScript {
    pub module: String,
    pub function: String,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Where the file lies, for following imports. All paths of one run start from the same root.
    pub path: PathBuf,
    /// Its name in messages.
    pub display: String,
    /// Whether it may be changed and reported on. The others are read only to judge these.
    pub selected: bool,
}

pub fn is_notebook(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

/// Markdown or reStructuredText.
pub fn is_prose(path: &Path) -> bool {
    path.extension().is_some_and(|own| {
        ["md", "markdown", "rst"]
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    })
}

/// The name that an import finds a file under. For a stub, a script or a notebook, one that no import can spell.
pub fn module_name(path: &Path) -> String {
    if path
        .extension()
        .is_some_and(|extension| extension == "py" || extension == "pyw")
    {
        return path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
    }
    format!("{}.", path.file_name().unwrap_or_default().display())
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    /// What is wrong, and what to do about it.
    pub cause: String,
    pub advice: String,
    /// The text as far as it can be made out, to tell whether the file matters. None if it cannot be opened.
    pub lossy: Option<String>,
    /// Where in that text the trouble starts.
    pub offset: usize,
}

/// What a `setup.py`, a `setup.cfg` or a `pyproject.toml` installs.
pub struct Packaging {
    pub folder: PathBuf,
    pub scripts: Vec<ConsoleScript>,
}

pub trait Sources: Sync {
    /// Every Python file of the project, sorted by path.
    fn files(&self) -> &[SourceFile];

    /// The file's text, with its own line endings and without a byte order mark.
    fn read(&self, file: FileId) -> Result<String, Unreadable>;

    fn packaging(&self) -> &[Packaging] {
        &[]
    }

    /// What a recorded run saw in the text that `read` gives.
    fn observations(&self, _file: FileId) -> Option<&Observations> {
        None
    }

    /// Whether the edits will be written, so that a message should count lines in the edited text.
    fn keeps_edits(&self) -> bool {
        false
    }
}

/// A project of one file, held in memory.
pub struct OneFile<'t> {
    pub file: [SourceFile; 1],
    pub text: &'t str,
}

impl<'t> OneFile<'t> {
    /// The example of a rule.
    pub fn example(text: &'t str) -> Self {
        let file = SourceFile {
            path: "example.py".into(),
            display: "example.py".into(),
            selected: true,
        };
        Self { file: [file], text }
    }
}

impl Sources for OneFile<'_> {
    fn files(&self) -> &[SourceFile] {
        &self.file
    }

    fn read(&self, _: FileId) -> Result<String, Unreadable> {
        Ok(self.text.into())
    }
}
