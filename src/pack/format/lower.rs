//! Lowers a rule's keys to the core: a pattern, conditions and an action.

use super::fields::{Text, each, parsed, pattern};
use super::subject::Subject;
use super::tables::{OnUnknown, OneOrMore, RuleTable, Shared};
use super::{action, condition};
use crate::pack::condition::{Condition, Type};
use crate::pack::error::Fault;
use crate::pack::pattern::{ANYTHING, API, Code, MATCH, Pattern, RECEIVER};
use crate::pack::rule::Action;
use crate::syntax::query::RuleQuery;
use crate::syntax::signature::ParameterKind;

pub(super) struct Core {
    pub pattern: Pattern,
    pub conditions: Vec<Condition>,
    pub action: Action,
}

pub(super) fn lower(table: &RuleTable, shared: &Shared, subject: &Subject) -> Result<Core, Fault> {
    let written = written_pattern(table, subject)?;
    let holes = holes(written.as_ref(), subject);
    let holes: Option<Vec<&str>> = holes
        .as_ref()
        .map(|holes| holes.iter().map(String::as_str).collect());
    let action = action::read(table, shared, subject, holes.as_deref())?;
    let conditions = conditions(table, subject, holes.as_deref())?;
    let is_about_arguments = matches!(action, Action::Arguments { .. } | Action::Called(_));
    let takes_conditions = !matches!(action, Action::Rename { .. } | Action::Setting(_));
    if (!takes_conditions || is_about_arguments) && written.is_some() {
        return Err(Fault::at(
            &table.id,
            "`match` goes only with `replace`, `convert`, `delete`, `append` or no action",
        ));
    }
    if !takes_conditions && !conditions.is_empty() {
        return Err(Fault::at(
            &table.id,
            "a `rename` alone and a `setting` take no conditions",
        ));
    }
    let is_about_name =
        matches!(action, Action::Rename { .. } | Action::Report) && conditions.is_empty();
    let pattern = written.unwrap_or(if is_about_name {
        Pattern::Name
    } else {
        Pattern::Call
    });
    Ok(Core {
        pattern,
        conditions,
        action,
    })
}

fn written_pattern(table: &RuleTable, subject: &Subject) -> Result<Option<Pattern>, Fault> {
    let Some(code) = &table.code else {
        return table
            .query
            .as_ref()
            .map(|source| query(source, subject))
            .transpose();
    };
    if table.query.is_some() {
        return Err(Fault::at(
            code,
            "a rule has one pattern, and this one has both `match` and `query`",
        ));
    }
    let sources = match code.get_ref() {
        OneOrMore::One(source) => std::slice::from_ref(source),
        OneOrMore::More(sources) => sources,
    };
    let all = each(sources, |source| {
        Code::parse(source).map_err(|cause| Fault::at(code, cause))
    })?;
    if table.when.is_empty()
        && all
            .iter()
            .any(|one| !one.has_hole(API) && !one.source.contains(subject.api))
    {
        return Err(Fault::at(
            code,
            "a pattern with no `$api` needs a `when` that says which values it is about",
        ));
    }
    Ok(Some(Pattern::Code(all)))
}

fn query(source: &Text, subject: &Subject) -> Result<Pattern, Fault> {
    parsed(source, |source| {
        let query = RuleQuery::new(source);
        if !subject.context.pack.is_trusted {
            query
                .compiled()
                .map_err(|error| format!("bad tree-sitter query: {error}"))?;
        }
        for needed in ["api", "site"] {
            if !query.capture_names().contains(&needed) {
                return Err(format!("the query has no `@{needed}` capture"));
            }
        }
        Ok(Pattern::Query(query))
    })
}

/// None where the index cannot tell.
fn holes(pattern: Option<&Pattern>, subject: &Subject) -> Option<Vec<String>> {
    let mut holes: Vec<String> = Vec::new();
    match pattern {
        Some(Pattern::Query(query)) => {
            let captures = query.capture_names().into_iter();
            return Some(
                captures
                    .filter(|name| !matches!(*name, "api" | "site"))
                    .map(String::from)
                    .collect(),
            );
        }
        Some(Pattern::Code(all)) => {
            holes.extend(all.first()?.holes().into_iter().map(String::from));
            holes.retain(|hole| hole != ANYTHING && all.iter().all(|one| one.has_hole(hole)));
        }
        _ => {
            let signature = subject.signature(subject.api, subject.old)?;
            if signature
                .parameters
                .iter()
                .any(|parameter| parameter.kind == ParameterKind::VarKeyword)
            {
                return None;
            }
            holes.extend(
                signature
                    .parameters
                    .into_iter()
                    .map(|parameter| parameter.name),
            );
            holes.push(API.into());
        }
    }
    if subject
        .context
        .pack
        .index
        .is_member(subject.api, subject.old)
    {
        holes.push(RECEIVER.into());
    }
    holes.push(MATCH.into());
    Some(holes)
}

/// The cheap ones come first.
fn conditions(
    table: &RuleTable,
    subject: &Subject,
    holes: Option<&[&str]>,
) -> Result<Vec<Condition>, Fault> {
    let mut conditions = Vec::new();
    if !table.needs_text.is_empty() && (table.query.is_some() || table.code.is_some()) {
        conditions.push(Condition::FileHas(table.needs_text.clone()));
    }
    if !table.followed_by.is_empty() && table.query.is_some() {
        conditions.push(condition::followed_by(&table.followed_by)?);
    }
    if !table.inside.is_empty() {
        conditions.push(Condition::Inside(each(&table.inside, pattern)?));
    }
    let unknown = table.unknown.as_ref();
    let reports_unknown = |hole: &str| unknown.is_some_and(|it| it.get_ref().reports(hole));
    if let Some(unknown) = unknown
        && let OnUnknown::Reported(holes) = unknown.get_ref()
        && let Some(hole) = holes.iter().find(|hole| !table.when.contains_key(*hole))
    {
        return Err(Fault::at(unknown, format!("`when` has no hole `{hole}`")));
    }
    if let Some(argument) = &table.argument {
        let hole = subject.old_argument(argument)?;
        conditions.push(Condition::Is {
            reports_unknown: reports_unknown(&hole),
            hole,
            types: vec![Type::Any],
            is_negated: false,
        });
    }
    for (hole, types) in &table.when {
        action::check_hole(hole, types, holes)?;
        conditions.push(condition::is(hole, types, reports_unknown(hole))?);
    }
    if !table.needs.is_empty() {
        conditions.push(Condition::Needs(condition::nearby(&table.needs)?));
    }
    if !table.unless.is_empty() {
        conditions.push(Condition::Unless(condition::nearby(&table.unless)?));
    }
    Ok(conditions)
}
