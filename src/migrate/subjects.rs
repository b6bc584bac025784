//! What a plan is about, for choosing the files to parse in full.

use super::audit::Auditor;
use super::matcher::Matcher;
use crate::program::interest::Subjects;
use crate::program::settings::watch::Watch;

/// Set to anything, it makes a run parse every file in full. Tests use it to show that nothing depends on that.
const PARSE_ALL: &str = "MSMIGRATE_PARSE_ALL";

pub struct PlanSubjects<'a> {
    matcher: &'a Matcher<'a>,
    watch: &'a Watch<'a>,
    auditor: &'a Auditor<'a>,
    words: Vec<&'a str>,
    /// The top-level modules of the library and of the blockers.
    modules: Vec<&'a str>,
    is_everything: bool,
}

impl<'a> PlanSubjects<'a> {
    pub fn new(matcher: &'a Matcher<'a>, watch: &'a Watch<'a>, auditor: &'a Auditor<'a>) -> Self {
        let blockers = watch.settings.iter().filter_map(|watched| watched.conversion()).flat_map(|it| &it.blockers);
        let mut modules: Vec<&str> = blockers.flat_map(|blocker| &blocker.calls).map(|call| call.top_level()).collect();
        modules.push(&watch.plan.pack.library);
        modules.sort_unstable();
        modules.dedup();
        let (words, is_everything) =
            (watch.writer_names().into_iter().collect(), std::env::var_os(PARSE_ALL).is_some());
        Self { matcher, watch, auditor, words, modules, is_everything }
    }
}

impl Subjects for PlanSubjects<'_> {
    fn is_everything(&self) -> bool {
        self.is_everything
    }

    fn concerns(&self, path: &str, text: &str) -> bool {
        self.leads_to_subject(path) && {
            let roles = self.watch.roles(path);
            roles.makes_setting()
                || !roles.reads.is_empty()
                || !roles.blocks.is_empty()
                || self.matcher.concerns(path)
                || (roles.is_library && self.auditor.concerns(path, text))
        }
    }

    fn leads_to_subject(&self, path: &str) -> bool {
        path.split('.').next().is_some_and(|module| self.modules.contains(&module))
    }

    fn words(&self) -> &[&str] {
        &self.words
    }
}
