//! What every page shares: its frame and its stylesheet.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::report::words::visible;

/// A whole page, which loads nothing and runs no script.
pub fn page(title: &str, body: Markup) -> String {
    frame(title, body, "'none'")
}

/// A page that runs `script`, and no other.
pub(super) fn page_with_script(title: &str, body: Markup, script: &str) -> String {
    // A browser hashes the script with LF, however the source was checked out.
    let script = script.replace("\r\n", "\n");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let body = html! { (body) script { (PreEscaped(script)) } };
    frame(title, body, &format!("'sha256-{hash}'"))
}

fn frame(title: &str, body: Markup, scripts: &str) -> String {
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src {scripts}; \
         base-uri 'none'; form-action 'none'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (visible(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}
