//! The calls that make settings: finding them in a program, and the events that each gives.

use super::site::{WriterCall, slots};
use super::summary::{Act, Arguments, Kind};
use super::term::{Cell, Term, TermId};
use super::walker::Walker;
use super::watch::{Roles, SettingId, Watch};
use crate::base::sources::{At, FileId};
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::value::{InFile, Value};
use crate::semantic::module::Module;
use crate::syntax::arguments::Bound;
use crate::syntax::ast::{Call, Expr, ExprKind, Passed};
use crate::syntax::query::NodeKind;

#[derive(Default)]
pub struct Writers<'p> {
    pub calls: Vec<WriterCall<'p>>,
    /// Where a writer is named and not called.
    pub mentions: Vec<At>,
}

pub fn find<'p>(infer: &Infer<'p>, watch: &'p Watch<'p>) -> Writers<'p> {
    let mut writers = Writers::default();
    let mut calls: Vec<InFile<Call>> = Vec::new();
    let mut has_other_name = false;
    for (file, module) in infer.program.modules() {
        for name in watch.writer_names() {
            for span in module.occurrences(name) {
                match module
                    .expressions_at(span)
                    .pop()
                    .map(|named| (named, module.call_of(named.span)))
                {
                    Some((_, Some(node))) => calls.push(InFile { file, node }),
                    Some((named, None)) => writers.mentions.push(At {
                        file,
                        span: named.span,
                    }),
                    None => has_other_name |= is_renamed_by_import(module, span),
                }
            }
            has_other_name |= module
                .strings()
                .iter()
                .any(|&string| module.source(string).trim_matches(['"', '\'']) == *name);
        }
    }
    // Under another name, any call can be one.
    if has_other_name || !writers.mentions.is_empty() {
        calls = infer
            .program
            .files
            .iter()
            .flat_map(|&file| all_calls(infer, file))
            .collect();
    }
    writers.calls = calls
        .into_iter()
        .filter_map(|call| writer_call(infer, watch, call))
        .collect();
    writers
}

fn is_renamed_by_import(module: &Module, name: Span) -> bool {
    let import = module
        .place(name)
        .and_then(|place| place.statement().as_import());
    import.is_some_and(|import| {
        import
            .names
            .iter()
            .any(|imported| imported.dotted_span == name && imported.alias.is_some())
    })
}

fn all_calls<'p>(infer: &Infer<'p>, file: FileId) -> Vec<InFile<'p, Call>> {
    let calls = infer.nodes(file, NodeKind::Call);
    calls
        .iter()
        .filter_map(|node| node.as_call())
        .filter(|call| !call.arguments.is_empty())
        .map(|node| InFile { file, node })
        .collect()
}

fn writer_call<'p>(
    infer: &Infer<'p>,
    watch: &'p Watch<'p>,
    call: InFile<'p, Call>,
) -> Option<WriterCall<'p>> {
    let callee = call.with(&call.node.callee);
    let path = infer.callees(callee).iter().find_map(|value| match value {
        Value::Outside(path) if !watch.roles(path).writes.is_empty() => Some(path.clone()),
        _ => None,
    })?;
    let used = infer
        .use_at(call.file, callee.node.span)
        .filter(|used| used.is_certain);
    let patch = used
        .as_ref()
        .and_then(|used| infer.patch_of_use(call.file, used));
    (!infer.is_dead(call.at(call.node.span))).then(|| WriterCall {
        call,
        roles: watch.roles(&path),
        is_direct: used.is_some(),
        patch,
    })
}

