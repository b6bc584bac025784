//! Reads and checks a configuration file.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Config, Given};
use crate::base::release::Release;
use crate::manifests::left::LeftRule;
use crate::project::error::Error;
use crate::project::globs;
use crate::project::paths::{self, WorkingDirectory};

pub(super) const OWN_FILE: &str = "msmigrate.toml";
const PYPROJECT: &str = "pyproject.toml";
pub(super) const FORMAT: &str = "1";
const LEFT_HELP: &str = "write `left = [{ rule = \"...\", from = \"2.4\" }]`";
const KEYS: &[&str] = &[
    "to",
    "from",
    "compatible-with",
    "select",
    "ignore",
    "exclude",
    "unsafe-fixes",
    "keep-defaults",
    "include-docs",
    "fail-on",
    "rules",
    "extend-rules",
    "left",
    "format-version",
];

pub struct ConfigFile {
    pub path: PathBuf,
    name: String,
    text: String,
}

/// A value in the file.
#[derive(Clone, Copy)]
struct Entry<'a> {
    file: &'a ConfigFile,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl ConfigFile {
    /// The one of a folder's files that sets options. A file that only lists what a run left sets none.
    pub fn governing(mut files: Vec<Self>) -> Result<Option<Self>, Error> {
        files.retain(|file| !file.has_only_left());
        if let [own, shared] = &files[..] {
            return Err(Error::new(
                format!(
                    "both `{}` and `{}` configure msmigrate",
                    own.name, shared.name
                ),
                "keep the configuration in one of them",
            ));
        }
        Ok(files.pop())
    }

    /// The files in this very folder that have our keys. No link is followed out of `limit`.
    pub fn all_in(
        folder: &Path,
        working: &WorkingDirectory,
        limit: Option<&Path>,
    ) -> Result<Vec<Self>, Error> {
        let read = |path: PathBuf| {
            require_within(&path, limit)?;
            let bytes = fs::read(&path).map_err(|error| Error::io("read", &path, &error))?;
            // A BOM overrides the encoding: PowerShell's `>` writes UTF-16.
            let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
            Ok::<_, Error>(Self {
                name: working.name(&path),
                path,
                text,
            })
        };
        let existing = |name| Some(folder.join(name)).filter(|path| path.is_file());
        let own = existing(OWN_FILE).map(read).transpose()?;
        // The file belongs to other tools too, and its faults are theirs unless it has our table.
        let shared = existing(PYPROJECT)
            .and_then(|path| read(path).ok())
            .filter(Self::has_table);
        Ok(own.into_iter().chain(shared).collect())
    }

    fn has_only_left(&self) -> bool {
        let Ok(document) = DeTable::parse(&self.text) else {
            return false;
        };
        let Some(table) = options(document.get_ref(), &self.path) else {
            return false;
        };
        let is_option = |key: &str| !["left", "format-version"].contains(&key);
        table.get("left").is_some() && !table.keys().any(|key| is_option(key.get_ref()))
    }

    /// What earlier runs left. A file that is no TOML has its fault told where it is parsed.
    pub fn left(&self) -> Result<Vec<LeftRule>, Error> {
        let Ok(document) = DeTable::parse(&self.text) else {
            return Ok(Vec::new());
        };
        let Some(table) = options(document.get_ref(), &self.path) else {
            return Ok(Vec::new());
        };
        let Some(value) = table.get("left") else {
            return Ok(Vec::new());
        };
        if let Some(value) = table.get("format-version") {
            Entry {
                file: self,
                key: "format-version",
                value,
            }
            .require_known_format()?;
        }
        let entry = Entry {
            file: self,
            key: "left",
            value,
        };
        let items = value
            .get_ref()
            .as_array()
            .ok_or_else(|| entry.mistyped("an array", LEFT_HELP))?;
        items
            .iter()
            .map(|value| Entry { value, ..entry }.left_rule())
            .collect()
    }

    fn has_table(&self) -> bool {
        let (document, errors) = DeTable::parse_recoverable(&self.text);
        let opens_it = |line: &str| {
            line.trim_start_matches([' ', '\t', '['])
                .starts_with("tool.msmigrate")
        };
        tool_table(document.get_ref()).is_some()
            || !errors.is_empty() && self.text.split(['\n', '\r']).any(opens_it)
    }

    pub fn parse(&self, limit: Option<&Path>) -> Result<Config, Error> {
        if let Some(offset) = self.text.find([char::REPLACEMENT_CHARACTER, '\0']) {
            let message = format!("{}: the bytes here are not UTF-8 text", self.place(offset));
            return Err(Error::new(message, "save the file as UTF-8"));
        }
        let document = DeTable::parse(&self.text).map_err(|error| self.invalid(&error))?;
        let table = match tool_table(document.get_ref()).filter(|_| self.path.ends_with(PYPROJECT))
        {
            Some(value) => value.get_ref().as_table().ok_or_else(|| {
                Entry {
                    file: self,
                    key: "tool.msmigrate",
                    value,
                }
                .mistyped("a table", "write `[tool.msmigrate]`")
            })?,
            None => document.get_ref(),
        };
        // A later format may have keys that are unknown here.
        if let Some(value) = table.get("format-version") {
            Entry {
                file: self,
                key: "format-version",
                value,
            }
            .require_known_format()?;
        }
        let mut config = Config {
            file: Some(self.path.clone()),
            ..Config::default()
        };
        for (key, value) in table {
            let entry = Entry {
                file: self,
                key: key.get_ref(),
                value,
            };
            match entry.key {
                "to" => config.to = Some(entry.release()?),
                "from" => config.from = Some(entry.release()?),
                "compatible-with" => config.compatible_with = Some(entry.release()?),
                "select" => config.select = entry.list(Entry::string)?,
                "ignore" => config.ignore = entry.list(Entry::string)?,
                "exclude" => config.exclude = Some(entry.globs()?),
                "unsafe-fixes" => config.unsafe_fixes = entry.switch()?,
                "keep-defaults" => config.keep_defaults = Some(entry.switch()?),
                "include-docs" => config.include_docs = entry.switch()?,
                "fail-on" => config.fail_on = Some(entry.string()?),
                "rules" => config.rules = Some(entry.rule_folder(limit)?),
                "extend-rules" => {
                    config.extend_rules = entry.list(|item| item.rule_folder(limit))?
                }
                "left" | "format-version" => {}
                unknown => return Err(self.unknown_key(unknown, key.span().start)),
            }
        }
        Ok(config)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn place(&self, offset: usize) -> String {
        format!(
            "{}:{}",
            self.name,
            self.text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
                + 1
        )
    }

    fn invalid(&self, error: &toml::de::Error) -> Error {
        let place = error
            .span()
            .map_or(self.name.clone(), |span| self.place(span.start));
        let help = if self.text.replace("\r\n", "").contains('\r') {
            "save the file with LF or CRLF line endings"
        } else {
            "correct the line; outside strings, use only ASCII spaces, quotes and commas, and write paths with `/`"
        };
        Error::new(
            format!("{place}: this is not valid TOML: {}", error.message()),
            help,
        )
    }

    fn unknown_key(&self, key: &str, offset: usize) -> Error {
        let scored = KEYS
            .iter()
            .map(|known| (strsim::jaro_winkler(&key.to_lowercase(), known), known));
        let nearest = scored
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .filter(|(score, _)| *score > 0.7);
        let help = match nearest {
            _ if ["tool", "msmigrate"].contains(&key) => {
                "remove this header; the keys need no table here".into()
            }
            Some((_, known)) => format!("did you mean `{known}`?"),
            None => format!("the keys are {}", KEYS.join(", ")),
        };
        Error::new(
            format!(
                "{}: unknown key `{}`",
                self.place(offset),
                key.escape_debug()
            ),
            help,
        )
    }
}

