use super::{INDEX, KEYS_LINE, MANIFEST, file, garden, load, rule_file};
use crate::pack::Pack;

#[track_caller]
fn assert_fault(text: &str, line: usize, cause: &str) {
    let error = load(text).unwrap_err();
    assert!(
        error.file == "pack/rules.toml" && error.line == Some(line) && error.cause.contains(cause),
        "{error}\n{text}"
    );
}

/// The fault is on the last line of the keys.
#[track_caller]
fn assert_faulty_keys(keys: &str, cause: &str) {
    assert_fault(
        &rule_file(&[("a", keys)]),
        KEYS_LINE + keys.lines().count() - 1,
        cause,
    );
}

#[test]
fn files() {
    assert_fault("format = 1\n[[rule]\n", 2, "");
    assert_fault("[[rule]]\nid = 'a'\n", 1, "must start with `format = 1`");
    assert_fault("format = '1'\n", 1, "takes a whole number");
    assert_fault("\nformat = 2\n", 2, "newer msmigrate");
    assert_fault("format = 2\nnovelty = true\n", 1, "newer msmigrate");
    assert_fault("format = 1\nnovelty = true\n", 2, "unknown field `novelty`");
    assert_fault("format = 1\n\n[[rule]]\nid = 'a'\n", 4, "has no `summary`");
}

#[test]
fn rules_as_a_whole() {
    let id_line = 4;
    assert_fault(&rule_file(&[("A_b", "")]), id_line, "not an id");
    assert_fault(
        &rule_file(&[("syntax-error", "")]),
        id_line,
        "keeps for its own",
    );
    assert_fault(
        &rule_file(&[("a", ""), ("a", "")]),
        KEYS_LINE + 2,
        "another rule has the id `a`",
    );
    assert_fault(
        &rule_file(&[("a", "safety = 'unsafe'")]),
        id_line,
        "needs a `risk`",
    );
    assert_fault(
        &rule_file(&[("a", "deprecated = '1.2'\nremoved = '1.1'")]),
        id_line,
        "later release",
    );
    assert_fault(
        &rule_file(&[("a", "changed = '1.2'\nremoved = '1.2'")]),
        id_line,
        "cannot have `changed`",
    );
    let valid = rule_file(&[("a", "")]);
    assert_fault(
        &valid.replace("{ before = 'x' }", ""),
        id_line,
        "no example",
    );
    assert_fault(
        &valid.replace(", removed = '1.2'", ""),
        id_line,
        "names no release",
    );
    assert_fault(
        &valid.replace("api = 'garden.dig', ", ""),
        id_line,
        "has no `api`",
    );
}

#[test]
fn actions() {
    for (keys, cause) in [
        ("renam = 'garden.water'", "unknown field `renam`"),
        ("removed = 'soon'", "not a release number"),
        ("removed = 1.10", "expected a string"),
        ("api = 'dig'", "starts with `garden`"),
        ("risk = 'Some'", "needs `safety"),
        ("rename = 'garden.water()'", "not a dotted name"),
        (
            "rename = 'garden.water'\nreplace = 'garden.water()'",
            "both `rename` and `replace`",
        ),
        ("replace = 'garden.water('", "not one Python expression"),
        (
            "replace = 'garden.water($litres)'",
            "unknown hole `$litres`; this template can use $bed, $depth, $wet",
        ),
        (
            "argument = 'deep'",
            "in 1.1.4, `garden.dig(bed, depth=1, wet=False)` has no parameter `deep`",
        ),
        (
            "arguments = [{ rename = 'depth', to = 'feet' }]",
            "has no parameter `feet`",
        ),
        (
            "arguments = [{ rename = 'depth' }]",
            "an argument edit has the keys",
        ),
        (
            "arguments = [{ drop = 'wet', when = ['dry'] }]",
            "not a Python constant",
        ),
        (
            "arguments = [{ add = 'inches', value = '$value' }]",
            "unknown hole",
        ),
        ("query = '(cal) @site'", "bad tree-sitter query"),
        ("query = '(call) @site'", "no `@api`"),
        ("query = '(call function: (_) @api)'", "no `@site`"),
        (
            "query = '(call function: (_) @api) @site'\nreplace = '$x'",
            "unknown hole `$x`",
        ),
    ] {
        assert_faulty_keys(keys, cause);
    }
}

#[test]
fn settings() {
    let setting = "api = 'garden.configure'\n[rule.setting]\nkeyword = 'litres'";
    for (keys, cause) in [
        ("repeat = 'never'", "no `replace`"),
        ("replace = 'garden.water($value)'", "needs `repeat`"),
        ("ignored = true\ndefault = ['1']", "always goes"),
    ] {
        assert_faulty_keys(&format!("{setting}\n{keys}"), cause);
    }
    for (keys, cause) in [
        ("before = 'harvest'", "unknown milestone `harvest`"),
        ("joins = 'b'", "unknown host"),
        ("joins = 'a'", "cannot be a host"),
        ("leads = {}\njoins = 'b'", "both `leads` and `joins`"),
        ("otherwise = '$litres'", "unknown hole"),
        (
            "cases = [{ when = '1', value = '2', no_fix = 'No' }]",
            "both `value` and `no_fix`",
        ),
        (
            "blockers = [{ calls = ['os.*.x'], reason = 'No' }]",
            "not a pattern",
        ),
    ] {
        assert_faulty_keys(
            &format!("{setting}\nreplace = 'garden.water($value)'\nrepeat = 'never'\n{keys}"),
            cause,
        );
    }
}

#[test]
fn only_a_hole_with_a_type_can_be_reported_as_unknown() {
    assert_faulty_keys(
        "when = { bed = 'int' }\nunknown = ['depth']",
        "`when` has no hole `depth`",
    );
}

#[test]
fn the_dtypes_of_results() {
    for (keys, cause) in [
        (
            "calls = ['garden.dig']\ndtype = 'sand'",
            "`sand` is not among",
        ),
        ("calls = ['garden.*']", "name each call"),
        ("calls = ['garden.dig']\ngiven = 'soil'", "need a `dtype`"),
        (
            "calls = ['garden.dig']\ndtype = 'clay'\nitem = 2",
            "is 0 or 1",
        ),
    ] {
        let class = "[[class]]\nname = 'garden.tools.Tool'\ndtypes = { soil = ['clay'] }";
        let manifest = format!("{MANIFEST}{class}\n[[class.results]]\n{keys}\n");
        let error =
            Pack::load(vec![file("pack.toml", &manifest), file("index.txt", INDEX)]).unwrap_err();
        assert!(
            error.line.is_some() && error.cause.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_missing_file_is_named() {
    let error = Pack::load(vec![file("index.txt", INDEX)]).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("pack/pack.toml: this file is missing"),
        "{error}"
    );
}

#[test]
fn a_refused_extension_changes_nothing() {
    let mut pack = garden(&[("a", "")]);
    for (faulty, cause) in [
        (
            file("more.toml", &rule_file(&[("a", "")])),
            "another rule has the id",
        ),
        (file("pack.toml", MANIFEST), "another milestone has the id"),
        (
            file("pack.toml", "format = 1\nlibrary = 'zoo'"),
            "cannot extend",
        ),
        (file("index.txt", INDEX), "cannot bring an index"),
    ] {
        let error = pack
            .extend(vec![file("fine.toml", &rule_file(&[("b", "")])), faulty])
            .unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!((pack.rules.len(), pack.milestones.len()), (1, 1));
    }
}
