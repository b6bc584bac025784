//! The keys of a rule that say how a use is repaired.

use toml::Spanned;

use super::fields::{
    Text, constant_template, dotted_name, each, literal, name, offset, optional, parsed, template,
    value_template,
};
use super::setting::Inherited;
use super::subject::Subject;
use super::tables::{ArgumentTable, CalledTable, RuleTable, Shared};
use crate::pack::error::Fault;
use crate::pack::pattern::RECEIVER;
use crate::pack::rule::{Action, ArgumentEdit, Called};
use crate::syntax::signature::Signature;

/// With no list of holes, any hole is accepted.
pub(super) fn read(
    table: &RuleTable,
    shared: &Shared,
    subject: &Subject,
    holes: Option<&[&str]>,
) -> Result<Action, Fault> {
    check_single_action(table)?;
    let rename = optional(&table.rename, dotted_name)?;
    if let Some(setting) = &table.setting {
        let inherited = Inherited {
            reader: shared.reader.as_ref(),
            blockers: &shared.blockers,
        };
        return Ok(Action::Setting(Box::new(setting.read(inherited, subject)?)));
    }
    if let Some(table) = &table.called {
        return Ok(Action::Called(Box::new(called(table, subject)?)));
    }
    if let Some(replace) = &table.replace {
        return Ok(Action::Replace(template(replace, holes)?));
    }
    if let Some(append) = &table.append {
        let test = optional(&table.append_if, |test| template(test, holes))?;
        return Ok(Action::Append {
            statement: template(append, holes)?,
            test,
        });
    }
    if let Some(test) = &table.append_if {
        return Err(Fault::at(test, "`append_if` goes only with `append`"));
    }
    if let Some(convert) = &table.convert {
        let mut conversions = Vec::new();
        for (hole, text) in convert.get_ref() {
            check_hole(hole, text, holes)?;
            conversions.push((hole.clone(), template(text, holes)?));
        }
        return Ok(Action::Convert(conversions));
    }
    if table
        .delete
        .as_ref()
        .is_some_and(|delete| *delete.get_ref())
    {
        return Ok(Action::Delete);
    }
    if let Some(arguments) = &table.arguments {
        let callee = rename.as_deref().unwrap_or(subject.api);
        let edits = each(arguments.get_ref(), |edit| {
            argument_edit(edit, callee, subject)
        })?;
        return Ok(Action::Arguments { rename, edits });
    }
    Ok(rename.map_or(Action::Report, |to| Action::Rename { to }))
}

pub(super) fn check_hole(hole: &str, place: &Text, holes: Option<&[&str]>) -> Result<(), Fault> {
    match holes {
        Some(known) if !known.contains(&hole) => Err(Fault::at(
            place,
            format!(
                "unknown hole `{hole}`; this rule has ${}",
                known.join(", $")
            ),
        )),
        _ => Ok(()),
    }
}

fn check_single_action(table: &RuleTable) -> Result<(), Fault> {
    // `rename` is part of `arguments`, and `replace` of `query`, where both are given.
    let keys = [
        ("argument", offset(&table.argument)),
        ("arguments", offset(&table.arguments)),
        (
            "rename",
            offset(&table.rename).filter(|_| table.arguments.is_none()),
        ),
        (
            "query",
            offset(&table.query).filter(|_| table.convert.is_none()),
        ),
        ("convert", offset(&table.convert)),
        ("delete", offset(&table.delete)),
        ("append", offset(&table.append)),
        (
            "replace",
            offset(&table.replace).filter(|_| table.query.is_none()),
        ),
        (
            "called",
            table
                .called
                .as_ref()
                .map(|called| called.class.span().start),
        ),
        (
            "setting",
            table
                .setting
                .as_ref()
                .map(|setting| setting.keyword.span().start),
        ),
    ];
    let mut given: Vec<_> = keys
        .into_iter()
        .filter_map(|(key, offset)| Some((offset?, key)))
        .collect();
    given.sort_unstable();
    match given[..] {
        [(_, first), (offset, second), ..] => Err(Fault::new(
            offset,
            format!("a rule has one action, and this one has both `{first}` and `{second}`"),
        )),
        _ => Ok(()),
    }
}

fn called(table: &CalledTable, subject: &Subject) -> Result<Called, Fault> {
    let (class, signature) = (
        dotted_name(&table.class)?,
        parsed(&table.signature, Signature::parse)?,
    );
    let holes: Vec<&str> = signature
        .parameters
        .iter()
        .map(|parameter| parameter.name.as_str())
        .collect();
    let old = |text: &Text| {
        if holes.contains(&text.get_ref().as_str()) {
            name(text)
        } else {
            subject.old_argument(text)
        }
    };
    let is_passed = |name: &String| table.passes.iter().any(|passed| passed.get_ref() == name);
    if let Some((name, text)) = table.otherwise.iter().find(|(name, _)| !is_passed(name)) {
        return Err(Fault::at(text, format!("`{name}` is not in `passes`")));
    }
    let computed = |text: &Text| {
        table
            .otherwise
            .get(text.get_ref())
            .map(|it| template(it, Some(&holes)))
            .transpose()
    };
    let passes = each(&table.passes, |text| Ok((old(text)?, computed(text)?)))?;
    let keeps = each(&table.keeps, |text| {
        old(text).and_then(|_| subject.argument(text, &class, subject.new))
    })?;
    Ok(Called {
        class,
        signature,
        keeps,
        passes,
    })
}

fn argument_edit(
    table: &Spanned<ArgumentTable>,
    callee: &str,
    subject: &Subject,
) -> Result<ArgumentEdit, Fault> {
    let old = |name: &Text| subject.old_argument(name);
    let new = |name: &Text| subject.argument(name, callee, subject.new);
    let ArgumentTable {
        rename,
        keyword,
        drop,
        add,
        convert,
        to,
        value,
        when,
        with,
        then,
    } = table.get_ref();
    if let Some(with) = with.as_ref().filter(|_| add.is_none()) {
        return Err(Fault::at(with, "`with` goes only with `add`"));
    }
    if let Some(then) = then
        .as_ref()
        .filter(|then| drop.is_none() || !then.get_ref().starts_with("$self."))
    {
        return Err(Fault::at(
            then,
            "`then` goes only with `drop`, and starts with `$self.`",
        ));
    }
    Ok(
        match ((rename, drop, add, convert, keyword), to, value, when) {
            ((None, None, None, None, Some(name)), None, None, None) => {
                ArgumentEdit::Keyword { name: old(name)? }
            }
            ((Some(from), None, None, None, None), Some(to), None, None) => ArgumentEdit::Rename {
                from: old(from)?,
                to: new(to)?,
            },
            ((None, Some(name), None, None, None), None, None, when) => ArgumentEdit::Drop {
                name: old(name)?,
                when: each(when.as_deref().unwrap_or_default(), literal)?,
                then: optional(then, |then| template(then, Some(&[RECEIVER, "value"])))?,
            },
            ((None, None, Some(name), None, None), None, Some(value), None) => ArgumentEdit::Add {
                name: new(name)?,
                value: constant_template(value)?,
                with: optional(with, old)?,
            },
            ((None, None, None, Some(name), None), to, Some(value), None) => {
                ArgumentEdit::Convert {
                    name: old(name)?,
                    to: optional(to, new)?,
                    value: value_template(value)?,
                }
            }
            _ => {
                let shapes = "{ rename, to }, { keyword }, { drop }, { drop, when }, { add, value }, { convert, value } or { convert, to, value }";
                return Err(Fault::at(
                    table,
                    format!("an argument edit has the keys {shapes}"),
                ));
            }
        },
    )
}
