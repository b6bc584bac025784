//! For a terminal.

use super::sentences;
use crate::execute::compare::result::{Difference, Verdict, Verification};
use crate::execute::recording::format::Place;
use crate::report::paragraph::{Width, with_code_painted};
use crate::report::style::{self, paint};
use crate::report::words::{one_line, visible};

pub fn render(verification: &Verification, library: &str, width: Width) -> String {
    let mut out = String::new();
    for difference in &verification.differences {
        out += &cell(difference, width);
    }
    for test in &verification.tests {
        let lead = format!("the test `{}` passed before, and fails now", test.id);
        out += &first_line(test.failure.place.as_ref(), &lead);
        out += &detail(&test.failure.text, width);
    }
    if let Some(command) = &verification.command {
        let place = command
            .failure
            .as_ref()
            .and_then(|failure| failure.place.as_ref());
        out += &first_line(place, &sentences::command(command));
    }
    if !out.is_empty() {
        out.push('\n');
    }
    let tone = match verification.verdict() {
        Verdict::Same => style::GOOD,
        Verdict::Differs => style::ERROR,
        Verdict::NotCompared => style::WARNING,
    };
    out += &format!(
        "{}\n",
        paint(tone, &one_line(&sentences::verdict(verification, library)))
    );
    for line in [sentences::coverage(&verification.coverage)]
        .into_iter()
        .chain(sentences::notes(verification))
    {
        out += &format!("{}\n", with_code_painted(&width.wrap(&one_line(&line), 0)));
    }
    out
}

fn cell(difference: &Difference, width: Width) -> String {
    let mut out = first_line(
        difference.place.as_ref(),
        &format!("{} differs", sentences::heading(difference)),
    );
    out += &detail(&sentences::what(difference), width);
    out += &detail(&sentences::circumstances(difference).join("; "), width);
    for explanation in &difference.rules {
        out += &detail(
            &format!(
                "{}: [{}] {}",
                explanation.place, explanation.rule, explanation.message
            ),
            width,
        );
        out += &detail(&format!("help: {}", explanation.advice), width);
    }
    out
}

fn first_line(place: Option<&Place>, text: &str) -> String {
    let place =
        place.map(|place| paint(style::BOLD, &format!("{}: ", visible(&place.to_string()))));
    format!(
        "{}{}\n",
        place.unwrap_or_default(),
        with_code_painted(&one_line(text))
    )
}

fn detail(text: &str, width: Width) -> String {
    format!(
        "    {}\n",
        with_code_painted(&width.wrap(&one_line(text), 4)).replace('\n', "\n    ")
    )
}
