//! The arguments of `pip install`, `conda install` and their kin. Nothing is run.
//!
//! The parser gets a copy of the commands in which what is not shell is blanked out, so that offsets stay true.

use tree_sitter::{Node, Parser};

use crate::base::text::{Span, line_end, next_line_start};
use crate::manifests::pin::{Obstacle, Pin};
use crate::manifests::range::Clause;
use crate::pack::Pack;

const PIP_LIKE: [&str; 5] = ["pip", "uv", "poetry", "pdm", "rye"];
const CONDA_LIKE: [&str; 4] = ["conda", "mamba", "micromamba", "pixi"];
const VERBS: [&str; 5] = ["install", "add", "create", "download", "update"];
/// After any other option, a bare name may be its value, as in `conda install -c NAME`.
const SWITCHES: [&str; 13] = [
    "-U",
    "-q",
    "-y",
    "--yes",
    "--pre",
    "--user",
    "--quiet",
    "--system",
    "--upgrade",
    "--no-deps",
    "--no-cache-dir",
    "--force-reinstall",
    "--break-system-packages",
];
/// A longer script is mostly data, such as an installer with its payload.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Installer {
    Pip,
    Conda,
}

/// The pins of the script at `span`.
pub fn script(text: &str, span: Span, pack: &Pack) -> Vec<Pin> {
    parse(text, span.start(), span.of(text).into(), pack)
}

/// The same for a script whose line breaks stand for spaces.
pub fn folded(text: &str, span: Span, pack: &Pack) -> Vec<Pin> {
    parse(
        text,
        span.start(),
        span.of(text).replace(['\n', '\r'], " ").into(),
        pack,
    )
}

/// The same for a command on each line, as in a Dockerfile.
pub fn lines(text: &str, span: Span, pack: &Pack) -> Vec<Pin> {
    let mut pins = Vec::new();
    let (mut start, mut command) = (span.start(), Vec::new());
    let mut next = start;
    while next < span.end() {
        let line = text[next..line_end(text, next).min(span.end())].trim_end();
        let length = next_line_start(text, next) - next;
        // Docker drops comments and empty lines inside an instruction.
        let is_dropped = line.is_empty() || line.trim_start().starts_with('#');
        let code = if is_dropped {
            ""
        } else {
            line.strip_suffix('\\').unwrap_or(line)
        };
        command.extend(code.bytes());
        command.resize(command.len() + length - code.len(), b' ');
        next += length;
        if !is_dropped && code == line || next >= span.end() {
            blank_instruction(&mut command);
            pins.extend(parse(text, start, std::mem::take(&mut command), pack));
            start = next;
        }
    }
    pins
}

/// Takes away `RUN`, and the JSON of `RUN ["pip", "install"]`.
fn blank_instruction(command: &mut [u8]) {
    let indentation = command.len() - command.trim_ascii_start().len();
    let Some((word, rest)) = command[indentation..].split_at_mut_checked(4) else {
        return;
    };
    if !word.trim_ascii_end().eq_ignore_ascii_case(b"RUN") {
        return;
    }
    word.fill(b' ');
    let list = rest.trim_ascii().strip_prefix(b"[");
    if !list.is_some_and(|list| list.trim_ascii_start().starts_with(b"\"") && list.ends_with(b"]"))
    {
        return;
    }
    let mut is_quoted = false;
    for byte in rest {
        is_quoted ^= *byte == b'"';
        if !is_quoted && b"[],".contains(byte) {
            *byte = b' ';
        }
    }
}

/// `code` stands at `offset` in the text.
fn parse(text: &str, offset: usize, mut code: Vec<u8>, pack: &Pack) -> Vec<Pin> {
    let has = |words: &[&str]| {
        words
            .iter()
            .any(|word| memchr::memmem::find(&code, word.as_bytes()).is_some())
    };
    if code.len() > MAX_BYTES
        || !has(&VERBS)
        || !(has(&PIP_LIKE) || has(&CONDA_LIKE) || has(&["PIP"]))
    {
        return Vec::new();
    }
    blank_templates(&mut code);
    let mut parser = Parser::new();
    let tree = parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()
        .and_then(|()| parser.parse(&code, None));
    let Some(tree) = tree else { return Vec::new() };
    let mut pins = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        pending.extend(node.named_children(&mut node.walk()));
        if node.kind() == "command" {
            pins.extend(installed(text, &words(node, text, offset), pack));
        }
    }
    pins
}

