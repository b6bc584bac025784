//! The keys of a rule that say how a use is repaired.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::rule::{RuleTable, Shared};
use super::{
    Context, Text, constant_template, dotted_name, each, literal, name, offset, optional, parsed, template,
    value_template,
};
use crate::base::release::Release;
use crate::pack::error::Fault;
use crate::pack::index::Lookup;
use crate::pack::query::RuleQuery;
use crate::pack::rule::{Action, ArgumentEdit, Called, Change, RECEIVER};
use crate::syntax::signature::Signature;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ArgumentTable {
    rename: Option<Text>,
    keyword: Option<Text>,
    drop: Option<Text>,
    add: Option<Text>,
    convert: Option<Text>,
    to: Option<Text>,
    value: Option<Text>,
    when: Option<Vec<Text>>,
    with: Option<Text>,
    then: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CalledTable {
    class: Text,
    signature: Text,
    #[serde(default)]
    keeps: Vec<Text>,
    passes: Vec<Text>,
    #[serde(default)]
    otherwise: BTreeMap<String, Text>,
}

/// The API that a rule is about, for checking argument names against the index.
pub(super) struct Subject<'p> {
    pub context: Context<'p>,
    api: &'p str,
    old: Release,
    new: Release,
}

impl<'p> Subject<'p> {
    pub fn new(api: &'p str, change: Change, context: Context<'p>) -> Self {
        let releases = context.pack.index.releases();
        Self { context, api, old: change.old_release(releases), new: change.new_release(releases) }
    }

    pub fn old_argument(&self, text: &Text) -> Result<String, Fault> {
        self.argument(text, self.api, self.old)
    }

    fn argument(&self, text: &Text, api: &str, release: Release) -> Result<String, Fault> {
        let name = name(text)?;
        match self.signature(api, release) {
            Some(signature) if !signature.accepts(&name) => {
                Err(Fault::at(text, format!("in {release}, `{api}{signature}` has no parameter `{name}`")))
            }
            _ => Ok(name),
        }
    }

    fn signature(&self, api: &str, release: Release) -> Option<Signature> {
        if self.context.pack.is_trusted {
            return None;
        }
        match self.context.pack.index.lookup(api, release) {
            Lookup::Present(entry) => entry.signature,
            Lookup::Absent { .. } | Lookup::Unknown => None,
        }
    }
}

pub(super) fn read(table: &RuleTable, shared: &Shared, subject: &Subject) -> Result<Action, Fault> {
    check_single_action(table)?;
    let rename = optional(&table.rename, dotted_name)?;
    Ok(if let Some(setting) = &table.setting {
        Action::Setting(Box::new(setting.read(shared, subject)?))
    } else if let Some(table) = &table.called {
        Action::Called(Box::new(called(table, subject)?))
    } else if let Some(source) = &table.query {
        query(source, &table.replace, subject)?
    } else if let Some(replace) = &table.replace {
        call(replace, subject)?
    } else if let Some(arguments) = &table.arguments {
        let callee = rename.as_deref().unwrap_or(subject.api);
        let edits = each(arguments.get_ref(), |edit| argument_edit(edit, callee, subject))?;
        Action::Arguments { rename, edits }
    } else if let Some(to) = rename {
        Action::Rename { to }
    } else {
        Action::Advice { argument: optional(&table.argument, |name| subject.old_argument(name))? }
    })
}

fn check_single_action(table: &RuleTable) -> Result<(), Fault> {
    // `rename` is part of `arguments`, and `replace` of `query`, where both are given.
    let keys = [
        ("argument", offset(&table.argument)),
        ("arguments", offset(&table.arguments)),
        ("rename", offset(&table.rename).filter(|_| table.arguments.is_none())),
        ("query", offset(&table.query)),
        ("replace", offset(&table.replace).filter(|_| table.query.is_none())),
        ("called", table.called.as_ref().map(|called| called.class.span().start)),
        ("setting", table.setting.as_ref().map(|setting| setting.keyword.span().start)),
    ];
    let mut given: Vec<_> = keys.into_iter().filter_map(|(key, offset)| Some((offset?, key))).collect();
    given.sort_unstable();
    match given[..] {
        [(_, first), (offset, second), ..] => {
            Err(Fault::new(offset, format!("a rule has one action, and this one has both `{first}` and `{second}`")))
        }
        _ => Ok(()),
    }
}

