//! Cuts a file into the parts for which a recording is trusted as a whole.
//!
//! An edit of one line can change what the next lines see, so a unit is a function, or the rest of a class or of the
//! file. Blanks, comments, docstrings and imports belong to none.

use std::collections::BTreeMap;

use crate::base::text::Span;
use crate::semantic::module::Module;
use crate::syntax::ast::{Stmt, StmtKind};
use crate::syntax::lexical::{Mark, marks};

#[derive(Default)]
pub struct Unit {
    pub code: String,
    /// For each byte of the code, its offset in the file.
    offsets: Vec<usize>,
}

/// By their dotted names. The top of the file has the empty one.
pub type Units = BTreeMap<String, Unit>;

impl Unit {
    /// The part of the code that lies in a span of the file.
    pub fn part(&self, span: Span) -> Span {
        let count = |end| self.offsets.partition_point(|&offset| offset < end);
        Span::new(count(span.start()), count(span.end()))
    }

    /// The span of the file that holds a part of the code.
    pub fn in_file(&self, part: Span) -> Option<Span> {
        let offsets = self.offsets.get(part.range())?;
        Some(Span::new(*offsets.first()?, offsets.last()? + 1))
    }

    pub fn start(&self) -> usize {
        self.offsets.first().copied().unwrap_or_default()
    }

    pub fn has(&self, offset: usize) -> bool {
        self.offsets.binary_search(&offset).is_ok()
    }
}

/// None if the text is not valid Python.
pub fn units(text: &str) -> Option<Units> {
    let module = Module::parse(text).ok()?;
    let mut owners = Owners {
        module: &module,
        names: vec![String::new()],
        of_bytes: vec![Some(0); text.len()],
    };
    owners.visit(&module.body, "", false);
    for (_, span) in marks(text).filter(|(mark, _)| *mark == Mark::Comment) {
        owners.give(span, None);
    }
    let mut found: Vec<Unit> = owners.names.iter().map(|_| Unit::default()).collect();
    for (offset, character) in text.char_indices() {
        if let Some(owner) = owners.of_bytes[offset]
            && !character.is_whitespace()
        {
            found[owner].code.push(character);
            found[owner]
                .offsets
                .extend(offset..offset + character.len_utf8());
        }
    }
    Some(owners.names.into_iter().zip(found).collect())
}

struct Owners<'m> {
    module: &'m Module,
    names: Vec<String>,
    /// A position in `names` for each byte of the file.
    of_bytes: Vec<Option<usize>>,
}

impl Owners<'_> {
    fn visit(&mut self, block: &[Stmt], outer: &str, is_in_function: bool) {
        for statement in block {
            let defined = match statement.kind() {
                StmtKind::Function(function) => Some(function.name),
                StmtKind::Class(class) => Some(class.name),
                _ => None,
            };
            let mut name = outer.to_owned();
            if self.is_inert(statement) {
                self.give(statement.span, None);
            } else if let Some(defined) = defined.filter(|_| !is_in_function) {
                name = format!("{outer}.{}", self.module.source(defined))
                    .trim_start_matches('.')
                    .into();
                let owner = self.position(&name);
                self.give(statement.span, Some(owner));
            }
            for inner in statement.blocks() {
                self.visit(
                    inner,
                    &name,
                    is_in_function || statement.as_function().is_some(),
                );
            }
        }
    }

    fn is_inert(&self, statement: &Stmt) -> bool {
        match statement.kind() {
            StmtKind::Import(_) => true,
            StmtKind::Expr(value) => value.is_string(&self.module.text),
            _ => false,
        }
    }

    fn position(&mut self, name: &str) -> usize {
        if let Some(position) = self.names.iter().position(|known| known == name) {
            return position;
        }
        self.names.push(name.into());
        self.names.len() - 1
    }

    fn give(&mut self, span: Span, owner: Option<usize>) {
        self.of_bytes
            .get_mut(span.range())
            .unwrap_or_default()
            .fill(owner);
    }
}
