//! Small pieces that the parts of a report share.

use maud::{Markup, html};

use crate::report::words::{one_line, visible};

/// A message, with what stands between backticks as code.
pub fn prose(text: &str) -> Markup {
    let text = one_line(text);
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

/// Part of a line of code, marked unless there is nothing to see.
pub fn marked(code: &str) -> Markup {
    html! { @if !code.is_empty() { mark { (visible(code)) } } }
}

pub fn note(class: &str, label: &str, text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            p.(class) { b { (label) } " " span { (prose(text)) } }
        }
    }
}

/// Anchors are made of numbers, so that no path has to be fit for a URL.
pub fn file_anchor(file_number: usize) -> String {
    format!("file-{file_number}")
}

pub fn site_anchor(file_number: usize, site_number: usize) -> String {
    format!("site-{file_number}-{site_number}")
}

pub fn cause_anchor(cause_number: usize) -> String {
    format!("cause-{cause_number}")
}
