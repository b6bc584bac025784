//! Recognises a definition by its code, whatever its name, its documentation and its comments.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::mine::dotted::is_name_char;
use crate::mine::notices::says_deprecated;
use crate::mine::tree;
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Stmt, StmtKind};

/// Shorter definitions are alike by chance.
const MIN_DISTINCT_BYTES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    hash: u64,
    bytes: usize,
}

impl Fingerprint {
    pub fn of(definition: &Stmt, name: &str, module: &Module) -> Self {
        let mut digest = Digest {
            hasher: DefaultHasher::new(),
            bytes: 0,
            name,
            module,
        };
        for statement in ast::statements(std::slice::from_ref(definition)) {
            if tree::documentation(statement, module).is_none() {
                digest.statement(statement);
            }
        }
        Self {
            hash: digest.hasher.finish(),
            bytes: digest.bytes,
        }
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            hash: self.hash.rotate_left(1) ^ other.hash,
            bytes: self.bytes + other.bytes,
        }
    }

    /// Whether there is enough code to tell the definition from all others.
    pub fn is_distinctive(self) -> bool {
        self.bytes >= MIN_DISTINCT_BYTES
    }
}

struct Digest<'m> {
    hasher: DefaultHasher,
    bytes: usize,
    name: &'m str,
    module: &'m Module,
}

impl Digest<'_> {
    fn statement(&mut self, statement: &Stmt) {
        let module = self.module;
        if statement.is_simple() {
            return self.text(module.source(statement.span));
        }
        std::mem::discriminant(statement.kind()).hash(&mut self.hasher);
        for block in statement.blocks() {
            let code = block
                .iter()
                .filter(|inner| tree::documentation(inner, module).is_none());
            code.count().hash(&mut self.hasher);
        }
        for expression in statement.expressions() {
            if !says_deprecated(tree::called_name(expression, module)) {
                self.text(module.source(expression.span));
            }
        }
        let StmtKind::Function(function) = statement.kind() else {
            return;
        };
        self.text(module.source(function.name));
        for parameter in &function.parameters {
            (parameter.stars, parameter.default.is_some()).hash(&mut self.hasher);
            self.text(module.source(parameter.name));
        }
    }

    fn text(&mut self, code: &str) {
        for word in code.split_whitespace() {
            for piece in word.split_inclusive(|next| !is_name_char(next)) {
                let anonymous = match piece.strip_prefix(self.name) {
                    Some(rest) if !rest.starts_with(is_name_char) => rest,
                    _ => piece,
                };
                anonymous.hash(&mut self.hasher);
                self.bytes += anonymous.len();
            }
        }
    }
}
