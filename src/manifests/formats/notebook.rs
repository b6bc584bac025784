//! A notebook's `!pip install` lines, its shell cells, and the pin files that it writes.

use std::path::Path;

use super::requirements::{pip_line, without_comment};
use super::{mentions, shell};
use crate::base::text::Span;
use crate::manifests::kind::Kind;
use crate::manifests::pin::Pin;
use crate::pack::Pack;
use crate::syntax::cells::{self, Hidden};

pub fn pins(text: &str, pack: &Pack) -> Vec<Pin> {
    // Blanks take the place of the Python, so that offsets stay true.
    let mut commands = String::new();
    let mut pins = Vec::new();
    for (kind, line) in cells::hidden_lines(text) {
        if kind != Hidden::Magic {
            continue;
        }
        let command = line.of(text).trim_start().trim_start_matches(['!', '%']);
        pad(&mut commands, Span::of_part(text, command).start());
        commands.push_str(command);
    }
    for cell in cells::foreign_cells(text) {
        let kind = if cell.is_shell() {
            Some(Kind::Shell)
        } else {
            cell.file().and_then(|it| Kind::of(Path::new(it)))
        };
        for line in &cell.lines {
            match kind {
                Some(Kind::Shell | Kind::Commands) => {
                    pad(&mut commands, line.start());
                    commands.push_str(line.of(text));
                }
                Some(Kind::Requirements) => {
                    let pin = pip_line(text, without_comment(line.of(text)).trim_start(), pack);
                    pins.extend(pin.map(|pin| pin.in_list(cell.lines[0].start())));
                }
                _ => {}
            }
        }
    }
    let whole = Span::new(0, commands.len());
    pins.extend(shell::lines(&commands, whole, pack));
    mentions::add(&mut pins, &commands, whole, pack);
    pins
}

/// Ends the last line, and fills the next up to `length`.
fn pad(commands: &mut String, length: usize) {
    if commands.len() < length {
        commands.push('\n');
    }
    commands.push_str(&" ".repeat(length.saturating_sub(commands.len())));
}
