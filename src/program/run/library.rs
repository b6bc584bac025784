//! Calls into the library: settings that are made, blockers that run, milestones that are reached.

use super::calls::Arguments;
use super::logic::Cond;
use super::values::{Term, Value};
use super::{Event, EventKind, Machine, Write};
use crate::base::text::Span;
use crate::program::modules::At;
use crate::program::settings::Effect;
use crate::program::settings::watch::{Name, SettingId};

impl<'m> Machine<'_, 'm> {
    pub(super) fn call_outside(&mut self, at: At, path: &'m Name, arguments: &Arguments<'m>) -> Value {
        let (roles, relevant) = (self.watch.roles_of(path), self.relevant);
        for &(setting, blocker) in &roles.blocks {
            self.blockers.insert(at);
            let is_at_stake = |event: &Event| match event.kind {
                EventKind::Write(write) => {
                    event.setting == setting
                        && !write.is_new
                        && !self.watch.settings[setting].is_default(self.values.literal(write.value))
                }
                _ => false,
            };
            if self.events.iter().any(is_at_stake) {
                self.emit(at, setting, EventKind::Blocker(blocker));
            }
        }
        if !roles.is_library {
            return self.call_stdlib(at, path, arguments);
        }
        self.effect = Effect::Shared;
        self.write_keywords(at, &roles.writes, arguments);
        roles
            .sets
            .iter()
            .filter(|&&setting| relevant.settings[setting])
            .for_each(|&setting| self.write_by_new_call(at, setting, arguments));
        roles.reaches.iter().for_each(|&milestone| self.reach(at, milestone));
        if arguments.values().count() > 1 && arguments.positional.first().is_some_and(|&first| self.is_object(first)) {
            roles.converts.iter().for_each(|&milestone| self.reach(at, milestone));
        }
        self.hand_over(at, arguments);
        let result = self.values.fresh(if roles.returns_object { Term::Object } else { Term::Opaque });
        if roles.returns_array {
            self.arrays.insert(result);
        }
        result
    }

    pub(super) fn call_object_member(&mut self, at: At, name: &str, arguments: &Arguments<'m>) -> Value {
        self.effect = Effect::Shared;
        for (position, milestone) in self.watch.plan.pack.milestones.iter().enumerate() {
            if !milestone.is_quiet_member(name) {
                self.reach(at, position);
            }
        }
        self.hand_over(at, arguments);
        self.values.fresh(Term::Object)
    }

    fn emit(&mut self, at: At, setting: SettingId, kind: EventKind) {
        const MAX_EVENTS: usize = 50_000;
        if self.events.len() > MAX_EVENTS {
            self.give_up();
        }
        if !matches!(kind, EventKind::Blocker(_)) {
            self.check_skips(setting);
            self.writes += 1;
        }
        self.events.push(Event { at, when: self.path, setting, kind });
    }

    fn write_keywords(&mut self, at: At, among: &[SettingId], arguments: &Arguments<'m>) {
        let watch = self.watch;
        if arguments.hides_keywords {
            among.iter().for_each(|&setting| self.emit(at, setting, EventKind::UnknownWrite));
        }
        for &(when, keyword, value) in &arguments.keywords {
            let is_entry = |&id: &SettingId| {
                watch.settings[id].setting.keyword == keyword && watch.settings[id].setting.entry.is_some()
            };
            let by_entry: Vec<SettingId> = among.iter().copied().filter(is_entry).collect();
            let (entries, is_complete) = if by_entry.is_empty() { (Vec::new(), false) } else { self.entries(value) };
            self.under(when, |machine| {
                if !is_complete || entries.is_empty() {
                    by_entry.iter().for_each(|&setting| machine.emit(at, setting, EventKind::UnknownWrite));
                    watch
                        .find(among, keyword, None)
                        .into_iter()
                        .for_each(|setting| machine.write(at, setting, false, value));
                }
                for (when, key, value) in entries {
                    if let Some(setting) = watch.find(among, keyword, Some(key)) {
                        machine.under(when, |machine| machine.write(at, setting, false, value));
                    }
                }
            });
        }
    }

    fn write_by_new_call(&mut self, at: At, setting: SettingId, arguments: &Arguments<'m>) {
        let watched = &self.watch.settings[setting];
        let Some(call) = &watched.new_call else { return };
        let by_name = arguments.keywords.iter().find(|(_, name, _)| Some(*name) == call.parameter.as_deref());
        let by_position = call.position().and_then(|position| arguments.positional.get(position));
        let value = match by_position.or(by_name.map(|(.., value)| value)) {
            Some(&value) => value,
            None if watched.host.is_some() && !arguments.hides_keywords && !arguments.hides_positional => return,
            None => self.values.opaque(),
        };
        self.write(at, setting, true, value);
    }

    fn write(&mut self, at: At, setting: SettingId, is_new: bool, value: Value) {
        let before = self.watch.settings[setting].conversion().and_then(|conversion| conversion.before.as_ref());
        let milestone = self.watch.plan.pack.milestones.iter().position(|milestone| Some(&milestone.id) == before);
        let places = milestone.map_or(&[][..], |milestone| &self.reached[milestone]);
        let first = places.iter().find(|&&(when, _)| self.values.logic.overlap(when, self.path));
        let late = first.zip(places.last()).map(|(&(_, place), &(when, _))| (when, place));
        let is_guarded = self.stack.iter().any(|&open| {
            open.span != Span::default() && !self.history.contains_key(&open) && self.modules.is_guarded(open)
        });
        self.emit(at, setting, EventKind::Write(Write { is_new, value, late, is_guarded }));
    }

    pub(super) fn reach_all(&mut self, at: At) {
        (0..self.reached.len()).for_each(|milestone| self.reach(at, milestone));
    }

    fn reach(&mut self, at: At, milestone: usize) {
        self.loud_steps += 1;
        self.effect = Effect::Shared;
        let before = self.reached[milestone].last().map_or(Cond::NEVER, |&(when, _)| when);
        let now = self.values.logic.or(before, self.outer_path.unwrap_or(self.path));
        if now != before {
            self.reached[milestone].push((now, at));
        }
    }
}
