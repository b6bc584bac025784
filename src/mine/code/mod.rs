//! What the code of each definition shows: whether it is the same as another, what it forwards to, and which values of
//! its parameters it treats apart.

mod body;
mod fingerprint;
pub mod forward;
pub mod special_values;

use rustc_hash::FxHashMap;

pub use self::fingerprint::Fingerprint;
use self::forward::{Forward, Piece};
use self::special_values::SpecialValue;
use super::distribution::ModulePath;
use super::tree::{self, ParsedFile};
use crate::base::parallel;
use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Function, Stmt, StmtKind};

/// By the path at which each is written, such as `garden.pots.Pot.fill`.
pub type Definitions = FxHashMap<String, Definition>;

pub struct Definition {
    pub file: String,
    pub span: Span,
    pub fingerprint: Fingerprint,
    pub forward: Option<Forward>,
    /// The whole body, where it is one expression.
    pub body: Option<Vec<Piece>>,
    /// For a class, those of its constructor.
    pub special_values: Vec<SpecialValue>,
}

pub fn definitions(files: &[ParsedFile]) -> Definitions {
    parallel::map(files, in_file)
        .into_iter()
        .flatten()
        .collect()
}

fn in_file(file: &ParsedFile) -> Definitions {
    let Some(module) = file.module.as_ref().filter(|_| !file.place.is_stub) else {
        return Definitions::default();
    };
    let mut collector = Collector {
        module,
        place: &file.place,
        found: Definitions::default(),
    };
    collector.block(&module.body, &file.place.dotted);
    collector.found
}

struct Collector<'m> {
    module: &'m Module,
    place: &'m ModulePath,
    found: Definitions,
}

impl Collector<'_> {
    fn block(&mut self, block: &[Stmt], owner: &str) {
        let module = self.module;
        for statement in tree::own_statements(block) {
            match statement.kind() {
                StmtKind::Function(function) => self.function(statement, function, owner),
                StmtKind::Class(class) => {
                    let name = module.source(class.name);
                    let path = format!("{owner}.{name}");
                    self.block(&class.body, &path);
                    let mut definition = self.definition(statement, name);
                    if let Some(constructor) = self.found.remove(&format!("{path}.__init__")) {
                        definition.special_values = constructor.special_values;
                    }
                    self.add(path, definition);
                }
                StmtKind::Assign {
                    targets,
                    value: Some(_),
                    ..
                } => {
                    for name in targets
                        .iter()
                        .filter_map(|target| tree::name(target, module))
                    {
                        self.add(format!("{owner}.{name}"), self.definition(statement, name));
                    }
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, statement: &Stmt, function: &Function, owner: &str) {
        for decorator in &function.decorators {
            if matches!(
                tree::called_name(decorator, self.module),
                "overload" | "setter" | "deleter"
            ) {
                return;
            }
        }
        let name = self.module.source(function.name);
        let mut definition = self.definition(statement, name);
        let is_member = owner != self.place.dotted;
        definition.forward = Forward::of(function, is_member, self.module, self.place);
        definition.body = body::of(function, is_member, self.module, self.place);
        definition.special_values = special_values::of(function, self.module);
        self.add(format!("{owner}.{name}"), definition);
    }

    fn definition(&self, statement: &Stmt, name: &str) -> Definition {
        Definition {
            file: self.place.file.clone(),
            span: statement.span,
            fingerprint: Fingerprint::of(statement, name, self.module),
            forward: None,
            body: None,
            special_values: Vec::new(),
        }
    }

    /// Of a name that is defined twice, either definition may be the one that holds.
    fn add(&mut self, path: String, mut definition: Definition) {
        if let Some(earlier) = self.found.get(&path) {
            definition.fingerprint = definition.fingerprint.joined(earlier.fingerprint);
            (definition.forward, definition.body) = (None, None);
        }
        self.found.insert(path, definition);
    }
}
