//! Finds the deprecation markers in the source of one release.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::prose::{self, says_deprecated};
use crate::base::release::Release;
use crate::mine::candidate::Signal;
use crate::mine::distribution::Distribution;
use crate::mine::public_surface::{last_part, only};
use crate::semantic::module::Module;
use crate::syntax::ast::{self, Call, Comparison, Expr, ExprKind, Function, Stmt, StmtKind};
use crate::syntax::lexical::mentions;

/// Where the part of a docstring ends that is about the object as a whole.
const SECTIONS: [&str; 7] = ["Args:", "Arguments:", "Parameters", ":param ", "Inputs:", "Returns", "Example"];

pub struct Marker {
    /// The path at which the marked module, class or function is defined.
    pub definition: String,
    /// The marked parameter, if it is not the whole object.
    pub argument: Option<String>,
    pub signal: Signal,
    pub file: String,
    pub version: Option<Release>,
    /// Names as the library wrote them: abbreviated, and some of them wrong.
    pub substitutes: Vec<String>,
    decorator: Option<String>,
}

pub fn markers(source: &Distribution) -> Vec<Marker> {
    let marked = source.files.par_iter().filter(|(file, text)| file.ends_with(".py") && says_deprecated(text));
    let scanned = marked.filter_map(|(file, text)| {
        let module = Module::parse(text).ok()?;
        let mut scan = Scan { file, module: &module, markers: Vec::new() };
        scan.file();
        Some((scan.markers, presets(&module)))
    });
    let (markers, presets): (Vec<_>, Vec<_>) = scanned.unzip();
    let presets: FxHashMap<String, Vec<String>> = presets.into_iter().flatten().collect();
    let mut markers: Vec<Marker> = markers.into_iter().flatten().collect();
    for marker in &mut markers {
        if let Some(strings) = marker.decorator.as_ref().and_then(|name| presets.get(name)) {
            marker.add_arguments(strings);
        }
    }
    markers
}

impl Marker {
    /// Takes the string arguments of a decorator, each of which is a release, a name or a sentence.
    fn add_arguments(&mut self, strings: &[String]) {
        for text in strings {
            self.version = self.version.or(text.parse().ok()).or_else(|| prose::version(text));
            self.substitutes.extend(if text.contains(' ') { prose::recommended(text) } else { prose::names(text) });
        }
    }
}

/// The decorators that only call another with fixed arguments, and the strings among those.
fn presets(module: &Module) -> Vec<(String, Vec<String>)> {
    let preset = |statement: &Stmt| {
        let StmtKind::Function(function) = statement.kind() else { return None };
        let StmtKind::Return(Some(result)) = function.body.last()?.kind() else { return None };
        let name = Some(module.source(function.name)).filter(|name| says_deprecated(name))?;
        Some((name.into(), string_arguments(module, result.as_call()?)))
    };
    module.body.iter().filter_map(preset).collect()
}

fn string_arguments(module: &Module, call: &Call) -> Vec<String> {
    let strings = call.arguments.iter().map(|argument| prose::of_strings(module.source(argument.value.span)));
    strings.filter(|text| !text.is_empty()).collect()
}

struct Scan<'m> {
    file: &'m str,
    module: &'m Module,
    markers: Vec<Marker>,
}

/// What a marker can be about: a module if it has no name, else a class or function with its parameters.
#[derive(Clone, Copy, Default)]
struct Owner<'m> {
    name: &'m str,
    function: Option<&'m Function>,
}

