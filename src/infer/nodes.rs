//! The expressions behind the spans that the site query has found. Many rules go through the same ones.

use std::rc::Rc;

use super::context::Infer;
use crate::base::sources::FileId;
use crate::syntax::ast::Expr;
use crate::syntax::query::NodeKind;

impl<'p> Infer<'p> {
    /// In the order of the text.
    pub fn nodes(&self, file: FileId, kind: NodeKind) -> Rc<[&'p Expr]> {
        self.nodes.get((file, kind), || {
            let program = self.program;
            let Some((source, module)) = program.source(file).zip(program.module(file)) else {
                return Rc::default();
            };
            module.expressions(source.nodes.of(kind)).into()
        })
    }
}
