//! Checks every use of the library against the index, so that what breaks is reported even where no rule exists.

mod fit;
mod standing;
mod successors;

use rustc_hash::FxHashSet;

use super::finding::{Finding, Left, Status};
use super::matcher::Match;
use super::sites::{Site, Via};
use crate::base::release::Release;
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::{InFile, Value};
use crate::pack::index::Lookup;
use crate::pack::pattern::Pattern;
use crate::pack::rule::{Action, CHANGED_ARGUMENTS, Change, Impact, REMOVED_NAME};
use fit::CallShape;
pub use standing::Auditor;
use standing::{Gone, History, Standing};

struct Audit<'a, 'p> {
    auditor: &'a Auditor<'p>,
    infer: &'a Infer<'p>,
    file: FileId,
    /// Where rules speak for a removal, and where they speak for a call's arguments.
    covered_names: FxHashSet<usize>,
    covered_calls: FxHashSet<usize>,
    findings: Vec<Finding>,
}

/// `told` are the findings that rules have left in the file.
pub fn findings<'p>(
    auditor: &Auditor<'p>,
    infer: &Infer<'p>,
    file: FileId,
    sites: &[Site<'p>],
    matches: &[Match<'p>],
    told: &[Finding],
) -> Vec<Finding> {
    let (covered_names, covered_calls, findings) = Default::default();
    let mut audit = Audit {
        auditor,
        infer,
        file,
        covered_names,
        covered_calls,
        findings,
    };
    audit.cover(matches, told);
    for site in sites {
        audit.site(site);
    }
    audit.findings
}

impl<'p> Audit<'_, 'p> {
    fn cover(&mut self, matches: &[Match<'p>], told: &[Finding]) {
        let breaking = told
            .iter()
            .filter(|finding| finding.impact == Impact::Breaks);
        self.covered_names
            .extend(breaking.map(|finding| finding.after.start()));
        let told: FxHashSet<(Span, &str)> = told
            .iter()
            .map(|finding| (finding.after, finding.rule.as_str()))
            .collect();
        for Match { planned, name, .. } in matches {
            let rule = planned.rule;
            if !planned.selected && planned.impact == Impact::Breaks {
                self.covered_names.insert(name.start());
            }
            let is_about_arguments =
                matches!(rule.action, Action::Arguments { .. } | Action::Report)
                    && matches!(rule.pattern, Pattern::Name | Pattern::Call)
                    && !rule.pins_defaults();
            if is_about_arguments
                && matches!(rule.change, Change::Meaning(_))
                && told.contains(&(*name, &rule.id))
            {
                self.covered_calls.insert(name.start());
            }
        }
    }

    fn site(&mut self, site: &Site<'p>) {
        let auditor = self.auditor;
        let (top, below) = site.path.split_once('.').unwrap_or((&site.path, ""));
        // Whether the site itself spells the name, or else some other site does.
        let (standing, spells) = match &site.via {
            Via::Import { module_length, .. } => {
                let (module, rest) = site.path.split_at(*module_length);
                (auditor.standing(module, rest.trim_start_matches('.')), true)
            }
            Via::Reference(used) => (auditor.standing(used.split().0, used.split().1), true),
            Via::Text => {
                let (module, name) = site.path.rsplit_once('.').unwrap_or((top, ""));
                (auditor.standing(module, name), true)
            }
            Via::Member { is_sure: true, .. } => (auditor.method_standing(&site.path), true),
            Via::Constructor { is_sure: true } => (auditor.method_standing(&site.path), false),
            Via::Stored { is_spelled } => (auditor.standing(top, below), *is_spelled),
            Via::Partial => (auditor.standing(top, below), false),
            Via::Member { .. } | Via::Namesake { .. } | Via::Constructor { .. } => return,
        };
        match standing {
            Standing::Gone(gone) if spells && !self.may_have_member(site) => {
                self.gone(gone, site.name, site.is_certain)
            }
            Standing::Changed(history) => {
                if let Some(shape) = self.shape(site) {
                    self.call(history, &site.path, site.name, &shape, site.is_certain);
                }
            }
            Standing::Gone(_) | Standing::Unchanged => {}
        }
    }

    /// Whether the receiver may have a member all the same: from the project, or as an object of a similar class.
    fn may_have_member(&self, site: &Site<'p>) -> bool {
        let Via::Member { receiver, .. } = site.via else {
            return false;
        };
        let receiver = InFile {
            file: self.file,
            node: receiver,
        };
        let name = self.infer.code(self.file, site.name);
        self.infer.sees_to_attribute(receiver, name)
            || self
                .infer
                .values(receiver)
                .iter()
                .any(|it| self.is_alike(it, name))
    }

    /// Whether the value may be of a class that the pack treats as its own, and that has the member.
    fn is_alike(&self, value: &Value<'p>, name: &str) -> bool {
        let class = match value {
            Value::Object(object) if object.maker.is_none() => &object.class,
            _ => return false,
        };
        let plan = self.auditor.plan;
        let Some(known) = plan.pack.classes.iter().find(|known| known.name == **class) else {
            return false;
        };
        let lookup = |other| plan.pack.index.lookup(&format!("{other}.{name}"), plan.to);
        known
            .alike
            .iter()
            .any(|other| matches!(lookup(other), Lookup::Present(_)))
    }

    /// The arguments that a site gives its API, in a call or through `partial`.
    fn shape(&self, site: &Site<'p>) -> Option<CallShape<'p>> {
        let module = self.infer.program.module(self.file)?;
        if let Some(call) = site.call {
            let shape = CallShape::of(call, &module.text);
            return Some(if matches!(site.via, Via::Partial) {
                shape.keywords_only()
            } else {
                shape
            });
        }
        let outer = module.parent(site.name)?.as_call()?;
        let is_partial =
            self.infer.use_at(self.file, outer.callee.span)?.path == "functools.partial";
        (is_partial && outer.arguments.first()?.span == site.name)
            .then(|| CallShape::of(outer, &module.text).keywords_only())
    }

    fn gone(&mut self, gone: &Gone, span: Span, is_certain: bool) {
        let reason = match gone.last_seen {
            (last, true) => format!(
                "it was last in {}, and {} removed it",
                last.short(),
                gone.since.short()
            ),
            (last, false) => format!(
                "it was in {}, and is gone by {}",
                last.short(),
                gone.since.short()
            ),
        };
        let advice = match self.auditor.successors(gone) {
            [] => "No surviving name is likely to replace it. Write what it did yourself, or do without it.".into(),
            names => format!("See whether a likely successor does the same: `{}`.", names.join("`, `")),
        };
        let message = format!(
            "`{}` does not exist in {}",
            gone.missing,
            self.auditor.plan.to.short()
        );
        let impact = if is_certain {
            Impact::Breaks
        } else {
            Impact::Unchecked
        };
        let status = Status::Manual(Left {
            cause: "removed",
            reason,
            advice,
        });
        self.report(
            Finding::new(REMOVED_NAME, &gone.missing, message, impact, status, span),
            gone.since,
        );
    }

    fn call(
        &mut self,
        history: &History,
        path: &str,
        span: Span,
        shape: &CallShape,
        is_certain: bool,
    ) {
        let Some(misfit) = history.misfit(
            shape,
            self.auditor.plan.start.earliest_for(CHANGED_ARGUMENTS),
        ) else {
            return;
        };
        if misfit.impact == Impact::Behaviour && self.covered_calls.contains(&span.start()) {
            return;
        }
        let name = path.rsplit('.').next().unwrap_or_default();
        let left = Left {
            cause: "signature",
            reason: format!(
                "{} changed it from `{name}{}`",
                misfit.release.short(),
                misfit.old
            ),
            advice: format!("{}Fit the call to `{name}{}`.", misfit.hint, history.now),
        };
        let impact = if is_certain || misfit.impact != Impact::Breaks {
            misfit.impact
        } else {
            Impact::Unchecked
        };
        let message = format!("`{path}` {}", misfit.fault);
        self.report(
            Finding::new(
                CHANGED_ARGUMENTS,
                path,
                message,
                impact,
                Status::Manual(left),
                span,
            ),
            misfit.release,
        );
    }

    fn report(&mut self, finding: Finding, since: Release) {
        let at = At {
            file: self.file,
            span: finding.after,
        };
        let is_covered = self.covered_names.contains(&at.span.start());
        if is_covered || !self.auditor.plan.reports(&finding.rule) || self.infer.is_dead(at) {
            return;
        }
        self.findings.push(Finding {
            before: self.infer.program.original(at),
            since: Some(since),
            ..finding
        });
    }
}
