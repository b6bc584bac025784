//! What a plan is about, for choosing the places to parse.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::concerns::{Concern, Concerns};
use crate::base::sources::{FileId, SourceFile};
use crate::base::text::Span;
use crate::program::interest::{Rescan, Spots, Subjects, Text};
use crate::program::lexicon::{Chain, Lexicon};
use crate::program::settings::watch::Watch;
use crate::syntax::call_shape::Mention;
use crate::syntax::ignores::may_hold_directive;
use crate::syntax::import_scan::ImportStatement;
use crate::syntax::lexical::{is_name_char, mentions, next_token, next_token_after_value, occurrences};

/// A run on no more files than this parses them all in full, and so finds every syntax error.
const SMALL_RUN: usize = 1_000;
/// `always` or `never` overrides that. Tests use it to show that no other result depends on it.
const FOLD: &str = "MSMIGRATE_FOLD";

pub struct PlanSubjects<'a> {
    concerns: Concerns<'a>,
    watch: &'a Watch<'a>,
    /// The top-level modules of the library, the blockers and the hazards.
    modules: Vec<&'a str>,
    files: &'a [SourceFile],
    /// Which files are parsed in full whatever they hold.
    insists: fn(&SourceFile) -> bool,
    takes_shortcuts: bool,
}

/// The spots of one text, while they are gathered.
struct Survey<'s, 'a> {
    concerns: &'s Concerns<'a>,
    text: &'s str,
    spots: Spots,
    /// The classes with changed methods that the text names, each with the places.
    classes: FxHashMap<String, (&'s Concern<'a>, Vec<Span>)>,
    /// Whether the text has what a rule needs to see.
    has_text: FxHashMap<&'s str, bool>,
}

impl<'a> PlanSubjects<'a> {
    pub fn new(concerns: Concerns<'a>, watch: &'a Watch<'a>, files: &'a [SourceFile]) -> Self {
        let blockers = watch.settings.iter().filter_map(|watched| watched.conversion()).flat_map(|it| &it.blockers);
        let mut modules: Vec<&str> = blockers.flat_map(|blocker| &blocker.calls).map(|call| call.top_level()).collect();
        let hazards = watch.plan.rules.iter().filter_map(|planned| planned.rule.unsafe_beside.as_ref());
        modules.extend(hazards.flat_map(|hazard| hazard.calls.iter().chain(&hazard.only)).map(|call| call.top_level()));
        modules.push(&watch.plan.pack.library);
        modules.sort_unstable();
        modules.dedup();
        let insists: fn(&SourceFile) -> bool = match std::env::var(FOLD).as_deref() {
            Ok("never") => |_| true,
            Ok("always") => |_| false,
            _ if files.iter().filter(|file| file.selected).count() > SMALL_RUN => |_| false,
            _ => |file| file.selected,
        };
        let takes_shortcuts = std::env::var(FOLD).as_deref() != Ok("never");
        Self { concerns, watch, modules, files, insists, takes_shortcuts }
    }
}

/// What a text does with the attribute that ends here. One that is not called is no method.
fn member_mention(text: &str, end: usize) -> Mention<'_> {
    let is_called = text[next_token_after_value(text, end)..].starts_with('(');
    if is_called { Mention::ending_at(text, end) } else { Mention::Idle }
}

impl Subjects for PlanSubjects<'_> {
    fn insists_on(&self, file: FileId) -> bool {
        (self.insists)(&self.files[file])
    }

    fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    fn modules(&self) -> &[&str] {
        &self.modules
    }

    fn spots(&self, lexicon: &Lexicon, whole: &Text) -> Spots {
        let Text { file, code: text, imports, rescan, reaches_library } = *whole;
        let library = &self.watch.plan.pack.library;
        let spots = Spots {
            has_word: self.watch.writer_names().iter().any(|word| mentions(text, word)) || may_hold_directive(text),
            has_import: imports.iter().any(|statement| self.concerns.is_about_import(statement)),
            may_check_release: occurrences(text, library).any(|at| text[..at].ends_with(['"', '\''])),
            ..Spots::default()
        };
        let (classes, has_text) = Default::default();
        let mut survey = Survey { concerns: &self.concerns, text, spots, classes, has_text };
        match rescan {
            // A name that an edit gives another meaning has been a spot before.
            Some(Rescan { lines, references: Some(references) }) => {
                lexicon.visit_chains(file, text, Some(lines), |chain| survey.chain(&chain));
                if !survey.classes.is_empty() {
                    return self.spots(lexicon, &Text { rescan: None, ..*whole });
                }
                survey.spots.references.extend(references);
                survey.members(imports, lines);
            }
            _ => {
                lexicon.visit_chains(file, text, None, |chain| survey.chain(&chain));
                survey.members(imports, reaches_library.then_some(Span::new(0, text.len())).as_slice());
            }
        }
        survey.spots.references.sort_unstable();
        survey.spots.references.dedup();
        survey.spots
    }
}

