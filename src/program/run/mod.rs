//! Follows one program from its first line through imports and calls, on symbolic values, and records when and
//! how it makes its settings. Both arms of every branch are followed, each under its condition.

mod calls;
mod deferred;
mod expressions;
mod files;
mod library;
pub mod logic;
mod memory;
mod objects;
pub mod outlook;
mod statements;
mod stdlib;
pub mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::{At, Modules};
use super::settings::Effect;
use super::settings::relevance::Relevant;
use super::settings::watch::{SettingId, Watch};
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Few, Function, Stmt};
use logic::Cond;
use memory::Memory;
use outlook::{Outlook, Reach, Skips, Tally};
use values::{Operands, Value, Values};

#[derive(Clone, Copy)]
pub struct Event {
    pub at: At,
    pub when: Cond,
    pub setting: SettingId,
    pub kind: EventKind,
}

#[derive(Clone, Copy)]
pub enum EventKind {
    Write(Write),
    /// A call of the writer whose keywords could not be followed.
    UnknownWrite,
    /// The position of the blocker.
    Blocker(usize),
}

#[derive(Clone, Copy)]
pub struct Write {
    /// It is made by the new call, not by the old keyword.
    pub is_new: bool,
    pub value: Value,
    /// When the setting's milestone has been reached before, and a place that reaches it.
    pub late: Option<(Cond, At)>,
    /// It is reached through code that depends on the library's release.
    pub is_guarded: bool,
}

/// What one program does, in order.
pub struct Trace<'m> {
    pub events: Vec<Event>,
    pub values: Values<'m>,
    /// Of each call that was followed in a checked file.
    pub effects: Vec<(At, Effect)>,
    /// The names of the functions that were followed.
    pub entered: Vec<At>,
    /// Every call of a blocker, also where no setting was made before it.
    pub blockers: FxHashSet<At>,
    /// For each setting that is written, its default values.
    pub defaults: FxHashMap<SettingId, Vec<Value>>,
    /// False if the program was too large to follow to its end.
    pub is_complete: bool,
    /// The relevant functions that reached a milestone, and would have done so more surely if they were not relevant.
    pub timing: Vec<At>,
    /// It has followed every function, since any may supply a writer.
    follows_all: bool,
}

impl Trace<'_> {
    /// Whether it depends on nothing but its own program.
    pub fn is_plain(&self) -> bool {
        self.is_complete && !self.follows_all
    }

    pub fn has_late_site(&self) -> bool {
        self.events
            .iter()
            .any(|event| matches!(event.kind, EventKind::Write(Write { late: Some(_), is_new: false, .. })))
    }
}

pub struct Runner<'m> {
    pub modules: &'m Modules<'m>,
    pub watch: &'m Watch<'m>,
    pub relevant: Relevant,
    /// The files that hold a relevant function or a site, and those that import them; sorted.
    pub eventful: Vec<FileId>,
    /// The scripts in which any function may supply a writer; sorted.
    pub follows_all: Vec<FileId>,
}

impl<'m> Runner<'m> {
    /// Runs `script` as the main module, and then once each those of the `uncalled` that have not run by then.
    ///
    /// What runs where no more events are expected is left out. If one comes after all, the program is run again.
    pub fn run(&self, script: FileId, uncalled: &[At]) -> Trace<'m> {
        let follows_all = self.follows_all.binary_search(&script).is_ok();
        let mut expected = if follows_all { Tally::ALL } else { Tally::default() };
        loop {
            let machine = self.follow(script, uncalled, expected);
            let Some(seen) = machine.shortfall() else { return machine.finish(follows_all) };
            expected = if expected.events == 0 { seen } else { Tally::ALL };
        }
    }

    /// Whether a trace of an earlier pass has its milestones where a new one would.
    pub fn times_alike(&self, trace: &Trace) -> bool {
        trace.timing.iter().all(|function| self.relevant.functions.contains(function))
    }

    fn follow(&self, script: FileId, uncalled: &[At], expected: Tally) -> Machine<'_, 'm> {
        let Self { modules, watch, .. } = *self;
        let mut machine = Machine {
            modules,
            watch,
            script,
            relevant: &self.relevant,
            eventful: &self.eventful,
            expected,
            skips: Skips::NONE,
            relevant_calls: 0,
            given_code: FxHashSet::default(),
            writes: 0,
            outlook: Outlook::Nowhere,
            may_cut: !modules.is_exhaustive(script),
            blockers: FxHashSet::default(),
            values: Values::new(),
            memory: Memory::new(),
            events: Vec::new(),
            effects: Vec::with_capacity(128),
            effect: Effect::None,
            path: Cond::ALWAYS,
            raised: Cond::NEVER,
            reached: vec![Vec::new(); watch.plan.pack.milestones.len()],
            loud_steps: 0,
            timing: Vec::new(),
            outer_path: None,
            arrays: FxHashSet::default(),
            imported: FxHashMap::default(),
            deferred: FxHashSet::default(),
            is_catching_up: false,
            is_calling_back: false,
            closures: Vec::with_capacity(64),
            latest_closures: uncalled.iter().map(|&function| (function, None)).collect(),
            twins: FxHashMap::default(),
            classes: Vec::new(),
            frames: Vec::with_capacity(32),
            history: FxHashMap::default(),
            stack: Vec::with_capacity(32),
            handed_over: Vec::new(),
            steps: 0,
            spare_path: String::with_capacity(128),
        };
        machine.run_script(!uncalled.is_empty());
        machine.run_callbacks();
        uncalled.iter().for_each(|&function| machine.run_uncalled(function));
        machine
    }
}