/// Makes GitHub's `${{ matrix.name }}` one variable.
fn blank_templates(code: &mut [u8]) {
    let mut from = 0;
    while let Some(start) = memchr::memmem::find(&code[from..], b"${{").map(|at| from + at) {
        let Some(length) = memchr::memmem::find(&code[start..], b"}}") else {
            return;
        };
        from = start + length + 2;
        code[start + 1..from].fill(b'x');
    }
}

/// The name and the arguments of a command, without the quotes around each.
fn words<'t>(command: Node, text: &'t str, offset: usize) -> Vec<&'t str> {
    let mut nodes: Vec<Node> = command
        .child_by_field_name("name")
        .and_then(|name| name.child(0))
        .into_iter()
        .collect();
    nodes.extend(command.children_by_field_name("argument", &mut command.walk()));
    let mut words = Vec::new();
    for node in nodes {
        let is_quoted = matches!(node.kind(), "string" | "raw_string");
        let quote = usize::from(is_quoted);
        let word = Span::new(
            offset + node.start_byte() + quote,
            (offset + node.end_byte()).saturating_sub(quote),
        );
        words.push(word.of(text));
    }
    words
}

fn installed(text: &str, words: &[&str], pack: &Pack) -> Vec<Pin> {
    if let [.., shell, option, code] = words
        && shell.ends_with("sh")
        && option.starts_with('-')
        && option.ends_with('c')
    {
        return script(text, Span::of_part(text, code), pack);
    }
    let Some((installer, verb)) = installer(words) else {
        return Vec::new();
    };
    let list = Span::of_part(text, words[verb]).start();
    let mut pins = Vec::new();
    for pair in words[verb..].windows(2) {
        let (previous, word) = (pair[0], pair[1]);
        let pin = match installer {
            Installer::Pip => Pin::requirement(text, word, pack),
            Installer::Conda => Pin::conda(text, word, pack),
        };
        let Some(mut pin) = pin else { continue };
        let may_be_value =
            previous.starts_with('-') && !previous.contains('=') && !SWITCHES.contains(&previous);
        // Without quotes the shell takes `name>=1.0` for a redirection, and the search for mentions reports it.
        let is_redirected = text[pin.span.end()..].starts_with(['>', '<']);
        if pin.name.of(text) == word && may_be_value || is_redirected {
            continue;
        }
        if pin.obstacle == Some(Obstacle::Unparsed) && word.contains(['$', '{', '%']) {
            pin = computed(pin, text, word);
        }
        pins.push(
            Pin {
                is_argument: true,
                ..pin
            }
            .in_list(list),
        );
    }
    pins
}

/// With the position of its verb. The last program before that counts, as in `conda run pip install`.
fn installer(words: &[&str]) -> Option<(Installer, usize)> {
    let mut installer = None;
    for (position, word) in words.iter().enumerate() {
        let program = word
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or(word)
            .to_ascii_lowercase();
        let program = program.trim_start_matches(['@', '$', '{', '(', '!', '%']);
        let name = program
            .split(|character: char| !character.is_ascii_alphabetic())
            .next()
            .unwrap_or(program);
        if position == 0 && ["echo", "printf"].contains(&name) {
            return None;
        } else if PIP_LIKE.contains(&name) || ["pipx", "pipenv"].contains(&name) {
            installer = Some(Installer::Pip);
        } else if CONDA_LIKE.contains(&name) {
            installer = Some(Installer::Conda);
        } else if VERBS.contains(word) {
            return Some((installer?, position));
        }
    }
    None
}

/// `name==$VERSION` allows the newest version that the file gives to that variable.
fn computed(pin: Pin, text: &str, word: &str) -> Pin {
    let pin = pin.held_by(Obstacle::Computed);
    let Some((_, value)) = word.split_once('=') else {
        return pin;
    };
    let variable = value
        .trim_matches(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let variable = variable.rsplit('.').next().unwrap_or(variable);
    let mut newest = pin;
    for (at, _) in text
        .match_indices(variable)
        .filter(|_| !variable.is_empty())
    {
        if text[..at]
            .ends_with(|character: char| character.is_ascii_alphanumeric() || character == '_')
        {
            continue;
        }
        let rest =
            text[at + variable.len()..line_end(text, at).max(at + variable.len())].trim_start();
        let Some(values) = rest.strip_prefix(['=', ':']) else {
            continue;
        };
        let values = values.split('#').next().unwrap_or(values);
        for value in
            values.split(|character: char| !character.is_ascii_alphanumeric() && character != '.')
        {
            let Some(clause) = Clause::parse(text, Span::of_part(text, value)) else {
                continue;
            };
            if value.contains('.')
                && newest
                    .lower_bound()
                    .is_none_or(|bound| bound.version < clause.version)
            {
                newest.clauses = vec![clause];
            }
        }
    }
    newest
}
