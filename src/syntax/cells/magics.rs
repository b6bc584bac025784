//! Reads one cell as IPython does: magics, shell lines and requests for help.

use super::scaffold::{AROUND_STATEMENT, AROUND_VALUE, Hidden, UNKNOWN, hider};
use crate::base::text::{Lines, Span, indentation, line_end, next_line_start};
use crate::syntax::lexical::{Mark, is_name, is_name_char, marks};
use crate::syntax::lower::check;

/// The magics that run Python in the notebook's own process: the rest of their line, or of their cell.
const RUN_PYTHON: [&str; 9] = [
    "time", "timeit", "prun", "debug", "capture", "memit", "lprun", "mprun", "snakeviz",
];
/// Common magics, which need no `%` in a cell of one line.
const AUTOMATIC: [&str; 16] = [
    "cat",
    "cd",
    "conda",
    "cp",
    "env",
    "load_ext",
    "ls",
    "matplotlib",
    "mkdir",
    "mv",
    "pip",
    "pwd",
    "rm",
    "run",
    "time",
    "timeit",
];

/// What goes before the cell's marker, and the cell as valid Python. None if it is in another language.
pub fn as_python(source: &str) -> Option<(String, String)> {
    let cell_magic = source
        .trim_start()
        .strip_prefix("%%")
        .map(|rest| name_and_arguments(rest).0);
    if cell_magic.is_some_and(|name| !RUN_PYTHON.contains(&name)) {
        return None;
    }
    let code = masked(source);
    // IPython takes away an indentation that the whole cell has.
    let first = code
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let is_indented = first.is_some_and(|line| !indentation(line, 0).is_empty());
    let opening = if is_indented {
        format!("with {UNKNOWN}:")
    } else {
        String::new()
    };
    let whole = format!("{opening}\n{code}");
    let Err(error) = check(&whole) else {
        return Some((opening, code));
    };
    if source.trim().lines().count() == 1 && AUTOMATIC.contains(&name_and_arguments(source).0) {
        return Some((
            String::new(),
            magic("", source.trim_end()) + &source[source.trim_end().len()..],
        ));
    }
    let lines: Vec<&str> = physical_lines(source).collect();
    let faulty = Lines::new(&whole)
        .line(error.span.start())
        .saturating_sub(2)
        .min(lines.len().saturating_sub(1));
    let hide = |(index, line)| {
        hider(
            if index == faulty {
                Hidden::Fault
            } else {
                Hidden::Invalid
            },
            "",
        ) + line
    };
    Some((
        String::new(),
        lines.into_iter().enumerate().map(hide).collect(),
    ))
}

fn physical_lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, rest) = rest.split_at(next_line_start(rest, 0));
        (!line.is_empty()).then_some(line)
    })
}

fn name_and_arguments(text: &str) -> (&str, &str) {
    let (name, arguments) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (name, arguments.trim_start())
}

/// IPython's syntax counts only at the start of a logical line.
fn masked(mut rest: &str) -> String {
    let mut code = String::new();
    while !rest.is_empty() {
        let Some(start) = magic_start(&rest[..line_end(rest, 0)]) else {
            let line;
            (line, rest) = rest.split_at(logical_line_length(rest));
            code += line;
            continue;
        };
        let mut end = line_end(rest, 0);
        while rest[..end].ends_with('\\') && end < rest.len() {
            end = line_end(rest, next_line_start(rest, end));
        }
        let next = next_line_start(rest, end);
        code += &[
            &rest[..start],
            &magic(&rest[..start], &rest[start..end]),
            &rest[end..next],
        ]
        .concat();
        rest = &rest[next..];
    }
    code
}

fn logical_line_length(text: &str) -> usize {
    let mut depth = 0_usize;
    for (mark, span) in marks(text) {
        match mark {
            Mark::Open => depth += 1,
            Mark::Close => depth = depth.saturating_sub(1),
            Mark::Newline if depth == 0 => return span.end(),
            Mark::Newline | Mark::Comment | Mark::Fault => {}
        }
    }
    text.len()
}

