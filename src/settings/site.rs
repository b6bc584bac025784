//! One setting at one call, and what the call alone says about converting it.

use std::collections::BTreeMap;

use super::effects::{Effect, Effects};
use super::watch::{Roles, SettingId, Watch, Watched};
use crate::base::obstacle::{Cause, Obstacle, PLACE};
use crate::base::sources::At;
use crate::base::text::Span;
use crate::infer::context::Infer;
use crate::infer::program::Program;
use crate::infer::refusals::Refusals;
use crate::infer::value::InFile;
use crate::pack::rule::Safety;
use crate::semantic::module::{Module, Place};
use crate::syntax::ast::{Call, Expr, ExprKind, Stmt, StmtKind, excludes_rest};
use crate::syntax::template::Template;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteKey {
    pub call: At,
    pub setting: SettingId,
}

pub struct Site<'m> {
    pub key: SiteKey,
    pub module: &'m Module,
    pub call: &'m Call,
    /// None where the setting arrives through `**` or a variable.
    pub slot: Option<Slot<'m>>,
    /// None where the call is not a statement of its own.
    pub place: Option<Place<'m>>,
    /// The callee's name surely means the writer.
    pub is_direct: bool,
    /// Where the project puts something else in the writer's place.
    pub patch: Option<At>,
}

/// Where a call spells a setting out.
#[derive(Clone, Copy)]
pub struct Slot<'m> {
    pub argument: usize,
    /// The position in the argument's dict.
    pub entry: Option<usize>,
    pub name: Span,
    /// With its keyword or key.
    pub whole: Span,
    pub value: &'m Expr,
    pub written: Span,
}

/// A call that can be one of a writer of settings.
pub struct WriterCall<'p> {
    pub call: InFile<'p, Call>,
    pub roles: &'p Roles,
    /// The callee is a name that surely means the writer.
    pub is_direct: bool,
    /// Where the project puts something else in the writer's place.
    pub patch: Option<At>,
}

pub fn spelled<'p>(
    program: &'p Program,
    watch: &Watch,
    calls: &[WriterCall<'p>],
) -> BTreeMap<SiteKey, Site<'p>> {
    let mut sites = BTreeMap::new();
    for &WriterCall {
        call,
        roles,
        is_direct,
        patch,
    } in calls
    {
        let Some(module) = program.module(call.file) else {
            continue;
        };
        for (setting, slot) in slots(module, call.node, watch, &roles.writes) {
            let key = SiteKey {
                call: call.at(call.node.span),
                setting,
            };
            let place = module.statement_of(call.node);
            sites.entry(key).or_insert(Site {
                key,
                module,
                call: call.node,
                slot: Some(slot),
                place,
                is_direct,
                patch,
            });
        }
    }
    sites
}

/// A site whose keyword arrives in a dict, or whose function in a parameter.
pub fn indirect<'p>(program: &'p Program, watch: &Watch, key: SiteKey) -> Option<Site<'p>> {
    let module = program.module(key.call.file)?;
    let call = module.call(key.call.span)?;
    let slot = slots(module, call, watch, &[key.setting])
        .first()
        .map(|&(_, slot)| slot);
    Some(Site {
        key,
        module,
        call,
        slot,
        place: None,
        is_direct: false,
        patch: None,
    })
}

