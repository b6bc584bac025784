use super::{garden, release};
use crate::pack::Pack;
use crate::pack::plan::{Plan, Selection};
use crate::pack::rule::{SYNTAX_ERROR, UNREADABLE_FILE};

fn pack() -> Pack {
    garden(&[
        (
            "fading",
            "deprecated = '1.1'\nremoved = '1.10'\nrename = 'garden.water'",
        ),
        ("gone", "removed = '1.1'"),
        ("shifted", "changed = '1.2'"),
    ])
}

fn selection(select: &[&str], ignore: &[&str]) -> Selection {
    let owned = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect();
    Selection {
        select: owned(select),
        ignore: owned(ignore),
        ..Selection::default()
    }
}

#[test]
fn the_range_decides_which_rules_apply() {
    let pack = pack();
    for (from, to, expected, skipped) in [
        (Some("1.0"), "1.0", "", 0),
        (Some("1.0"), "1.1", "fading deprecated, gone breaks", 0),
        (Some("1.1"), "1.2", "gone breaks, shifted behaviour", 0),
        (Some("1.2"), "1.10", "fading breaks, gone breaks", 0),
        (None, "1.1", "fading deprecated, gone breaks", 0),
        (None, "1.2", "fading deprecated, gone breaks", 1),
    ] {
        let plan = Plan::new(&pack, from.map(release), release(to), &Selection::default()).unwrap();
        let rules: Vec<_> = plan
            .rules
            .iter()
            .map(|planned| format!("{} {}", planned.rule.id, planned.impact.as_str()))
            .collect();
        assert_eq!(
            (rules.join(", ").as_str(), plan.skipped_meanings),
            (expected, skipped),
            "{from:?} to {to}"
        );
    }
}

#[test]
fn a_fix_needs_its_replacement_at_the_target() {
    let pack = pack();
    let fading = |to| {
        Plan::new(&pack, None, release(to), &Selection::default())
            .unwrap()
            .rules[0]
    };
    assert!(!fading("1.1").can_fix && fading("1.2").can_fix);
    assert_eq!(fading("1.10").old, release("1.0"));
}

#[test]
fn deselected_rules_stay_in_the_plan() {
    let pack = pack();
    let reported = |select, ignore| {
        let plan = Plan::new(&pack, None, release("1.2"), &selection(select, ignore)).unwrap();
        assert_eq!(plan.rules.len(), 2);
        ["fading", "gone", SYNTAX_ERROR, UNREADABLE_FILE].map(|id| plan.reports(id))
    };
    assert_eq!(reported(&["gone"], &[]), [false, true, true, true]);
    assert_eq!(
        reported(&[], &["gone", SYNTAX_ERROR]),
        [true, false, false, true]
    );
    assert_eq!(reported(&[SYNTAX_ERROR], &[]), [false, false, true, false]);
}

#[test]
fn errors() {
    let pack = pack();
    let error = |from, ignore| {
        Plan::new(
            &pack,
            Some(release(from)),
            release("1.2"),
            &selection(&[], ignore),
        )
        .unwrap_err()
    };
    assert!(
        error("1.10", &[])
            .to_string()
            .starts_with("--from 1.10 is after --to 1.2")
    );
    assert_eq!(
        error("1.0", &["fadng"]).to_string(),
        "unknown rule `fadng`; did you mean `fading`?"
    );
}

#[test]
fn an_example_is_checked_over_the_step_that_brings_its_change() {
    let pack = garden(&[
        ("other", "removed = '1.1'"),
        ("between", "changed = '1.5'"),
        ("ancient", "changed = '0.9'"),
    ]);
    for (id, to) in [("between", "1.10"), ("ancient", "1.0")] {
        let plan = Plan::for_example(&pack, pack.rule(id).unwrap());
        assert!(
            plan.to == release(to)
                && plan.unsafe_fixes
                && plan.reports(id)
                && !plan.reports("other"),
            "{id}"
        );
    }
}
