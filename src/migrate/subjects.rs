//! What a plan is about, for choosing the files to parse in full.

use super::audit::Auditor;
use super::matcher::Matcher;
use crate::program::interest::Subjects;
use crate::program::settings::watch::Watch;
use crate::program::sources::{FileId, SourceFile};
use crate::python::lexical::mentions;

/// A run on no more files than this parses them all in full, and so finds every syntax error.
const SMALL_RUN: usize = 1_000;
/// `always` or `never` overrides that. Tests use it to show that no other result depends on it.
const FOLD: &str = "MSMIGRATE_FOLD";

pub struct PlanSubjects<'a> {
    matcher: &'a Matcher<'a>,
    watch: &'a Watch<'a>,
    auditor: &'a Auditor<'a>,
    words: Vec<&'a str>,
    /// The top-level modules of the library and of the blockers.
    modules: Vec<&'a str>,
    files: &'a [SourceFile],
    /// Which files are parsed in full whatever they hold.
    insists: fn(&SourceFile) -> bool,
}

impl<'a> PlanSubjects<'a> {
    pub fn new(
        matcher: &'a Matcher<'a>,
        watch: &'a Watch<'a>,
        auditor: &'a Auditor<'a>,
        files: &'a [SourceFile],
    ) -> Self {
        let blockers = watch.settings.iter().filter_map(|watched| watched.conversion()).flat_map(|it| &it.blockers);
        let mut modules: Vec<&str> = blockers.flat_map(|blocker| &blocker.calls).map(|call| call.top_level()).collect();
        modules.push(&watch.plan.pack.library);
        modules.sort_unstable();
        modules.dedup();
        let insists: fn(&SourceFile) -> bool = match std::env::var(FOLD).as_deref() {
            Ok("never") => |_| true,
            Ok("always") => |_| false,
            _ if files.iter().filter(|file| file.selected).count() > SMALL_RUN => |_| false,
            _ => |file| file.selected,
        };
        let words = watch.writer_names().into_iter().collect();
        Self { matcher, watch, auditor, words, modules, files, insists }
    }
}

impl Subjects for PlanSubjects<'_> {
    fn insists_on(&self, file: FileId) -> bool {
        (self.insists)(&self.files[file])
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

    fn has_word(&self, text: &str) -> bool {
        self.words.iter().any(|word| mentions(text, word))
            || self.matcher.concerns_member(text)
            || self.watch.plan.pack.classes.iter().any(|known| self.auditor.concerns_methods(&known.name, text))
    }
}
