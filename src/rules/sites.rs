//! The places at which a file uses the library, however it gets to it.

use rustc_hash::FxHashSet;

use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::infer::context::{Infer, Use};
use crate::infer::loads::calls_named;
use crate::infer::value::{InFile, Value, Values};
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Expr};
use crate::syntax::lexical::last_name;
use crate::syntax::query::NodeKind;

pub struct Site<'p> {
    /// The dotted path of what is used.
    pub path: String,
    /// The text that names it.
    pub name: Span,
    pub call: Option<&'p Call>,
    /// False if the name may also mean something else there.
    pub is_certain: bool,
    pub via: Via<'p>,
}

pub enum Via<'p> {
    /// The name at this position of an import, which loads the first `module_length` bytes of the path as a module.
    Import {
        position: usize,
        module_length: usize,
    },
    /// `ops.tile`
    Reference(Use<'p>),
    /// `x.tile`
    Member { receiver: &'p Expr, is_sure: bool },
    /// `x.tile(...)`, where nothing is known of `x`.
    Namesake { receiver: &'p Expr },
    /// A call of a subclass, or of `super().__init__`.
    Constructor { is_sure: bool },
    /// `self.tile(x)`, or with `is_spelled` `self.ops.tile(x)`.
    Stored { is_spelled: bool },
    /// A call of `partial`, or of its result. Only the keywords are the API's own.
    Partial,
    /// `import_module("a.b")`
    Text,
}

/// What is worth following values for.
#[derive(Default)]
pub struct Wanted<'a> {
    pub members: FxHashSet<&'a str>,
    /// Some function of interest, or a module, is used as a value.
    pub has_stored: bool,
}

struct Finder<'a, 'p> {
    infer: &'a Infer<'p>,
    file: FileId,
    module: &'p Module,
    sites: Vec<Site<'p>>,
}

pub fn find<'p>(infer: &Infer<'p>, file: FileId, wanted: &Wanted) -> Vec<Site<'p>> {
    let Some((source, module)) = infer.program.source(file).zip(infer.program.module(file)) else {
        return Vec::new();
    };
    let mut finder = Finder {
        infer,
        file,
        module,
        sites: Vec::new(),
    };
    finder.imports();
    finder.references();
    finder.texts();
    for &span in source.nodes.of(NodeKind::Attribute) {
        if wanted.members.contains(last_name(module.source(span))) {
            finder.member(span);
        }
    }
    let (calls, uses) = (infer.nodes(file, NodeKind::Call), infer.uses(file));
    for call in calls.iter().filter_map(|node| node.as_call()) {
        if is_reference(&uses, call.callee.span) {
            continue;
        }
        finder.constructor(call);
        if wanted.has_stored {
            finder.stored(call);
        }
    }
    finder.sites
}

fn is_reference(uses: &[Use], span: Span) -> bool {
    uses.binary_search_by_key(&span.start(), |used| used.reference.span().start())
        .is_ok_and(|position| uses[position].reference.span() == span)
}

