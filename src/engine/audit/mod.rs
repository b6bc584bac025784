//! Checks every use of the library against the index, so that what breaks is reported even where no rule exists.

mod fit;
mod standing;

use rustc_hash::FxHashSet;

use super::finding::{Finding, Left, Status};
use super::matcher::Match;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::rule::{Action, CHANGED_ARGUMENTS, Impact, REMOVED_NAME};
use crate::program::modules::{At, Modules};
use crate::program::names::Use;
use crate::program::objects::Objects;
use crate::semantic::module::Module;
use crate::syntax::ast::Call;
use crate::syntax::call_shape::CallShape;
pub use standing::{Auditor, Standing};
use standing::{Gone, History};

struct Audit<'a> {
    auditor: &'a Auditor<'a>,
    modules: &'a Modules<'a>,
    file: FileId,
    module: &'a Module,
    /// Where rules speak for a removal, and where they speak for a call's arguments.
    covered_names: FxHashSet<usize>,
    covered_calls: FxHashSet<usize>,
    findings: Vec<Finding>,
}

/// `told` are the findings that rules have left in the file.
pub fn findings(
    auditor: &Auditor,
    modules: &Modules,
    file: FileId,
    matches: &[Match],
    told: &[Finding],
) -> Vec<Finding> {
    let Some(module) = modules.checked(file) else { return Vec::new() };
    let breaking = told.iter().filter(|finding| finding.impact == Impact::Breaks).map(|finding| finding.after.start());
    let ignored = || matches.iter().filter(|found| !found.planned.selected && found.planned.impact == Impact::Breaks);
    let covered_names: FxHashSet<usize> = breaking.chain(ignored().map(|found| found.name.start())).collect();
    let shifts = |found: &&Match| {
        !found.planned.rule.pins_defaults()
            && matches!(found.planned.rule.action, Action::Arguments { .. } | Action::Advice { .. })
            && found.planned.impact == Impact::Behaviour
    };
    let told: FxHashSet<(Span, &str)> = told.iter().map(|finding| (finding.after, finding.rule.as_str())).collect();
    let is_told = |found: &&Match| told.contains(&(found.name, &found.planned.rule.id));
    let covered_calls = matches.iter().filter(shifts).filter(is_told).map(|found| found.name.start()).collect();
    let mut audit = Audit { auditor, modules, file, module, covered_names, covered_calls, findings: Vec::new() };
    if modules.may_import_subject(file) {
        audit.imports();
    }
    modules.uses(file).iter().filter(|used| modules.is_library(&used.path)).for_each(|used| audit.reference(used));
    Objects::new(modules, file).into_iter().for_each(|objects| audit.objects(&objects));
    audit.findings
}

impl Audit<'_> {
    fn imports(&mut self) {
        for import in self.module.import_statements() {
            let loads: Vec<(&str, &str, Span)> = match &import.from {
                Some(from) if from.level > 0 => continue,
                Some(from) if import.names.is_empty() => vec![(&from.dotted, "", from.span)],
                Some(from) => {
                    import.names.iter().map(|name| (&*from.dotted, &*name.dotted, name.dotted_span)).collect()
                }
                None => import.names.iter().map(|name| (&*name.dotted, "", name.dotted_span)).collect(),
            };
            for (module, name, span) in loads.into_iter().filter(|(module, ..)| self.modules.is_library(module)) {
                if let Standing::Gone(gone) = self.auditor.standing(module, name) {
                    self.gone(gone, span, true);
                }
            }
        }
    }

    fn reference(&mut self, used: &Use) {
        let reference = &used.reference;
        let span = reference.span();
        let (module, rest) = used.split();
        match self.auditor.standing(module, rest) {
            Standing::Gone(gone) if !self.modules.is_bound_under_guard(self.file, reference) || used.written > 0 => {
                self.gone(gone, span, used.is_certain);
            }
            Standing::Changed(history) => {
                let call = self.module.call_of(span).filter(|call| call.callee.span == span);
                call.into_iter().for_each(|call| self.call(history, &used.path, span, call, used.is_certain));
            }
            Standing::Gone(_) | Standing::Unchanged => {}
        }
    }

    /// The methods of the classes that the pack describes or the file names, and inherited constructors.
    fn objects(&mut self, objects: &Objects) {
        let (auditor, modules) = (self.auditor, self.modules);
        let described = auditor.plan.pack.classes.iter().map(|known| &known.name);
        let named = modules.uses(self.file).iter().map(|used| &used.path).filter(|path| modules.is_library(path));
        let classes: FxHashSet<&String> = described.chain(named).collect();
        let mut changed: Vec<_> = classes.iter().map(|class| auditor.changed_methods(class)).collect();
        changed.retain(|names| !names.is_empty());
        let members = objects.members(|name| changed.iter().any(|names| names.contains(name)));
        for used in members.into_iter().chain(objects.constructors()).filter(|used| used.is_sure) {
            let Some(call) = used.call.filter(|_| classes.contains(&used.class)) else { continue };
            let path = used.path(&self.module.text);
            match auditor.method_standing(&path) {
                Standing::Gone(gone) if used.receiver.is_some() => self.gone(gone, used.name, true),
                Standing::Changed(history) => self.call(history, &path, used.name, call, true),
                Standing::Gone(_) | Standing::Unchanged => {}
            }
        }
    }

    fn gone(&mut self, gone: &Gone, span: Span, is_certain: bool) {
        let reason = match gone.last_seen {
            (last, true) => format!("it was last in {}, and {} removed it", last.short(), gone.since.short()),
            (last, false) => format!("it was in {}, and is gone by {}", last.short(), gone.since.short()),
        };
        let advice = match &self.auditor.nearest(gone)[..] {
            [] => "No surviving name looks like it. Write what it did yourself, or do without it.".into(),
            names => format!("See whether one of the nearest surviving names does the same: `{}`.", names.join("`, `")),
        };
        let message = format!("`{}` does not exist in {}", gone.missing, self.auditor.plan.to.short());
        let impact = if is_certain { Impact::Breaks } else { Impact::Unchecked };
        self.report(REMOVED_NAME, &gone.missing, span, impact, message, Left { cause: "removed", reason, advice });
    }

    fn call(&mut self, history: &History, path: &str, span: Span, call: &Call, is_certain: bool) {
        let Some(misfit) = history
            .misfit(&CallShape::of(call, &self.module.text), self.auditor.plan.start.earliest_for(CHANGED_ARGUMENTS))
        else {
            return;
        };
        if misfit.impact == Impact::Behaviour && self.covered_calls.contains(&span.start()) {
            return;
        }
        let name = path.rsplit('.').next().unwrap_or_default();
        let left = Left {
            cause: "signature",
            reason: format!("{} changed it from `{name}{}`", misfit.release.short(), misfit.old),
            advice: format!("{}Fit the call to `{name}{}`.", misfit.hint, history.now),
        };
        let impact = if is_certain || misfit.impact != Impact::Breaks { misfit.impact } else { Impact::Unchecked };
        self.report(CHANGED_ARGUMENTS, path, span, impact, format!("`{path}` {}", misfit.fault), left);
    }

    fn report(&mut self, id: &str, api: &str, span: Span, impact: Impact, message: String, left: Left) {
        let is_covered =
            self.covered_names.contains(&span.start()) || self.modules.is_guarded(At { file: self.file, span });
        if !is_covered && self.auditor.plan.reports(id) {
            let (before, status) = (self.modules.original(self.file, span), Status::Manual(left));
            self.findings.push(Finding {
                rule: id.into(),
                api: api.into(),
                message,
                impact,
                status,
                before,
                after: span,
            });
        }
    }
}
