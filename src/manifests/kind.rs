//! Which files can hold pins, by their names.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Requirements,
    /// `pyproject.toml`, `Pipfile`, and the files of Hatch, pixi and tox.
    Toml,
    SetupPy,
    /// `setup.cfg` or `tox.ini`.
    Ini,
    Conda,
    TomlLock,
    PipfileLock,
    /// The lock files of pixi and conda-lock, which list URLs.
    UrlLock,
    /// `.python-version`.
    PythonVersion,
    Shell,
    /// A command on each line: a Dockerfile, a Makefile, or a script for Windows.
    Commands,
    /// The YAML of a CI service, or of Compose.
    Workflow,
    /// Python with a PEP 723 header.
    Script,
    Notebook,
}

/// The first line of a PEP 723 header.
pub const SCRIPT_HEADER: &str = "# /// script";
/// Folders that hold the pin files of the folder above them.
const LIST_FOLDERS: [&str; 7] = [
    "requirements",
    "constraints",
    "reqs",
    "env",
    "envs",
    "environments",
    "conda",
];
/// Folders that hold the commands of the folder above them, at any depth.
const COMMAND_FOLDERS: [&str; 6] = ["docker", "dockerfiles", "ci", "scripts", "script", "tools"];
const WORKFLOW_FOLDERS: [&str; 8] = [
    ".github",
    ".gitlab",
    ".gitea",
    ".gitee",
    ".forgejo",
    ".circleci",
    ".workflow",
    ".ci",
];
const WORKFLOW_NAMES: [&str; 8] = [
    "gitlab-ci",
    "travis",
    "pipelines",
    "appveyor",
    "readthedocs",
    "compose",
    "drone",
    "woodpecker",
];

impl Kind {
    /// A script or a notebook is told by its content, not here.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let says = |words: &[&str]| words.iter().any(|word| stem.contains(word));
        let kind = match (stem, extension) {
            ("setup", "py") => Self::SetupPy,
            (_, "py" | "pyi" | "pyw" | "ipynb" | "md" | "rst" | "dockerignore") => return None,
            ("pyproject" | "hatch" | "pixi" | "tox", "toml") | ("pipfile", "") => Self::Toml,
            ("setup", "cfg") | ("tox", "ini") => Self::Ini,
            ("poetry" | "uv" | "pdm", "lock") | ("pylock", "toml") => Self::TomlLock,
            ("pipfile", "lock") => Self::PipfileLock,
            ("pixi", "lock") | ("conda-lock", "yml") => Self::UrlLock,
            ("", "python-version") => Self::PythonVersion,
            (_, "sh" | "bash" | "zsh" | "slurm" | "sbatch") => Self::Shell,
            (_, "bat" | "cmd" | "ps1" | "mk") | ("makefile" | "gnumakefile" | "justfile", "") => {
                Self::Commands
            }
            (_, "yml" | "yaml") if is_in_workflow_folder(path) || says(&WORKFLOW_NAMES) => {
                Self::Workflow
            }
            (_, "yml" | "yaml") if says(&["env", "conda"]) || list_folder(path).is_some() => {
                Self::Conda
            }
            _ if name.contains("dockerfile") || name.contains("containerfile") => Self::Commands,
            (_, "txt" | "in")
                if says(&["requirement", "constraint"]) || list_folder(path).is_some() =>
            {
                Self::Requirements
            }
            // The others are templates, such as `setup.py.in`.
            (_, "in") if !stem.contains('.') && !["manifest", "makefile"].contains(&stem) => {
                Self::Requirements
            }
            _ => return None,
        };
        Some(kind)
    }

    pub fn is_python(self) -> bool {
        matches!(self, Self::SetupPy | Self::Script | Self::Notebook)
    }

    /// Whether the file runs commands, which may set up any environment and not only the project's.
    pub fn runs_commands(self) -> bool {
        matches!(self, Self::Shell | Self::Commands | Self::Workflow)
    }

    /// The folder whose code the file speaks for, or the file if that is all. It lies in no folder above a top.
    pub fn scope(self, path: &Path, is_top: fn(&Path) -> bool) -> &Path {
        if matches!(self, Self::Script | Self::Notebook) {
            return path;
        }
        let folder = path.parent().unwrap_or(path);
        let depth = if self.runs_commands() { 3 } else { 1 };
        for (level, above) in folder.ancestors().take(depth).enumerate() {
            let holds_commands =
                is_named(above, &COMMAND_FOLDERS) || is_named(above, &WORKFLOW_FOLDERS);
            let is_annex = is_named(above, &LIST_FOLDERS) || self.runs_commands() && holds_commands;
            if is_annex && !folder.ancestors().take(level + 1).any(is_top) {
                return above.parent().unwrap_or(above);
            }
        }
        folder
    }
}

/// Whether a file may hold pins, and is no Python.
pub fn is_only_pins(path: &Path) -> bool {
    Kind::of(path).is_some_and(|kind| !kind.is_python())
}

fn is_named(folder: &Path, names: &[&str]) -> bool {
    folder
        .file_name()
        .is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

fn list_folder(path: &Path) -> Option<&Path> {
    path.parent()
        .filter(|folder| is_named(folder, &LIST_FOLDERS))
}

fn is_in_workflow_folder(path: &Path) -> bool {
    path.ancestors()
        .skip(1)
        .take(3)
        .any(|folder| is_named(folder, &WORKFLOW_FOLDERS))
}
