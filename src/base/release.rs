//! Release numbers.

use std::fmt;
use std::str::FromStr;

use pep440_rs::Version;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

/// What `--to` takes for the newest known release.
const LATEST: &str = "latest";

impl Release {
    /// The first three numbers of a version.
    pub fn of(version: &Version) -> Self {
        let number = |at: usize| {
            version
                .release()
                .get(at)
                .map_or(0, |&it| u32::try_from(it).unwrap_or(u32::MAX))
        };
        Self {
            major: number(0),
            minor: number(1),
            patch: number(2),
        }
    }

    pub fn version(self) -> Version {
        Version::new([self.major, self.minor, self.patch].map(u64::from))
    }

    /// `2.5` for 2.5.0, and `2.4.10` for 2.4.10.
    pub fn short(self) -> String {
        match self.patch {
            0 => format!("{}.{}", self.major, self.minor),
            _ => self.to_string(),
        }
    }
}

impl FromStr for Release {
    type Err = ReleaseError;

    fn from_str(text: &str) -> Result<Self, ReleaseError> {
        parse(text).ok_or_else(|| ReleaseError::Malformed(text.into()))
    }
}

fn parse(text: &str) -> Option<Release> {
    let number = |part: &str| {
        part.parse()
            .ok()
            .filter(|_| part.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let mut parts = text.splitn(3, '.');
    let (major, minor, patch) = (number(parts.next()?)?, number(parts.next()?)?, parts.next());
    Some(Release {
        major,
        minor,
        patch: patch.map_or(Some(0), number)?,
    })
}

/// A version as pip prints it, such as `2.7.1.post1`, with two or three numbers.
fn published(text: &str) -> Option<Version> {
    let version: Version = text.parse().ok()?;
    (version.epoch() == 0 && (2..=3).contains(&version.release().len())).then_some(version)
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Release {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

/// The releases that an index knows, oldest first. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Releases(Vec<Release>);

impl Releases {
    /// None unless there is a release, and each is newer than the one before it.
    pub fn new(releases: Vec<Release>) -> Option<Self> {
        (!releases.is_empty() && releases.is_sorted_by(|a, b| a < b)).then_some(Self(releases))
    }

    /// The release that `--from` means: `2.4` is 2.4.0.
    pub fn start(&self, text: &str) -> Result<Release, ReleaseError> {
        published(text)
            .and_then(|version| self.nearest(Release::of(&version)))
            .ok_or_else(|| self.unknown(text))
    }

    /// The release that `--to` means: `2.5` is the newest known 2.5.x, and `latest` the newest of all.
    pub fn target(&self, text: &str) -> Result<Release, ReleaseError> {
        if text == LATEST {
            return Ok(self.newest());
        }
        let version = published(text).ok_or_else(|| self.unknown(text))?;
        let mut wanted = Release::of(&version);
        if version.release().len() == 2 && version == version.only_release() {
            wanted.patch = u32::MAX;
        }
        self.nearest(wanted).ok_or_else(|| self.unknown(text))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Release> + '_ {
        self.0.iter().copied()
    }

    pub fn contains(&self, release: Release) -> bool {
        self.0.contains(&release)
    }

    pub fn oldest(&self) -> Release {
        self.0[0]
    }

    pub fn newest(&self) -> Release {
        self.0[self.0.len() - 1]
    }

    pub fn last_before(&self, release: Release) -> Option<Release> {
        self.iter().rfind(|known| *known < release)
    }

    pub fn first_from(&self, release: Release) -> Option<Release> {
        self.iter().find(|known| *known >= release)
    }

    /// The known release of the same minor one that is nearest. Of two that are equally near, the older.
    pub fn nearest(&self, wanted: Release) -> Option<Release> {
        self.iter()
            .filter(|known| (known.major, known.minor) == (wanted.major, wanted.minor))
            .min_by_key(|known| known.patch.abs_diff(wanted.patch))
    }

    fn unknown(&self, text: &str) -> ReleaseError {
        ReleaseError::Unknown {
            given: text.into(),
            known: self.clone(),
        }
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            &self
                .iter()
                .map(|release| release.to_string())
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReleaseError {
    #[error("`{0}` is not a release number such as 2.5 or 2.4.10")]
    Malformed(String),
    #[error("unknown release `{given}`; the known ones are {known}")]
    Unknown { given: String, known: Releases },
}