impl Survey<'_, '_> {
    fn chain(&mut self, chain: &Chain) {
        let (text, concern) = (self.text, self.concerns.of_path(chain.path, chain.written));
        let is_raised = concern.is_always
            || concern
                .trigger
                .fires_beside(|needed| *self.has_text.entry(needed).or_insert_with(|| text.contains(needed)))
            || concern.is_about_calls()
                && self.concerns.is_raised(concern, &Mention::ending_at(text, chain.span.end()));
        self.spots.references.extend(is_raised.then(|| chain.root()));
        self.spots.has_heir |= (is_raised || concern.is_of_array) && may_be_base(text, chain.span);
        self.spots.may_check_release |= concern.is_library && (concern.names_version || is_inspected(text, chain.span));
        if concern.methods.is_some() {
            self.classes.entry(chain.path.into()).or_insert((concern, Vec::new())).1.push(chain.root());
        }
    }

    fn members(&mut self, imports: &[Arc<ImportStatement>], parts: &[Span]) {
        let Self { concerns, text, spots, classes, .. } = self;
        let mut are_modules = FxHashMap::default();
        let is_module = |name| imports.iter().any(|import| import.binds(name)) && !is_assigned(text, name);
        let sieve = classes.values().fold(concerns.member_sieve(), |sieve, (class, _)| sieve.with(&class.method_sieve));
        for attribute in parts.iter().flat_map(|&part| sieve.attributes(text, part)) {
            let (name, mention) = (attribute.of(text), || member_mention(text, attribute.end()));
            let concern = concerns.of_member(name).filter(|concern| concerns.is_raised(concern, &mention()));
            let mut is_raised = match concern.map(|concern| (concern.is_of_array, receiver(text, attribute))) {
                Some((true, Some("self"))) => {
                    spots.own_members.push(attribute);
                    false
                }
                Some((_, Some(owner))) => !*are_modules.entry(owner).or_insert_with(|| is_module(owner)),
                other => other.is_some(),
            };
            for (class, (concern, places)) in classes.iter_mut() {
                if concern.method_sieve.may_hold(name)
                    && concern.methods.is_some_and(|all| all.contains(name))
                    && concerns.method_misfits(class, name, &mention())
                {
                    // The methods of a class are checked where the file names it.
                    spots.references.append(places);
                    is_raised = true;
                }
            }
            spots.members.extend(is_raised.then_some(attribute));
        }
    }
}

/// What an attribute is taken from, if that is a plain name.
fn receiver(text: &str, attribute: Span) -> Option<&str> {
    let before = text[..attribute.start()].trim_end().trim_end_matches('.');
    let owner = before.trim_end_matches(is_name_char);
    Some(&before[owner.len()..]).filter(|name| !name.is_empty() && !owner.ends_with('.'))
}

fn is_assigned(text: &str, name: &str) -> bool {
    occurrences(text, name).any(|at| text[next_token(text, at + name.len())..].starts_with('='))
}

fn is_inspected(text: &str, name: Span) -> bool {
    let before = text.as_bytes()[..name.start()].trim_ascii_end();
    before.ends_with(b"attr(") || before.ends_with(b"dir(")
}

/// Whether a name stands in the header of a class.
fn may_be_base(text: &str, name: Span) -> bool {
    const LONGEST_HEADER: usize = 1_000;
    let before = || &text[text.ceil_char_boundary(name.start().saturating_sub(LONGEST_HEADER))..name.start()];
    text[next_token(text, name.end())..].starts_with([',', ')'])
        && before().rsplit(':').next().is_some_and(|header| mentions(header, "class"))
}
