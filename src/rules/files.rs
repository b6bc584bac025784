//! Runs all rules on the files of one program.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::apis::Apis;
use super::audit::{self, Auditor};
use super::conditions::ProgramHas;
use super::finding::Finding;
use super::matcher::Matcher;
use super::neighbours::Neighbours;
use super::pass::{Fixed, Pass, Work};
use super::settings::Judged;
use super::sites::{self, Wanted};
use super::{ignores, notebooks};
use crate::base::blame;
use crate::base::sources::FileId;
use crate::base::text::{Edit, Span};
use crate::edit::Rewrite;
use crate::infer::context::{Infer, Use};
use crate::infer::loads::calls_named;
use crate::pack::index::Kind;
use crate::pack::pattern::Pattern;
use crate::pack::plan::Planned;
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, ExprKind};
use crate::syntax::lexical::last_name;

#[derive(Default)]
pub struct FilePass {
    pub fixed: Vec<Fixed>,
    pub edits: Vec<Edit>,
    /// Complete only where nothing is fixed, since the next pass judges the file anew.
    pub left: Vec<Finding>,
}

pub struct Checker<'a, 'p> {
    pass: &'a Pass<'a, 'p>,
    apis: &'a Apis<'p>,
    auditor: &'a Auditor<'p>,
    wanted: Wanted<'a>,
    free_rules: Vec<&'p Planned<'p>>,
    program_has: ProgramHas,
}

impl<'a, 'p> Checker<'a, 'p> {
    pub fn new(pass: &'a Pass<'a, 'p>, apis: &'a Apis<'p>, auditor: &'a Auditor<'p>) -> Self {
        let wanted = wanted(pass.infer, apis, auditor);
        let free_rules = free_rules(pass.infer, apis);
        Self {
            pass,
            apis,
            auditor,
            wanted,
            free_rules,
            program_has: ProgramHas::default(),
        }
    }

