//! Tells folders from URLs, and keeps a URL's credentials out of all that is shown.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::error::Error;
use crate::project::git::TRANSPORTS;
use crate::project::paths;

#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Folder(PathBuf),
    /// Anything that has to be cloned.
    Url(String),
    Refused(String),
}

impl Location {
    /// A relative path that leads nowhere from the working directory is tried from `list_folder`.
    pub fn of(text: &str, list_folder: &Path) -> Self {
        let is_word = |word: &str| {
            word.chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
        };
        match text.split_once(':') {
            Some((scheme, rest)) if rest.starts_with("//") && TRANSPORTS.contains(&scheme) => {
                Self::Url(text.into())
            }
            Some((scheme, rest))
                if scheme.len() > 1 && is_word(scheme) && rest.starts_with("//") =>
            {
                Self::Refused(text.into())
            }
            Some((helper, rest)) if is_word(helper) && rest.starts_with(':') => {
                Self::Refused(text.into())
            }
            // One letter is a drive.
            Some((host, _))
                if host.len() > 1 && !host.starts_with('-') && !host.contains(['/', '\\']) =>
            {
                existing(text, list_folder).map_or_else(|| Self::Url(text.into()), Self::on_disk)
            }
            _ => {
                existing(text, list_folder).map_or_else(|| Self::Folder(text.into()), Self::on_disk)
            }
        }
    }

    fn on_disk(path: PathBuf) -> Self {
        let is_bare = path.join("HEAD").is_file()
            && path.join("objects").is_dir()
            && path.join("refs").is_dir();
        if is_bare {
            Self::Url(path.display().to_string())
        } else {
            Self::Folder(path)
        }
    }

    /// The last part, without `.git`.
    pub fn base_name(&self) -> String {
        let whole = match self {
            Self::Folder(path) => path.display().to_string(),
            Self::Url(url) | Self::Refused(url) => without_credentials(url),
        };
        let whole = whole.trim_end_matches(['/', '\\']);
        let mut parts = whole
            .strip_suffix(".git")
            .unwrap_or(whole)
            .rsplit(['/', '\\', ':']);
        parts
            .find(|part| !part.is_empty())
            .unwrap_or_default()
            .into()
    }
}

fn existing(text: &str, list_folder: &Path) -> Option<PathBuf> {
    let at_home = text
        .strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    [Some(text.into()), Some(list_folder.join(text)), at_home]
        .iter()
        .flatten()
        .find_map(|path| paths::real(path).ok())
}

pub fn refusal() -> Error {
    Error::new(
        "this kind of URL is not used",
        format!("give a folder, or a URL of {}", TRANSPORTS.join(", ")),
    )
}

/// The parts of a URL that may be secret, each with its delimiter. Over ssh a user's name alone is not.
fn credentials(url: &str) -> Vec<&str> {
    let Some((scheme, rest)) = url
        .split_once("://")
        .filter(|(scheme, _)| *scheme != "file")
    else {
        return Vec::new();
    };
    // People paste passwords with `@` or `/` in them, so only a plain host rules out that an `@` ends one.
    let first = rest.split('/').next().unwrap_or(rest);
    let is_host = !first.contains('@')
        && first
            .split_once(':')
            .is_none_or(|(_, port)| port.parse::<u16>().is_ok());
    let (user, address) =
        rest.split_at(rest.rfind('@').filter(|_| !is_host).map_or(0, |at| at + 1));
    let user = if scheme == "ssh" && !user.contains(':') {
        ""
    } else {
        user
    };
    let query = address.find('?').map_or("", |start| &address[start..]);
    [user, query]
        .into_iter()
        .filter(|part| part.len() > 1)
        .collect()
}

pub fn without_credentials(url: &str) -> String {
    credentials(url)
        .iter()
        .fold(url.into(), |url: String, secret| {
            url.replacen(secret, "", 1)
        })
}

/// What git said about `url`, which may quote it whole or in part.
pub fn censored(message: &str, url: &str) -> String {
    let secrets = credentials(url);
    let message = secrets.iter().fold(message.to_owned(), |message, secret| {
        message.replace(secret, "")
    });
    // A shorter piece would be found in ordinary words.
    let pieces = secrets
        .iter()
        .flat_map(|secret| secret.split([':', '@', '/', '?', '&']))
        .filter(|it| it.len() > 3);
    pieces.fold(message, |message, piece| message.replace(piece, "***"))
}
