//! `msmigrate mine`.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Exit;
use super::output::Stream;
use crate::base::release::Release;
use crate::execute::interpreter::Claim;
use crate::execute::mining::installed::Installed;
use crate::execute::mining::trials::Trials;
use crate::mine::distribution::Distribution;
use crate::mine::draft::{self, Draft};
use crate::mine::proposals::{self, Earlier};
use crate::mine::reader::Reader;
use crate::mine::{diff, index_merge, index_writer, releases, render};
use crate::pack::index::Index;
use crate::pack::{Pack, PackError};
use crate::project::distribution;
use crate::project::error::Error;
use crate::project::pack_folder::{self, MinedFolder};
use crate::report::mining;

#[derive(Args)]
#[command(
    override_usage = "msmigrate mine <OLD> <NEW> [NEWER]... [--python <RELEASE=INTERPRETER>]... --out <DIR>\n       \
                            msmigrate mine --diff <FILE>... [--from <V> --to <V>] --out <DIR>"
)]
pub struct Arguments {
    /// Wheels or source folders, oldest first; write PATH@1.2.3 where the files do not state the release
    #[arg(
        value_name = "RELEASE",
        required_unless_present = "diff",
        conflicts_with = "diff"
    )]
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
    /// Also run this release, with an interpreter that has it; repeatable
    #[arg(long, value_name = "RELEASE=INTERPRETER", conflicts_with = "diff")]
    python: Vec<Claim>,
    /// How long one run may take
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 60,
        requires = "python"
    )]
    timeout: u32,
    /// Only import the releases of --python, and run none of their examples
    #[arg(long, requires = "python")]
    no_examples: bool,
    /// Write the index, and propose no rules; one release is enough
    #[arg(long, conflicts_with = "diff")]
    index_only: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let folder = MinedFolder::read(&arguments.out)?;
    // Before any long work, since a fault here would stop it at the end.
    let existing = folder
        .curated()
        .map(Pack::load_written)
        .transpose()
        .map_err(faulty)?
        .map(|(pack, _)| pack);
    if arguments.index_only {
        return index_releases(arguments, &folder, existing.as_ref());
    }
    let mined = if arguments.diff.is_empty() {
        mine_releases(arguments, &folder, existing.as_ref())?
    } else {
        mine_diffs(arguments, &folder, existing.as_ref())?
    };
    progress(&mining::trying(mined.drafts.len()))?;
    let earlier = Earlier {
        mined: &folder.mined,
        rejected: &folder.rejected,
        reviewed: &mined.reviewed,
    };
    let mut proposals = proposals::write(mined.pack, mined.drafts, &earlier, mined.releases);
    let load =
        |accepted: &str| Pack::load(folder.with_accepted(&mined.manifest, &mined.index, accepted));
    let accepted = if mined.reviewed.is_empty() {
        None
    } else {
        Some(proposals.accepted.settle(load).map_err(faulty)?)
    };
    folder.save(&mined.manifest, &mined.index, &proposals.text)?;
    folder.save_accepted(accepted.as_deref())?;
    Stream::Stdout.print(&mining::outcome(&proposals, &arguments.out))?;
    Ok(Exit::Done)
}

struct Mined {
    manifest: String,
    index: String,
    /// The new index with the curated rules.
    pack: Pack,
    /// The ids of the mined rules that reviews name.
    reviewed: Vec<String>,
    drafts: Vec<Draft>,
    /// The releases that were seen in full, so that earlier proposals about them are out of date.
    releases: Option<RangeInclusive<Release>>,
}

impl Mined {
    fn new(library: &str, index: String, folder: &MinedFolder) -> Result<Self, Error> {
        let manifest = render::manifest(library);
        let (pack, reviewed) =
            Pack::load_written(folder.with_index(&manifest, &index)).map_err(faulty)?;
        check_library(Some(&pack), library, folder)?;
        Ok(Self {
            manifest,
            index,
            pack,
            reviewed,
            drafts: Vec::new(),
            releases: None,
        })
    }
}

fn mine_releases(
    arguments: &Arguments,
    folder: &MinedFolder,
    existing: Option<&Pack>,
) -> Result<Mined, Error> {
    if arguments.releases.len() < 2 {
        return Err(Error::new(
            "mining needs two releases to compare",
            "name the old one, and then the new one",
        ));
    }
    let sources = read_releases(arguments, folder, existing)?;
    let mut installed = start_interpreters(arguments, &sources)?;
    let mut reader = Reader::default();
    let mut readings = Vec::new();
    for source in sources {
        progress(&mining::indexing(&source))?;
        let inspection = installed.inspect(&source)?;
        readings.push(reader.read(source, &inspection));
    }
    drop(reader);
    let described: Vec<_> = readings
        .iter()
        .map(|reading| (reading.source.release, &reading.rows))
        .collect();
    let index = index_writer::write(existing.map(|pack| &pack.index), &described);
    let (first, last) = (&readings[0].source, &readings[readings.len() - 1].source);
    let mined = Mined::new(&first.library, index, folder)?;
    progress("Comparing the releases")?;
    let index = &mined.pack.index;
    let mut drafts = releases::drafts(index, &readings);
    if !arguments.python.is_empty() && !arguments.no_examples {
        let (pack, _) = &mut Pack::load_written(folder.with_index(&mined.manifest, &mined.index))
            .map_err(faulty)?;
        let progress = &|stage, done, total| progress(&mining::running(&stage, done, total));
        let tally = Trials {
            installed,
            readings: &readings,
            index,
            pack,
            progress,
        }
        .run(&mut drafts)?;
        Stream::Stdout.print(&mining::trials(&tally))?;
    }
    Ok(Mined {
        drafts,
        releases: Some(first.release..=last.release),
        ..mined
    })
}