struct Machine<'r, 'm> {
    modules: &'m Modules<'m>,
    watch: &'m Watch<'m>,
    script: FileId,
    relevant: &'r Relevant,
    eventful: &'r [FileId],
    /// Nothing is left out before there are as many.
    expected: Tally,
    skips: Skips,
    relevant_calls: usize,
    /// The modules whose own statements have got code from a relevant function.
    given_code: FxHashSet<FileId>,
    outlook: Outlook,
    /// Whether a frame may end after its last relevant statement.
    may_cut: bool,
    blockers: FxHashSet<At>,
    values: Values<'m>,
    memory: Memory<'m>,
    events: Vec<Event>,
    /// How many of the events are no blockers.
    writes: usize,
    effects: Vec<(At, Effect)>,
    /// The strongest effect of the call being followed.
    effect: Effect,
    /// The condition under which the current statement runs.
    path: Cond,
    /// The condition under which a `raise` is on its way out.
    raised: Cond,
    /// For each milestone, the places that reached it, each with the condition under which it is reached by then.
    reached: Vec<Vec<(Cond, At)>>,
    loud_steps: usize,
    timing: Vec<At>,
    /// Inside a function that leads to no event, the path on which it was called.
    outer_path: Option<Cond>,
    arrays: FxHashSet<Value>,
    imported: FxHashMap<FileId, Import>,
    /// The files that are imported, and whose own statements have not run yet.
    deferred: FxHashSet<FileId>,
    is_catching_up: bool,
    /// Whether outside code is calling a function that it was given.
    is_calling_back: bool,
    closures: Vec<Closure<'m>>,
    /// For each function that is called once the script has ended, the position of its newest closure.
    latest_closures: FxHashMap<At, Option<usize>>,
    /// The functions of modules that were imported on some paths. On the other paths they are the same ones, so
    /// that a call is followed once for all.
    twins: FxHashMap<At, (usize, Value)>,
    classes: Vec<Class>,
    frames: Vec<Frame<'m>>,
    history: FxHashMap<At, calls::History>,
    stack: Vec<At>,
    /// Functions given to outside code, which may call them at any later time.
    handed_over: Vec<(Cond, Value)>,
    steps: usize,
    /// Room to join a dotted name in.
    spare_path: String,
}

#[derive(Clone, Copy)]
struct Import {
    done: Cond,
    runs: usize,
}

/// A position in the machine's frames.
type FrameId = usize;

/// The variables of a module, a class body or one call.
struct Frame<'m> {
    file: FileId,
    module: &'m Module,
    /// Whether the effects of its calls can be asked for.
    is_checked: bool,
    reach: Reach,
    /// The last that was evaluated. What it gives is kept under the name of the function.
    decorator: Option<Span>,
    /// The parameters that hold a relevant function.
    carriers: Vec<&'m str>,
    /// What the variables are stored under.
    owner: Value,
    outer: Option<FrameId>,
    /// The class of a class body, or of a method with its first argument.
    class: Option<(usize, Option<Value>)>,
    /// Where `global` and `nonlocal` send a name.
    declared: Vec<(&'m str, Value)>,
    returned: Few<(Cond, Value)>,
    /// When the innermost loop was left by `break`, and by `continue`.
    left: (Cond, Cond),
}

