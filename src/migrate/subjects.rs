//! What a plan is about, for choosing the files to parse in full.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::{Auditor, Standing};
use super::matcher::Matcher;
use super::memo::Memo;
use super::triggers::Trigger;
use crate::program::interest::Subjects;
use crate::program::settings::watch::Watch;
use crate::program::sources::{FileId, SourceFile};
use crate::python::call_shape::Mention;
use crate::python::ignores::may_hold_directive;
use crate::python::lexical::{attributes, is_name_char, mentions, next_token, next_token_after_value, occurrences};
use crate::python::text::{Span, line_start};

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
    takes_shortcuts: bool,
    concerns: Memo<String, Concern>,
    /// By name: the members that rules are about, and the changed methods of the classes that the pack describes.
    members: std::sync::OnceLock<FxHashMap<String, Concern>>,
}

/// What can come of a use of one path.
struct Concern {
    is_always: bool,
    /// The last name of a module through which a chain of attributes no longer reaches it.
    hidden_in: Option<String>,
    /// For a member: only the library's arrays have it.
    is_of_array: bool,
    trigger: Trigger,
    standings: Vec<Arc<Standing>>,
    /// For a class, those that may have changed.
    methods: Arc<FxHashSet<String>>,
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
        let takes_shortcuts = std::env::var(FOLD).as_deref() != Ok("never");
        let words = watch.writer_names().into_iter().collect();
        let (concerns, members) = Default::default();
        Self { matcher, watch, auditor, words, modules, files, insists, takes_shortcuts, concerns, members }
    }

    fn concern(&self, path: &str) -> Concern {
        let roles = self.watch.roles(path);
        let standing =
            path.split_once('.').filter(|_| roles.is_library).map(|(top, rest)| self.auditor.standing(top, rest));
        // Where a function hides a module, an import still loads it, and only a chain of attributes breaks.
        let mut hidden_by = None;
        let standing = standing.map(|standing| match &*standing {
            Standing::Gone(gone) => {
                let module = gone.missing.rsplit_once('.').map_or(&*gone.missing, |(module, _)| module);
                hidden_by = Some(module.to_owned());
                self.auditor.standing(module, path.get(module.len() + 1..).unwrap_or_default())
            }
            _ => standing,
        });
        Concern {
            hidden_in: hidden_by.as_deref().and_then(|module| module.rsplit('.').next()).map(String::from),
            is_of_array: false,
            is_always: roles.makes_setting() || !roles.reads.is_empty() || !roles.blocks.is_empty(),
            trigger: Trigger::new(self.watch.plan, self.matcher.hits(path).iter().map(|&(planned, _)| planned)),
            standings: standing.into_iter().filter(|standing| !matches!(**standing, Standing::Unchanged)).collect(),
            methods: Some(self.auditor.changed_methods(path))
                .filter(|all| !all.is_empty() && !self.is_described(path))
                .unwrap_or_default(),
        }
    }

    fn changed_methods(&self, class: &str) -> impl Iterator<Item = (String, Arc<Standing>)> {
        let names: Vec<String> = self.auditor.changed_methods(class).iter().cloned().collect();
        let standings = names.into_iter().map(move |name| {
            let standing = self.auditor.method_standing(&format!("{class}.{name}"));
            (name, standing)
        });
        standings.filter(|(_, standing)| !matches!(**standing, Standing::Unchanged))
    }

    fn members(&self) -> FxHashMap<String, Concern> {
        let plan = self.watch.plan;
        let ruled =
            || plan.rules.iter().filter(|it| it.is_member).filter_map(|it| Some((it.api.rsplit('.').next()?, it)));
        let is_array = |api: &str| {
            plan.pack.classes.iter().any(|it| it.is_array && api.rsplit_once('.').unzip().0 == Some(&it.name))
        };
        let changed = plan
            .pack
            .classes
            .iter()
            .flat_map(|known| self.changed_methods(&known.name).map(|(name, it)| (name, known.is_array, Some(it))));
        let mut members = FxHashMap::default();
        for (name, is_of_array, standing) in
            ruled().map(|(name, it)| (name.into(), is_array(it.api), None)).chain(changed)
        {
            let concern = members.entry(name).or_insert_with_key(|name: &String| Concern {
                is_always: false,
                hidden_in: None,
                is_of_array: true,
                trigger: Trigger::new(plan, ruled().filter(|(ruled, _)| ruled == name).map(|(_, planned)| planned)),
                standings: Vec::new(),
                methods: Arc::default(),
            });
            concern.standings.extend(standing);
            concern.is_of_array &= is_of_array;
        }
        members
    }

    fn is_described(&self, class: &str) -> bool {
        let (pack, to) = (self.watch.plan.pack, self.watch.plan.to);
        pack.classes.iter().any(|known| pack.index.canonical(&known.name, to) == pack.index.canonical(class, to))
    }

    /// Whether the receiver of an attribute may be an object of the library that has such a member.
    fn may_be_object(&self, text: &str, attribute: Span, imported: &[(String, String)]) -> bool {
        let before = text[..attribute.start].trim_end().trim_end_matches('.');
        let owner = before.trim_end_matches(is_name_char);
        let (plan, receiver) = (self.watch.plan, &before[owner.len()..]);
        if owner.ends_with('.') || receiver.is_empty() {
            return true;
        }
        if receiver != "self" {
            let is_assigned =
                occurrences(text, receiver).any(|at| text[next_token(text, at + receiver.len())..].starts_with('='));
            return is_assigned || !imported.iter().any(|(bound, _)| bound == receiver);
        }
        // Few classes derive from an array, and then their file says so.
        let arrays =
            || plan.pack.classes.iter().filter(|known| known.is_array).flat_map(|it| it.alike.iter().chain([&it.name]));
        let is_base = |class: &String| {
            let name = class.rsplit('.').next().unwrap_or(class);
            occurrences(text, name).any(|at| text[line_start(text, at)..].trim_start().starts_with("class "))
        };
        self.members.get().and_then(|members| members.get(attribute.of(text))).is_none_or(|it| !it.is_of_array)
            || arrays().any(is_base)
    }

    fn is_raised(&self, concern: &Concern, mention: &Mention) -> bool {
        concern.trigger.fires(mention) || concern.standings.iter().any(|standing| self.misfits(standing, mention))
    }

    fn misfits(&self, standing: &Standing, mention: &Mention) -> bool {
        match (standing, mention) {
            (Standing::Changed(history), Mention::Call(shape, _)) => {
                history.misfit(shape, self.watch.plan.from).is_some()
            }
            (Standing::Unchanged, _) | (_, Mention::Idle) => false,
            _ => true,
        }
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

    fn concerns(&self, path: &str, spelling: Option<&str>, text: &str) -> bool {
        if !self.leads_to_subject(path) {
            return false;
        }
        let concern = self.concerns.get(path, || self.concern(path));
        let is_gone = |standing: &Arc<Standing>| matches!(**standing, Standing::Gone(_));
        let is_reached_through = |module: &String| {
            occurrences(text, module)
                .any(|at| [".", " as "].iter().any(|next| text[at + module.len()..].starts_with(next)))
        };
        let is_raised = |spelling: &str| {
            let mut found =
                occurrences(text, spelling).map(|at| Mention::ending_at(text, at + spelling.len())).peekable();
            found.peek().is_none() || found.any(|mention| self.is_raised(&concern, &mention))
        };
        let has_method = || {
            attributes(text).any(|name| {
                let standing = || self.auditor.method_standing(&format!("{path}.{}", name.of(text)));
                concern.methods.contains(name.of(text)) && self.misfits(&standing(), &member_mention(text, name.end))
            })
        };
        let is_about_calls =
            !concern.trigger.is_empty() || concern.standings.iter().any(|it| matches!(**it, Standing::Changed(_)));
        concern.is_always
            || concern.trigger.fires_in(text)
            || concern.standings.iter().any(is_gone)
            || concern.hidden_in.as_ref().is_some_and(is_reached_through)
            || is_about_calls && spelling.is_some_and(is_raised)
            || !concern.methods.is_empty() && has_method()
    }

    fn leads_to_subject(&self, path: &str) -> bool {
        path.split('.').next().is_some_and(|module| self.modules.contains(&module))
    }

    fn has_word(&self, text: &str, imported: &[(String, String)]) -> bool {
        let members = self.members.get_or_init(|| self.members());
        self.words.iter().any(|word| mentions(text, word))
            || may_hold_directive(text)
            || attributes(text).any(|name| {
                members.get(name.of(text)).is_some_and(|it| self.is_raised(it, &member_mention(text, name.end)))
                    && self.may_be_object(text, name, imported)
            })
    }
}
