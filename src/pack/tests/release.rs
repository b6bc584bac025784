use super::{garden, release};
use crate::base::release::Release;

#[test]
fn numbers_compare_as_numbers() {
    assert!(release("1.10") > release("1.2.9"));
    assert_eq!(release("1.10").to_string(), "1.10.0");
    assert_eq!(
        [release("1.10.0").short(), release("1.1.4").short()],
        ["1.10", "1.1.4"]
    );
    for text in [
        "",
        "1",
        "1.",
        "1.2.3.4",
        "1.+2",
        "v1.2",
        "1.2rc1",
        "1.99999999999",
    ] {
        assert!(text.parse::<Release>().is_err(), "{text}");
    }
}

#[test]
fn a_range_is_read_as_widely_as_its_numbers_allow() {
    let pack = garden(&[]);
    let known = pack.index.releases();
    for (text, start, target) in [
        ("1.1", "1.1.0", "1.1.4"),
        ("1.1.0", "1.1.0", "1.1.0"),
        ("1.1.1", "1.1.0", "1.1.0"),
        ("1.1.3", "1.1.4", "1.1.4"),
        ("1.10", "1.10.0", "1.10.0"),
    ] {
        assert_eq!(
            (known.start(text), known.target(text)),
            (Ok(release(start)), Ok(release(target))),
            "{text}"
        );
    }
}

#[test]
fn an_unknown_release_is_told_with_the_known_ones() {
    let error = garden(&[]).index.releases().target("1.3").unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown release `1.3`; the known ones are 1.0.0, 1.1.0, 1.1.4, 1.2.0, 1.10.0"
    );
}
