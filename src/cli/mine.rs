//! `msmigrate mine`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Exit;
use super::output::Stream;
use crate::base::release::Release;
use crate::mine::distribution::Distribution;
use crate::mine::draft::Draft;
use crate::mine::proposals::{self, Earlier};
use crate::mine::reading::Reading;
use crate::mine::{diff, index_merge, index_writer, releases, render};
use crate::pack::index::Index;
use crate::pack::{Pack, PackError};
use crate::project::distribution;
use crate::project::error::Error;
use crate::project::pack_folder::{self, MinedFolder};
use crate::report::mining;

#[derive(Args)]
#[command(override_usage = "msmigrate mine <OLD> <NEW> [NEWER]... --out <DIR>\n       \
                            msmigrate mine --diff <FILE>... [--from <V> --to <V>] --out <DIR>")]
pub struct Arguments {
    /// Wheels or source folders, oldest first; write PATH@1.2.3 where the files do not state the release
    #[arg(value_name = "RELEASE", required_unless_present = "diff", conflicts_with = "diff")]
    releases: Vec<PathBuf>,
    /// Mine these diffs in place of releases
    #[arg(long, value_name = "FILE", num_args = 1..)]
    diff: Vec<PathBuf>,
    /// The release before a `git diff`
    #[arg(long, value_name = "V", requires = "to", conflicts_with = "releases")]
    from: Option<Release>,
    /// The release after a `git diff`
    #[arg(long, value_name = "V", requires = "from", conflicts_with = "releases")]
    to: Option<Release>,
    /// The pack to write or add to; its curated rules are left as they are
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let folder = MinedFolder::read(&arguments.out)?;
    // Before any long work, since a fault here would stop it at the end.
    let existing = folder.curated().map(Pack::load).transpose().map_err(faulty)?;
    let mined = if arguments.diff.is_empty() {
        mine_releases(arguments, &folder, existing.as_ref())?
    } else {
        mine_diffs(arguments, &folder, existing.as_ref())?
    };
    progress(&mining::trying(mined.drafts.len()))?;
    let earlier = Earlier { mined: &folder.mined, rejected: &folder.rejected };
    let proposals = proposals::write(mined.pack, mined.drafts, &earlier, mined.releases);
    folder.save(&mined.manifest, &mined.index, &proposals.text)?;
    Stream::Stdout.print(&mining::outcome(&proposals, &arguments.out))?;
    Ok(Exit::Done)
}

struct Mined {
    manifest: String,
    index: String,
    /// The new index with the curated rules.
    pack: Pack,
    drafts: Vec<Draft>,
    /// The releases that were seen in full, so that earlier proposals about them are out of date.
    releases: Option<RangeInclusive<Release>>,
}

impl Mined {
    fn new(library: &str, index: String, folder: &MinedFolder) -> Result<Self, Error> {
        let manifest = render::manifest(library);
        let pack = Pack::load(folder.with_index(&manifest, &index)).map_err(faulty)?;
        check_library(Some(&pack), library, folder)?;
        Ok(Self { manifest, index, pack, drafts: Vec::new(), releases: None })
    }
}

fn mine_releases(arguments: &Arguments, folder: &MinedFolder, existing: Option<&Pack>) -> Result<Mined, Error> {
    if arguments.releases.len() < 2 {
        return Err(Error::new("mining needs two releases to compare", "name the old one, and then the new one"));
    }
    let mut sources: Vec<Distribution> = Vec::new();
    for argument in &arguments.releases {
        progress(&format!("Reading {}", argument.display()))?;
        let (path, release) = split_release(argument);
        let source = distribution::read(path, release)?;
        check_library(existing, &source.library, folder)?;
        if let Some(previous) = sources.last() {
            check_succession(previous, &source, path)?;
        }
        sources.push(source);
    }
    let mut readings = Vec::new();
    for source in sources {
        progress(&mining::indexing(&source))?;
        readings.push(Reading::of(source));
    }
    let index = index_writer::write(existing.map(|pack| &pack.index), &readings);
    let (first, last) = (&readings[0].source, &readings[readings.len() - 1].source);
    let mined = Mined::new(&first.library, index, folder)?;
    progress("Comparing the releases")?;
    let drafts = releases::drafts(&mined.pack.index, &readings);
    Ok(Mined { drafts, releases: Some(first.release..=last.release), ..mined })
}

fn mine_diffs(arguments: &Arguments, folder: &MinedFolder, existing: Option<&Pack>) -> Result<Mined, Error> {
    let range = arguments.from.zip(arguments.to);
    if let Some((from, to)) = range.filter(|(from, to)| from >= to) {
        return Err(Error::new(format!("--from {from} is not before --to {to}"), "give the older release as --from"));
    }
    let mut files = Vec::new();
    for path in &arguments.diff {
        progress(&format!("Reading {}", path.display()))?;
        files.push((path.display().to_string(), pack_folder::read_diff(path)?));
    }
    let known: Option<&Index> = existing.map(|pack| &pack.index);
    let found = diff::mine(&files, range, known).map_err(|error| {
        Error::new(error.to_string(), "give diffs of two wheels, or the output of `git diff` with --from and --to")
    })?;
    check_library(existing, &found.library, folder)?;
    let index = match folder.index() {
        Some(existing) => index_merge::merge(existing, &found.index),
        None => found.index,
    };
    let drafts = found.candidates.into_iter().map(Draft::from).collect();
    Ok(Mined { drafts, ..Mined::new(&found.library, index, folder)? })
}

/// A path that exists is taken whole, whatever its name.
fn split_release(argument: &Path) -> (&Path, Option<Release>) {
    let parts = argument.to_str().filter(|_| !argument.exists()).and_then(|text| text.rsplit_once('@'));
    let given = parts.and_then(|(path, release)| Some((Path::new(path), Some(release.parse().ok()?))));
    given.unwrap_or((argument, None))
}

fn check_succession(previous: &Distribution, next: &Distribution, path: &Path) -> Result<(), Error> {
    let path = path.display();
    if next.library != previous.library {
        let message = format!("`{path}` holds the package `{}`, not `{}`", next.library, previous.library);
        return Err(Error::new(message, "name releases of one package"));
    }
    if next.release <= previous.release {
        let message = format!("`{path}` is release {}, which does not come after {}", next.release, previous.release);
        return Err(Error::new(message, "name the releases oldest first; PATH@1.2.3 sets the number of one"));
    }
    Ok(())
}

fn check_library(pack: Option<&Pack>, library: &str, folder: &MinedFolder) -> Result<(), Error> {
    match pack.filter(|pack| pack.library != library) {
        Some(pack) => Err(Error::new(
            format!("`{}` is a pack for `{}`, not for `{library}`", folder.path.display(), pack.library),
            "give --out another folder",
        )),
        None => Ok(()),
    }
}

fn faulty(error: PackError) -> Error {
    Error::new(error.to_string(), "correct the file and mine again; nothing was written")
}

fn progress(step: &str) -> Result<(), Error> {
    Stream::Stderr.print(&mining::step(step))
}