/// The settings that a call spells out.
pub fn slots<'m>(
    module: &'m Module,
    call: &'m Call,
    watch: &Watch,
    among: &[SettingId],
) -> Vec<(SettingId, Slot<'m>)> {
    let mut found = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        let Some(keyword) = argument.keyword(&module.text) else {
            continue;
        };
        let name = Span::new(argument.span.start(), argument.span.start() + keyword.len());
        let (whole, value, written) = (argument.span, &argument.value, argument.written);
        let slot = Slot {
            argument: position,
            entry: None,
            name,
            whole,
            value,
            written,
        };
        let entries = match &value.kind {
            ExprKind::Dict(entries) if watch.has_entries(among, keyword) => &entries[..],
            _ => &[],
        };
        let keys: Option<Vec<(&str, Span)>> = entries
            .iter()
            .map(|entry| {
                entry
                    .key
                    .as_ref()
                    .and_then(|key| Some((key.as_str()?, key.span)))
            })
            .collect();
        let Some(keys) = keys.filter(|keys| !keys.is_empty()) else {
            found.extend(
                watch
                    .find(among, keyword, None)
                    .map(|setting| (setting, slot)),
            );
            continue;
        };
        for (index, (entry, (key, name))) in entries.iter().zip(keys).enumerate() {
            let slot = Slot {
                entry: Some(index),
                name,
                whole: entry.span,
                value: &entry.value,
                written: entry.written,
                ..slot
            };
            found.extend(
                watch
                    .find(among, keyword, Some(key))
                    .map(|setting| (setting, slot)),
            );
        }
    }
    found
}

impl<'m> Site<'m> {
    /// Where its finding points.
    pub fn span(&self) -> Span {
        self.slot.map_or(self.call.callee.span, |slot| slot.name)
    }

    /// Whether the call spells the value out as a constant.
    pub fn is_constant(&self) -> bool {
        self.slot
            .is_some_and(|slot| slot.value.as_literal().is_some())
    }

    pub fn at(&self) -> At {
        At {
            span: self.span(),
            ..self.key.call
        }
    }

    /// Whether dropping the keyword would leave an arm of an `if` with nothing but `pass`.
    pub fn fills_its_arm(&self) -> bool {
        let places = self.module.enclosing(self.call.span);
        let ([.., outer, own], [only]) = (&places[..], &self.call.arguments[..]) else {
            return false;
        };
        let StmtKind::If(arms) = outer.statement().kind() else {
            return false;
        };
        let feeds_it = |statement: &Stmt| matches!(statement.kind(), StmtKind::Assign { targets, .. } if targets.iter().all(|target| self.module.source(target.span) == self.module.source(only.written)));
        let position = arms
            .iter()
            .position(|arm| arm.span.contains(self.call.span))
            .unwrap_or_default();
        own.index + 1 == own.block.len()
            && own.block[..own.index].iter().all(feeds_it)
            && position + 1 < arms.len()
            && !(position == 0 && excludes_rest(arms, &self.module.text))
    }

    /// Whether the value comes from an option of the program, which would do nothing once the keyword is gone.
    pub fn reads_a_knob(&self) -> bool {
        self.slot.is_some_and(|slot| self.is_knob(slot.value, 0))
    }

    fn is_knob(&self, value: &Expr, steps: usize) -> bool {
        const MAX_STEPS: usize = 8;
        match &value.kind {
            ExprKind::Attribute(..) => true,
            ExprKind::Subscript(pair) => self.module.source(pair[0].span) != "os.environ",
            ExprKind::Name if steps < MAX_STEPS => {
                let assigned = self.module.assigned_values(value).unwrap_or_default();
                assigned
                    .into_iter()
                    .any(|inner| self.is_knob(inner, steps + 1))
            }
            _ => false,
        }
    }

    /// Whether an ignore comment on the statement may be about something in the value.
    fn value_needs_comment(&self, infer: &Infer) -> bool {
        let (Some(slot), file) = (self.slot, self.key.call.file) else {
            return false;
        };
        infer.program.ignores(file).ids_on(slot.name).any(|id| {
            let is_setting = infer
                .plan
                .pack
                .rule(id)
                .is_some_and(|rule| rule.setting().is_some());
            let uses_library = infer.uses(file).iter().any(|used| {
                slot.written.contains(used.reference.span()) && infer.is_library(&used.path)
            });
            uses_library || !is_setting && self.module.source(slot.written).contains('(')
        })
    }

