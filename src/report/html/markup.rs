//! Small pieces that the parts of a report share.

use super::escape;
use crate::base::text::{line_end, next_line_start};
use crate::pack::rule::Impact;
use crate::report::Site;
use crate::report::words::one_line;

/// A message, with what stands between backticks as code.
pub fn prose(text: &str) -> String {
    let text = escape(&one_line(text));
    if text.matches('`').count() % 2 == 1 {
        return text;
    }
    let piece = |(index, piece)| if index % 2 == 1 { format!("<code>{piece}</code>") } else { String::from(piece) };
    text.split('`').enumerate().map(piece).collect()
}

/// Part of a line of code, marked unless there is nothing to see.
pub fn marked(code: &str) -> String {
    if code.is_empty() { String::new() } else { format!("<mark>{}</mark>", escape(code)) }
}

pub fn badge(impact: Impact, count: usize) -> String {
    format!(r#"<span class="badge {0}">{count} left: {0}</span>"#, impact.as_str())
}

/// Anchors are made of numbers, so that no path has to be fit for a URL.
pub fn file_anchor(file_number: usize) -> String {
    format!("file-{file_number}")
}

pub fn site_anchor(file_number: usize, site_number: usize) -> String {
    format!("site-{file_number}-{site_number}")
}

/// A site's location without its path.
pub fn position(site: Site) -> String {
    let location = escape(&site.location());
    location.strip_prefix(&escape(&site.file.name)).unwrap_or(&location).trim_start_matches(':').into()
}

/// Lines as Python counts them, without their endings.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let starts = std::iter::successors(Some(0), move |&start| Some(next_line_start(text, start)));
    starts.take_while(move |&start| start < text.len()).map(|start| &text[start..line_end(text, start)])
}
