//! Finds the deprecation markers in the source of one release.

use rustc_hash::FxHashMap;

use super::marker::{Marker, Subject};
use super::prose::{self, says_deprecated};
use super::tables::{self, Table};
use super::warnings::Body;
use crate::base::parallel;
use crate::base::release::Release;
use crate::mine::candidate::Signal;
use crate::mine::distribution::ModulePath;
use crate::mine::dotted::{first_part, last_part, parent};
use crate::mine::only::only;
use crate::mine::tree::{self, ParsedFile};
use crate::semantic::module::Module;
use crate::syntax::ast::{Call, Class, Expr, Function, Stmt, StmtKind};

/// Where the part of a docstring ends that is about the object as a whole.
const PARAMETER_SECTIONS: [&str; 5] = [
    "Args:",
    "Arguments:",
    "Parameters -",
    "Parameters:",
    ":param ",
];
const OTHER_SECTIONS: [&str; 4] = ["Inputs:", "Returns:", "Returns -", "Example"];

/// The decorators that only call another with fixed arguments, and the strings among those.
type Presets = FxHashMap<String, Vec<String>>;

pub fn markers(files: &[ParsedFile]) -> Vec<Marker> {
    let mut marked = Vec::new();
    let mut presets = Presets::default();
    for file in files {
        if let Some(module) = &file.module {
            presets.extend(
                module
                    .body
                    .iter()
                    .filter_map(|statement| preset(statement, module)),
            );
            marked.push((&file.place, module));
        }
    }
    let found = parallel::map(&marked, |(place, module)| in_file(place, module, &presets));
    found.into_iter().flatten().collect()
}

fn in_file(place: &ModulePath, module: &Module, presets: &Presets) -> Vec<Marker> {
    let mut scan = Scan {
        place,
        module,
        presets,
        tables: tables::of(module),
        markers: Vec::new(),
    };
    scan.whole_module();
    if says_deprecated(&module.text) {
        scan.block(&module.body, &place.dotted);
    }
    scan.markers
}

fn preset(statement: &Stmt, module: &Module) -> Option<(String, Vec<String>)> {
    let StmtKind::Function(function) = statement.kind() else {
        return None;
    };
    let StmtKind::Return(Some(result)) = function.body.last()?.kind() else {
        return None;
    };
    let name = module.source(function.name);
    if !says_deprecated(name) {
        return None;
    }
    Some((name.into(), string_arguments(result.as_call()?, module)))
}

fn string_arguments(call: &Call, module: &Module) -> Vec<String> {
    let mut texts: Vec<String> = call
        .arguments
        .iter()
        .map(|argument| tree::text(&argument.value, module))
        .collect();
    texts.retain(|text| !text.is_empty());
    texts
}

struct Scan<'m> {
    place: &'m ModulePath,
    module: &'m Module,
    presets: &'m Presets,
    tables: Vec<Table<'m>>,
    markers: Vec<Marker>,
}