fn magic_start(line: &str) -> Option<usize> {
    let code = line.trim_start();
    let asks_for_help = code.trim_end().ends_with('?')
        && code
            .trim_end()
            .chars()
            .all(|next| is_name_char(next) || ".*?[]-".contains(next));
    if code.starts_with(['%', '!', '?']) || asks_for_help {
        return Some(line.len() - code.len());
    }
    let (target, value) = line.split_once('=')?;
    let is_plain = !target.contains('#') && target.matches(['"', '\'']).count() % 2 == 0;
    let value = value.trim_start();
    (is_plain && value.starts_with(['%', '!'])).then(|| line.len() - value.len())
}

/// `command` as Python. `before` is its indentation, or the start of an assignment.
fn magic(before: &str, command: &str) -> String {
    let is_value = !before.trim().is_empty();
    let (name, arguments) = name_and_arguments(command.trim_start_matches('%'));
    // The first line of a cell magic must stay first, so it is no statement that another could be put above.
    let unknown = if command.starts_with("%%") {
        String::new()
    } else {
        format!("{UNKNOWN}()")
    };
    let (kind, stand_in) = match name {
        "run" => (
            Hidden::Run,
            import_of(arguments)
                .filter(|_| !is_value)
                .unwrap_or(unknown),
        ),
        "env" | "set_env" => (
            Hidden::Magic,
            assignment_of(arguments)
                .filter(|_| !is_value)
                .unwrap_or(unknown),
        ),
        "capture" => (Hidden::Magic, unknown),
        _ if RUN_PYTHON.contains(&name) && arguments.contains(['(', '.', '=']) => {
            match with_code_in_sight(command, arguments, is_value) {
                Some(code) => return code,
                None => (Hidden::Fault, unknown),
            }
        }
        _ => (Hidden::Magic, unknown),
    };
    let hide = |(index, line)| match index {
        0 => hider(kind, &stand_in) + line,
        _ => {
            hider(
                if kind == Hidden::Fault {
                    Hidden::Invalid
                } else {
                    Hidden::Magic
                },
                "",
            ) + line
        }
    };
    physical_lines(command).enumerate().map(hide).collect()
}

/// The code is what is left when as few words as possible are taken for options.
fn with_code_in_sight(command: &str, arguments: &str, is_value: bool) -> Option<String> {
    const MAX_OPTIONS: usize = 12;
    let [open, close] = if is_value {
        AROUND_VALUE
    } else {
        AROUND_STATEMENT
    };
    let tails = std::iter::successors(Some(arguments), |tail| Some(name_and_arguments(tail).1));
    tails
        .take(MAX_OPTIONS)
        .filter(|tail| !tail.is_empty() && !tail.starts_with('-'))
        .find_map(|tail| {
            let head = Span::new(0, command.len() - tail.len()).of(command);
            let code = format!("{open}{head}{close}{tail}");
            (!head.contains('\'') && check(&code).is_ok()).then_some(code)
        })
}

/// `%run` leaves the names of a script in the notebook.
fn import_of(arguments: &str) -> Option<String> {
    let mut words = arguments
        .split_whitespace()
        .map(|word| word.trim_matches(['"', '\'']));
    let path = words
        .find(|word| !word.starts_with('-'))
        .filter(|path| !path.ends_with(".ipynb"))?;
    let path = path.strip_suffix(".py").unwrap_or(path);
    let names: Vec<&str> = path
        .split(['/', '\\', '.'])
        .filter(|name| !name.is_empty())
        .collect();
    let import = format!("from {} import *", names.join("."));
    (names.iter().all(|name| is_name(name)) && check(&import).is_ok()).then_some(import)
}

fn assignment_of(arguments: &str) -> Option<String> {
    let (name, _) = arguments.split_once(['=', ' '])?;
    is_name(name).then(|| format!("os.environ['{name}'] = {UNKNOWN}()"))
}
