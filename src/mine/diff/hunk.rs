//! One hunk of a unified diff.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Kept,
    Removed,
    Added,
}

#[derive(Debug)]
pub struct Hunk<'t> {
    /// What follows the second `@@`: the start of the last unindented line above the hunk.
    pub heading: &'t str,
    pub starts_file: bool,
    pub lines: Vec<(Tag, &'t str)>,
}

/// A line such as `@@ -3,7 +3,8 @@ class Bed:`.
pub struct Header<'t> {
    pub old: Extent,
    pub new: Extent,
    heading: &'t str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    start: usize,
    count: usize,
}

/// The unchanged lines that a diff usually shows after a change.
const CONTEXT_LINES: usize = 3;

impl Extent {
    fn parse(text: &str) -> Option<Self> {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some(Self {
            start: start.parse().ok()?,
            count: count.parse().ok()?,
        })
    }

    pub fn is_no_file(self) -> bool {
        self == Self { start: 0, count: 0 }
    }
}

impl<'t> Header<'t> {
    pub fn parse(line: &'t str) -> Option<Self> {
        let (extents, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
        let (old, new) = extents.split_once(" +")?;
        Some(Self {
            old: Extent::parse(old)?,
            new: Extent::parse(new)?,
            heading: heading.trim(),
        })
    }

    /// Reads the hunk from the lines below the header, and tells how many it took. They may end early.
    pub fn read(&self, below: &[&'t str]) -> (Hunk<'t>, usize) {
        let (mut old_left, mut new_left) = (self.old.count, self.new.count);
        let (mut lines, mut taken) = (Vec::new(), 0);
        for (at, line) in below.iter().enumerate() {
            let starts_next_file = line.starts_with("--- ")
                && matches!(below[at + 1..], [new, header, ..] if new.starts_with("+++ ") && header.starts_with("@@ "));
            let tag = match line.bytes().next() {
                Some(b'\\') => {
                    taken += 1;
                    continue;
                }
                // Mail and editors strip the space of an empty line.
                Some(b' ') | None if old_left > 0 && new_left > 0 => Tag::Kept,
                Some(b'-') if old_left > 0 && !starts_next_file => Tag::Removed,
                Some(b'+') if new_left > 0 => Tag::Added,
                _ => break,
            };
            old_left -= usize::from(tag != Tag::Added);
            new_left -= usize::from(tag != Tag::Removed);
            lines.push((tag, line.get(1..).unwrap_or_default()));
            taken += 1;
        }
        // Where added lines are cut off, the lines that they replace would read as removals.
        if new_left > 0 && (new_left != old_left || new_left > CONTEXT_LINES) {
            while lines
                .last()
                .is_some_and(|(tag, text)| *tag != Tag::Kept || text.is_empty())
            {
                lines.pop();
            }
        }
        (
            Hunk {
                heading: self.heading,
                starts_file: self.old.start <= 1,
                lines,
            },
            taken,
        )
    }
}
