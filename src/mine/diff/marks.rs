//! Finds the brackets and comments in lines of a hunk, which the parser cannot read until they are balanced.

#[derive(Clone, Copy)]
pub enum Mark {
    Open { closer: char },
    Close,
    Comment,
}

/// Those outside strings, each with its offset. A string that is not closed ends with its line.
pub fn marks(text: &str) -> Vec<(usize, Mark)> {
    let mut found = Vec::new();
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (_, '\\') => drop(characters.next()),
            (_, '\n') => quote = None,
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(') => found.push((at, Mark::Open { closer: ')' })),
            (None, '[') => found.push((at, Mark::Open { closer: ']' })),
            (None, '{') => found.push((at, Mark::Open { closer: '}' })),
            (None, ')' | ']' | '}') => found.push((at, Mark::Close)),
            (None, '#') => {
                found.push((at, Mark::Comment));
                characters.find(|(_, next)| *next == '\n');
            }
            (None, _) => {}
        }
    }
    found
}
