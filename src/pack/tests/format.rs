use super::{INDEX, MANIFEST, file, garden, rule_file};
use crate::pack::Pack;
use crate::pack::rule::{Action, ArgumentEdit, Change};
use crate::pack::setting::{Redundant, Repeat, Role};

#[test]
fn the_keys_choose_the_action() {
    let edits = "arguments = [
        { rename = 'depth', to = 'inches' },
        { drop = 'wet', when = ['False'] },
        { add = 'inches', value = '2' },
        { convert = 'bed', value = 'list($value)' },
    ]";
    let pack = garden(&[
        ("advice", "argument = 'wet'"),
        ("rename", "rename = 'garden.water'"),
        ("arguments", edits),
        ("call", "replace = 'garden.water($depth)'"),
        (
            "query",
            "query = '(call function: (_) @api arguments: (_ (_) @x)) @site'\nreplace = '$x'",
        ),
    ]);
    let actions: Vec<_> = pack.rules.iter().map(|rule| &rule.action).collect();
    let [
        Action::Report,
        Action::Rename { .. },
        Action::Arguments {
            rename: None,
            edits,
        },
        Action::Replace(_),
        Action::Replace(_),
    ] = actions[..]
    else {
        panic!("{actions:?}")
    };
    use ArgumentEdit::{Add, Convert, Drop, Rename};
    assert!(matches!(
        edits[..],
        [Rename { .. }, Drop { .. }, Add { .. }, Convert { .. }]
    ));
}

#[test]
fn a_rule_with_its_own_release_takes_none_from_the_file() {
    let pack = garden(&[("a", "deprecated = '1.1'")]);
    assert!(matches!(
        pack.rules[0].change,
        Change::Deprecated { removed: None, .. }
    ));
}

#[test]
fn settings() {
    let setting = |keys| format!("api = 'garden.configure'\n[rule.setting]\nkeyword = 'k'\n{keys}");
    let pack = garden(&[
        (
            "guest",
            &setting("replace = 'garden.water(k=$value)'\nrepeat = 'equal'\njoins = 'host'"),
        ),
        (
            "host",
            &setting(
                "replace = 'garden.water()'\nrepeat = 'never'\nleads = {}\ncases = [{ when = 'True' }]",
            ),
        ),
        ("dead", &setting("ignored = true")),
    ]);
    let [guest, host, dead] = &pack.rules[..] else {
        panic!()
    };
    assert_eq!(guest.host(), Some("host"));
    assert_eq!(
        guest
            .conversion()
            .unwrap()
            .otherwise
            .as_ref()
            .unwrap()
            .source,
        "$value"
    );
    let host = host.conversion().unwrap();
    assert!(
        host.otherwise.is_none()
            && host.repeat == Repeat::Never
            && matches!(host.role, Role::Leads { .. })
    );
    assert!(matches!(
        dead.setting().unwrap().redundant,
        Redundant::Always
    ));
}

#[test]
fn patterns() {
    let pack = garden(&[]);
    let is_quiet = |path| {
        pack.milestones[0]
            .quiet
            .iter()
            .any(|pattern| pattern.matches(path))
    };
    assert!(
        ["garden.dig", "garden.plans.a.b", "garden.tools.a.Spade"]
            .into_iter()
            .all(is_quiet)
    );
    assert!(
        !["garden.digger", "garden.plans", "garden.tools.Spade.clean"]
            .into_iter()
            .any(is_quiet)
    );
}

#[test]
fn files_from_windows_read_the_same() {
    let rules = rule_file(&[("a", "")]).replace("'x'", "'''\nx\ny\n'''");
    let files = [
        ("pack.toml", MANIFEST),
        ("index.txt", INDEX),
        ("rules.toml", &rules),
    ]
    .map(|(name, text)| file(name, &format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(
        Pack::load(files.into()).unwrap().rules[0].examples[0].before,
        "x\ny\n"
    );
}

#[test]
fn an_extension_may_be_rule_files_only() {
    let mut pack = garden(&[("a", "")]);
    pack.extend(vec![
        file("more.toml", &rule_file(&[("b", "")])),
        file("README.md", "Notes"),
    ])
    .unwrap();
    assert!(pack.rule("a").is_some() && pack.rule("b").is_some());
}
