//! What every page shares: its frame, its stylesheet, and the way text gets into it.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::report::words::visible;

/// A whole page, which loads nothing and runs no script. `title` is text, and `body` is markup.
pub fn page(title: &str, body: &str) -> String {
    frame(title, body, "'none'")
}

/// A page that runs `script`, and no other.
pub(super) fn page_with_script(title: &str, body: &str, script: &str) -> String {
    // A browser hashes the script with LF, however the source was checked out.
    let script = script.replace("\r\n", "\n");
    let allowed = format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(&script)));
    frame(title, &format!("{body}<script>{script}</script>\n"), &allowed)
}

/// One line of text, for an element or a quoted attribute. Control and bidi characters become symbols.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in visible(text).chars() {
        match character {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '"' => out += "&quot;",
            '\'' => out += "&#39;",
            _ => out.push(character),
        }
    }
    out
}

fn frame(title: &str, body: &str, scripts: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src {scripts}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}</body>
</html>
"#,
        title = escape(title),
        style = include_str!("style.css"),
    )
}
