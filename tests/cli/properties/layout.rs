//! Lays a program out anew, with the same syntax tree.

use fastrand::Rng;
use proptest::prelude::Strategy;
use proptest::sample::select;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// One choice in so many is an odd one.
    rarity: u8,
    indent: &'static str,
}

impl Style {
    pub fn any() -> impl Strategy<Value = Self> {
        let choices = (select(&[24, 8, 3]), select(&["    ", "  ", "\t"]));
        choices.prop_map(|(rarity, indent)| Self { rarity, indent })
    }
}

pub struct Layout<'a> {
    rng: &'a mut Rng,
    word: &'a str,
    style: Style,
    comments: usize,
    text: String,
}

impl<'a> Layout<'a> {
    pub fn of(code: &str, style: Style, word: &'a str, rng: &'a mut Rng) -> String {
        let mut layout = Self {
            rng,
            word,
            style,
            comments: 0,
            text: String::new(),
        };
        layout.lines(code);
        if layout.rng.u8(..4) == 0 {
            layout
                .text
                .truncate(layout.text.trim_end_matches('\n').len());
        }
        layout.text
    }

    fn is_odd(&mut self) -> bool {
        self.rng.u8(..self.style.rarity) == 0
    }

    fn lines(&mut self, code: &str) {
        let lines: Vec<(usize, &str)> = code
            .lines()
            .map(|line| {
                (
                    (line.len() - line.trim_start().len()) / 4,
                    line.trim_start(),
                )
            })
            .collect();
        let (mut is_joined, mut in_one_line_block) = (false, false);
        for (position, &(depth, line)) in lines.iter().enumerate() {
            if !is_joined {
                self.start_line(depth);
            }
            self.statement(line);
            let is_simple = |(_, line): &(usize, &str)| !line.ends_with(':');
            let rest = &lines[position + 1..];
            if line.ends_with(':') {
                in_one_line_block =
                    rest.iter().take_while(|next| next.0 > depth).all(is_simple) && self.is_odd();
                is_joined = in_one_line_block;
            } else {
                let can_join = rest
                    .first()
                    .is_some_and(|next| next.0 == depth && is_simple(next));
                is_joined = can_join && (in_one_line_block || self.is_odd());
                in_one_line_block &= is_joined;
                if is_joined || self.is_odd() {
                    self.gap(false, "");
                    self.text.push(';');
                }
            }
            if is_joined {
                self.gap(false, " ");
            } else if self.is_odd() {
                self.comment();
            } else {
                self.text += if self.rng.u8(..10) == 0 { " \n" } else { "\n" };
            }
        }
    }

    fn start_line(&mut self, depth: usize) {
        while self.is_odd() {
            match self.rng.choice(["", "\n", "\n", "  \n", "\x0c\n"]).unwrap() {
                "" => self.comment(),
                blank => self.text += blank,
            }
        }
        if self.is_odd() && self.is_odd() {
            self.text.push('\x0c');
        }
        self.text += &self.style.indent.repeat(depth);
    }

    fn comment(&mut self) {
        self.comments += 1;
        let content = self.rng.choice([
            self.word,
            self.word,
            "it's (",
            "a, b)",
            "x; y:",
            "\"",
            "c:\\",
            "import it",
        ]);
        self.text += &format!(
            "{}# {} {}\n",
            " ".repeat(self.rng.usize(..3)),
            self.comments,
            content.unwrap()
        );
    }

    fn gap(&mut self, in_brackets: bool, usual: &str) {
        if !self.is_odd() {
            return self.text += usual;
        }
        match self.rng.u8(..if in_brackets { 12 } else { 3 }) {
            0 => return self.text += self.rng.choice([" ", "  ", "\t", "\x0c"]).unwrap(),
            1 => return self.text += " ",
            2 => self.text += " \\\n",
            3..7 => self.text += "\n",
            7..11 => self.comment(),
            _ => {
                self.text += "\n";
                self.comment();
            }
        }
        self.text += &" ".repeat(self.rng.choice([0, 2, 12, 12]).unwrap());
    }

    fn statement(&mut self, line: &str) {
        let tokens = self.with_optional_marks(tokens(line));
        let mut depth = 0;
        for (position, &(usual, token)) in tokens.iter().enumerate() {
            if position > 0 {
                self.gap(depth > 0, usual);
            }
            self.text += token;
            depth += i32::from(is_opening(token)) - i32::from(is_closing(token));
        }
    }

    /// Adds parentheses and trailing commas that change nothing.
    fn with_optional_marks<'t>(&mut self, mut tokens: Vec<Token<'t>>) -> Vec<Token<'t>> {
        let wrap = |tokens: &mut Vec<Token>, first: usize, end: usize| {
            tokens.insert(end, ("", ")"));
            let usual = std::mem::take(&mut tokens[first].0);
            tokens.insert(first, (usual, "("));
        };
        let (first, length) = (tokens[0].1, tokens.len());
        if first == "from" && self.rng.bool() {
            let names = tokens.iter().position(|token| token.1 == "import").unwrap() + 1;
            wrap(&mut tokens, names, length);
        }
        for end in (1..tokens.len()).rev() {
            if is_closing(tokens[end].1) && !is_opening(tokens[end - 1].1) && self.is_odd() {
                tokens.insert(end, ("", ","));
            }
        }
        if ["from", "import", "def", "class", "else", "pass"].contains(&first) {
            return tokens;
        }
        for start in (0..tokens.len()).rev() {
            let starts_value =
                start == 0 || ["=", "(", "[", ",", "return", "if"].contains(&tokens[start - 1].1);
            let ends = value_ends(&tokens, start);
            if starts_value && !ends.is_empty() && self.is_odd() && self.rng.bool() {
                wrap(&mut tokens, start, self.rng.choice(ends).unwrap());
            }
        }
        tokens
    }
}

/// A token after the blank that usually precedes it.
type Token<'t> = (&'static str, &'t str);

fn tokens(mut line: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while !line.is_empty() {
        let usual = if line.starts_with(' ') { " " } else { "" };
        line = line.trim_start();
        let until =
            |is_part: &dyn Fn(char) -> bool| line.find(|next| !is_part(next)).unwrap_or(line.len());
        let length = match line.chars().next().unwrap() {
            quote @ ('\'' | '"') => line[1..].find(quote).unwrap() + 2,
            '0'..='9' => until(&|next| next.is_ascii_digit() || next == '.'),
            '=' => until(&|next| next == '='),
            _ => until(&|next| next.is_alphanumeric() || next == '_').max(1),
        };
        tokens.push((usual, &line[..length]));
        line = &line[length..];
    }
    tokens
}

/// Where an expression that starts at a token can end: `a`, `a.b`, `a.b(c)`. Nowhere for a keyword or a target.
fn value_ends(tokens: &[Token], start: usize) -> Vec<usize> {
    let first = tokens[start].1;
    if is_closing(first) || ["if", "return"].contains(&first) {
        return Vec::new();
    }
    let (mut ends, mut depth) = (Vec::new(), 0);
    for (position, &(_, token)) in tokens.iter().enumerate().skip(start) {
        depth += i32::from(is_opening(token)) - i32::from(is_closing(token));
        if depth == 0 && token != "." {
            ends.push(position + 1);
            match tokens.get(position + 1).map(|next| next.1) {
                Some("." | "(") => {}
                Some("=") => return Vec::new(),
                _ => break,
            }
        }
    }
    ends
}

fn is_opening(token: &str) -> bool {
    ["(", "[", "{"].contains(&token)
}

fn is_closing(token: &str) -> bool {
    [")", "]", "}"].contains(&token)
}