impl Scan<'_> {
    fn marker(&self, path: &str, subject: Subject, signal: Signal) -> Marker {
        Marker::new(path.into(), subject, signal, &self.place.file)
    }

    fn whole_module(&mut self) {
        let (module, path) = (self.module, &self.place.dotted);
        if let Some(successor) = module
            .body
            .iter()
            .find_map(|statement| self.moved_to(statement))
        {
            let mut marker = self.marker(path, Subject::DeprecatedPath, Signal::MovedModule);
            marker.read(successor);
            return self.markers.push(marker);
        }
        let body = Body {
            module,
            name: "",
            function: None,
        };
        for (subject, notice) in body.warnings() {
            let mut marker = self.marker(path, subject, Signal::Warning);
            marker.read(&notice);
            if marker.substitutes.is_empty() {
                marker.substitutes.extend(self.only_star_import());
            }
            self.markers.push(marker);
        }
    }

    /// `moved(__name__, "garden.successor")`
    fn moved_to<'s>(&self, statement: &'s Stmt) -> Option<&'s str> {
        let call = statement.as_call()?;
        let name = tree::called_name(&call.callee, self.module).to_ascii_lowercase();
        let says_moved = says_deprecated(&name) || name.contains("move") || name.contains("rename");
        let mut values = call.arguments.iter().map(|argument| &argument.value);
        if !says_moved
            || !values
                .clone()
                .any(|value| tree::name(value, self.module) == Some("__name__"))
        {
            return None;
        }
        let library = first_part(&self.place.dotted);
        values.find_map(|value| value.as_str().filter(|text| first_part(text) == library))
    }

    fn only_star_import(&self) -> Option<String> {
        let mut sources = Vec::new();
        for statement in &self.module.body {
            match statement.kind() {
                StmtKind::Import(import) if import.names.is_empty() => {
                    sources.extend(tree::imported(import, self.module, self.place));
                }
                StmtKind::Function(_) | StmtKind::Class(_) => return None,
                _ => {}
            }
        }
        only(sources).map(|(_, source)| source)
    }

    fn block(&mut self, block: &[Stmt], owner: &str) {
        let module = self.module;
        for statement in block {
            match statement.kind() {
                StmtKind::Function(function) => self.function(function, owner),
                StmtKind::Class(class) => self.class(class, owner),
                StmtKind::Assign {
                    targets,
                    value: Some(value),
                    ..
                } => {
                    for name in targets
                        .iter()
                        .filter_map(|target| tree::name(target, module))
                    {
                        self.wrapper(&format!("{owner}.{name}"), value);
                    }
                }
                _ => {}
            }
        }
    }

    fn class(&mut self, class: &Class, owner: &str) {
        let path = format!("{owner}.{}", self.module.source(class.name));
        self.docstring(&path, &class.body);
        self.decorators(&path, &class.decorators);
        self.block(&class.body, &path);
    }

    fn function(&mut self, function: &Function, owner: &str) {
        let module = self.module;
        for decorator in &function.decorators {
            // What one overload or a setter says does not hold for every use of the name.
            if matches!(
                tree::called_name(decorator, module),
                "overload" | "setter" | "deleter"
            ) {
                return;
            }
        }
        let name = module.source(function.name);
        let is_constructor = matches!(name, "__init__" | "__new__") && owner != self.place.dotted;
        let path = if is_constructor {
            owner.into()
        } else {
            format!("{owner}.{name}")
        };
        if !is_constructor {
            self.docstring(&path, &function.body);
        }
        self.decorators(&path, &function.decorators);
        let body = Body {
            module,
            name: last_part(&path),
            function: Some(function),
        };
        for (subject, notice) in body.warnings() {
            let mut marker = self.marker(&path, subject, Signal::Warning);
            marker.read(&notice);
            self.markers.push(marker);
        }
        for table in &self.tables {
            if table.belongs_to(function, module) {
                self.markers
                    .extend(table.markers(&path, &self.place.file, module));
            }
        }
    }

    fn decorators(&mut self, path: &str, decorators: &[Expr]) {
        for decorator in decorators {
            self.markers.extend(self.decorator(path, decorator));
        }
    }

    fn decorator(&self, path: &str, decorator: &Expr) -> Option<Marker> {
        let name = tree::called_name(decorator, self.module);
        if !says_deprecated(name) {
            return None;
        }
        let mut texts = decorator
            .as_call()
            .map(|call| string_arguments(call, self.module))
            .unwrap_or_default();
        let mut subject = Subject::Object;
        if ["arg", "param", "keyword"]
            .iter()
            .any(|word| name.contains(word))
        {
            let argument = texts.iter().find(|text| text.parse::<Release>().is_err())?;
            subject = Subject::Argument(argument.clone());
        }
        texts.extend(self.presets.get(name).into_iter().flatten().cloned());
        let mut marker = self.marker(path, subject, Signal::Decorator);
        for text in &texts {
            marker.read(text);
        }
        Some(marker)
    }

    /// `sow = deprecated(plant, "…")`, or `sow = deprecated("…")(plant)`.
    fn wrapper(&mut self, path: &str, value: &Expr) {
        let Some(call) = value.as_call() else { return };
        let Some(wrapped) = call
            .arguments
            .iter()
            .find_map(|argument| tree::name(&argument.value, self.module))
        else {
            return;
        };
        let decorator = if call.callee.as_call().is_some() {
            &call.callee
        } else {
            value
        };
        let Some(mut marker) = self.decorator(path, decorator) else {
            return;
        };
        marker.substitutes.retain(|name| name != last_part(path));
        if marker.substitutes.is_empty() {
            marker
                .substitutes
                .push(format!("{}.{wrapped}", parent(path)));
        }
        self.markers.push(marker);
    }

    fn docstring(&mut self, path: &str, body: &[Stmt]) {
        let Some(written) = body
            .first()
            .and_then(|first| tree::documentation(first, self.module))
        else {
            return;
        };
        if !says_deprecated(written) {
            return;
        }
        let words: Vec<&str> = written.split_whitespace().collect();
        let notice = notice_in_docstring(&words.join(" "));
        if !notice.is_empty() && !prose::is_about_argument(&notice) {
            let mut marker = self.marker(path, Subject::Object, Signal::Docstring);
            marker.read(&notice);
            self.markers.push(marker);
        }
    }
}

fn up_to<'t>(text: &'t str, headings: &[&str]) -> &'t str {
    let end = headings
        .iter()
        .filter_map(|heading| text.find(heading))
        .min();
    &text[..end.unwrap_or(text.len())]
}

fn notice_in_docstring(text: &str) -> String {
    // Among the parameters, a directive is about one of them.
    let above_parameters = up_to(text, &PARAMETER_SECTIONS);
    let summary = up_to(above_parameters, &OTHER_SECTIONS);
    if let Some((_, directive)) = above_parameters.split_once(".. deprecated") {
        return format!(
            "deprecated {}",
            directive.split(" .. ").next().unwrap_or_default()
        );
    }
    let sentences: Vec<&str> = summary
        .split(". ")
        .skip_while(|sentence| !says_deprecated(sentence))
        .collect();
    sentences.join(". ")
}
