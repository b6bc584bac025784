//! A recording as one file: a zip archive with one JSON document, and one member for the bytes of each array.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tempfile::NamedTempFile;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::format::{FORMAT, Recording, Value, is_digest};
use super::numbers;
use crate::project::error::Error;

/// It comes first, so a file's first bytes tell whether it is a recording.
const DOCUMENT: &str = "msmigrate-recording.json";
/// Where a zip archive has the name of its first member.
const FIRST_NAME_OFFSET: usize = 30;
const MAX_DOCUMENT_BYTES: u64 = 1 << 30;

pub fn read(path: &Path, library: &str) -> Result<Recording, Error> {
    let name = path.display();
    let unreadable = |error| Error::io("read the recording", path, &error);
    if !is_recording(path).map_err(unreadable)? {
        return Err(Error::new(
            format!("`{name}` is not a recording"),
            "name a file that `msmigrate record --out FILE -- COMMAND` has written",
        ));
    }
    let damaged = |cause: String| {
        Error::new(
            format!("the recording `{name}` is damaged: {cause}"),
            "copy it again, or make a new recording",
        )
    };
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    let mut archive =
        ZipArchive::new(BufReader::new(file)).map_err(|error| damaged(error.to_string()))?;
    let document = member(&mut archive, DOCUMENT, MAX_DOCUMENT_BYTES).map_err(damaged)?;

    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let Versioned { format } =
        serde_json::from_slice(&document).map_err(|error| damaged(error.to_string()))?;
    if format != FORMAT {
        let message = format!(
            "the recording `{name}` has format {format}, and this msmigrate reads format {FORMAT}"
        );
        return Err(Error::new(
            message,
            "use the msmigrate that made it, or a newer one",
        ));
    }
    let mut recording: Recording =
        serde_json::from_slice(&document).map_err(|error| damaged(error.to_string()))?;
    if recording.library != library {
        let message = format!(
            "`{name}` is a recording of `{}`, not of `{library}`",
            recording.library
        );
        return Err(Error::new(
            message,
            "give the pack that it was recorded with, in --rules",
        ));
    }
    read_data(&mut recording, &mut archive, length).map_err(damaged)?;
    Ok(recording)
}

fn is_recording(path: &Path) -> io::Result<bool> {
    if !fs::metadata(path)?.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?
        .take((FIRST_NAME_OFFSET + DOCUMENT.len()) as u64)
        .read_to_end(&mut start)?;
    Ok(start.starts_with(b"PK") && start.ends_with(DOCUMENT.as_bytes()))
}

/// Arrays are not compressed, so together they cannot be larger than the file.
fn read_data(
    recording: &mut Recording,
    archive: &mut ZipArchive<impl Read + Seek>,
    length: u64,
) -> Result<(), String> {
    let mut room = length;
    let digests: Vec<String> = recording.digests().into_iter().map(String::from).collect();
    for digest in digests {
        if !is_digest(&digest) {
            return Err("an array has a malformed digest".into());
        }
        let bytes = member(archive, &format!("data/{digest}"), room)?;
        room -= bytes.len() as u64;
        recording.data.insert(digest, bytes);
    }
    match recording.values().all(|value| is_sound(value, recording)) {
        true => Ok(()),
        false => Err("the bytes of an array do not fit its shape and dtype".into()),
    }
}

fn is_sound(value: &Value, recording: &Recording) -> bool {
    let Some(bytes) = numbers::bytes(value, &recording.data) else {
        return true;
    };
    let (Some(word), Some(full)) = (
        numbers::word_bytes(&value.dtype),
        numbers::full_bytes(value),
    ) else {
        return false;
    };
    value.step > 0
        && bytes.len() % word == 0
        && bytes.len() as u64 <= full
        && bytes.is_empty() == (full == 0)
}