fn index_releases(
    arguments: &Arguments,
    folder: &MinedFolder,
    existing: Option<&Pack>,
) -> Result<Exit, Error> {
    let sources = read_releases(arguments, folder, existing)?;
    let mut installed = start_interpreters(arguments, &sources)?;
    let mut reader = Reader::default();
    let mut library = String::new();
    let mut all_rows = Vec::new();
    for source in sources {
        progress(&mining::indexing(&source))?;
        all_rows.push((
            source.release,
            reader.rows(&source, &installed.inspect(&source)?),
        ));
        library = source.library;
    }
    let described: Vec<_> = all_rows
        .iter()
        .map(|(release, rows)| (*release, rows))
        .collect();
    let index = index_writer::write(existing.map(|pack| &pack.index), &described);
    let mined = Mined::new(&library, index, folder)?;
    folder.save_index(&mined.manifest, &mined.index)?;
    Stream::Stdout.print(&mining::indexed(&mined.pack, &arguments.out))?;
    Ok(Exit::Done)
}

fn read_releases(
    arguments: &Arguments,
    folder: &MinedFolder,
    existing: Option<&Pack>,
) -> Result<Vec<Distribution>, Error> {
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
    Ok(sources)
}

fn start_interpreters(arguments: &Arguments, sources: &[Distribution]) -> Result<Installed, Error> {
    let mut installed = Installed::default();
    for claim in &arguments.python {
        progress(&format!("Starting {}", claim.program.display()))?;
        installed.add(claim, sources, arguments.timeout)?;
    }
    Ok(installed)
}

fn mine_diffs(
    arguments: &Arguments,
    folder: &MinedFolder,
    existing: Option<&Pack>,
) -> Result<Mined, Error> {
    let range = arguments.from.zip(arguments.to);
    if let Some((from, to)) = range.filter(|(from, to)| from >= to) {
        return Err(Error::new(
            format!("--from {from} is not before --to {to}"),
            "give the older release as --from",
        ));
    }
    let mut files = Vec::new();
    for path in &arguments.diff {
        progress(&format!("Reading {}", path.display()))?;
        files.push((path.display().to_string(), pack_folder::read_diff(path)?));
    }
    let known: Option<&Index> = existing.map(|pack| &pack.index);
    let found = diff::mine(&files, range, known).map_err(|error| {
        Error::new(
            error.to_string(),
            "give diffs of two wheels, or the output of `git diff` with --from and --to",
        )
    })?;
    check_library(existing, &found.library, folder)?;
    let index = match folder.index() {
        Some(existing) => index_merge::merge(existing, &found.index),
        None => found.index,
    };
    let drafts = found.candidates.into_iter().map(Draft::from).collect();
    let mined = Mined::new(&found.library, index, folder)?;
    Ok(Mined {
        drafts: draft::merge(drafts, &mined.pack.index),
        ..mined
    })
}

/// A path that exists is taken whole, whatever its name.
fn split_release(argument: &Path) -> (&Path, Option<Release>) {
    let parts = argument
        .to_str()
        .filter(|_| !argument.exists())
        .and_then(|text| text.rsplit_once('@'));
    let given =
        parts.and_then(|(path, release)| Some((Path::new(path), Some(release.parse().ok()?))));
    given.unwrap_or((argument, None))
}

fn check_succession(
    previous: &Distribution,
    next: &Distribution,
    path: &Path,
) -> Result<(), Error> {
    let path = path.display();
    if next.library != previous.library {
        let message = format!(
            "`{path}` holds the package `{}`, not `{}`",
            next.library, previous.library
        );
        return Err(Error::new(message, "name releases of one package"));
    }
    if next.release <= previous.release {
        let message = format!(
            "`{path}` is release {}, which does not come after {}",
            next.release, previous.release
        );
        return Err(Error::new(
            message,
            "name the releases oldest first; PATH@1.2.3 sets the number of one",
        ));
    }
    Ok(())
}

fn check_library(pack: Option<&Pack>, library: &str, folder: &MinedFolder) -> Result<(), Error> {
    match pack.filter(|pack| pack.library != library) {
        Some(pack) => Err(Error::new(
            format!(
                "`{}` is a pack for `{}`, not for `{library}`",
                folder.path.display(),
                pack.library
            ),
            "give --out another folder",
        )),
        None => Ok(()),
    }
}

fn faulty(error: PackError) -> Error {
    Error::new(
        error.to_string(),
        "correct the file and mine again; nothing was written",
    )
}

fn progress(step: &str) -> Result<(), Error> {
    Stream::Stderr.print(&mining::step(step))
}