impl<'p> Walker<'_, '_, 'p> {
    pub fn write_settings(&mut self, roles: &Roles, arguments: &Arguments<'p>, at: At) {
        let watch = self.analysis.watch;
        let Some((call, module)) = arguments
            .call
            .and_then(|call| Some((call, self.infer.program.module(call.file)?)))
        else {
            return;
        };
        for &setting in &roles.sets {
            let Some(new_call) = &watch.settings[setting].new_call else {
                continue;
            };
            let bound = Bound::new(call.node, &module.text, new_call.signature.as_ref());
            let value = match new_call
                .parameter
                .as_deref()
                .map(|parameter| bound.position(parameter))
            {
                Some(Some(position)) => arguments.values[position],
                Some(None) if bound.is_complete => continue,
                Some(None) => self.opaque(),
                None => TermId::TRUE,
            };
            self.write(
                setting,
                Act::Write {
                    value,
                    is_new: true,
                },
                at,
            );
        }
        if roles.writes.is_empty() {
            return;
        }
        for (setting, slot) in slots(module, call.node, watch, &roles.writes) {
            let keyword = &watch.settings[setting].setting.keyword;
            match slot.entry {
                None => self.write_keyword(
                    roles,
                    keyword,
                    call.with(slot.value),
                    Some(arguments.values[slot.argument]),
                    at,
                ),
                Some(_) => self.write_value(setting, slot.value, None, at),
            }
        }
        for argument in &call.node.arguments {
            let value = call.with(&argument.value);
            match argument.passed {
                Passed::DoubleStar => match self.infer.entries(value) {
                    Some(entries) => entries.into_iter().for_each(|(keyword, value)| {
                        self.write_keyword(roles, keyword, value, None, at)
                    }),
                    None => roles
                        .writes
                        .iter()
                        .for_each(|&setting| self.write(setting, Act::UnknownWrite, at)),
                },
                Passed::Keyword(name)
                    if watch
                        .find(&roles.writes, module.source(name), None)
                        .is_none()
                        && !matches!(argument.value.kind, ExprKind::Dict(_)) =>
                {
                    self.write_keyword(roles, module.source(name), value, None, at);
                }
                _ => {}
            }
        }
    }

    /// One keyword, which may take a dict of settings that is not written at the call.
    fn write_keyword(
        &mut self,
        roles: &Roles,
        keyword: &str,
        value: InFile<'p, Expr>,
        term: Option<TermId>,
        at: At,
    ) {
        let watch = self.analysis.watch;
        if watch.has_entries(&roles.writes, keyword) {
            if let Some(entries) = self
                .infer
                .entries(value)
                .filter(|entries| !entries.is_empty())
            {
                for (key, entry) in entries {
                    watch
                        .find(&roles.writes, keyword, Some(key))
                        .into_iter()
                        .for_each(|setting| self.write_value(setting, entry.node, None, at));
                }
                return;
            }
            for &setting in &roles.writes {
                let own = watch.settings[setting].setting;
                if own.keyword == keyword && own.entry.is_some() {
                    self.write(setting, Act::UnknownWrite, at);
                }
            }
        }
        watch
            .find(&roles.writes, keyword, None)
            .into_iter()
            .for_each(|setting| self.write_value(setting, value.node, term, at));
    }

    fn write_value(&mut self, setting: SettingId, written: &Expr, term: Option<TermId>, at: At) {
        let constant = written
            .as_literal()
            .map(|literal| self.analysis.terms.add(Term::Constant(literal.clone())));
        let value = term.or(constant).unwrap_or_else(|| self.opaque());
        self.write(
            setting,
            Act::Write {
                value,
                is_new: false,
            },
            at,
        );
    }

    fn write(&mut self, setting: SettingId, act: Act, at: At) {
        self.emit(at, Kind::Setting(setting, act));
        // The reader now gives another value.
        let watched = &self.analysis.watch.settings[setting];
        let (reader, key) = (
            watched.setting.reader.is_some(),
            self.terms().text(&watched.setting.keyword),
        );
        if reader {
            let cell = self.terms().add(Term::Apply("setting", [key].into()));
            self.store([Cell::Key(cell)]);
        }
    }

    /// What the reader of settings gives for a key.
    pub fn read_setting(&mut self, key: TermId) -> TermId {
        if self.analysis.terms.constant(key).is_none() {
            return self.opaque();
        }
        let cell = self.terms().add(Term::Apply("setting", [key].into()));
        self.field(TermId::NONE, cell)
    }

    /// A writer that goes to code outside the project can be called with any keywords, at any time.
    pub fn hand_writers(&mut self, arguments: &Arguments<'p>, at: At) {
        for &value in &arguments.values {
            if let Term::Outside(path) = self.term(value) {
                for &setting in &self.analysis.watch.roles(&path).writes {
                    self.write(setting, Act::UnknownWrite, at);
                }
            }
        }
    }
}