impl<'p> Finder<'_, 'p> {
    fn here(&self, node: &'p Expr) -> InFile<'p, Expr> {
        InFile {
            file: self.file,
            node,
        }
    }

    fn imports(&mut self) {
        for import in self.module.import_statements() {
            let mut add = |module: &str, path: String, name, position| {
                if self.infer.is_library(module) {
                    let via = Via::Import {
                        position,
                        module_length: module.len(),
                    };
                    self.sites.push(Site {
                        path,
                        name,
                        call: None,
                        is_certain: true,
                        via,
                    });
                }
            };
            match &import.from {
                Some(from) if from.level > 0 => {}
                Some(from) if import.names.is_empty() => {
                    add(&from.dotted, from.dotted.clone(), from.span, 0)
                }
                Some(from) => {
                    for (position, name) in import.names.iter().enumerate() {
                        add(
                            &from.dotted,
                            format!("{}.{}", from.dotted, name.dotted),
                            name.dotted_span,
                            position,
                        );
                    }
                }
                None => {
                    for (position, name) in import.names.iter().enumerate() {
                        add(
                            &name.dotted,
                            name.dotted.clone(),
                            name.dotted_span,
                            position,
                        );
                    }
                }
            }
        }
    }

    fn references(&mut self) {
        for used in self.infer.uses(self.file).iter() {
            if !self.infer.is_library(&used.path) {
                continue;
            }
            let name = used.reference.span();
            let call = self.module.call_of(name);
            let via = Via::Reference(used.clone());
            self.sites.push(Site {
                path: used.path.clone(),
                name,
                call,
                is_certain: used.is_certain,
                via,
            });
        }
    }

    fn texts(&mut self) {
        for function in ["import_module", "__import__", "patch"] {
            for call in calls_named(self.module, function) {
                let Some(first) = call.arguments.first() else {
                    continue;
                };
                if let Some(path) = first
                    .value
                    .as_str()
                    .filter(|path| self.infer.is_library(path))
                {
                    let (path, name) = (path.into(), first.value.span);
                    self.sites.push(Site {
                        path,
                        name,
                        call: None,
                        is_certain: true,
                        via: Via::Text,
                    });
                }
            }
        }
    }

    fn member(&mut self, span: Span) {
        let Some((receiver, name)) = self.module.expression(span).and_then(Expr::as_attribute)
        else {
            return;
        };
        if is_reference(&self.infer.uses(self.file), span) || self.module.is_target(span) {
            return;
        }
        let (member, call) = (self.module.source(name), self.module.call_of(span));
        let receivers = self.infer.receivers(self.here(receiver), member, call);
        if receivers.is_empty() && call.is_some() && self.is_unknown(receiver) {
            for known in self
                .infer
                .plan
                .pack
                .classes
                .iter()
                .filter(|known| known.is_array)
            {
                let (path, via) = (
                    format!("{}.{member}", known.name),
                    Via::Namesake { receiver },
                );
                self.sites.push(Site {
                    path,
                    name,
                    call,
                    is_certain: true,
                    via,
                });
            }
        }
        for found in receivers {
            let via = Via::Member {
                receiver,
                is_sure: found.is_sure,
            };
            self.sites.push(Site {
                path: format!("{}.{member}", found.class),
                name,
                call,
                is_certain: true,
                via,
            });
        }
    }

    fn is_unknown(&self, receiver: &'p Expr) -> bool {
        let values = self.infer.values_at_site(self.here(receiver));
        self.infer.program.reaches_library(self.file) && values.contains(&Value::Unknown)
    }

    fn constructor(&mut self, call: &'p Call) {
        let (name, found) = match call.callee.as_attribute() {
            Some((owner, name)) if self.module.source(name) == "__init__" => (
                name,
                self.infer.receivers(self.here(owner), "__init__", None),
            ),
            _ => (
                call.callee.span,
                self.infer
                    .inherited_constructor(self.here(&call.callee))
                    .into_iter()
                    .collect(),
            ),
        };
        for found in found {
            let via = Via::Constructor {
                is_sure: found.is_sure,
            };
            self.sites.push(Site {
                path: found.class.to_string(),
                name,
                call: Some(call),
                is_certain: true,
                via,
            });
        }
    }

    fn stored(&mut self, call: &'p Call) {
        let callees = self.infer.callees(self.here(&call.callee));
        let is_certain = callees.present().count() == 1;
        let name = call.callee.span;
        for callee in callees.iter() {
            let (functions, is_partial) = match callee {
                Value::Partial(partial) => (self.first_argument(*partial), true),
                _ => (callee.clone().into(), false),
            };
            for function in functions.iter() {
                let Value::Outside(path) = function else {
                    continue;
                };
                if !self.infer.is_library(path) {
                    continue;
                }
                let via = if is_partial {
                    Via::Partial
                } else {
                    Via::Stored {
                        is_spelled: self.spells(call),
                    }
                };
                let is_certain = is_certain && functions.len() == 1;
                self.sites.push(Site {
                    path: path.to_string(),
                    name,
                    call: Some(call),
                    is_certain,
                    via,
                });
            }
        }
    }

    fn first_argument(&self, call: InFile<'p, Call>) -> Values<'p> {
        match call.node.arguments.first() {
            Some(first) => self.infer.values(call.with(&first.value)),
            None => Values::default(),
        }
    }

    /// Whether the callee takes its last name from a module of the library.
    fn spells(&self, call: &'p Call) -> bool {
        let Some((owner, _)) = call.callee.as_attribute() else {
            return false;
        };
        self.infer
            .values(self.here(owner))
            .iter()
            .any(|value| matches!(value, Value::Outside(_)))
    }
}
