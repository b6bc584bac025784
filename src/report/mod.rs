//! Views of a run's result. Each returns what to print, with ANSI styles that the printer keeps on a terminal only.

mod annotation;
pub mod batch;
mod causes;
pub mod concise;
pub mod github;
pub mod html;
pub mod json;
pub mod message;
pub mod mining;
mod notebook;
pub mod overview;
pub mod paragraph;
pub mod patch;
pub mod question;
pub mod recording;
pub mod related;
pub mod rules;
pub mod rules_reference;
pub mod sarif;
mod snippet;
mod style;
pub mod summary;
pub mod text;
pub mod undo;
mod uri;
pub mod verification;
mod words;

use std::borrow::Cow;
use std::sync::OnceLock;

use self::related::RelatedLines;
use crate::base::obstacle::Cause;
use crate::base::text::{self as source_text, Edit, Lines, Span};
use crate::pack::plan::Plan;
use crate::project::error::Error;
use crate::project::notebook::FileLines;
use crate::project::write::Receipt;
use crate::rules::finding::{FileOutcome, Finding, Left, Status};
use crate::syntax::cells;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Write,
    DryRun,
    Check,
}

/// The result of one run.
pub struct Report<'a> {
    pub plan: &'a Plan<'a>,
    pub mode: Mode,
    /// How many files were selected.
    pub checked: usize,
    /// Those with a finding or a change, sorted by path.
    pub files: Vec<FileReport>,
    pub related: RelatedLines,
    /// Where the starting release comes from, and what else there is to say of pins.
    pub notes: Vec<String>,
    /// The folder that the patch applies in.
    pub patch_base: String,
    pub receipt: Option<Receipt>,
    /// What kept the run from doing all of its job.
    pub errors: Vec<Error>,
}

/// What became of a file's edits.
pub enum Fate {
    NoEdits,
    Proposed,
    Written,
    /// They could not be made, so their findings are left for this reason.
    Abandoned(Left),
}

pub struct FileReport {
    pub name: String,
    /// The file changed, or would in a real run.
    pub changed: bool,
    /// The text as it is on disk when the command ends.
    text: String,
    lines: OnceLock<Lines>,
    /// The text that `text` replaced, if the file was written.
    replaced: Option<String>,
    /// Each with its place in `text`, in that order.
    findings: Vec<(Span, Finding)>,
    /// The edits of `text` that a real run would make.
    pending_edits: Vec<Edit>,
    file_lines: FileLines,
}

/// A finding at its place on disk.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub file: &'a FileReport,
    pub finding: &'a Finding,
    /// Its position among the findings of its file.
    number: usize,
    span: Span,
}

impl FileReport {
    pub fn new(name: String, outcome: FileOutcome, fate: Fate) -> Self {
        let outcome = outcome.without_scaffolding();
        let written = matches!(fate, Fate::Written);
        let mut text = outcome.text;
        let edited = written.then(|| source_text::apply(&text, &outcome.edits));
        let replaced = edited.map(|edited| std::mem::replace(&mut text, edited));
        let place = |mut finding: Finding| {
            if let (Status::Fixed, Fate::Abandoned(why)) = (&finding.status, &fate) {
                finding.status = Status::Manual(why.clone());
            }
            (
                if written {
                    finding.after
                } else {
                    finding.before
                },
                finding,
            )
        };
        let mut findings: Vec<_> = outcome.findings.into_iter().map(place).collect();
        findings.sort_by_key(|(span, _)| span.start());
        let changed = matches!(fate, Fate::Proposed | Fate::Written);
        let pending_edits = if matches!(fate, Fate::Proposed) {
            outcome.edits
        } else {
            Vec::new()
        };
        Self {
            name,
            changed,
            lines: OnceLock::new(),
            text,
            replaced,
            findings,
            pending_edits,
            file_lines: FileLines::new(),
        }
    }

    pub fn with_file_lines(self, file_lines: FileLines) -> Self {
        Self { file_lines, ..self }
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.text))
    }

    fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let numbered = self.findings.iter().enumerate();
        numbered.map(move |(number, (span, finding))| Site {
            file: self,
            finding,
            number,
            span: *span,
        })
    }

    /// The text before and after the edits, if the file changed or would.
    fn versions(&self) -> Option<(&str, Cow<'_, str>)> {
        match &self.replaced {
            Some(before) => Some((before, Cow::from(&self.text))),
            None => self.changed.then(|| {
                (
                    self.text.as_str(),
                    source_text::apply(&self.text, &self.pending_edits).into(),
                )
            }),
        }
    }

    /// The line and column of an offset in the text.
    fn position(&self, offset: usize) -> (usize, usize) {
        (
            self.lines().line(offset),
            self.lines().column(&self.text, offset),
        )
    }
}

impl Report<'_> {
    pub fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        self.files.iter().flat_map(FileReport::sites)
    }

    /// The findings that are left for a person, each with its reason.
    pub fn left(&self) -> impl Iterator<Item = (Site<'_>, &Left)> {
        self.sites().filter_map(|site| Some((site, site.left()?)))
    }

    pub fn changed(&self) -> impl Iterator<Item = &FileReport> {
        self.files.iter().filter(|file| file.changed)
    }
}

impl<'a> Site<'a> {
    /// In a notebook it counts within the cell.
    pub fn line(self) -> usize {
        self.cell_and_line().1
    }

    pub fn cell(self) -> Option<usize> {
        self.cell_and_line().0
    }

    fn cell_and_line(self) -> (Option<usize>, usize) {
        cells::locate(&self.file.text, self.file.lines(), self.span.start())
    }

    /// In a notebook, the line of its JSON, for tools that know nothing of cells.
    fn json_line(self) -> Option<usize> {
        let lines = self.file.file_lines.get(&self.cell()?);
        Some(
            lines
                .and_then(|lines| lines.get(self.line() - 1).or(lines.last()))
                .copied()
                .unwrap_or(1),
        )
    }

    pub fn column(self) -> usize {
        self.file.lines().column(&self.file.text, self.span.start())
    }

    /// The line and column just after it.
    pub fn end(self) -> (usize, usize) {
        self.file.position(self.span.end().max(self.span.start()))
    }

    pub fn left(self) -> Option<&'a Left> {
        match &self.finding.status {
            Status::Fixed => None,
            Status::UnsafeFix(left) | Status::Manual(left) => Some(left),
        }
    }

    pub fn has_unsafe_fix(self) -> bool {
        matches!(self.finding.status, Status::UnsafeFix(_))
    }

    /// Nothing shows whether the rule concerns the object here.
    fn has_unknown_receiver(self) -> bool {
        self.left()
            .is_some_and(|left| left.cause == Cause::Receiver.as_str())
    }

    /// `path:line:column`, safe to print.
    fn location(self) -> String {
        format!(
            "{}:{}",
            cells::describe(&words::visible(&self.file.name), self.cell_and_line()),
            self.column()
        )
    }
}