    /// None if the edits overlap. `earlier` is what earlier passes have fixed in the file.
    pub fn file(
        &self,
        file: FileId,
        earlier: &[Fixed],
        settings: Option<&[&Judged<'p>]>,
    ) -> Option<FilePass> {
        blame::on(file, || self.check(file, earlier, settings))
    }

    fn check(
        &self,
        file: FileId,
        earlier: &[Fixed],
        settings: Option<&[&Judged<'p>]>,
    ) -> Option<FilePass> {
        let infer = self.pass.infer;
        let Some(module) = infer.program.module(file) else {
            return Some(FilePass::default());
        };
        let sites = sites::find(infer, file, &self.wanted);
        let (apis, program_has, free_rules) = (self.apis, &self.program_has, &self.free_rules[..]);
        let matcher = Matcher {
            infer,
            apis,
            program_has,
            free_rules,
            file,
            module,
            tree: OnceCell::new(),
        };
        let matches = matcher.matches(&sites);

        let neighbours = Neighbours {
            infer,
            pass: self.pass,
            file,
        };
        let mut work = Work::new(self.pass, file, module, Rewrite::new(module, &neighbours));
        if let Some(sites) = settings {
            work.settings(sites);
            work.reads_and_unpacking();
        }
        work.misreadings();
        work.rules(&matches, earlier);

        let Work {
            rewrite,
            fixed,
            mut left,
            ..
        } = work;
        let edits = if fixed.is_empty() {
            Vec::new()
        } else {
            rewrite.finish()?
        };
        if edits.is_empty() {
            let unruled = audit::findings(self.auditor, infer, file, &sites, &matches, &left);
            left.extend(unruled);
            left.extend(notebooks::unchecked_cells(infer, file));
            ignores::apply(infer, file, &mut left);
        }
        Some(FilePass { fixed, edits, left })
    }
}

fn wanted<'a, 'p>(infer: &Infer<'p>, apis: &Apis<'p>, auditor: &'a Auditor<'p>) -> Wanted<'a> {
    let plan = infer.plan;
    let mut wanted = Wanted::default();
    let mut paths: FxHashSet<String> = plan
        .pack
        .classes
        .iter()
        .map(|known| known.name.clone())
        .collect();
    for (file, module) in infer.program.modules() {
        if !infer.program.reaches_library(file) {
            continue;
        }
        wanted.has_stored |= calls_named(module, "import_module").any(has_constant_name);
        for used in infer
            .uses(file)
            .iter()
            .filter(|used| infer.is_library(&used.path))
        {
            wanted.has_stored = wanted.has_stored
                || is_value(module, used) && may_matter(infer, apis, auditor, used);
            if !paths.contains(&used.path) {
                paths.insert(used.path.clone());
            }
        }
    }
    for path in &paths {
        wanted
            .members
            .extend(auditor.changed_members(path).iter().map(String::as_str));
    }
    wanted.members.extend(
        plan.rules
            .iter()
            .filter(|planned| planned.is_member)
            .map(|planned| last_name(planned.api)),
    );
    wanted
}

/// Objects of the pack's classes come from anywhere. Any other API has to be named in the program.
fn free_rules<'p>(infer: &Infer<'p>, apis: &Apis<'p>) -> Vec<&'p Planned<'p>> {
    let mut rules: Vec<&Planned> = apis
        .plan
        .rules
        .iter()
        .filter(|planned| planned.rule.pattern.is_free())
        .collect();
    if rules.is_empty() {
        return rules;
    }
    let mut named: FxHashSet<&str> = apis
        .plan
        .pack
        .classes
        .iter()
        .map(|known| known.name.as_str())
        .collect();
    for (file, _) in infer
        .program
        .modules()
        .filter(|&(file, _)| infer.program.reaches_library(file))
    {
        for used in infer
            .uses(file)
            .iter()
            .filter(|used| infer.is_library(&used.path))
        {
            named.extend(apis.hits(&used.path).map(|(planned, _)| planned.api));
        }
    }
    rules.retain(|planned| named.contains(planned.api));
    rules.dedup_by_key(|planned| &planned.rule.id);
    rules
}

/// With a computed name, what `import_module` gives is unknown.
fn has_constant_name(call: &Call) -> bool {
    let first = call.arguments.first();
    first.is_some_and(|name| name.value.as_str().is_some())
}

/// Whether a reference can get into a variable: it is not only called or looked at, and no base class.
fn is_value(module: &Module, used: &Use) -> bool {
    let span = used.reference.span();
    match module.parent_past_sequences(span).map(|outer| &outer.kind) {
        Some(ExprKind::Call(call)) => call.callee.span != span && !only_looks(module, call, span),
        Some(_) => true,
        None => module
            .place(span)
            .is_some_and(|place| place.statement().as_class().is_none()),
    }
}

/// Whether a call is one of a builtin that passes nothing known of this argument on.
fn only_looks(module: &Module, call: &Call, argument: Span) -> bool {
    let name = module.source(call.callee.span);
    let is_harmless = match (name, &call.arguments[..]) {
        ("isinstance" | "issubclass" | "hasattr", _) => true,
        ("getattr", [owner, key, ..]) => {
            owner.value.span == argument && key.value.as_str().is_none()
        }
        _ => false,
    };
    is_harmless && module.bindings_named(name).is_empty()
}

fn may_matter(infer: &Infer, apis: &Apis, auditor: &Auditor, used: &Use) -> bool {
    let (module, rest) = used.split();
    // A rule on the name itself is done where the name stands.
    let is_about_calls = |planned: &Planned| match planned.rule.pattern {
        Pattern::Name | Pattern::Query(_) => false,
        Pattern::Call | Pattern::Code(_) => true,
    };
    apis.hits(&used.path)
        .any(|(planned, _)| is_about_calls(planned))
        || auditor.has_changed(module, rest)
        || infer.plan.kind_of(&used.path) == Some(Kind::Module)
}
