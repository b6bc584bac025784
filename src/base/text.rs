//! Byte ranges, lines, and edits of a text.

/// A range of bytes in a text. Statements are mostly spans, so it is kept small: no text that is read has 4 GB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self {
            start: narrow(start),
            end: narrow(end),
        }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start()..self.end()
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// Where a slice of `text` lies in it. Empty for any other string.
    pub fn of_part(text: &str, part: &str) -> Self {
        let start = part
            .as_ptr()
            .addr()
            .checked_sub(text.as_ptr().addr())
            .filter(|&start| start <= text.len());
        start.map_or_else(Self::default, |start| Self::new(start, start + part.len()))
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

/// Replaces `span` by `text`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// Applies edits that are sorted and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(Span::new(copied, edit.span.start()).of(text));
        result.push_str(&edit.text);
        copied = edit.span.end();
    }
    result.push_str(Span::new(copied, text.len()).of(text));
    result
}

/// Where the lines of a text start. As in Python, LF, CRLF and a bare CR each end a line.
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        Self {
            starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(),
        }
    }

    /// The 1-based line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The 1-based column of `offset`, in characters.
    pub fn column(&self, text: &str, offset: usize) -> usize {
        Span::new(self.starts[self.line(offset) - 1], offset)
            .of(text)
            .chars()
            .count()
            + 1
    }
}

pub fn line_start(text: &str, offset: usize) -> usize {
    let before = text.as_bytes().get(..offset).unwrap_or_default();
    memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1)
}

/// The end of the line that holds `offset`, before its line ending.
pub fn line_end(text: &str, offset: usize) -> usize {
    let after = text.as_bytes().get(offset..).unwrap_or_default();
    memchr::memchr2(b'\n', b'\r', after).map_or(text.len(), |at| offset + at)
}

pub fn next_line_start(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    end + ending_at(text, end).map_or(0, str::len)
}

/// Lines as Python counts them, without their endings.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let starts = std::iter::successors(Some(0), move |&start| Some(next_line_start(text, start)));
    starts
        .take_while(move |&start| start < text.len())
        .map(|start| &text[start..line_end(text, start)])
}

fn ending_at(text: &str, offset: usize) -> Option<&'static str> {
    let rest = text.get(offset..)?;
    ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|ending| rest.starts_with(ending))
}

/// The line ending to use for a line added near `offset`.
pub fn line_ending(text: &str, offset: usize) -> &'static str {
    ending_at(text, line_end(text, offset))
        .or_else(|| ending_at(text, line_end(text, 0)))
        .unwrap_or("\n")
}

/// The blanks that start the line that holds `offset`.
pub fn indentation(text: &str, offset: usize) -> &str {
    let line = Span::new(line_start(text, offset), line_end(text, offset)).of(text);
    let blanks = &line[..line.len() - line.trim_start_matches([' ', '\t', '\x0c']).len()];
    // A form feed resets Python's count of the indentation.
    blanks.rsplit('\x0c').next().unwrap_or(blanks)
}

pub fn starts_its_line(text: &str, offset: usize) -> bool {
    Span::new(line_start(text, offset), offset)
        .of(text)
        .trim()
        .is_empty()
}

/// What follows `offset` on its line, without leading blanks.
pub fn rest_of_line(text: &str, offset: usize) -> &str {
    Span::new(offset, line_end(text, offset))
        .of(text)
        .trim_start()
}
