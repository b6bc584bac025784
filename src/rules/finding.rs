//! What a migration found and did.

use crate::base::obstacle::PLACE;
use crate::base::release::Release;
use crate::base::revision::Revision;
use crate::base::sources::{At, FileId};
use crate::base::text::{Edit, Span, apply};
use crate::pack::rule::Impact;
use crate::syntax::cells;

/// The result for one selected file that has a finding.
#[derive(Debug)]
pub struct FileOutcome {
    pub file: FileId,
    /// The text that was analysed.
    pub text: String,
    /// Edits of `text`, sorted and not overlapping.
    pub edits: Vec<Edit>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: String,
    pub api: String,
    /// What changed in the library, on one line.
    pub message: String,
    pub impact: Impact,
    pub status: Status,
    /// The place in the text before the edits.
    pub before: Span,
    /// The place in the text after them.
    pub after: Span,
    /// The edits of the file that make this fix. Fixes of one statement can share some.
    pub fix: Vec<Edit>,
    /// The other place that its reason is about.
    pub related: Option<Related>,
    /// For a finding from the index, the release that made the change.
    pub since: Option<Release>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    /// In the text before the edits.
    pub before: At,
    /// As messages show it.
    pub path: String,
    /// For a notebook.
    pub cell: Option<usize>,
    /// In the file as it will be on disk.
    pub line: usize,
}

impl Finding {
    /// A finding at a place that no edit has moved.
    pub fn new(
        rule: &str,
        api: &str,
        message: impl Into<String>,
        impact: Impact,
        status: Status,
        span: Span,
    ) -> Self {
        let (rule, api, message) = (rule.into(), api.into(), message.into());
        Self {
            rule,
            api,
            message,
            impact,
            status,
            before: span,
            after: span,
            fix: Vec::new(),
            related: None,
            since: None,
        }
    }

    /// Writes the related place into the reason, once its line is final.
    pub fn name_related(&mut self) {
        let (Status::Manual(left) | Status::UnsafeFix(left)) = &mut self.status else {
            return;
        };
        if let Some(Related {
            path, cell, line, ..
        }) = &self.related
        {
            left.reason = left
                .reason
                .replacen(PLACE, &cells::describe(path, (*cell, *line)), 1);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Fixed,
    /// `--unsafe-fixes` would fix it.
    UnsafeFix(Left),
    Manual(Left),
}

/// Why a finding is left to a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Left {
    /// A stable name for the kind of reason, by which findings are grouped and counted.
    pub cause: &'static str,
    /// The reason at this site. It may name another place, as `path:line`.
    pub reason: String,
    /// What to type.
    pub advice: String,
}

impl FileOutcome {
    /// Its edits and these. None if they overlap.
    pub fn edits_with(&self, edits: &[Edit]) -> Option<Vec<Edit>> {
        let mut all = [&self.edits[..], edits].concat();
        all.sort_by_key(|edit| edit.span);
        let overlaps = all
            .windows(2)
            .any(|pair| pair[0].span.end() > pair[1].span.start());
        (!overlaps).then_some(all)
    }

    /// False, and nothing is added, if they overlap the edits that are there.
    pub fn add_edits(&mut self, edits: &[Edit]) -> bool {
        let Some(all) = self.edits_with(edits) else {
            return false;
        };
        let earlier = Revision::new(self.text.len(), &self.edits);
        let moved: Vec<Edit> = edits
            .iter()
            .map(|edit| Edit::replace(earlier.forward(edit.span), &edit.text))
            .collect();
        let shift = Revision::new(apply(&self.text, &self.edits).len(), &moved);
        for finding in &mut self.findings {
            finding.after = shift.forward(finding.after);
        }
        self.edits = all;
        true
    }

    /// With a notebook's magics as their author wrote them.
    pub fn without_scaffolding(mut self) -> Self {
        if !cells::is_joined(&self.text) {
            return self;
        }
        let bare = |text: &str| {
            let removals = cells::removals(text);
            (apply(text, &removals), Revision::new(text.len(), &removals))
        };
        let ((before, to_before), (after, to_after)) =
            (bare(&self.text), bare(&apply(&self.text, &self.edits)));
        for finding in &mut self.findings {
            (finding.before, finding.after) = (
                to_before.forward(finding.before),
                to_after.forward(finding.after),
            );
            for edit in &mut finding.fix {
                edit.span = to_before.forward(edit.span);
            }
        }
        if !self.edits.is_empty() {
            self.edits = vec![Edit::replace(Span::new(0, before.len()), after)];
        }
        self.text = before;
        self
    }
}
