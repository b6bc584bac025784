//! A file keeps every byte outside an edit, or is left whole and reported.

use std::fs::File;

use crate::support::{FIXABLE, FIXED, Project};

/// What precedes the code in files as people save them.
pub const HEADERS: [&[u8]; 8] = [
    b"\xEF\xBB\xBF",
    b"\xEF\xBB\xBF# coding: utf-8\n# \xE8\xAE\xBE\xE5\xA4\x87\n",
    b"# -*- coding: gbk -*-\n# \xC9\xE8\xB1\xB8\n",
    b"#!/usr/bin/env python\n# coding=cp936\nname = '\xC9\xE8\xB1\xB8'\n",
    b"# coding: gb18030\n# \x94\x39\xFC\x36\n",
    // Both codes are U+5341, so no encoder gives this back.
    b"# coding: big5\n# \xA2\xCC\xA4\x51\n",
    // The second byte is that of a backslash.
    b"# vim: fileencoding=shift_jis\nname = '\x95\x5C'\n",
    b"# coding: latin_1\n# caf\xE9 \x81\x9D\n",
];

#[test]
fn every_encoding_gets_the_same_rewrite() {
    for header in HEADERS {
        let project = Project::new(&[("a.py", [header, FIXABLE.as_bytes()].concat())]);
        project.migrate(&[]).exits(0);
        assert_eq!(project.bytes("a.py"), [header, FIXED.as_bytes()].concat());
        project.assert_compiles("a.py");
    }
}

#[test]
fn line_endings_stay() {
    for ending in ["\r\n", "\r"] {
        let project = Project::new(&[("a.py", FIXABLE.replace('\n', ending).trim_end())]);
        project.migrate(&[]).exits(0);
        assert_eq!(project.read("a.py"), FIXED.replace('\n', ending).trim_end());
    }
}

#[test]
fn a_file_that_cannot_be_decoded_is_reported_and_the_others_go_on() {
    let with = |header: &[u8]| [header, FIXABLE.as_bytes()].concat();
    let utf16 = format!("\u{feff}{FIXABLE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases = [
        (
            with(b"x = 1\n# \xE8\xAE\xBE \xFF\n"),
            "bad.py:2:5: ",
            "not valid UTF-8",
        ),
        (
            with(b"# coding: gbk\n# \xC9\xE8 \xFF\n"),
            "bad.py:2:5: ",
            "not valid GBK",
        ),
        (
            with(b"# coding: ascii\n# \xC3\xA9\n"),
            "bad.py:2:3: ",
            "not valid ASCII",
        ),
        (with(b"# coding: klingon\n"), "bad.py:1:11: ", "`klingon`"),
        (
            with(b"\xEF\xBB\xBF# coding: gbk\n"),
            "bad.py:1:11: ",
            "byte order mark",
        ),
        (utf16, "bad.py:1:1: ", "UTF-16"),
    ];
    for (bytes, place, cause) in cases {
        let project = Project::new(&[("bad.py", &bytes[..]), ("good.py", FIXABLE.as_bytes())]);
        project
            .migrate(&["--format", "concise"])
            .exits(1)
            .stdout_has(place)
            .stdout_has(cause);
        project
            .migrate(&[])
            .exits(1)
            .stdout_has(place.trim_end_matches([':', ' ']))
            .stdout_has(cause);
        assert_eq!(
            (project.bytes("bad.py"), project.read("good.py")),
            (bytes, FIXED.into())
        );
    }
}

#[test]
fn a_huge_file_is_refused() {
    let project = Project::new(&[("huge.py", FIXABLE)]);
    File::options()
        .write(true)
        .open(project.path("huge.py"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    project
        .migrate(&[])
        .exits(1)
        .stdout_has("huge.py:1:1")
        .stdout_has("limit of 64 MB");
}