struct Closure<'m> {
    at: At,
    name: Span,
    frame: FrameId,
    definition: Definition<'m>,
}

enum Definition<'m> {
    /// With the defaults of its parameters.
    Evaluated(&'m Function, Vec<Option<Value>>),
    /// Its defaults are constants, so it is not parsed unless it is called.
    Unread(&'m Stmt),
}

impl Definition<'_> {
    fn defaults(&self) -> &[Option<Value>] {
        match self {
            Self::Evaluated(_, defaults) => defaults,
            Self::Unread(_) => &[],
        }
    }
}

impl<'m> Closure<'m> {
    /// None if it does not parse.
    fn function(&self) -> Option<&'m Function> {
        match self.definition {
            Definition::Evaluated(function, _) => Some(function),
            Definition::Unread(statement) => statement.as_function(),
        }
    }
}

struct Class {
    bases: Operands,
    extends_library: bool,
}

impl<'m> Machine<'_, 'm> {
    const MAX_STEPS: usize = 3_000_000;
    /// How many calls and imports can be open at once.
    const MAX_DEPTH: usize = 100;

    fn new_frame(&mut self, file: FileId, module: &'m Module, owner: Value, outer: Option<FrameId>) -> FrameId {
        let (declared, returned, left) = (Vec::new(), Few::new(), (Cond::NEVER, Cond::NEVER));
        let is_checked = outer.map_or_else(
            || file != FileId::MAX && self.modules.is_checked(file),
            |outer| self.frames[outer].is_checked,
        );
        self.frames.push(Frame {
            file,
            module,
            is_checked,
            reach: Reach::whole(self.outlook),
            decorator: None,
            carriers: Vec::new(),
            owner,
            outer,
            class: None,
            declared,
            returned,
            left,
        });
        self.frames.len() - 1
    }

    fn inner_frame(&mut self, outer: FrameId, owner: Value) -> FrameId {
        self.new_frame(self.frames[outer].file, self.frames[outer].module, owner, Some(outer))
    }

    fn text(&self, frame: FrameId, span: Span) -> &'m str {
        self.frames[frame].module.source(span)
    }

    fn at(&self, frame: FrameId, span: Span) -> At {
        At { file: self.frames[frame].file, span }
    }

    fn give_up(&mut self) {
        self.steps = self.steps.max(Self::MAX_STEPS + 1);
    }

    fn is_exhausted(&self) -> bool {
        self.steps > Self::MAX_STEPS || self.values.logic.is_exhausted()
    }

    /// Runs `step` where `condition` holds as well, and returns to the present path.
    fn under<T>(&mut self, condition: Cond, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.path;
        self.path = self.values.logic.and(outer, condition);
        let result = (self.path != Cond::NEVER).then(|| step(self));
        self.path = outer;
        result
    }

    /// Applies `step` to each thing that a value can be.
    fn for_each(&mut self, value: Value, mut step: impl FnMut(&mut Self, Value) -> Value) -> Value {
        if !self.values.is_choice(value) {
            return step(self, value);
        }
        let alternatives = self.values.alternatives(value);
        let each = |(when, one)| Some((when, self.under(when, |machine| step(machine, one))?));
        let results = alternatives.into_iter().filter_map(each).collect();
        self.values.choice(results)
    }

    fn finish(mut self, follows_all: bool) -> Trace<'m> {
        let is_complete = !self.is_exhausted();
        let events = std::mem::take(&mut self.events);
        let mut defaults = FxHashMap::default();
        for event in events.iter().filter(|event| matches!(event.kind, EventKind::Write(_))) {
            let expressions = &self.watch.settings[event.setting].defaults;
            defaults
                .entry(event.setting)
                .or_insert_with(|| expressions.iter().map(|it| self.default_value(it)).collect());
        }
        let entered = self.history.iter().map(|(function, history)| At { span: history.name, ..*function }).collect();
        Trace {
            events,
            values: self.values,
            effects: self.effects,
            entered,
            blockers: self.blockers,
            defaults,
            is_complete,
            timing: self.timing,
            follows_all,
        }
    }

    /// The value of an expression from the pack, in a process that has changed nothing yet.
    fn default_value(&mut self, expression: &'m Module) -> Value {
        self.memory = Memory::default();
        let owner = self.values.opaque();
        let frame = self.new_frame(FileId::MAX, expression, owner, None);
        let value = expression.body.first().and_then(|statement| statement.expressions().pop());
        value.map_or(owner, |value| self.evaluate(frame, value))
    }
}
