//! Blocks that run as one program, and the way from that program's outcome back into their file.

use std::path::{Component, PathBuf};

use super::block::Block;
use super::{imports, markdown, rst, written};
use crate::base::sources::{FileId, SourceFile};
use crate::base::text::{Edit, Span, apply};
use crate::pack::Pack;
use crate::syntax::cells;

/// Stands between the cells that write one file.
const SEAM: &str = "#\u{FDD2}\n";
/// The cell of a document's prelude. Its blocks follow.
const PRELUDE: usize = 1;

pub struct Program {
    pub host: FileId,
    pub host_text: String,
    /// What the engine takes it for.
    pub file: SourceFile,
    pub text: String,
    /// Finds all the blocks of the host.
    find: fn(&str) -> Vec<Block>,
    /// The positions of its own among them.
    positions: Vec<usize>,
}

/// The host, with a migrated program written into it.
pub struct Rewritten {
    pub edits: Vec<Edit>,
    pub text: String,
    pub blocks: Vec<Block>,
}

impl Program {
    /// The blocks of a document are the cells of a notebook: they share their names, and may run more than once.
    pub fn of_document(
        host: FileId,
        file: &SourceFile,
        host_text: String,
        pack: &Pack,
    ) -> Option<Self> {
        let is_rst = file
            .path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("rst"));
        let find = if is_rst {
            rst::blocks
        } else {
            markdown::blocks
        };
        let codes: Vec<String> = find(&host_text)
            .iter()
            .map(|block| block.code(&host_text))
            .collect();
        if codes.is_empty() || cells::is_reserved_in(&host_text) {
            return None;
        }
        let numbered = (PRELUDE + 1..).zip(
            codes
                .iter()
                .map(|code| code.strip_suffix('\n').unwrap_or(code)),
        );
        let prelude = imports::prelude(&cells::join(numbered.clone()), pack);
        let text = cells::join([(PRELUDE, prelude.trim_end())].into_iter().chain(numbered));
        Some(Self {
            host,
            host_text,
            file: file.clone(),
            text,
            find,
            positions: (0..codes.len()).collect(),
        })
    }

    /// One for each time that a notebook writes a file anew.
    pub fn of_notebook(host: FileId, notebook: &SourceFile, host_text: &str) -> Vec<Self> {
        let mut programs: Vec<Self> = Vec::new();
        for (position, cell) in written::cells(host_text).into_iter().enumerate() {
            let code = cell.block.code(host_text);
            let path = resolved(notebook.path.with_file_name(&cell.file));
            match programs
                .iter_mut()
                .rfind(|earlier| cell.appends && earlier.file.path == path)
            {
                Some(earlier) => {
                    earlier.text += &format!("{SEAM}{code}");
                    earlier.positions.push(position);
                }
                None => programs.push(Self {
                    host,
                    host_text: host_text.into(),
                    file: SourceFile {
                        path,
                        display: cell.file,
                        selected: true,
                    },
                    text: code,
                    find: written::blocks,
                    positions: vec![position],
                }),
            }
        }
        programs
    }

    pub fn is_document(&self) -> bool {
        cells::is_joined(&self.text)
    }

    /// Its blocks, in a version of the host.
    pub fn blocks(&self, host_text: &str) -> Vec<Block> {
        let all = (self.find)(host_text).into_iter().enumerate();
        all.filter(|(position, _)| self.positions.binary_search(position).is_ok())
            .map(|(_, block)| block)
            .collect()
    }

    /// The block that is a document's cell with this number.
    pub fn block_of_cell(number: usize) -> Option<usize> {
        number.checked_sub(PRELUDE + 1)
    }

    /// Each block's index and code, in a version of the program that has no scaffolding.
    pub fn parts(bare: &str) -> Vec<(usize, Span)> {
        if !cells::is_joined(bare) {
            return bare
                .split(SEAM)
                .map(|part| Span::of_part(bare, part))
                .enumerate()
                .collect();
        }
        cells::cells(bare)
            .iter()
            .filter_map(|cell| Some((Self::block_of_cell(cell.number)?, cell.code)))
            .collect()
    }

    /// None if the host would not show just that code.
    pub fn rewritten(&self, migrated: &str) -> Option<Rewritten> {
        let blocks = self.blocks(&self.host_text);
        let old: Vec<String> = blocks
            .iter()
            .map(|block| block.code(&self.host_text))
            .collect();
        let mut new = old.clone();
        let bare = apply(migrated, &cells::removals(migrated));
        let parts = Self::parts(&bare);
        if parts.len() != Self::parts(&self.text).len() {
            return None;
        }
        for (index, code) in parts {
            *new.get_mut(index)? = code.of(&bare).into();
        }
        if self.is_document() {
            imports::complete(migrated, &old, &mut new);
        }
        let mut edits = Vec::new();
        for (block, code) in blocks.iter().zip(&new) {
            edits.extend(block.edits(&self.host_text, code));
        }
        let text = apply(&self.host_text, &edits);
        let blocks = self.blocks(&text);
        let is_shown = blocks.len() == new.len()
            && blocks
                .iter()
                .zip(&new)
                .all(|(block, code)| block.shows(&text, code));
        is_shown.then_some(Rewritten {
            edits,
            text,
            blocks,
        })
    }
}

/// Without `.` and `..`.
fn resolved(path: PathBuf) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    resolved
}