/// The table with our keys, in the file at `path`.
pub(super) fn options<'a>(document: &'a DeTable<'a>, path: &Path) -> Option<&'a DeTable<'a>> {
    if path.ends_with(PYPROJECT) {
        tool_table(document)?.get_ref().as_table()
    } else {
        Some(document)
    }
}

fn tool_table<'a>(document: &'a DeTable<'a>) -> Option<&'a Spanned<DeValue<'a>>> {
    document.get("tool")?.get_ref().get("msmigrate")
}

fn require_within(path: &Path, limit: Option<&Path>) -> Result<(), Error> {
    match limit {
        Some(limit) if !paths::real(path)?.starts_with(limit) => Err(Error::new(
            format!(
                "`{}` leads out of the repository",
                paths::relative(path, limit).display()
            ),
            "move it into the repository, or give the batch --no-config and the options that it needs",
        )),
        _ => Ok(()),
    }
}

impl Entry<'_> {
    fn given<T>(self, value: T) -> Given<T> {
        Given {
            value,
            origin: format!(
                "{}: `{}`",
                self.file.place(self.value.span().start),
                self.key
            ),
        }
    }

    fn fault(self, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.given(()).blame(Error::new(message, help))
    }

    fn mistyped(self, wanted: &str, help: impl Into<String>) -> Error {
        self.fault(
            format!(
                "expected {wanted}, found {}",
                self.value.get_ref().type_str()
            ),
            help,
        )
    }

    fn require_known_format(self) -> Result<(), Error> {
        match self
            .value
            .get_ref()
            .as_integer()
            .map(|number| number.as_str())
        {
            Some(FORMAT) => Ok(()),
            Some(other) => Err(self.fault(
                format!("this msmigrate reads {FORMAT}, not {other}"),
                "upgrade msmigrate",
            )),
            None => Err(self.mistyped("an integer", format!("write `format-version = {FORMAT}`"))),
        }
    }

    fn string(self) -> Result<Given<String>, Error> {
        let text = self
            .value
            .get_ref()
            .as_str()
            .ok_or_else(|| self.mistyped("a string", "write it in quotes"))?;
        if text.contains(char::is_control) {
            let help = "a backslash starts an escape in TOML; write `/` between folders";
            return Err(self.fault("the string holds a control character", help));
        }
        Ok(self.given(text.trim().into()))
    }

    fn release(self) -> Result<Given<String>, Error> {
        match self.value.get_ref().as_float() {
            Some(number) => Err(self.fault(
                "a release without quotes is a number to TOML, where 2.10 is the same as 2.1",
                format!("write `{} = \"{}\"`", self.key, number.as_str()),
            )),
            None => self.string(),
        }
    }

    fn left_rule(self) -> Result<LeftRule, Error> {
        let table = self
            .value
            .get_ref()
            .as_table()
            .filter(|table| table.len() == 2);
        let fields = table.and_then(|table| table.get("rule").zip(table.get("from")));
        let (rule, from) = fields.ok_or_else(|| {
            self.fault("an entry needs `rule` and `from`, and no more", LEFT_HELP)
        })?;
        let from = Self {
            key: "from",
            value: from,
            ..self
        }
        .release()?;
        let release = from.value.parse::<Release>();
        Ok(LeftRule {
            folder: self.file.folder().into(),
            rule: Self {
                key: "rule",
                value: rule,
                ..self
            }
            .string()?
            .value,
            from: release.map_err(|error| from.blame(Error::new(error.to_string(), LEFT_HELP)))?,
            place: self.file.place(self.value.span().start),
        })
    }

    fn switch(self) -> Result<bool, Error> {
        self.value
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.mistyped("true or false", "write it without quotes"))
    }

    fn list<T>(self, item: impl Fn(Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let help = || format!("write `{} = [\"...\", \"...\"]`", self.key);
        let items = self
            .value
            .get_ref()
            .as_array()
            .ok_or_else(|| self.mistyped("an array of strings", help()))?;
        items
            .iter()
            .map(|value| item(Self { value, ..self }))
            .collect()
    }

    fn globs(self) -> Result<Gitignore, Error> {
        let mut globs = GitignoreBuilder::new(self.file.folder());
        for pattern in self.list(Entry::string)? {
            // As an escape it would match nothing, and the files meant would be rewritten.
            if pattern.value.contains('\\') || pattern.value.starts_with("../") {
                let help = "write a path below this file's folder, with `/` between folders";
                return Err(pattern.blame(Error::new(
                    format!("`{}` cannot match", pattern.value),
                    help,
                )));
            }
            globs::add_glob(&mut globs, &pattern.value)
                .map_err(|error| pattern.blame(globs::invalid(&error)))?;
        }
        globs
            .build()
            .map_err(|error| self.given(()).blame(globs::invalid(&error)))
    }

    fn rule_folder(self, limit: Option<&Path>) -> Result<PathBuf, Error> {
        let given = self.string()?;
        let folder = self.file.folder().join(&given.value);
        let checked = || {
            require_within(&folder, limit)?;
            let files = fs::read_dir(&folder)
                .map_err(|error| Error::io("list the rules in", &folder, &error))?;
            files
                .flatten()
                .try_for_each(|file| require_within(&file.path(), limit))?;
            paths::real(&folder)
        };
        checked().map_err(|error| given.blame(error))
    }
}
