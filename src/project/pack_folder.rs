//! Reads a folder of rules, and writes into one what mining finds.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::error::Error;
use crate::mine::render::RULE_HEADER;
use crate::pack::{ACCEPTED, PROPOSED, PackFile};

const HOOK: &str = "hook.py";
const INDEX: &str = "index.txt";
const MANIFEST: &str = "pack.toml";
const REJECTED: &str = "rejected.txt";
const MAX_DIFF_BYTES: u64 = crate::mine::diff::MAX_BYTES as u64;

pub fn read(folder: &Path) -> Result<Vec<PackFile>, Error> {
    let files = read_files(folder)?;
    if files.is_empty() {
        return Err(Error::new(
            format!("`{}` holds no rule file", folder.display()),
            "name the folder that holds the *.toml files themselves",
        ));
    }
    Ok(files)
}

fn read_files(folder: &Path) -> Result<Vec<PackFile>, Error> {
    let unlistable = |error| Error::io("list the rules in", folder, &error);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlistable)? {
        let entry = entry.map_err(unlistable)?;
        let (path, name) = (
            entry.path(),
            entry.file_name().to_string_lossy().into_owned(),
        );
        if !name.starts_with('.') && (name.ends_with(".toml") || name == INDEX || name == HOOK) {
            files.push(read_file(&path)?);
        }
    }
    Ok(files)
}

/// Whether a folder is a pack of its own, and not only rules to add to one.
pub fn is_whole_pack(folder: &Path) -> bool {
    folder.join(INDEX).is_file()
}

fn read_file(path: &Path) -> Result<PackFile, Error> {
    let bytes = fs::read(path).map_err(|error| Error::io("read", path, &error))?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let line =
            memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()])
                .count()
                + 1;
        Error::new(
            format!(
                "{}:{line}: the bytes here are not valid UTF-8",
                path.display()
            ),
            "save the file as UTF-8",
        )
    })?;
    Ok(PackFile {
        path: path.display().to_string(),
        text: text.into(),
    })
}

/// The folder that mining writes to, as it was before.
pub struct MinedFolder {
    pub path: PathBuf,
    /// The rules that mining has written, proposed or accepted.
    pub mined: String,
    pub rejected: String,
    /// The pack without its mined rules.
    files: Vec<PackFile>,
}

impl MinedFolder {
    /// The folder need not exist.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut files = if path.exists() {
            read_files(path)?
        } else {
            Vec::new()
        };
        let mut mined = String::new();
        for file in files.extract_if(.., |file| {
            is_named(file, PROPOSED) || is_named(file, ACCEPTED)
        }) {
            let text = file.text.replace("\r\n", "\n");
            mined += text.find(RULE_HEADER).map_or("", |first| &text[first..]);
        }
        let rejected = Some(path.join(REJECTED))
            .filter(|path| path.exists())
            .map(|path| read_file(&path));
        let rejected = rejected
            .transpose()?
            .map(|file| file.text.trim_start_matches('\u{feff}').into());
        Ok(Self {
            path: path.into(),
            mined,
            rejected: rejected.unwrap_or_default(),
            files,
        })
    }

    pub fn index(&self) -> Option<&str> {
        self.file(INDEX).map(|file| &*file.text)
    }

    /// The files of the pack without its mined rules, if the folder has an index.
    pub fn curated(&self) -> Option<Vec<PackFile>> {
        self.index().map(|_| self.files.clone())
    }

    /// The curated files with another index, and with this manifest if the folder has none.
    pub fn with_index(&self, manifest: &str, index: &str) -> Vec<PackFile> {
        let made = |(name, text): (&str, &str)| PackFile {
            path: self.path.join(name).display().to_string(),
            text: text.to_owned().into(),
        };
        let kept = self
            .files
            .iter()
            .filter(|file| !is_named(file, INDEX))
            .cloned();
        kept.chain(self.new_files(manifest, index).map(made))
            .collect()
    }

    pub fn save(&self, manifest: &str, index: &str, mined: &str) -> Result<(), Error> {
        self.save_index(manifest, index)?;
        self.write(PROPOSED, mined)
    }

    /// As [`Self::with_index`], and with these accepted rules.
    pub fn with_accepted(&self, manifest: &str, index: &str, accepted: &str) -> Vec<PackFile> {
        let mut files = self.with_index(manifest, index);
        files.push(PackFile {
            path: self.path.join(ACCEPTED).display().to_string(),
            text: accepted.to_owned().into(),
        });
        files
    }

    pub fn save_accepted(&self, accepted: Option<&str>) -> Result<(), Error> {
        let path = self.path.join(ACCEPTED);
        match accepted {
            Some(text) => self.write(ACCEPTED, text),
            None if path.exists() => {
                fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))
            }
            None => Ok(()),
        }
    }

    pub fn save_index(&self, manifest: &str, index: &str) -> Result<(), Error> {
        fs::create_dir_all(&self.path).map_err(|error| Error::io("create", &self.path, &error))?;
        for (name, text) in self.new_files(manifest, index) {
            self.write(name, text)?;
        }
        Ok(())
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        replace(&path, text).map_err(|error| Error::io("write", &path, &error))
    }

    fn new_files<'t>(
        &self,
        manifest: &'t str,
        index: &'t str,
    ) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.file(MANIFEST)
            .is_none()
            .then_some((MANIFEST, manifest))
            .into_iter()
            .chain([(INDEX, index)])
    }

    fn file(&self, name: &str) -> Option<&PackFile> {
        self.files.iter().find(|file| is_named(file, name))
    }
}

fn is_named(file: &PackFile, name: &str) -> bool {
    Path::new(&file.path)
        .file_name()
        .is_some_and(|own| own == name)
}

/// The file is wholly old or wholly new. Unlike our private records, it gets the usual permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let result = fs::write(&draft, text).and_then(|()| fs::rename(&draft, path));
    // A draft that stays does no harm.
    result.inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A diff may hold files in several encodings, and only its ASCII matters.
pub fn read_diff(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_DIFF_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::io("read", path, &error))? as u64 > MAX_DIFF_BYTES {
        let message = format!(
            "`{}` is larger than {} MiB",
            path.display(),
            MAX_DIFF_BYTES >> 20
        );
        return Err(Error::new(
            message,
            "limit the diff to the library's Python files",
        ));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
