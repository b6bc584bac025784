//! The code at the places that findings relate to. It can lie in a file that has no finding.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::sources::{FileId, Sources};
use crate::base::text::lines;
use crate::project::Project;
use crate::rules::finding::{FileOutcome, Related};
use crate::syntax::cells;

/// A line of a file, or of one of its cells.
type Position = (Option<usize>, usize);

#[derive(Default)]
pub struct RelatedLines {
    files: BTreeMap<FileId, BTreeMap<Position, Line>>,
}

struct Line {
    code: String,
    /// In a notebook, that of its JSON.
    in_file: usize,
}

impl RelatedLines {
    /// Reads them from the files as they are now.
    pub fn read(outcomes: &[FileOutcome], project: &Project) -> Self {
        let mut wanted: BTreeMap<FileId, BTreeSet<Position>> = BTreeMap::new();
        for finding in outcomes.iter().flat_map(|outcome| &outcome.findings) {
            if let Some(related) = &finding.related {
                wanted
                    .entry(related.before.file)
                    .or_default()
                    .insert((related.cell, related.line));
            }
        }
        let mut files = BTreeMap::new();
        for (file, positions) in wanted {
            files.insert(file, read_lines(project, file, positions));
        }
        Self { files }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.files.keys().copied()
    }

    /// Empty if the file has changed since.
    pub(super) fn code(&self, place: &Related) -> &str {
        self.line(place).map_or("", |line| &line.code)
    }

    /// For tools that know nothing of cells.
    pub(super) fn line_in_file(&self, place: &Related) -> usize {
        self.line(place).map_or(place.line, |line| line.in_file)
    }

    fn line(&self, place: &Related) -> Option<&Line> {
        self.files
            .get(&place.before.file)?
            .get(&(place.cell, place.line))
    }
}

fn read_lines(
    project: &Project,
    file: FileId,
    positions: BTreeSet<Position>,
) -> BTreeMap<Position, Line> {
    let text = project.read(file).unwrap_or_default();
    let json_lines = project.file_lines(file);
    let sources = cells::split(&text);
    let mut parts: BTreeMap<Option<usize>, Vec<&str>> = BTreeMap::new();
    parts.insert(None, lines(&text).collect());
    for (cell, source) in &sources {
        parts.insert(Some(*cell), lines(source).collect());
    }
    let mut found = BTreeMap::new();
    for (cell, line) in positions {
        let index = line.saturating_sub(1);
        let Some(&code) = parts.get(&cell).and_then(|part| part.get(index)) else {
            continue;
        };
        let json_line = cell.and_then(|cell| json_lines.get(&cell)?.get(index));
        found.insert(
            (cell, line),
            Line {
                code: code.into(),
                in_file: json_line.copied().unwrap_or(line),
            },
        );
    }
    found
}