fn call(replace: &Text, subject: &Subject) -> Result<Action, Fault> {
    let signature = subject.signature(subject.api, subject.old);
    let receiver = || subject.context.pack.index.is_member(subject.api, subject.old).then_some(RECEIVER);
    let holes: Option<Vec<&str>> = signature.as_ref().map(|signature| {
        signature.parameters.iter().map(|parameter| parameter.name.as_str()).chain(receiver()).collect()
    });
    Ok(Action::Call { replace: template(replace, holes.as_deref())? })
}

fn called(table: &CalledTable, subject: &Subject) -> Result<Called, Fault> {
    let (class, signature) = (dotted_name(&table.class)?, parsed(&table.signature, Signature::parse)?);
    let holes: Vec<&str> = signature.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let old =
        |text: &Text| if holes.contains(&text.get_ref().as_str()) { name(text) } else { subject.old_argument(text) };
    let is_passed = |name: &String| table.passes.iter().any(|passed| passed.get_ref() == name);
    if let Some((name, text)) = table.otherwise.iter().find(|(name, _)| !is_passed(name)) {
        return Err(Fault::at(text, format!("`{name}` is not in `passes`")));
    }
    let computed = |text: &Text| table.otherwise.get(text.get_ref()).map(|it| template(it, Some(&holes))).transpose();
    let passes = each(&table.passes, |text| Ok((old(text)?, computed(text)?)))?;
    let keeps = each(&table.keeps, |text| old(text).and_then(|_| subject.argument(text, &class, subject.new)))?;
    Ok(Called { class, signature, keeps, passes })
}

fn query(source: &Text, replace: &Option<Text>, subject: &Subject) -> Result<Action, Fault> {
    let query = parsed(source, |source| {
        let query = RuleQuery::new(source);
        match (!subject.context.pack.is_trusted).then(|| query.compiled().err()).flatten() {
            Some(error) => Err(format!("bad tree-sitter query: {error}")),
            None => Ok(query),
        }
    })?;
    let captures = query.capture_names();
    if let Some(missing) = ["api", "site"].into_iter().find(|needed| !captures.contains(needed)) {
        return Err(Fault::at(source, format!("the query has no `@{missing}` capture")));
    }
    let holes: Vec<&str> = captures.iter().copied().filter(|capture| !matches!(*capture, "api" | "site")).collect();
    let replace = optional(replace, |replace| template(replace, Some(&holes)))?;
    Ok(Action::Query { query, replace })
}

fn argument_edit(table: &Spanned<ArgumentTable>, callee: &str, subject: &Subject) -> Result<ArgumentEdit, Fault> {
    let old = |name: &Text| subject.old_argument(name);
    let new = |name: &Text| subject.argument(name, callee, subject.new);
    let ArgumentTable { rename, keyword, drop, add, convert, to, value, when, with, then } = table.get_ref();
    if let Some(with) = with.as_ref().filter(|_| add.is_none()) {
        return Err(Fault::at(with, "`with` goes only with `add`"));
    }
    if let Some(then) = then.as_ref().filter(|then| drop.is_none() || !then.get_ref().starts_with("$self.")) {
        return Err(Fault::at(then, "`then` goes only with `drop`, and starts with `$self.`"));
    }
    Ok(match ((rename, drop, add, convert, keyword), to, value, when) {
        ((None, None, None, None, Some(name)), None, None, None) => ArgumentEdit::Keyword { name: old(name)? },
        ((Some(from), None, None, None, None), Some(to), None, None) => {
            ArgumentEdit::Rename { from: old(from)?, to: new(to)? }
        }
        ((None, Some(name), None, None, None), None, None, when) => ArgumentEdit::Drop {
            name: old(name)?,
            when: each(when.as_deref().unwrap_or_default(), literal)?,
            then: optional(then, |then| template(then, Some(&[RECEIVER, "value"])))?,
        },
        ((None, None, Some(name), None, None), None, Some(value), None) => {
            ArgumentEdit::Add { name: new(name)?, value: constant_template(value)?, with: optional(with, old)? }
        }
        ((None, None, None, Some(name), None), to, Some(value), None) => {
            ArgumentEdit::Convert { name: old(name)?, to: optional(to, new)?, value: value_template(value)? }
        }
        _ => {
            let shapes = "{ rename, to }, { keyword }, { drop }, { drop, when }, { add, value }, { convert, value } or { convert, to, value }";
            return Err(Fault::at(table, format!("an argument edit has the keys {shapes}")));
        }
    })
}
