//! The ways in which a process can start, and the code that callers outside the project can reach.

use rustc_hash::FxHashSet;

use crate::base::sources::{At, FileId};
use crate::infer::context::Infer;
use crate::infer::names::Target;
use crate::infer::value::InFile;
use crate::semantic::module::Module;
use crate::semantic::scopes::Scope;
use crate::syntax::ast::{Function, Stmt, StmtKind};
use crate::syntax::lexical::is_name;

pub enum Entry<'p> {
    Script(FileId),
    /// An installed command: its module is imported, and the function called.
    Command(InFile<'p, Function>),
    /// A test runner imports these files in any order, and calls what they define any number of times.
    Tests(Vec<FileId>),
    /// Code outside the project imports a module, and perhaps calls a function of it.
    Outside(FileId, Option<InFile<'p, Function>>),
}

impl Entry<'_> {
    /// The files that it starts from; never empty.
    pub fn files(&self) -> Vec<FileId> {
        match self {
            Self::Script(file) | Self::Outside(file, _) => vec![*file],
            Self::Command(function) => vec![function.file],
            Self::Tests(files) => files.clone(),
        }
    }
}

/// The entry points that can lead to one of these files.
pub fn entries<'p>(infer: &Infer<'p>, files: impl IntoIterator<Item = FileId>) -> Vec<Entry<'p>> {
    let program = infer.program;
    let leading = program.with_importers(files);
    let mut entries: Vec<Entry> = leading
        .iter()
        .copied()
        .filter(|&file| is_script(infer, file))
        .map(Entry::Script)
        .collect();
    entries.extend(
        commands(infer)
            .into_iter()
            .filter(|function| leading.binary_search(&function.file).is_ok())
            .map(Entry::Command),
    );
    if leading.iter().any(|&file| is_test(infer, file)) {
        entries.push(Entry::Tests(
            program
                .files
                .iter()
                .copied()
                .filter(|&file| is_test(infer, file))
                .collect(),
        ));
    }
    entries
}

/// A module is no script just because it could be run.
fn is_script(infer: &Infer, file: FileId) -> bool {
    let program = infer.program;
    let Some(source) = program.source(file) else {
        return false;
    };
    if source.is_script() || program.project.file_name(file) == "__main__.py" {
        return true;
    }
    let is_imported = program.importers(file).iter().any(|&other| {
        program
            .source(other)
            .is_some_and(|it| it.imports.contains(&file))
    });
    let has_module_name = is_name(program.project.file_name(file).trim_end_matches(".py"));
    let is_installed =
        program.module(file).is_some_and(only_defines) && program.project.is_distributed(file);
    if is_imported || is_installed || is_test(infer, file) {
        return false;
    }
    !program.is_in_package(file) || !has_module_name || program.needs_own_folder(file)
}

/// A file that ends with a definition, and uses none of its own, is there to be imported.
fn only_defines(module: &Module) -> bool {
    let defined = |statement: &Stmt| match statement.kind() {
        StmtKind::Function(function) => {
            Some(function.name).filter(|_| function.decorators.is_empty())
        }
        StmtKind::Class(class) => Some(class.name),
        _ => None,
    };
    let is_used_at_top = |name| {
        module.reads_of(name).any(|read| {
            read.scope.is_module()
                && module
                    .place(read.root())
                    .is_some_and(|place| defined(place.statement()).is_none())
        })
    };
    module.body.last().and_then(defined).is_some()
        && !module.body.iter().filter_map(defined).any(is_used_at_top)
}

pub fn is_test(infer: &Infer, file: FileId) -> bool {
    infer.program.project.is_collected(file)
}

fn commands<'p>(infer: &Infer<'p>) -> Vec<InFile<'p, Function>> {
    let mut found = Vec::new();
    for script in infer
        .program
        .project
        .sources
        .packaging()
        .iter()
        .flat_map(|packaging| &packaging.scripts)
    {
        for file in infer.program.files_named(&script.module) {
            for target in infer.guards.resolve(|resolver| {
                resolver.name(file, &script.function, &Scope::MODULE, usize::MAX)
            }) {
                let Target::Local(file, binding) = target else {
                    continue;
                };
                let function = infer
                    .program
                    .module(file)
                    .and_then(|module| module.place(binding.name)?.statement().as_function());
                found.extend(function.map(|node| InFile { file, node }));
            }
        }
    }
    found
}

/// Finds a definition through which code outside the project can get to a place.
pub struct OutsideCallers<'a, 'p> {
    pub infer: &'a Infer<'p>,
    /// The functions that some entry point can run.
    pub entered: FxHashSet<At>,
}

impl<'p> OutsideCallers<'_, 'p> {
    /// Whether the function or the module that holds a place can run.
    pub fn is_entered(&self, place: At) -> bool {
        let function = self
            .infer
            .program
            .module(place.file)
            .and_then(|module| module.function_at(place.span));
        self.entered.contains(&At {
            span: function.map(|function| function.span).unwrap_or_default(),
            ..place
        })
    }

    pub fn of(&self, place: At) -> Option<At> {
        let program = self.infer.program;
        let mut seen = FxHashSet::default();
        let mut pending = vec![place];
        while let Some(next) = pending.pop() {
            let module = program.module(next.file)?;
            let Some(node) = module.function_at(next.span) else {
                if let Some(package) = self.package_importing(next) {
                    return Some(package);
                }
                continue;
            };
            let function = InFile {
                file: next.file,
                node,
            };
            if !seen.insert(function) {
                continue;
            }
            let is_offered = module
                .binding_at(node.name)
                .is_some_and(|binding| self.infer.is_offered(next.file, binding));
            let is_command = || commands(self.infer).contains(&function);
            if !self.entered.contains(&function.at(node.span))
                || ((is_offered || self.is_installed(function)) && !is_command())
            {
                return Some(function.at(node.name));
            }
            let callers = self.infer.callers(function);
            let calls = callers
                .calls
                .iter()
                .map(|caller| caller.call.at(caller.call.node.span));
            pending.extend(calls.filter(|&call| !self.infer.is_dead(call)));
        }
        None
    }

    /// Whoever installs a package can import any public function from its modules.
    fn is_installed(&self, function: InFile<'p, Function>) -> bool {
        let (infer, file) = (self.infer, function.file);
        let name = infer.code(file, function.node.name);
        let is_public = !name.starts_with('_') || name.ends_with("__");
        is_public
            && !is_script(infer, file)
            && !is_test(infer, file)
            && infer.program.is_in_package(file)
            && infer.program.project.is_distributed(file)
    }

    /// Whoever imports a package runs the top of all modules that its `__init__.py` imports.
    fn package_importing(&self, place: At) -> Option<At> {
        let program = self.infer.program;
        let module = program.module(place.file)?;
        let tests_name = |outer: &crate::semantic::module::Place| {
            outer
                .statement()
                .expressions()
                .iter()
                .any(|test| module.source(test.span).contains("__main__"))
        };
        if module.enclosing(place.span).iter().any(tests_name) {
            return None;
        }
        let file = program
            .with_importers([place.file])
            .into_iter()
            .find(|&file| program.is_package(file))?;
        Some(At {
            file,
            span: Default::default(),
        })
    }
}
