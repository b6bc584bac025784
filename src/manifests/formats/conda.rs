//! conda's `environment.yml`.

use super::requirements::{alone, pip_line, without_comment};
use super::yaml;
use crate::base::text::{Span, line_end, line_start};
use crate::manifests::pin::Pin;
use crate::pack::Pack;
use crate::syntax::parse::SyntaxError;

pub fn pins(text: &str, pack: &Pack) -> Result<Vec<Pin>, SyntaxError> {
    // Other files have such names too, and a recipe is a template.
    if !text.contains("dependencies") {
        return Ok(Vec::new());
    }
    let mut pins = Vec::new();
    for scalar in yaml::scalars(text)? {
        let item = scalar.span.of(text);
        let pin = match &scalar.keys[..] {
            [list] if list == "dependencies" => Pin::conda(text, item, pack),
            [list, pip] if list == "dependencies" && pip == "pip" => pip_line(text, item, pack),
            _ => None,
        };
        let Some(pin) = pin else { continue };
        let line = Span::new(
            line_start(text, scalar.span.start()),
            line_end(text, scalar.span.start()),
        )
        .of(text);
        let line = without_comment(line);
        let is_alone = line
            .trim_start_matches([' ', '-'])
            .trim_matches(['"', '\''])
            == item
            && line.contains("- ");
        pins.push(
            if is_alone {
                alone(pin, text, line)
            } else {
                pin
            }
            .in_list(scalar.keys.len()),
        );
    }
    Ok(pins)
}
