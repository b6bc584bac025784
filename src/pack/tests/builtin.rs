use crate::pack::Pack;
use crate::pack::index::Lookup;
use crate::pack::load::builtin_files;
use crate::pack::plan::Plan;
use crate::syntax::parse::Syntax;

#[test]
fn passes_the_checks_that_a_run_skips() {
    for (position, pack) in Pack::builtin().unwrap().packs().enumerate() {
        assert_eq!(
            Pack::load(builtin_files(position)).unwrap().rules.len(),
            pack.rules.len()
        );
    }
}

#[test]
fn every_name_in_a_rule_is_in_the_index() {
    let pack = Pack::builtin().unwrap();
    let releases = pack.index.releases();
    for rule in &pack.rules {
        // The index may not see a compiled name, so there only a run shows that it exists.
        let is_run = rule.examples.iter().any(|example| example.run.is_some());
        let is_shown = |name, release| match pack.index.lookup_either_way(name, release) {
            Lookup::Present(_) => true,
            Lookup::Unknown => is_run,
            Lookup::Absent { .. } => false,
        };
        let old = rule.old_release(releases);
        // A name for another library has a line, and reads as unknown.
        let has_line = || pack.index.paths(old).any(|path| path == rule.api);
        assert!(is_shown(&rule.api, old) || has_line(), "{}", rule.id);
        for name in rule
            .replacement_names()
            .into_iter()
            .filter(|name| name.starts_with(&pack.library))
        {
            for release in [
                rule.change.new_release(releases),
                releases.target("2.10").unwrap(),
            ] {
                assert!(is_shown(name, release), "{name}");
            }
        }
    }
}

#[test]
fn every_example_is_python_and_has_a_plan() {
    let pack = Pack::builtin().unwrap();
    for rule in &pack.rules {
        let plan = Plan::for_example(&pack, rule);
        assert!(
            plan.reports(&rule.id) && rule.host().is_none_or(|host| plan.reports(host)),
            "{}",
            rule.id
        );
        for text in rule
            .examples
            .iter()
            .flat_map(|example| [&example.before].into_iter().chain(&example.after))
        {
            assert!(Syntax::parse(text).is_ok(), "{text}");
        }
    }
}
