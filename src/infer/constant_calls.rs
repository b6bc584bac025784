//! Calls on constants: builtins, methods of strings, parsers of versions, and the project's own helpers.

use super::constant::{Constant, Misreading, Text, numbers};
use super::evaluate::{Flow, Frame};
use super::guards::Guards;
use super::names::Target;
use crate::base::sources::FileId;
use crate::base::text::Span;
use crate::pack::Distribution;
use crate::semantic::scopes::BindingKind;
use crate::syntax::ast::{Call, Function, Passed};
use crate::syntax::lexical::{last_name, top_level};

const VERSION_MODULES: [&str; 4] = ["packaging", "pkg_resources", "distutils", "setuptools"];
const METADATA_MODULES: [&str; 3] = ["importlib", "importlib_metadata", "pkg_resources"];

/// Whether a function gives the version of an installed distribution.
pub(super) fn gets_version(path: &str) -> bool {
    METADATA_MODULES.contains(&top_level(path))
        && matches!(
            last_name(path),
            "version" | "distribution" | "get_distribution"
        )
}

impl<'p> Guards<'p> {
    pub(super) fn call(&self, frame: &mut Frame<'p>, call: &'p Call) -> Option<Constant> {
        let text = self.program.text(frame.file);
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            if matches!(argument.passed, Passed::Star | Passed::DoubleStar) {
                return None;
            }
            arguments.push((
                argument.keyword(text),
                self.evaluate(frame, &argument.value)?,
            ));
        }
        if let Some((file, function)) = self.helper(frame.file, call) {
            return self.call_helper(file, function, arguments);
        }
        let arguments: Vec<Constant> = arguments
            .into_iter()
            .map(|(keyword, value)| keyword.is_none().then_some(value))
            .collect::<Option<_>>()?;
        if let Some((receiver, name)) = call.callee.as_attribute()
            && let Some(Constant::Str(receiver)) = self.evaluate(frame, receiver)
        {
            if let ("startswith", [start]) = (name.of(text), &arguments[..])
                && self.misreads_start(frame, call.span, &receiver, start)
            {
                return None;
            }
            return string_method(&receiver, name.of(text), &arguments);
        }
        let Constant::Name(path) = self.evaluate(frame, &call.callee)? else {
            return None;
        };
        if let ("float", [Constant::Str(text)]) = (&*path, &arguments[..])
            && text.is_release
            && numbers(&text.content)
                .is_some_and(|numbers| matches!(numbers[..], [_, minor] if minor > 9))
        {
            self.misread(
                frame,
                call.span,
                Misreading::Float(text.content.to_string()),
            );
            return None;
        }
        self.call_outside(&path, &arguments)
    }

    /// Notes a test for a start of the version string that ends inside one of its numbers.
    pub(super) fn misreads_start(
        &self,
        frame: &Frame,
        test: Span,
        version: &Text,
        start: &Constant,
    ) -> bool {
        let starts = match start {
            Constant::Tuple(starts) => &starts[..],
            one => std::slice::from_ref(one),
        };
        let Some(start) = starts
            .iter()
            .filter_map(Constant::as_str)
            .find(|start| !start.ends_with('.') && version.is_cut_by(start))
        else {
            return false;
        };
        self.misread(frame, test, Misreading::Start(start.into()));
        true
    }

    fn helper(&self, file: FileId, call: &'p Call) -> Option<(FileId, &'p Function)> {
        call.callee.dotted()?;
        let [Target::Local(file, binding)] =
            self.resolve(|resolver| resolver.dotted(file, call.callee.span))[..]
        else {
            return None;
        };
        let module = self
            .program
            .module(file)
            .filter(|_| matches!(binding.kind, BindingKind::Function))?;
        let function = module.place(binding.name)?.statement().as_function()?;
        let only_caches = function
            .decorators
            .iter()
            .all(|decorator| module.source(decorator.span).contains("cache"));
        only_caches.then_some((file, function))
    }

    fn call_helper(
        &self,
        file: FileId,
        function: &'p Function,
        arguments: Vec<(Option<&str>, Constant)>,
    ) -> Option<Constant> {
        let text = self.program.text(file);
        let mut frame = Frame::new(file);
        for (position, parameter) in function.parameters.iter().enumerate() {
            let name = parameter.name.of(text);
            let by_position = arguments
                .get(position)
                .filter(|(keyword, _)| keyword.is_none());
            let value = match by_position
                .or_else(|| arguments.iter().find(|(keyword, _)| *keyword == Some(name)))
            {
                _ if parameter.stars > 0 => return None,
                Some((_, value)) => value.clone(),
                None => self.evaluate(&mut Frame::new(file), parameter.default.as_ref()?)?,
            };
            frame.locals.insert(name, value);
        }
        match self.run(&mut frame, &function.body)? {
            Flow::Return(value) => Some(value),
            _ => Some(Constant::None),
        }
    }

    fn call_outside(&self, path: &str, arguments: &[Constant]) -> Option<Constant> {
        let (module, name) = (top_level(path), last_name(path));
        match (name, arguments) {
            ("parse" | "Version" | "LooseVersion" | "StrictVersion" | "parse_version", [text])
                if VERSION_MODULES.contains(&module) =>
            {
                Constant::version(text.as_str()?)
            }
            (_, [name]) if gets_version(path) => (Distribution::normal(name.as_str()?)
                == self.plan.pack.distribution.name)
                .then(|| self.release()),
            _ if module == path => self.call_builtin(name, arguments),
            _ => None,
        }
    }

    fn call_builtin(&self, name: &str, arguments: &[Constant]) -> Option<Constant> {
        let int = |count: usize| count.try_into().ok().map(Constant::Int);
        match (name, arguments) {
            ("hasattr", [owner, name]) => self.has(owner, name.as_str()?).map(Constant::Bool),
            ("getattr", [Constant::Name(owner), name, rest @ ..]) => {
                let name = name.as_str()?;
                let is_there = name == "__version__" || self.has(&arguments[0], name)?;
                if is_there {
                    Some(self.outside(&format!("{owner}.{name}")))
                } else {
                    rest.first().cloned()
                }
            }
            ("int", [Constant::Str(text)]) => text.content.trim().parse().ok().map(Constant::Int),
            ("int", [value]) => value.as_int().map(Constant::Int),
            ("float", [Constant::Str(text)]) => {
                text.content.trim().parse().ok().map(Constant::Float)
            }
            ("float", [value]) => value.as_float().map(Constant::Float),
            ("str", [text @ Constant::Str(_)]) => Some(text.clone()),
            ("bool", [value]) => Some(Constant::Bool(value.is_true())),
            ("len", [value]) => int(value.items()?.len()),
            ("tuple", [value]) => Some(Constant::Tuple(value.items()?.into())),
            ("list", [value]) => Some(Constant::List(value.items()?.into())),
            ("all", [value]) => Some(Constant::Bool(value.items()?.iter().all(Constant::is_true))),
            ("any", [value]) => Some(Constant::Bool(value.items()?.iter().any(Constant::is_true))),
            ("min", [one, other]) => Some(Constant::Int(one.as_int()?.min(other.as_int()?))),
            ("max", [one, other]) => Some(Constant::Int(one.as_int()?.max(other.as_int()?))),
            ("range", [Constant::Int(count @ ..100)]) => {
                Some(Constant::List((0..*count).map(Constant::Int).collect()))
            }
            ("zip", [one, other]) => {
                let pairs = one.items()?.into_iter().zip(other.items()?);
                Some(Constant::List(
                    pairs
                        .map(|(one, other)| Constant::Tuple([one, other].into()))
                        .collect(),
                ))
            }
            ("map", [Constant::Name(function), items]) => {
                let results = items
                    .items()?
                    .into_iter()
                    .map(|item| self.call_outside(function, &[item]));
                Some(Constant::List(results.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }
}

fn string_method(receiver: &Text, name: &str, arguments: &[Constant]) -> Option<Constant> {
    let content = &*receiver.content;
    let made = |part: &str| Constant::text(part, receiver.is_release);
    match (name, arguments) {
        ("split", [separator, rest @ ..]) => {
            let separator = separator
                .as_str()
                .filter(|separator| !separator.is_empty())?;
            let most = rest.first().map_or(Some(usize::MAX), |count| {
                usize::try_from(count.as_int()?).ok()?.checked_add(1)
            })?;
            Some(Constant::List(
                content.splitn(most, separator).map(made).collect(),
            ))
        }
        ("join", [items]) => {
            let items = items.items()?;
            let parts: Vec<&str> = items.iter().map(Constant::as_str).collect::<Option<_>>()?;
            let is_release = items
                .iter()
                .any(|item| matches!(item, Constant::Str(text) if text.is_release));
            Some(Constant::text(&parts.join(content), is_release))
        }
        ("startswith", [Constant::Tuple(starts)]) => Some(Constant::Bool(
            starts
                .iter()
                .filter_map(Constant::as_str)
                .any(|start| content.starts_with(start)),
        )),
        ("startswith", [start]) => Some(Constant::Bool(content.starts_with(start.as_str()?))),
        ("endswith", [end]) => Some(Constant::Bool(content.ends_with(end.as_str()?))),
        ("replace", [old, new]) => Some(made(&content.replace(old.as_str()?, new.as_str()?))),
        ("strip", []) => Some(made(content.trim())),
        ("lower", []) => Some(made(&content.to_lowercase())),
        ("isdigit", []) => Some(Constant::Bool(
            !content.is_empty() && content.chars().all(|next| next.is_ascii_digit()),
        )),
        _ => None,
    }
}