impl<'m> Scan<'m> {
    fn file(&mut self) {
        let module = self.module;
        self.warnings(Owner::default(), &module.body, None);
        let mut functions = Vec::new();
        for statement in &module.body {
            match statement.kind() {
                StmtKind::Function(function) => {
                    let owner = Owner { name: module.source(function.name), function: Some(function) };
                    self.docstring(owner, &function.body);
                    functions.push((owner, &**function));
                }
                StmtKind::Class(class) => {
                    let owner = Owner { name: module.source(class.name), function: None };
                    self.docstring(owner, &class.body);
                    self.decorators(owner, &class.decorators);
                    functions.extend(class.body.iter().filter_map(|member| match member.kind() {
                        StmtKind::Function(method) if matches!(module.source(method.name), "__init__" | "__new__") => {
                            Some((Owner { function: Some(method), ..owner }, &**method))
                        }
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
        for &(owner, function) in &functions {
            self.decorators(owner, &function.decorators);
            self.warnings(owner, &function.body, None);
        }
        self.tables(&functions);
    }

    fn mark(&mut self, owner: Owner, argument: Option<&str>, signal: Signal, notice: &str) -> &mut Marker {
        let module = self.file.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
        let position = self.markers.len();
        self.markers.push(Marker {
            definition: if owner.name.is_empty() { module } else { format!("{module}.{}", owner.name) },
            argument: argument.map(String::from),
            signal,
            file: self.file.into(),
            version: prose::version(notice),
            substitutes: prose::recommended(notice),
            decorator: None,
        });
        &mut self.markers[position]
    }

    fn decorators(&mut self, owner: Owner, decorators: &[Expr]) {
        for decorator in decorators {
            let call = decorator.as_call();
            let name = last_part(self.module.source(call.map_or(decorator, |call| &call.callee).span));
            if !says_deprecated(name) {
                continue;
            }
            let strings = call.map(|call| string_arguments(self.module, call)).unwrap_or_default();
            let is_about_argument = ["arg", "param", "keyword"].iter().any(|word| name.contains(word));
            let argument = strings.iter().find(|text| is_about_argument && text.parse::<Release>().is_err());
            if argument.is_some() == is_about_argument {
                let marker = self.mark(owner, argument.map(String::as_str), Signal::Decorator, "");
                marker.add_arguments(&strings);
                marker.decorator = Some(name.into());
            }
        }
    }

    fn docstring(&mut self, owner: Owner, body: &[Stmt]) {
        let Some(source) = body.first().map(|first| self.module.source(first.span)) else { return };
        if !source.trim_start_matches(['r', 'R', 'u']).starts_with(['"', '\'']) || !says_deprecated(source) {
            return;
        }
        let text = prose::of_strings(source);
        let end = SECTIONS.into_iter().filter_map(|heading| text.find(heading)).min().unwrap_or(text.len());
        let notice = match text.split_once(".. deprecated") {
            Some((_, directive)) => format!("deprecated {}", directive.split(" .. ").next().unwrap_or_default()),
            None => text[..end].split(". ").skip_while(|it| !says_deprecated(it)).collect::<Vec<_>>().join(". "),
        };
        if !notice.is_empty() && !prose::is_about_argument(&notice) {
            self.mark(owner, None, Signal::Docstring, &notice);
        }
    }

    /// `test` is that of the innermost `if` around the block.
    fn warnings(&mut self, owner: Owner, block: &[Stmt], test: Option<&Expr>) {
        for statement in block {
            match statement.kind() {
                StmtKind::If(arms) => {
                    for arm in arms.iter().filter(|arm| arm.test.is_some()) {
                        self.warnings(owner, &arm.body, arm.test.as_ref());
                    }
                }
                StmtKind::Loop { body, .. } | StmtKind::With { body, .. } => self.warnings(owner, body, test),
                _ => {
                    let Some(call) = statement.as_call() else { continue };
                    let callee = last_part(self.module.source(call.callee.span));
                    if callee.contains("warn") && says_deprecated(self.module.source(call.span)) {
                        self.warning(owner, &string_arguments(self.module, call).join(" "), test);
                    }
                }
            }
        }
    }

    fn warning(&mut self, owner: Owner, notice: &str, test: Option<&Expr>) {
        let subject = prose::subject(notice);
        let condition = test.map_or("", |test| self.module.source(test.span));
        let parameters = || owner.function.iter().flat_map(|function| &function.parameters);
        let names = || parameters().map(|parameter| self.module.source(parameter.name));
        let tested: Vec<&str> = names().filter(|name| mentions(condition, name)).collect();
        // A test of the value, or of its type, deprecates some calls with the argument and not all.
        let tests_value = ["==", " in ", "isinstance"].iter().any(|operator| condition.contains(operator));
        let keywords = test.filter(|_| parameters().any(|parameter| parameter.stars == 2)).map(compared_strings);
        let is_about_argument = prose::is_about_argument(notice);
        let arguments = match keywords {
            Some(keywords) if is_about_argument && !keywords.is_empty() => keywords,
            _ if tests_value => return,
            _ => only(tested.iter().copied().filter(|name| mentions(subject, name))).into_iter().collect(),
        };
        for argument in &arguments {
            self.mark(owner, Some(argument), Signal::Warning, notice);
        }
        // A condition that ignores the arguments is usually a flag that makes the warning appear once.
        let is_whole = test.is_none() || tested.is_empty() && !owner.name.is_empty() && mentions(subject, owner.name);
        if arguments.is_empty() && is_whole && !is_about_argument {
            self.mark(owner, None, Signal::Warning, notice);
        }
    }

    /// A table of keywords belongs to the functions that take `**keywords` and hold it, read it, or call its holder.
    fn tables(&mut self, functions: &[(Owner<'m>, &'m Function)]) {
        let module = self.module;
        for outer in &module.body {
            for statement in ast::statements(std::slice::from_ref(outer)) {
                let StmtKind::Assign { targets, value: Some(value), .. } = statement.kind() else { continue };
                let (ExprKind::Dict(entries), [target]) = (&value.kind, &targets[..]) else { continue };
                if !says_deprecated(module.source(target.span)) {
                    continue;
                }
                let holder = if let StmtKind::Function(function) = outer.kind() { function.name } else { target.span };
                let readers = functions.iter().filter(|(_, function)| {
                    function.parameters.iter().any(|parameter| parameter.stars == 2)
                        && mentions(module.source(function.span), module.source(holder))
                });
                for (owner, _) in readers {
                    for entry in entries {
                        let Some(keyword) = entry.key.as_ref().and_then(Expr::as_str) else { continue };
                        let substitutes = prose::names(&prose::of_strings(module.source(entry.value.span)));
                        self.mark(*owner, Some(keyword), Signal::KeywordTable, "").substitutes = substitutes;
                    }
                }
            }
        }
    }
}

/// The strings of `key == "a"`, `key in ("a", "b")` and `"a" in keywords`.
fn compared_strings(test: &Expr) -> Vec<&str> {
    match &test.kind {
        ExprKind::Compare(Comparison::Equal | Comparison::In, sides)
            if sides.iter().any(|side| matches!(side.kind, ExprKind::Name)) =>
        {
            test.descendants().filter_map(Expr::as_str).collect()
        }
        _ => Vec::new(),
    }
}
