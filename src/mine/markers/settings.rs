//! The deprecated keywords of a function that configures the process, and the statements that take their place.

use super::history::History;
use super::substitute::{Search, Substitute};
use crate::mine::candidate::{Candidate, Confidence, Lifted, Proposal, Setting};
use crate::mine::dotted::last_part;
use crate::mine::draft::Draft;
use crate::mine::notices::Subject;
use crate::mine::notices::documented::{self, Documented};
use crate::mine::only::only;
use crate::mine::parameter::{is_named, is_positional, is_required};
use crate::mine::public_surface::Surface;
use crate::pack::index::Kind;
use crate::syntax::literal::Literal;

/// The strings that stand for a switch, with its state.
const SWITCHES: [(&str, &str); 4] = [
    ("ON", "True"),
    ("OFF", "False"),
    ("on", "True"),
    ("off", "False"),
];

const RISK: &str = "the library recommends the successor, but it may take other values, or be read at another time";

/// Makes settings of a draft that reports a keyword of a function that configures the process.
pub fn refine(draft: Draft, history: &History) -> Vec<Draft> {
    let Proposal::Advice {
        argument: Some(keyword),
    } = &draft.candidate.action
    else {
        return vec![draft];
    };
    let Some(last) = history.sightings.last().filter(|_| history.configures()) else {
        return vec![draft];
    };
    let mut drafts = Vec::new();
    for setting in settings(history, keyword, last.surface) {
        let candidate = Candidate {
            action: Proposal::Setting(setting),
            confidence: Confidence::Risk(RISK.into()),
            ..draft.candidate.clone()
        };
        drafts.push(Draft {
            successor: draft.successor.clone(),
            ..candidate.into()
        });
    }
    drafts
}

/// One for the keyword, and one for each key of its dict that has a successor.
fn settings(history: &History, keyword: &str, at: &Surface) -> Vec<Setting> {
    let described = described(history);
    let own = fullest(&described, keyword);
    let successors = successors(history, at);
    let mut setting = Setting {
        keyword: keyword.into(),
        entry: None,
        default: default(&described, keyword),
        lifted: Lifted::Nothing,
    };
    if own.is_some_and(|own| own.kind == "dict") {
        let mut settings = entries(keyword, &described, &successors, at);
        settings.push(setting);
        return settings;
    }
    let mut markers = history
        .sightings
        .iter()
        .rev()
        .map(|sighting| sighting.marker);
    let is_ignored = markers
        .clone()
        .any(|marker| matches!(marker.subject, Subject::IgnoredArgument(_)));
    if is_ignored {
        (setting.default, setting.lifted) = (None, Lifted::Ignored);
    } else if let Some(variable) = markers.find_map(|marker| marker.variable.clone()) {
        setting.lifted = Lifted::Variable(variable);
    } else if let [successor] = &successors[..] {
        setting.lifted = call(keyword, own, successor, at).unwrap_or(Lifted::Nothing);
    }
    // A table may list a key as if it were a keyword.
    if let Some(owner) = own.and_then(|own| own.owner.clone()) {
        setting.entry = Some(std::mem::replace(&mut setting.keyword, owner));
    }
    vec![setting]
}

/// What all releases say of the function's parameters.
fn described(history: &History) -> Vec<Documented> {
    let mut all = Vec::new();
    for surface in history.surfaces {
        all.extend(parameters_of(history.api, surface));
    }
    all
}

/// A deprecated parameter often loses its text. A keyword goes before a key of the same name.
fn fullest<'d>(described: &'d [Documented], name: &str) -> Option<&'d Documented> {
    let namesakes = described.iter().filter(|it| it.name == name);
    namesakes.max_by_key(|it| (it.owner.is_none(), it.text.len()))
}

fn parameters_of(api: &str, surface: &Surface) -> Vec<Documented> {
    let object = surface.object(api);
    match object.and_then(|object| surface.definition(&object.entry.canonical)) {
        Some(definition) => documented::parameters(surface.text(definition)),
        None => Vec::new(),
    }
}