    /// What stands in the way of any edit.
    pub fn edit_obstacle(
        &self,
        infer: &Infer,
        refusals: &Refusals,
        watched: &Watched,
    ) -> Option<Obstacle> {
        if !infer.program.is_selected(self.key.call.file) || !watched.planned.selected {
            Some(Cause::NotSelected.forbids("it is left alone"))
        } else if let Some(refusal) = refusals.of(self.at(), &watched.planned.rule.id) {
            Some(refusal)
        } else if let Some(patch) = self.patch {
            Some(
                Cause::Indirect
                    .forbids(format!("{PLACE} replaces the function that is called here"))
                    .at(patch),
            )
        } else if self.value_needs_comment(infer) {
            Some(Cause::Value.forbids(
                "the fix would move its value away from the ignore comment on this statement",
            ))
        } else if self.slot.is_none() {
            Some(
                Cause::Indirect.forbids("it is not spelled out at the call, but arrives in a dict"),
            )
        } else if !self.is_direct {
            Some(
                Cause::Indirect
                    .forbids("the name that is called here may also mean something else"),
            )
        } else if self.place.is_none() {
            Some(Cause::NotAStatement.forbids("the call is part of a larger expression"))
        } else {
            None
        }
    }

    /// What `$value` becomes, or why there is nothing to convert it to.
    pub fn new_value<'p>(&self, watched: &Watched<'p>) -> Result<&'p Template, Obstacle> {
        let Some(conversion) = watched.conversion() else {
            return Err(
                Cause::NoReplacement.forbids("nothing takes its place with the same effect")
            );
        };
        if !watched.planned.is_compatible {
            return Err(
                Cause::Compatible.forbids("its replacement does not work on the older release")
            );
        }
        if !watched.planned.can_fix {
            return Err(Cause::NoReplacement
                .forbids("its replacement does not exist in the target release"));
        }
        let literal = self.slot.and_then(|slot| slot.value.as_literal());
        match (
            conversion
                .cases
                .iter()
                .find(|case| Some(&case.when) == literal),
            &conversion.otherwise,
        ) {
            (Some(case), _) => case
                .value
                .as_ref()
                .map_err(|reason| Cause::Value.forbids(reason)),
            (None, Some(otherwise)) => Ok(otherwise),
            (None, None) if literal.is_some() => {
                Err(Cause::Value.forbids("this value has no counterpart"))
            }
            (None, None) => Err(Cause::Value.forbids(
                "the value is not a constant, and each value is converted in its own way",
            )),
        }
    }

    /// The doubts that the rule itself, or the order of the arguments, casts on a conversion.
    pub fn doubts(&self, watched: &Watched, effects: &Effects) -> Vec<Obstacle> {
        let mut doubts = Vec::new();
        if let Safety::Unsafe { risk } = &watched.planned.rule.safety {
            doubts.push(Cause::Risk.doubts(risk));
        }
        let Some(slot) = self.slot else { return doubts };
        let computed_risk = watched
            .conversion()
            .and_then(|conversion| conversion.computed_risk.as_ref());
        doubts.extend(
            computed_risk
                .filter(|_| slot.value.as_literal().is_none())
                .map(|risk| Cause::Risk.doubts(risk)),
        );
        let effect = |value| effects.of(self.key.call.file, value);
        let parts = self
            .call
            .arguments
            .iter()
            .flat_map(|argument| match &argument.value.kind {
                ExprKind::Dict(entries) => entries.iter().map(|entry| &entry.value).collect(),
                _ => vec![&argument.value],
            });
        let others = parts
            .filter(|part| !slot.whole.contains(part.span))
            .map(effect)
            .max();
        let is_reordered = others.is_some_and(|others| {
            let own = effect(slot.value);
            own.max(others) == Effect::Shared || own.min(others) == Effect::Outside
        });
        if is_reordered {
            doubts.push(
                Cause::EvaluationOrder
                    .doubts("the arguments have effects, and would be evaluated in another order"),
            );
        }
        doubts
    }
}
