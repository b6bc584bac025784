//! What the files of a program say about its settings, whether or not their code is seen to run.

use super::watch::{SettingId, Watch};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::semantic::module::Module;
use crate::syntax::cells::{Hidden, hidden_lines};
use crate::syntax::lexical::{mentions, occurrences};

/// A call that reads a setting back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub at: At,
    pub setting: SettingId,
    /// False where the key is not a constant.
    pub is_certain: bool,
}

pub(super) fn reads(infer: &Infer, watch: &Watch, file: FileId) -> Vec<Read> {
    let Some(module) = infer.program.module(file) else {
        return Vec::new();
    };
    if !watch
        .reader_names()
        .iter()
        .any(|name| module.occurrences(name).next().is_some())
    {
        return Vec::new();
    }
    let mut reads = Vec::new();
    for used in infer.uses(file).iter() {
        let settings = &watch.roles(&used.path).reads;
        let Some(call) = settings
            .first()
            .and_then(|_| module.call_of(used.reference.span()))
        else {
            continue;
        };
        let at = At {
            file,
            span: call.span,
        };
        let key = call.arguments.first().and_then(|key| key.value.as_str());
        for &setting in settings.iter().filter(|_| !infer.is_dead(at)) {
            if key.is_none_or(|key| key == watch.settings[setting].setting.keyword) {
                reads.push(Read {
                    at,
                    setting,
                    is_certain: key.is_some(),
                });
            }
        }
    }
    reads
}

/// What one file raises against the sites of a setting in every program that includes it.
/// `is_computed` says that the site's value is not a constant.
pub(super) fn obstacles(
    infer: &Infer,
    watch: &Watch,
    file: FileId,
    reads: &[Read],
    setting: SettingId,
    is_computed: bool,
) -> Vec<Obstacle> {
    let Some(module) = infer.program.module(file) else {
        let reason = format!(
            "{} is part of its program, and could not be checked",
            infer.program.project.sources.files()[file].display
        );
        return infer
            .program
            .reaches_library(file)
            .then(|| Cause::UnknownWrite.doubts(reason))
            .into_iter()
            .collect();
    };
    let watched = &watch.settings[setting];
    let mut found: Vec<Obstacle> = hidden_code(watch, file, module).into_iter().collect();
    for read in reads
        .iter()
        .filter(|read| read.setting == setting && watched.hides_value())
    {
        let verb = if read.is_certain { "reads" } else { "may read" };
        let obstacle = Cause::ReadBack
            .doubts(format!(
                "{PLACE} {verb} it back, and would no longer see the value"
            ))
            .at(read.at);
        found.push(Obstacle {
            is_final: read.is_certain,
            ..obstacle
        });
    }
    // Code that reads, sets or deletes an environment variable would meet the value that a fix puts there.
    if let Some((variable, span)) = watched
        .variable()
        .and_then(|variable| Some((variable, mention_in_code(module, variable)?)))
    {
        found.push(
            Cause::ReadBack
                .doubts(format!(
                    "{PLACE} uses the variable {variable}, which the fix would set"
                ))
                .at(At { file, span }),
        );
    }
    // A string that needs converting, written anywhere, may reach the site through a variable.
    let cases = watched
        .conversion()
        .filter(|conversion| is_computed && conversion.passes_value_on())
        .map(|it| &it.cases);
    for special in cases
        .into_iter()
        .flatten()
        .filter_map(|case| case.when.as_str())
    {
        if let Some(span) = mention_in_code(module, special) {
            let reason = format!(
                "{PLACE} suggests that the value can be \"{special}\", which the new call does not take"
            );
            found.push(Cause::Value.doubts(reason).at(At { file, span }));
        }
    }
    found
}

/// What a notebook can do to its settings out of sight.
fn hidden_code(watch: &Watch, file: FileId, module: &Module) -> Option<Obstacle> {
    hidden_lines(&module.text).find_map(|(kind, span)| {
        let what = match kind {
            Hidden::Run => "`%run` runs another file in the same process",
            Hidden::Magic | Hidden::Foreign => return None,
            _ if !watch
                .writer_names()
                .iter()
                .any(|name| mentions(module.source(span), name)) =>
            {
                return None;
            }
            Hidden::Fault | Hidden::Invalid => "a cell that could not be checked may set it too",
        };
        Some(
            Cause::UnknownWrite
                .doubts(format!("{what}, at {PLACE}"))
                .at(At { file, span }),
        )
    })
}

/// The first string or keyword that is just this word.
fn mention_in_code(module: &Module, word: &str) -> Option<Span> {
    occurrences(&module.text, word).find_map(|at| {
        let inner = module.expressions_at(Span::at(at)).pop()?;
        let is_keyword = inner.as_call().is_some_and(|call| {
            call.arguments
                .iter()
                .any(|it| it.keyword(&module.text) == Some(word))
        });
        (inner.as_str() == Some(word) || is_keyword).then_some(inner.span)
    })
}