fn member(
    archive: &mut ZipArchive<impl Read + Seek>,
    name: &str,
    max_bytes: u64,
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let member = archive
        .by_name(name)
        .map_err(|error| format!("{name}: {error}"))?;
    member
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("{name}: {error}"))?;
    if bytes.len() as u64 > max_bytes {
        return Err(format!("{name} is too large"));
    }
    Ok(bytes)
}

/// The place for a new recording, found usable before the command runs.
pub struct Destination {
    name: PathBuf,
    real: PathBuf,
}

impl Destination {
    pub fn check(name: &Path) -> Result<Self, Error> {
        let unwritable = |error| Error::io("write the recording", name, &error);
        let real = match fs::metadata(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                std::path::absolute(name).map_err(unwritable)?
            }
            // `--out train.py` must not cost the script.
            Ok(found)
                if !is_recording(name).map_err(unwritable)?
                    && (found.len() > 0 || !found.is_file()) =>
            {
                let message = format!("--out: `{}` exists, and is not a recording", name.display());
                return Err(Error::new(
                    message,
                    "name a new file, as in `--out run.rec`",
                ));
            }
            _ => dunce::canonicalize(name).map_err(unwritable)?,
        };
        let destination = Self {
            name: name.into(),
            real,
        };
        destination.draft().map_err(unwritable)?;
        Ok(destination)
    }

    /// Only its owner may read such a file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.real.parent().unwrap_or(&self.real);
        // The error would name the draft, which means nothing to a user.
        tempfile::Builder::new()
            .prefix(".msmigrate-")
            .tempfile_in(folder)
            .map_err(|error| error.kind().into())
    }

    /// Leaves out what does not fit the recording's limit, and returns the file's size.
    pub fn save(&self, recording: &mut Recording) -> Result<u64, Error> {
        let unwritable = |error| Error::io("write the recording", &self.name, &error);
        loop {
            let draft = self.draft().map_err(unwritable)?;
            write(recording, draft.as_file()).map_err(|error| unwritable(error.into()))?;
            let size = draft.as_file().metadata().map_err(unwritable)?.len();
            if size <= recording.limits.max_bytes {
                draft.as_file().sync_all().map_err(unwritable)?;
                draft
                    .persist(&self.real)
                    .map_err(|error| unwritable(error.error))?;
                return Ok(size);
            }
            if !shrink(recording) {
                let message = format!(
                    "even a sample of this run takes {size} bytes, which is beyond the limit"
                );
                return Err(Error::new(message, "raise --max-size, and record again"));
            }
        }
    }
}

fn write(recording: &Recording, file: &File) -> ZipResult<()> {
    let mut archive = ZipWriter::new(BufWriter::new(file));
    let private = SimpleFileOptions::default().unix_permissions(0o600);
    archive.start_file(
        DOCUMENT,
        private.compression_method(CompressionMethod::Deflated),
    )?;
    archive.write_all(&serde_json::to_vec(recording).map_err(io::Error::from)?)?;
    for digest in recording.digests() {
        let bytes = recording.data.get(digest).map_or(&[][..], Vec::as_slice);
        let options = private
            .compression_method(CompressionMethod::Stored)
            .large_file(bytes.len() >= 1 << 31);
        archive.start_file(format!("data/{digest}"), options)?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.flush()?)
}

/// The hook samples arrays to fit. That falls short where there are very many, or where processes ran side by side.
fn shrink(recording: &mut Recording) -> bool {
    let observations = recording
        .subjects
        .iter()
        .flat_map(|subject| &subject.observations);
    let last_call = observations
        .map(|observation| observation.call)
        .max()
        .unwrap_or(0);
    if last_call > 0 {
        for subject in &mut recording.subjects {
            subject
                .observations
                .retain(|observation| observation.call < last_call);
        }
        recording.limits.calls = u32::try_from(last_call).unwrap_or(u32::MAX);
        return true;
    }
    let count = recording.subjects.len();
    let kept = (count * 3 / 4).max(1).min(count);
    recording.subjects.truncate(kept);
    recording.skipped_subjects += count - kept;
    kept < count
}