/// None if it is not the same in all releases that state it.
fn default(described: &[Documented], name: &str) -> Option<String> {
    let namesakes = described.iter().filter(|it| it.name == name);
    let mut stated: Vec<Literal> = namesakes.filter_map(Documented::default).collect();
    stated.dedup();
    only(stated).map(|value| value.to_string())
}

fn successors(history: &History, at: &Surface) -> Vec<Substitute> {
    let mut found: Vec<Substitute> = Vec::new();
    for sighting in history.sightings {
        let search = Search {
            api: history.api,
            old: &sighting.object,
            marker: sighting.marker,
            surface: at,
        };
        for name in &sighting.marker.substitutes {
            let Some(successor) = search.in_scope(name).or_else(|| search.misplaced(name)) else {
                continue;
            };
            let is_function =
                successor.object.entry.kind == Kind::Function && !successor.object.is_member;
            let canonical = &successor.object.entry.canonical;
            if is_function
                && found
                    .iter()
                    .all(|it| it.object.entry.canonical != *canonical)
            {
                found.push(successor);
            }
        }
    }
    found
}

fn entries(
    keyword: &str,
    described: &[Documented],
    successors: &[Substitute],
    at: &Surface,
) -> Vec<Setting> {
    let mut keys: Vec<&str> = Vec::new();
    for key in described
        .iter()
        .filter(|it| it.owner.as_deref() == Some(keyword))
    {
        keys.extend((!keys.contains(&key.name.as_str())).then_some(key.name.as_str()));
    }
    let mut settings = Vec::new();
    for successor in successors {
        let Some(key) = closest(last_part(&successor.path), &keys) else {
            continue;
        };
        let own = fullest(described, key);
        settings.extend(call(key, own, successor, at).map(|lifted| Setting {
            keyword: keyword.into(),
            entry: Some(key.into()),
            default: None,
            lifted,
        }));
    }
    settings
}

/// A call of its own, if the successor needs the setting's value and nothing else.
fn call(
    name: &str,
    own: Option<&Documented>,
    successor: &Substitute,
    at: &Surface,
) -> Option<Lifted> {
    let (path, signature) = (&successor.path, successor.object.entry.signature.as_ref()?);
    if signature.parameters.is_empty() {
        return own
            .filter(|own| own.kind == "bool")
            .map(|_| Lifted::Switch(format!("{path}()")));
    }
    let names: Vec<&str> = signature
        .parameters
        .iter()
        .map(|it| it.name.as_str())
        .collect();
    let receiver =
        signature.parameter(only(names.iter().copied()).or_else(|| closest(name, &names))?)?;
    let mut others = signature
        .parameters
        .iter()
        .filter(|other| *other != receiver);
    if !is_named(receiver) || others.any(is_required) {
        return None;
    }
    let mut cases = Vec::new();
    let taken = parameters_of(path, at);
    let taken = taken.iter().find(|it| it.name == receiver.name);
    if let Some(own) = own.filter(|own| own.kind == "str")
        && taken.is_some_and(|taken| taken.kind == "bool")
    {
        for (word, state) in SWITCHES.into_iter().filter(|(word, _)| own.offers(word)) {
            cases.push((format!("\"{word}\""), state.into()));
        }
        cases.first()?;
    }
    let is_first = signature.parameters.first() == Some(receiver) && is_positional(receiver);
    let replace = match is_first {
        true => format!("{path}($value)"),
        false => format!("{path}({}=$value)", receiver.name),
    };
    Some(Lifted::Call { replace, cases })
}

/// The one name that has the largest share of its words in common with `name`.
fn closest<'c>(name: &str, candidates: &[&'c str]) -> Option<&'c str> {
    let likeness = |other: &str| {
        let shared = other
            .split('_')
            .filter(|word| name.split('_').any(|own| own == *word));
        100 * shared.count() / (name.split('_').count() + other.split('_').count())
    };
    let best = candidates.iter().map(|other| likeness(other)).max()?;
    only(
        candidates
            .iter()
            .copied()
            .filter(|other| best > 0 && likeness(other) == best),
    )
}
