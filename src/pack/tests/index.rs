use super::{INDEX, MANIFEST, file, garden, release};
use crate::pack::Pack;
use crate::pack::index::Lookup;

fn describe(pack: &Pack, path: &str, at: &str) -> String {
    match pack.index.lookup(path, release(at)) {
        Lookup::Present(entry) => {
            let signature = entry
                .signature
                .map(|signature| signature.to_string())
                .unwrap_or_default();
            format!(
                "{}{signature}{}",
                entry.canonical,
                if entry.starred { " *" } else { "" }
            )
        }
        Lookup::Absent { missing } => format!("no {missing}"),
        Lookup::Unknown => "?".into(),
    }
}

#[test]
fn lookups() {
    let pack = garden(&[]);
    for (path, at, expected) in [
        ("garden", "1.0", "garden"),
        (
            "garden.dig",
            "1.1.4",
            "garden.dig(bed, depth=1, wet=False) *",
        ),
        ("garden.dig", "1.2", "garden.dig(bed, *, inches=1) *"),
        ("garden.water", "1.10", "garden.water(litres)"),
        ("garden.water", "1.1", "no garden.water"),
        ("garden.sow.more", "1.2", "no garden.sow"),
        // Aliases. A star import brings a name, not the object behind it.
        ("garden.Spade", "1.0", "garden.tools.Spade(size) *"),
        ("garden.kit.Spade", "1.0", "garden.tools.Spade(size)"),
        ("garden.kit.Rake.size", "1.0", "no garden.kit.Rake"),
        ("garden.prune", "1.0", "garden.prune.prune(tree)"),
        ("garden.loop", "1.0", "?"),
        ("garden.outside", "1.0", "?"),
        // Inheritance.
        (
            "garden.Spade.clean",
            "1.0",
            "garden.tools.Spade.clean(brush)",
        ),
        ("garden.Spade.clean", "1.1", "garden.tools.Tool.clean()"),
        ("garden.Spade.sharpen", "1.1", "no garden.Spade.sharpen"),
        ("garden.tools.Hose.read", "1.1", "?"),
        // What the index cannot tell is never absent.
        ("garden.native.anything", "1.0", "?"),
        ("garden.native.late", "1.0", "?"),
        ("garden.generated.x", "1.0", "?"),
        ("garden.dig.__name__", "1.0", "?"),
        ("garden.dig", "1.5", "?"),
        ("zoo", "1.0", "?"),
        ("", "1.0", "?"),
    ] {
        assert_eq!(describe(&pack, path, at), expected, "{path} in {at}");
    }
}

#[test]
fn canonical_paths_keep_what_is_not_known() {
    let pack = garden(&[]);
    for (path, expected) in [
        ("garden.kit.Spade", "garden.tools.Spade"),
        ("garden.kit.Rake.size", "garden.tools.Rake.size"),
        ("garden.outside.x", "numpy.zeros.x"),
        ("garden.loop.x", "garden.loop.x"),
        ("os.path.join", "os.path.join"),
    ] {
        assert_eq!(pack.index.canonical(path, release("1.0")), expected);
    }
}

#[test]
fn every_line_is_found_whatever_the_size() {
    for size in [0, 1, 2, 3, 500] {
        let lines: String = (0..size)
            .map(|number| format!("\ngarden.é{number:03} | 1.0.0.. | value"))
            .collect();
        let index = format!("format 1\nreleases 1.0.0\ngarden | 1.0.0.. | module{lines}");
        let pack =
            Pack::load(vec![file("pack.toml", MANIFEST), file("index.txt", &index)]).unwrap();
        for path in (0..size).map(|number| format!("garden.é{number:03}")) {
            assert_eq!(describe(&pack, &path, "1.0"), path);
        }
        assert_eq!(describe(&pack, "garden.é999", "1.0"), "no garden.é999");
    }
}

#[test]
fn faults_have_their_line() {
    for (good, bad, line, cause) in [
        ("format 1", "garden", 1, "starts with the line"),
        ("format 1", "format 2", 1, "newer msmigrate"),
        ("1.1.0 1.1.4", "1.1.4 1.1.0", 2, "oldest first"),
        (
            "garden | 1.0.0.. | module",
            "garden 1.0.0.. module",
            3,
            "with tabs",
        ),
        ("garden.Spade |", "garden.spade |", 5, "sorted"),
        ("star | garden.tools.Spade", "star", 4, "not a dotted name"),
        (
            "star | garden.tools.Spade",
            "stars | garden.tools.Spade",
            4,
            "unknown flag",
        ),
        ("(**options)", "(**)", 5, "not a Python parameter list"),
        ("garden.dig | 1.2.0..", "garden.dig | 1.1.0..", 7, "overlap"),
        (
            "garden.dig | 1.2.0..",
            "garden.dig | 1.3.0..",
            7,
            "not in the header",
        ),
        (
            "garden.dig | 1.2.0..",
            "garden.dig | 1.2.0..1.2.0",
            7,
            "empty",
        ),
        ("| unknown", "| thing", 8, "unknown kind"),
    ] {
        let files = vec![
            file("pack.toml", MANIFEST),
            file("index.txt", &INDEX.replacen(good, bad, 1)),
        ];
        let error = Pack::load(files).unwrap_err();
        assert!(
            error.file == "pack/index.txt"
                && error.line == Some(line)
                && error.cause.contains(cause),
            "{bad}: {error}"
        );
    }
}
