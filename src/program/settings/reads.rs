//! What the text of a program's files says about its settings, whether or not that text is seen to run.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::conflicts::blocked;
use super::obstacle::{Cause, Obstacle};
use super::watch::{SettingId, Watch};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::program::modules::{At, Modules};
use crate::syntax::ast::{Call, StmtKind};
use crate::syntax::lexical::{mentions, occurrences};

/// A call that reads a setting back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub at: At,
    pub setting: SettingId,
    /// False where the key is not a constant.
    pub is_certain: bool,
}

/// The reads in one file, and the obstacles that it raises for every site of a program that includes it.
#[derive(Default)]
pub struct FileFacts {
    pub reads: Vec<Read>,
    /// The flag says that it bears only on a site whose value is not a constant.
    pub obstacles: Vec<(SettingId, bool, Obstacle)>,
}

/// What the programs of a cluster have shown.
pub struct Seen {
    /// The calls of blockers that one of the scripts has made.
    pub ran: FxHashSet<At>,
    pub scripts: Vec<FileId>,
    /// The settings that have a site.
    pub written: BTreeSet<SettingId>,
    /// Those that some site gives a value which is no constant.
    pub computed: BTreeSet<SettingId>,
}

impl FileFacts {
    pub fn new(modules: &Modules, watch: &Watch, file: FileId, seen: &Seen) -> Self {
        let Seen { ran, scripts, written, computed } = seen;
        let mut facts = Self::default();
        facts.find_special_values(modules, watch, file, computed);
        facts.find_variables(modules, watch, file, written);
        let Some(module) = modules.checked(file) else {
            let reason = || {
                format!("{} is part of its program, and could not be checked", modules.sources.files()[file].display)
            };
            let is_broken = modules.graph.reaches_library(file) && modules.is_of_interest(file);
            let all = (0..watch.settings.len()).filter(|_| is_broken);
            facts.obstacles.extend(all.map(|setting| (setting, false, Cause::UnknownWrite.doubts(reason()))));
            return facts;
        };
        for used in modules.uses(file) {
            let roles = watch.roles(&used.path);
            if roles.reads.is_empty() && roles.blocks.is_empty() {
                continue;
            }
            let Some(call) = module.call_of(used.reference.span()) else { continue };
            let at = At { file, span: call.span };
            let key = call.arguments.first().and_then(|key| key.value.as_str());
            let read =
                roles.reads.iter().filter(|&&id| key.is_none_or(|key| key == watch.settings[id].setting.keyword));
            facts.reads.extend(read.map(|&setting| Read { at, setting, is_certain: key.is_some() }));
            let is_open = !roles.blocks.is_empty() && !ran.contains(&at) && has_no_other_caller(modules, at, scripts);
            for &(setting, blocker) in roles.blocks.iter().filter(|_| is_open) {
                let blockers = watch.settings[setting].conversion().map(|conversion| &conversion.blockers[blocker]);
                facts.obstacles.extend(blockers.map(|blocker| (setting, false, blocked(modules, at, &blocker.reason))));
            }
        }
        for read in &facts.reads {
            if watch.settings[read.setting].hides_value() {
                let verb = if read.is_certain { "reads" } else { "may read" };
                let reason = format!("{} {verb} it back, and would no longer see the value", modules.describe(read.at));
                facts.obstacles.push((
                    read.setting,
                    false,
                    Obstacle { is_final: read.is_certain, cause: Cause::ReadBack, reason },
                ));
            }
        }
        facts
    }

    /// A string that needs converting, written anywhere but at a site, may reach one through a variable.
    fn find_special_values(&mut self, modules: &Modules, watch: &Watch, file: FileId, computed: &BTreeSet<SettingId>) {
        for &setting in computed {
            let passes_on = watch.settings[setting].conversion().filter(|it| it.passes_value_on());
            for special in
                passes_on.iter().flat_map(|conversion| &conversion.cases).filter_map(|case| case.when.as_str())
            {
                if let Some(place) = mention_in_code(modules, file, special).map(|at| modules.describe(at)) {
                    let reason = format!(
                        "{place} suggests that the value can be \"{special}\", which the new call does not take"
                    );
                    self.obstacles.push((setting, true, Cause::Value.doubts(reason)));
                }
            }
        }
    }

    /// Code that reads, sets or deletes an environment variable would meet the value that a fix puts there.
    fn find_variables(&mut self, modules: &Modules, watch: &Watch, file: FileId, written: &BTreeSet<SettingId>) {
        self.obstacles.extend(written.iter().filter_map(|&setting| {
            let variable = watch.settings[setting].variable()?;
            let place = modules.describe(mention_in_code(modules, file, variable)?);
            let reason = format!("{place} uses the variable {variable}, which the fix would set");
            Some((setting, false, Cause::ReadBack.doubts(reason)))
        }));
    }
}

/// The first string or keyword that is just this word.
fn mention_in_code(modules: &Modules, file: FileId, word: &str) -> Option<At> {
    let mention = |at: usize| {
        let module = modules.get(file)?;
        let inner = module.expressions_at(Span::at(at)).pop()?;
        let is_keyword = |call: &Call| call.arguments.iter().any(|it| it.keyword(&module.text) == Some(word));
        (inner.as_str() == Some(word) || inner.as_call().is_some_and(is_keyword))
            .then_some(At { file, span: inner.span })
    };
    occurrences(modules.text(file), word).find_map(mention)
}

/// Whether a call stands in a function that no file but the `scripts` names. Such a function is taken to run.
fn has_no_other_caller(modules: &Modules, call: At, scripts: &[FileId]) -> bool {
    let Some(module) = modules.get(call.file) else { return true };
    let others = modules.graph.with_importers([call.file]).into_iter();
    let mut others = others.filter(|other| *other != call.file && scripts.binary_search(other).is_err());
    module.enclosing(call.span).iter().any(|outer| match outer.statement().kind() {
        StmtKind::Function(function) => {
            !others.any(|other| mentions(modules.text(other), module.source(function.name)))
        }
        _ => false,
    })
}
