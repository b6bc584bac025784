//! Reports, and where that is plain repairs, a test that misreads the target's version string.
//!
//! ```python
//! if lib.__version__ >= "2.3":    # as text, "2.10.0" comes first
//! ```

use super::finding::{Finding, Status};
use super::pass::Work;
use crate::base::obstacle::Cause;
use crate::base::text::Span;
use crate::edit::render::Filler;
use crate::infer::constant::Misreading;
use crate::pack::rule::{Impact, MISREAD_VERSION};
use crate::semantic::scopes::BindingKind;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::template::Template;

const AS_NUMBERS: &str = r#"tuple(map(int, $version.split(".")[:2]))"#;

impl<'p> Work<'_, 'p> {
    pub fn misreadings(&mut self) {
        let infer = self.pass.infer;
        if !infer.plan.reports(MISREAD_VERSION) {
            return;
        }
        let to = infer.plan.to;
        for (at, misreading) in &self.pass.misreadings {
            if at.file != self.file || infer.is_dead(*at) {
                continue;
            }
            let message = match misreading {
                Misreading::Order => {
                    format!("compared as text, \"{to}\" sorts the other way round than its numbers")
                }
                Misreading::Cut(part) => {
                    format!("this part of \"{to}\" is \"{part}\", which is another release")
                }
                Misreading::Start(part) => {
                    format!("\"{to}\" starts with \"{part}\", which is another release")
                }
                Misreading::Float(part) => format!("as a float, \"{part}\" is another release"),
            };
            let api = format!("{}.__version__", infer.plan.pack.library);
            let finding = Finding::new(
                MISREAD_VERSION,
                &api,
                message,
                Impact::Behaviour,
                Status::Fixed,
                at.span,
            );
            let refusal = self
                .pass
                .refusals
                .of(*at, MISREAD_VERSION)
                .or_else(|| self.pass.withholds(None));
            if refusal.is_none()
                && *misreading == Misreading::Order
                && self.compare_numbers(at.span).is_some()
            {
                self.record_fixes([finding]);
                continue;
            }
            let obstacle = refusal
                .unwrap_or(Cause::Value.forbids("the test was written for numbers of one digit"));
            let advice = format!(
                "Compare numbers, as in `{} >= (2, 3)`.",
                AS_NUMBERS.replace('$', "")
            );
            self.record_left(finding, obstacle, advice);
        }
    }

    /// Only `version >= "2.3"` and `version < "2.3"` mean the same by their first two numbers for every release.
    fn compare_numbers(&mut self, comparison: Span) -> Option<()> {
        let ExprKind::Operation(sign, sides) = &self.module.expression(comparison)?.kind else {
            return None;
        };
        let (version, bound) = match (sign.as_str(), &sides[..]) {
            (">=" | "<", [version, bound]) | ("<=" | ">", [bound, version]) => (version, bound),
            _ => return None,
        };
        let numbers: Vec<u32> = bound
            .as_str()?
            .split('.')
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()?;
        let ([major, minor] | [major, minor, 0]) = numbers[..] else {
            return None;
        };
        let anchor = self
            .module
            .reference_of(version.span)
            .filter(|_| self.is_whole_version(version))?;
        let template = Template::parse(AS_NUMBERS).ok()?;
        if self.rewrite.shadowed_builtin(&template, anchor).is_some()
            || !self.rewrite.claim(&[comparison])
        {
            return None;
        }
        let text = Filler::of(self.module, version, version.span);
        let new = self
            .rewrite
            .render(&template, anchor, &|_| Some(text.clone()));
        self.rewrite.replace(version.span, new.code);
        self.rewrite
            .replace(bound.span, format!("({major}, {minor})"));
        Some(())
    }

    /// A parameter may also be given other strings.
    fn is_whole_version(&self, version: &Expr) -> bool {
        let Some(read) = self
            .module
            .reference_of(version.span)
            .filter(|read| read.span() == version.span)
        else {
            return false;
        };
        self.module
            .bindings_read(read)
            .iter()
            .all(|binding| !matches!(binding.kind, BindingKind::Parameter))
    }
}
